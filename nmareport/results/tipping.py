"""The tables `tipping_points` and `tau_curves`: an interval as a function of tau, and where it crosses a line."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, product
from typing import NamedTuple

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.posterior import Curves, Posterior
from nmareport.network.estimability import Pair
from nmareport.results.calls import Call, Side, call_of, side_of
from nmareport.results.fitted import Fitted
from nmareport.sampling.model import EFFECT

CLEAR_MCSES = 2
# The draws are searched only if an end of the normal approximation's interval comes this near a line, in SDs.
_NEAR = 0.6


class TippingRow(NamedTuple):
    threshold: float
    treatment: str
    comparator: str
    tau: float
    mcse: float
    call_below: Call
    call_above: Call
    analysis: str
    p_beyond: float
    line: float  # the threshold or its mirror image, whichever is crossed
    side_below: Side
    side_above: Side


class CurveRow(NamedTuple):
    treatment: str
    comparator: str
    tau: float
    median: float
    lower: float
    upper: float


class TippingPoint(NamedTuple):
    """A value of tau at which an end of an interval crosses a line, which is on the additive scale."""

    tau: float
    mcse: float
    line: float
    sides: tuple[Side, Side]  # the interval's side of that line, at smaller and at larger values of tau
    calls: tuple[Call, Call]  # likewise, its call against the threshold's two lines together


def tipping_points(curves: Curves, pair: int, tau: Floats, lines: Sequence[float]) -> list[TippingPoint]:
    """Finds where an end passes from clearly one side of one of a threshold's `lines` to clearly the other."""
    lower, upper = curves.lower[pair], curves.upper[pair]
    points = []
    for (end, mcse), line in product(((lower, curves.mcse_lower[pair]), (upper, curves.mcse_upper[pair])), lines):
        distance = (end - line) / np.maximum(mcse, 1e-12 * (upper - lower))
        clear = np.flatnonzero(np.abs(distance) > CLEAR_MCSES)
        for turn in np.flatnonzero(np.diff(np.sign(distance[clear]))):
            start, stop = clear[turn], clear[turn + 1]
            span = slice(start, stop + 1)
            rising = np.maximum.accumulate(distance[span] * np.sign(distance[stop]))
            early, at, late = np.interp([-CLEAR_MCSES, 0, CLEAR_MCSES], rising, tau[span]).tolist()
            error = (late - early) / (2 * CLEAR_MCSES) if mcse.any() else 0.0
            crossed: Side = "above" if end is lower else "below"
            sides: tuple[Side, Side] = (crossed, "spanning")
            if (distance[start] > 0) != (end is lower):
                sides = sides[1], sides[0]
            # The threshold's other line is judged at the crossing itself.
            there = [side_of(np.interp(at, tau, lower), np.interp(at, tau, upper), each) for each in lines]
            before, after = (
                [side if each == line else other for each, other in zip(lines, there, strict=True)] for side in sides
            )
            calls = call_of(before[0], before[-1]), call_of(after[0], after[-1])
            points.append(TippingPoint(at, error, line, sides, calls))
    return sorted(points)


class Tipping:
    """Searches for tipping points in the fit that most of the contrast-based priors share."""

    def __init__(self, fitted: Fitted) -> None:
        self.plan, self.posteriors = fitted.plan, fitted.family("cb")
        self.points: dict[tuple[float, Pair], list[TippingPoint]] = {}
        self.curve_rows: list[CurveRow] = []
        sharers = Counter(posterior.fit_name for posterior in self.posteriors.values())
        if sharers:
            self._search(max(self.posteriors.values(), key=lambda posterior: sharers[posterior.fit_name]))

    def _search(self, posterior: Posterior) -> None:
        lines = {threshold: self.plan.scale.lines(threshold) for threshold in self.plan.thresholds}
        (approximation, log_tau), labels = posterior.tau_range(), posterior.labels(EFFECT)
        pairs, tau = np.array(approximation.design.pairs), np.exp(log_tau)
        mean, sd = approximation.contrasts_at(pairs, log_tau)
        wanted = np.array([self.plan.reference_treatment in label for label in labels])
        for line in chain(*lines.values()):
            beyond = np.abs(mean - line) / sd - 1.96
            wanted |= (beyond.min(axis=1) < _NEAR) & (beyond.max(axis=1) > -_NEAR)
        if not wanted.any():
            return
        curves = posterior.curves(pairs[wanted])
        for index, pair in enumerate(compress(labels, wanted)):
            points = {(threshold, pair): tipping_points(curves, index, tau, each) for threshold, each in lines.items()}
            self.points |= points
            if any(points.values()) or self.plan.reference_treatment in pair:
                drawn = np.transpose([tau, curves.median[index], curves.lower[index], curves.upper[index]])[::2]
                self.curve_rows += (CurveRow(*pair, *values) for values in drawn.tolist())

    def rows(self) -> Iterator[TippingRow]:
        by_threshold = sorted(self.points.items(), key=lambda item: self.plan.thresholds.index(item[0][0]))
        for (threshold, pair), points in by_threshold:
            for point, (analysis, posterior) in product(points, self.posteriors.items()):
                beyond, line = 1 - posterior.tau_below(point.tau), self.plan.scale.written_line(threshold, point.line)
                yield TippingRow(
                    threshold, *pair, point.tau, point.mcse, *point.calls, analysis, beyond, line, *point.sides
                )

    def nearest(self) -> dict[tuple[float, Pair], list[TippingPoint]]:
        """Returns the points of each threshold and pair, with the nearest to the reference's median of tau first."""
        if not self.posteriors:
            return {}
        reference = self.posteriors.get(self.plan.matrix.references["cb"]) or next(iter(self.posteriors.values()))
        median = float(reference.summary("tau").median[0])
        return {key: sorted(points, key=lambda point: abs(point.tau - median)) for key, points in self.points.items()}
