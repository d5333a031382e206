"""What the outcomes with a normal likelihood share: arms that are a value with a known standard error."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from nmareport.outcomes.base import Arm, Likelihood, Outcome, Sites


class NormalArm(Arm, frozen=True, tag="estimates"):
    """An arm whose `mean` is on the additive scale. Only its differences from the study's other arms count."""

    mean: float
    se: float
    total: int | None = None

    @property
    def sd(self) -> float | None:
        return self.se * math.sqrt(self.total) if self.total else None

    @property
    def size(self) -> float:
        return self.total or 0

    @property
    def tallies(self) -> dict[str, float]:
        return {"patient": self.total} if self.total else {}

    @property
    def fault(self) -> str:
        if self.total is not None and self.total <= 0:
            return "the total is 0"
        return "" if self.se > 0 else "the SD or SE is not above 0"


ANormalArm = TypeVar("ANormalArm", bound=NormalArm)


def pooled_sd(arms: Sequence[NormalArm]) -> float | None:
    """Returns the pooled SD within the arms, or None unless their sizes are known."""
    if not all(arm.total for arm in arms) or not (freedom := sum(arm.size - 1 for arm in arms)):
        return None
    return math.sqrt(sum((arm.size - 1) * arm.size * arm.se**2 for arm in arms) / freedom)


class _Normal(Likelihood):
    def __init__(self, arms: Sequence[NormalArm]) -> None:
        self._sites = Sites(np.array([arm.mean for arm in arms]), np.array([arm.se for arm in arms]) ** -2.0)

    @property
    def sites(self) -> Sites:
        return self._sites

    @property
    def crude(self) -> Sites:
        return self._sites


class NormalOutcome(Outcome[ANormalArm]):
    exact = True

    def unit(self, arms: Sequence[ANormalArm]) -> float | None:
        return pooled_sd([arm for arm in arms if arm.total]) if self.measure == "md" else 1.0

    def likelihood(self, arms: Sequence[NormalArm]) -> Likelihood:
        return _Normal(arms)

    def merged(self, arms: Sequence[ANormalArm]) -> ANormalArm:
        """Combines arms, each weighted by its precision."""
        precision = sum(arm.se**-2 for arm in arms)
        total = int(sum(arm.size for arm in arms)) if all(arm.total for arm in arms) else None
        mean = sum(arm.mean * arm.se**-2 for arm in arms) / precision
        return replace(arms[0], mean=mean, se=precision**-0.5, total=total)

    def redrawn(self, arm: Any, eta: float, random: np.random.Generator) -> NormalArm:
        return NormalArm(arm.study, arm.treatment, float(random.normal(eta, arm.se)), arm.se, arm.total)
