"""The fitted analyses of a run, with the look-ups that the tables share."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from nmareport.arrays import Floats, Ints
from nmareport.models.node_splits import NodeSplit
from nmareport.models.posterior import Posterior, Posteriors, converged
from nmareport.plan import Plan
from nmareport.priors.tau import Family
from nmareport.sampling.model import EFFECT


@dataclass(frozen=True)
class Intervals:
    """Effects' medians and intervals on the additive scale. Each array is (analysis, pair)."""

    median: Floats
    lower: Floats
    upper: Floats
    mcse_lower: Floats
    mcse_upper: Floats

    @property
    def width(self) -> Floats:
        return self.upper - self.lower


@dataclass(frozen=True)
class Fitted:
    plan: Plan
    posteriors: Posteriors
    splits: tuple[NodeSplit, ...] = ()
    advance: Callable[[float], None] = lambda share: None  # shows progress through the tables of results/evidence/

    def family(self, family: Family) -> dict[str, Posterior]:
        """Return the converged analyses that enter the family's verdicts."""
        return converged(self.posteriors, self.plan.matrix.ids(family))

    @cached_property
    def members(self) -> dict[str, Posterior]:
        return self.family("cb") | self.family("ab")

    @cached_property
    def positions(self) -> dict[str, Ints]:
        """For each analysis, the positions of the estimable pairs among its effects."""
        found = {}
        for analysis, posterior in self.members.items():
            position = {label: index for index, label in enumerate(posterior.labels(EFFECT))}
            found[analysis] = np.array([position[pair] for pair in self.plan.estimable], dtype=int)
        return found

    def intervals(self, analyses: list[str]) -> Intervals:
        """Gather the intervals of the estimable pairs under these analyses."""
        summaries = [(self.members[name].summary(EFFECT), self.positions[name]) for name in analyses]
        columns = ([getattr(summary, field.name)[rows] for summary, rows in summaries] for field in fields(Intervals))
        return Intervals(*(np.reshape(column, (len(analyses), len(self.plan.estimable))) for column in columns))
