"""A continuous outcome in each arm, as mean differences or standardised ones."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from nmareport.errors import InputError
from nmareport.outcomes.contrasts import standard_errors
from nmareport.outcomes.normal import NormalArm, NormalOutcome, pooled_sd


class MeanArm(NormalArm, frozen=True, tag="means"):
    """An arm's mean as the trial reported it. Its SD is `se` times the square root of `total`."""


class Means(NormalOutcome[MeanArm]):
    arm_type = MeanArm
    roles = ("study", "treatment", "mean", "se", "total")
    measures = ("md", "smd")

    @property
    def description(self) -> str:
        if self.measure == "smd":
            return "normal likelihood for Hedges’ g, with each study’s SD pooled over all its arms"
        return "normal likelihood for the arms’ means"

    def modelled(self, study: Sequence[MeanArm]) -> Sequence[NormalArm]:
        if self.measure == "smd":
            return _standardised(study)
        return [NormalArm(arm.study, arm.treatment, arm.mean, arm.se, arm.total) for arm in study]

    def merged(self, arms: Sequence[MeanArm]) -> MeanArm:
        """Combines arms as if their patients had been reported together (Cochrane Handbook, table 6.5.a)."""
        if not all(arm.total for arm in arms):
            return super().merged(arms)
        total = sum(arm.size for arm in arms)
        mean = sum(arm.size * arm.mean for arm in arms) / total
        squares = sum((arm.size - 1) * arm.size * arm.se**2 + arm.size * (arm.mean - mean) ** 2 for arm in arms)
        return replace(arms[0], mean=mean, se=math.sqrt(squares / (total - 1) / total), total=int(total))


def _standardised(study: Sequence[MeanArm]) -> list[NormalArm]:
    """Returns pseudo-arms whose differences are Hedges' g, each with the variance 1/n₁ + 1/n₂ + g²/(2N).

    N counts all the study's patients, because the SD is pooled over all its arms. The g² terms are shared out
    between the arms by least squares, as the variances of reported effects are. That is exact for up to three arms.
    """
    means = _standardising_factor(study) * np.array([arm.mean for arm in study])
    sizes = np.array([arm.size for arm in study])
    first, second = np.triu_indices(len(study), 1)
    in_pair = np.eye(len(study))[first] + np.eye(len(study))[second]
    shares = np.linalg.lstsq(in_pair, (means[first] - means[second]) ** 2 / (2 * sizes.sum()))[0]
    return [
        NormalArm(arm.study, arm.treatment, mean, se, arm.total)
        for arm, mean, se in zip(study, means.tolist(), standard_errors(1 / sizes + shares), strict=True)
    ]


def _standardising_factor(study: Sequence[MeanArm]) -> float:
    sd, freedom = pooled_sd(study), sum(arm.size - 1 for arm in study)
    if sd is None or freedom < 2:
        raise InputError(
            f"A standardised mean difference needs each arm’s number of patients, and more than one in an arm. "
            f"{study[0].study} lacks that: add it, or leave the study out."
        )
    return (1 - 3 / (4 * freedom - 1)) / sd
