"""The main analysis, from which all the tables of this folder start."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from nmareport.models.approximation import Approximation, approximate
from nmareport.models.design import Design
from nmareport.models.mixture import TauPosteriors
from nmareport.network.estimability import Pair
from nmareport.plan import Plan
from nmareport.priors.tau import TauPrior
from nmareport.results.effects import EffectRow
from nmareport.results.node_splits import NodeSplitRow
from nmareport.sampling.summary import Summary


class Quantiles(NamedTuple):
    median: float = math.nan
    lower: float = math.nan
    upper: float = math.nan

    @staticmethod
    def of(summary: Summary, row: int = 0) -> "Quantiles":
        return Quantiles(float(summary.median[row]), float(summary.lower[row]), float(summary.upper[row]))

    @property
    def defined(self) -> bool:
        return not math.isnan(self.median)


def two_sided(summary: Summary, row: int) -> float:
    below = float(summary.p_below_null[row])
    return 2 * min(below, 1 - below)


class Basis:
    """The main analysis of a run: its design, its key comparisons, and the estimates that the report prints."""

    def __init__(
        self,
        plan: Plan,
        design: Design,
        key_pairs: Iterable[Pair],
        effects: Iterable[EffectRow],
        splits: Iterable[NodeSplitRow],
    ) -> None:
        self.plan, self.design, self.network = plan, design, plan.network.modelled
        self.primary, self.reference = plan.matrix.check_prior.id, plan.reference_treatment
        self.pairs = list(filter(design.estimates, key_pairs))
        wanted = {*self.pairs, *self.against_reference}
        self._intervals = {
            (row.analysis, row.measure, row.treatment, row.comparator): Quantiles(row.median, row.lower, row.upper)
            for row in effects
            if (row.treatment, row.comparator) in wanted or (row.comparator, row.treatment) in wanted
        }
        self._split_p: dict[tuple[str, frozenset[str]], float] = {}
        for split in splits:
            pair = split.treatment, split.comparator
            self._intervals[split.analysis, split.evidence, *pair] = Quantiles(split.median, split.lower, split.upper)
            if split.evidence == "difference":
                self._split_p[split.analysis, frozenset(pair)] = split.p

    @cached_property
    def against_reference(self) -> list[Pair]:
        return [(name, self.reference) for name in self.network.treatments if name != self.reference]

    def interval(self, pair: Pair, analysis: str = "", quantity: str = "") -> Quantiles:
        """Look up a measure of `effects`, or a side of a node split. The default is the primary estimate."""
        key = analysis or self.primary, quantity or self.plan.scale.measure
        if found := self._intervals.get((*key, *pair)):
            return found
        reverse = self._intervals.get((*key, pair[1], pair[0]), Quantiles())
        return Quantiles(-reverse.median, -reverse.upper, -reverse.lower)

    def split_p(self, pair: Pair, analysis: str) -> float | None:
        return self._split_p.get((analysis, frozenset(pair)))

    @cached_property
    def priors(self) -> Sequence[TauPrior]:
        """All the priors on tau that the run compares, with the primary one first."""
        matrix = self.plan.matrix
        members = (prior for prior in matrix.priors if isinstance(prior, TauPrior))
        return sorted(members, key=lambda prior: prior.id != self.primary)

    @cached_property
    def main_priors(self) -> Sequence[TauPrior]:
        return [self.priors[0], *(prior for prior in self.priors[1:] if not self.plan.matrix.is_stress_test(prior.id))]

    @cached_property
    def whole(self) -> Approximation:
        return approximate(self.design)

    @cached_property
    def primary_tau(self) -> TauPosteriors:
        return TauPosteriors.under(self.priors[:1], self.whole)
