"""The arms of a fit as arrays, and what both models do with them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from nmareport.arrays import Floats, Ints
from nmareport.network.trials import Arm

VAGUE_SD = 100.0
# Up to this effect prior SD the prior is meant to inform, and every comparison is estimated.
INFORMATIVE_EFFECT_SD = 10.0


def informs_effects(effect_prior_sd: float | None) -> bool:
    return effect_prior_sd is not None and effect_prior_sd <= INFORMATIVE_EFFECT_SD


@dataclass(frozen=True)
class Sites:
    """A normal approximation N(y, 1/w) to each arm's likelihood for its log odds."""

    y: Floats
    w: Floats


@dataclass(frozen=True)
class ArmMeans:
    """Posterior means for each arm, as (analysis, arm). The arms' draws themselves are too many to keep."""

    log_odds: Floats
    log1p_odds: Floats
    risk: Floats
    risk_variance: Floats  # p (1 - p)


@dataclass(frozen=True)
class Arms:
    studies: tuple[tuple[Arm, ...], ...]

    @staticmethod
    def canonical(studies: Iterable[Sequence[Arm]], treatments: Sequence[str]) -> "Arms":
        """In an order that neither the file's rows nor the studies' names affect, so that they cannot move a draw."""
        position = {name: index for index, name in enumerate(treatments)}
        ordered = [tuple(sorted(study, key=lambda arm: position[arm.treatment])) for study in studies if study]
        ordered.sort(key=lambda study: [(position[arm.treatment], arm.total, arm.events) for arm in study])
        return Arms(tuple(ordered))

    @cached_property
    def flat(self) -> tuple[Arm, ...]:
        return tuple(arm for study in self.studies for arm in study)

    @cached_property
    def events(self) -> Floats:
        return np.array([arm.events for arm in self.flat], dtype=float)

    @cached_property
    def total(self) -> Floats:
        return np.array([arm.total for arm in self.flat], dtype=float)

    @cached_property
    def before(self) -> Ints:
        """How many arms precede each study, and then how many there are."""
        return np.cumsum([0, *map(len, self.studies)])

    @cached_property
    def study(self) -> Ints:
        return np.repeat(np.arange(len(self.studies)), np.diff(self.before))

    @cached_property
    def side(self) -> Floats:
        """1 for an arm with no events, -1 for one with only events, otherwise 0."""
        return (self.events == 0).astype(float) - (self.events == self.total)

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Every ordered pair of arms within a study, each arm with itself included."""
        spans = [range(start, stop) for start, stop in zip(self.before[:-1], self.before[1:], strict=True)]
        first, second = np.array([(i, j) for span in spans for i in span for j in span]).T
        return first, second

    @cached_property
    def empirical_sites(self) -> Sites:
        p = (self.events + 0.5) / (self.total + 1)
        return Sites(special.logit(p), self.total * p * (1 - p))

    def sites_around(self, means: ArmMeans) -> Sites:
        """With the likelihood's average curvature and slope over a posterior, rather than those at its own peak."""
        w = np.maximum(self.total * means.risk_variance.mean(axis=0), 1e-3)
        return Sites(means.log_odds.mean(axis=0) + (self.events - self.total * means.risk.mean(axis=0)) / w, w)

    def stan_data(self, sites: Sites) -> dict[str, Any]:
        one_sided = np.flatnonzero(self.side)
        return {
            "N": len(self.flat),
            "K": len(self.studies),
            "events": self.events,
            "total": self.total,
            "y": sites.y,
            "w": sites.w,
            "bent": len(one_sided),
            "one_sided": one_sided + 1,
            "side": self.side[one_sided],
        }

    def deviance(self, log_odds: Floats, log1p_odds: Floats) -> Floats:
        """Each arm's residual deviance. It is linear in both arguments, so their means give its mean."""
        share = self.events / self.total
        saturated = special.xlogy(self.events, share) + special.xlogy(self.total - self.events, 1 - share)
        return 2 * (saturated - self.events * log_odds + self.total * log1p_odds)

    def deviance_at(self, probability: Floats) -> Floats:
        probability = np.clip(probability, 1e-300, 1 - 1e-16)
        return self.deviance(special.logit(probability), -np.log1p(-probability))
