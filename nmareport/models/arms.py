"""The arms of a fit as arrays, and what both models do with them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from nmareport.arrays import Ints
from nmareport.models.sparse_data import summing
from nmareport.outcomes.base import Arm, CountLikelihood, Likelihood, Outcome, Sites
from nmareport.sampling.model import ArmMeans


@dataclass(frozen=True)
class Arms:
    studies: tuple[tuple[Arm, ...], ...]
    outcome: Outcome[Any]

    @staticmethod
    def canonical(studies: Iterable[Sequence[Arm]], treatments: Sequence[str], outcome: Outcome[Any]) -> "Arms":
        """Sort the studies by their numbers, so that neither their names nor the file's order can change a draw."""
        position = {name: index for index, name in enumerate(treatments)}

        def without_names(arm: Arm) -> tuple[float, ...]:
            return position[arm.treatment], arm.size, *(number or 0 for number in msgspec.structs.astuple(arm)[2:])

        ordered = [tuple(sorted(study, key=without_names)) for study in studies if study]
        return Arms(tuple(sorted(ordered, key=lambda study: [*map(without_names, study)])), outcome)

    @cached_property
    def flat(self) -> tuple[Arm, ...]:
        return tuple(arm for study in self.studies for arm in study)

    @cached_property
    def likelihood(self) -> Likelihood:
        return self.outcome.likelihood(self.flat)

    @property
    def counts(self) -> CountLikelihood:
        """The likelihood, with the further methods that only counts have."""
        assert isinstance(self.likelihood, CountLikelihood)
        return self.likelihood

    @cached_property
    def before(self) -> Ints:
        """The number of arms before each study, followed by the number of all arms."""
        return np.cumsum([0, *map(len, self.studies)])

    @cached_property
    def study(self) -> Ints:
        return np.repeat(np.arange(len(self.studies)), np.diff(self.before))

    @cached_property
    def pairs(self) -> tuple[Ints, Ints]:
        """Every ordered pair of arms within a study, each arm with itself included."""
        spans = [range(start, stop) for start, stop in zip(self.before[:-1], self.before[1:], strict=True)]
        first, second = np.array([(i, j) for span in spans for i in span for j in span]).T
        return first, second

    def sites_around(self, means: ArmMeans) -> Sites:
        """Make sites from the likelihood's average curvature and slope over a posterior, not those at its peak."""
        w = np.maximum(means.curvature.mean(axis=0), 1e-3)
        return Sites(means.eta.mean(axis=0) + means.slope.mean(axis=0) / w, w)

    def stan_data(self, sites: Sites) -> dict[str, Any]:
        one_sided = np.flatnonzero(self.counts.side)
        return self.counts.stan_data() | {
            "N": len(self.flat),
            "K": len(self.studies),
            "y": sites.y,
            "w": sites.w,
            "bent": len(one_sided),
            "one_sided": one_sided + 1,
            "side": self.counts.side[one_sided],
            "to_arms": summing(one_sided, len(self.flat)),
        }
