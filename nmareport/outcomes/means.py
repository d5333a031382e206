"""A continuous outcome in each arm, as mean differences or standardised ones."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from nmareport.errors import InputError
from nmareport.outcomes.normal import NormalArm, NormalOutcome, pooled_sd


class MeanArm(NormalArm, frozen=True, tag="means"):
    """As the trial reported it; an SD is `se` times the square root of `total`."""


class Means(NormalOutcome[MeanArm]):
    arm_type = MeanArm
    roles = ("study", "treatment", "mean", "se", "total")
    measures = ("md", "smd")

    @property
    def description(self) -> str:
        standardised = ", with each study’s means divided by its pooled SD and Hedges’ correction"
        return "normal likelihood for the arms’ means" + (standardised if self.measure == "smd" else "")

    def modelled(self, study: Sequence[MeanArm]) -> Sequence[NormalArm]:
        factor = _standardising_factor(study) if self.measure == "smd" else 1.0
        return [NormalArm(arm.study, arm.treatment, factor * arm.mean, factor * arm.se, arm.total) for arm in study]

    def merged(self, arms: Sequence[MeanArm]) -> MeanArm:
        """As if their patients had been reported together (Cochrane Handbook, table 6.5.a)."""
        if not all(arm.total for arm in arms):
            return super().merged(arms)
        total = sum(arm.size for arm in arms)
        mean = sum(arm.size * arm.mean for arm in arms) / total
        squares = sum((arm.size - 1) * arm.size * arm.se**2 + arm.size * (arm.mean - mean) ** 2 for arm in arms)
        return replace(arms[0], mean=mean, se=math.sqrt(squares / (total - 1) / total), total=int(total))


def _standardising_factor(study: Sequence[MeanArm]) -> float:
    sd, freedom = pooled_sd(study), sum(arm.size - 1 for arm in study)
    if sd is None or freedom < 2:
        raise InputError(
            f"A standardised mean difference needs each arm’s number of patients, and more than one in an arm. "
            f"{study[0].study} lacks that: add it, or leave the study out."
        )
    return (1 - 3 / (4 * freedom - 1)) / sd
