"""A fitted matrix, with the look-ups that the tables share."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from nmareport.models.arms import informs_effects
from nmareport.models.base import Label
from nmareport.models.posterior import Outcomes, Posterior, converged
from nmareport.network.estimability import Comparison, comparisons
from nmareport.network.trials import Network
from nmareport.priors.matrix import Matrix
from nmareport.sensitivity.verdicts import Intervals
from nmareport.settings import Settings


@dataclass(frozen=True)
class Fitted:
    settings: Settings
    network: Network
    matrix: Matrix
    outcomes: Outcomes

    @cached_property
    def comparisons(self) -> list[Comparison]:
        return comparisons(self.network)

    @cached_property
    def pairs(self) -> list[Label]:
        return [(each.treatment, each.comparator) for each in self.comparisons]

    @cached_property
    def is_estimable(self) -> list[bool]:
        informed = informs_effects(self.settings.effect_prior_sd)
        return [informed or each.evidence == "estimable" for each in self.comparisons]

    @cached_property
    def estimable(self) -> list[Label]:
        return [pair for pair, estimable in zip(self.pairs, self.is_estimable, strict=True) if estimable]

    @cached_property
    def thresholds(self) -> tuple[float, ...]:
        """1, and the user's. One that is another's reciprocal says nothing new."""
        distinct: dict[float, float] = {}
        for ratio in (1.0, *self.settings.threshold):
            distinct.setdefault(round(abs(float(np.log(ratio))), 9), ratio)
        return tuple(distinct.values())

    @property
    def reference_treatment(self) -> str:
        return self.settings.reference or self.network.treatments[0]

    def family(self, family: str) -> dict[str, Posterior]:
        """The converged analyses that enter the family's verdicts."""
        return converged(self.outcomes, self.matrix.ids(family))

    @cached_property
    def members(self) -> dict[str, Posterior]:
        return self.family("cb") | self.family("ab")

    def intervals(self, analyses: list[str]) -> Intervals:
        """Of the log odds ratio, as (analysis, estimable pair)."""
        rows = [self._intervals[analysis] for analysis in analyses]
        shape = (len(analyses), len(self.estimable))
        return Intervals(*(np.array([getattr(row, f.name) for row in rows]).reshape(shape) for f in fields(Intervals)))

    @cached_property
    def _intervals(self) -> dict[str, Intervals]:
        found = {}
        for analysis, posterior in self.members.items():
            position = {label: index for index, label in enumerate(posterior.labels("log_or"))}
            wanted, summary = [position[pair] for pair in self.estimable], posterior.summary("log_or")
            found[analysis] = Intervals(*(getattr(summary, field.name)[wanted] for field in fields(Intervals)))
        return found
