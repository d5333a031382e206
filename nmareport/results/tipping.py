"""The tables `tipping_points` and `tau_curves`: an interval as a function of tau, and where its call changes."""

from collections import Counter
from collections.abc import Iterator
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.posterior import Curves, Posterior
from nmareport.network.estimability import Pair
from nmareport.results.calls import CALLS, Call, call_of
from nmareport.results.fitted import Fitted
from nmareport.sampling.model import EFFECT

CLEAR_MCSES = 2
# An end of the normal interval must come this near a threshold, in SDs, for the draws to be worth a look.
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


class CurveRow(NamedTuple):
    treatment: str
    comparator: str
    tau: float
    median: float
    lower: float
    upper: float


class TippingPoint(NamedTuple):
    tau: float
    mcse: float
    call_below: Call
    call_above: Call


def tipping_points(curves: Curves, pair: int, tau: Floats, edge: float) -> list[TippingPoint]:
    """Only where an end passes from clearly one side of a threshold to clearly the other."""
    lower, upper = curves.lower[pair], curves.upper[pair]
    points = []
    for end, mcse in ((lower, curves.mcse_lower[pair]), (upper, curves.mcse_upper[pair])):
        for line in {edge, -edge}:
            distance = (end - line) / np.maximum(mcse, 1e-12 * (upper - lower))
            clear = np.flatnonzero(np.abs(distance) > CLEAR_MCSES)
            for turn in np.flatnonzero(np.diff(np.sign(distance[clear]))):
                start, stop = clear[turn], clear[turn + 1]
                span = slice(start, stop + 1)
                rising = np.maximum.accumulate(distance[span] * np.sign(distance[stop]))
                early, at, late = np.interp([-CLEAR_MCSES, 0, CLEAR_MCSES], rising, tau[span]).tolist()
                # This end on either side of the threshold, with the other end held where it is at the crossing.
                ends = (each[[start, stop]] if each is end else np.interp(at, tau, each) for each in (lower, upper))
                below, above = call_of(next(ends), next(ends), edge)
                if below != above:
                    error = (late - early) / (2 * CLEAR_MCSES) if mcse.any() else 0.0
                    points.append(TippingPoint(at, error, CALLS[below], CALLS[above]))
    return sorted(points)


class Tipping:
    """From the fit that most of the contrast-based priors share."""

    def __init__(self, fitted: Fitted) -> None:
        self.plan, self.posteriors = fitted.plan, fitted.family("cb")
        self.points: dict[tuple[float, Pair], list[TippingPoint]] = {}
        self.curve_rows: list[CurveRow] = []
        sharers = Counter(posterior.fit_name for posterior in self.posteriors.values())
        if sharers:
            self._search(max(self.posteriors.values(), key=lambda posterior: sharers[posterior.fit_name]))

    def _search(self, posterior: Posterior) -> None:
        edges = {threshold: self.plan.scale.edge(threshold) for threshold in self.plan.thresholds}
        (approximation, log_tau), labels = posterior.tau_range(), posterior.labels(EFFECT)
        pairs, tau = np.array(approximation.design.pairs), np.exp(log_tau)
        mean, sd = approximation.contrasts_at(pairs, log_tau)
        wanted = np.array([self.plan.reference_treatment in label for label in labels])
        for line in {sign * edge for edge in edges.values() for sign in (-1, 1)}:
            beyond = np.abs(mean - line) / sd - 1.96
            wanted |= (beyond.min(axis=1) < _NEAR) & (beyond.max(axis=1) > -_NEAR)
        if not wanted.any():
            return
        curves = posterior.curves(pairs[wanted])
        for index, pair in enumerate(compress(labels, wanted)):
            points = {(threshold, pair): tipping_points(curves, index, tau, edge) for threshold, edge in edges.items()}
            self.points |= points
            if any(points.values()) or self.plan.reference_treatment in pair:
                drawn = np.transpose([tau, curves.median[index], curves.lower[index], curves.upper[index]])[::2]
                self.curve_rows += (CurveRow(*pair, *values) for values in drawn.tolist())

    def rows(self) -> Iterator[TippingRow]:
        by_threshold = sorted(self.points.items(), key=lambda item: self.plan.thresholds.index(item[0][0]))
        for (threshold, pair), points in by_threshold:
            for (tau, mcse, below, above), (analysis, posterior) in product(points, self.posteriors.items()):
                yield TippingRow(threshold, *pair, tau, mcse, below, above, analysis, 1 - posterior.tau_below(tau))

    def nearest(self) -> dict[tuple[float, Pair], float]:
        """For each threshold and pair, the tipping point nearest the reference's posterior median."""
        if not self.posteriors:
            return {}
        reference = self.posteriors.get(self.plan.matrix.references["cb"]) or next(iter(self.posteriors.values()))
        median = float(reference.summary("tau").median[0])
        return {
            key: min((point.tau for point in points), key=lambda tau: abs(tau - median))
            for key, points in self.points.items()
            if points
        }
