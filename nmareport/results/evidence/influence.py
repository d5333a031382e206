"""The tables `influence`, `reliance` and `outliers`, which come from leaving out each trial in turn."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nmareport.models.leave_out import LeaveOut, Prediction, WithoutTrials
from nmareport.results.calls import Side, side_of
from nmareport.results.evidence.basis import Basis, Quantiles
from nmareport.results.evidence.direct import TrialEffectRow

OUTLIER_LEVEL = 0.01
LEAST_PROBABILITY = 0.95  # a 90% interval shows one side of a line if that side is at least this probable


class InfluenceRow(NamedTuple):
    """A key comparison without one trial. The numbers are NaN if the other trials cannot estimate it."""

    analysis: str
    study: str
    treatment: str
    comparator: str
    median: float
    lower: float
    upper: float
    # The lowest probability, over the main priors, of lying on the same side of no effect as the estimate from all
    # trials.
    p_lowest: float


class RelianceRow(NamedTuple):
    """A result that is clearly on one side of a line with all the trials, and no longer without this one."""

    analysis: str
    treatment: str
    comparator: str
    line: float  # in the measure's own terms: no effect, a threshold or its mirror image
    side: Side
    study: str
    only_link: bool  # whether there is no estimate at all without the trial
    median: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan  # the probability of still lying on that side


class OutlierRow(NamedTuple):
    """How well the other trials predict one. The effects are those of its most surprising pair of arms."""

    analysis: str
    study: str
    treatment: str
    comparator: str
    observed: float
    median: float  # with `lower` and `upper`, the true effect that the other trials predict for a new trial
    lower: float
    upper: float
    p: float
    p_adjusted: float
    flagged: bool


class Influence:
    def __init__(
        self, basis: Basis, trials: Iterable[TrialEffectRow], advance: Callable[[float], None] = lambda share: None
    ) -> None:
        self._basis = basis
        self._observed = {(row.study, row.treatment, row.comparator): row.estimate for row in trials}
        self._estimates = [basis.interval(pair) for pair in basis.pairs]
        self._order = {study: index for index, study in enumerate(basis.network.studies)}
        self._reliances: list[RelianceRow] = []
        self._predictions: list[Prediction] = []
        self.rows: list[InfluenceRow] = []
        for batch in LeaveOut(basis.network, basis.whole, basis.main_priors, basis.pairs).batches():
            self._add(batch)
            advance(len(batch.studies) / len(self._order))
        self.rows.sort(key=lambda row: self._order[row.study])

    def _add(self, batch: WithoutTrials) -> None:
        basis, scale = self._basis, self._basis.plan.scale
        self._predictions += batch.predictions
        if not basis.pairs:
            return
        lower, median, upper = batch.effects.quantiles(0)
        below, side = batch.effects.below(0), np.sign([estimate.median for estimate in self._estimates])
        lowest = (0.5 + side * (0.5 - below)).min(axis=0)
        numbers = np.where(batch.estimable[..., None], np.stack([median, lower, upper, lowest], axis=2), np.nan)
        for study, of_study in zip(batch.studies, numbers.tolist(), strict=True):
            for pair, values in zip(basis.pairs, of_study, strict=True):
                self.rows.append(InfluenceRow(basis.primary, study, *pair, *values))

        lines = {line: scale.written_line(each, line) for each in basis.plan.thresholds for line in scale.lines(each)}
        for line, written in lines.items():
            sides = [side_of(estimate.lower, estimate.upper, line) for estimate in self._estimates]
            below_line = batch.effects.under(0).below(line)[0] if line else below[0]
            p = np.where(batch.estimable, np.where(np.equal(sides, "below"), below_line, 1 - below_line), np.nan)
            for trial, column in np.argwhere(np.not_equal(sides, "spanning") & ~(p >= LEAST_PROBABILITY)):
                study, only_link = batch.studies[trial], not batch.estimable[trial, column]
                treatment, comparator = basis.pairs[column]
                row = RelianceRow(basis.primary, treatment, comparator, written, sides[column], study, only_link)
                without = Quantiles(*numbers[trial, column, :3].tolist())
                self._reliances.append(row._replace(**without._asdict(), p=float(p[trial, column])))

    def reliance_rows(self) -> list[RelianceRow]:
        """List the reliances by result. Within each, the trials on which it rests most come first."""
        place = {pair: index for index, pair in enumerate(self._basis.pairs)}

        def order(row: RelianceRow) -> tuple[float, ...]:
            return (
                place[row.treatment, row.comparator],
                row.line,
                -1 if row.only_link else row.p,
                self._order[row.study],
            )

        return sorted(self._reliances, key=order)

    def outlier_rows(self) -> Iterator[OutlierRow]:
        for each in sorted(self._predictions, key=lambda each: self._order[each.study]):
            pair, predicted = each.pair, (each.median, each.lower, each.upper)
            if (each.study, *pair) not in self._observed:
                pair, predicted = (pair[1], pair[0]), (-each.median, -each.upper, -each.lower)
            adjusted = min(each.p * len(self._order), 1)
            effects = *pair, self._observed[each.study, *pair], *predicted
            yield OutlierRow(self._basis.primary, each.study, *effects, each.p, adjusted, adjusted < OUTLIER_LEVEL)
