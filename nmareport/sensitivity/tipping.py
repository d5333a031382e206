"""A comparison's interval as a function of tau, and the values of tau at which its call changes.

Given tau, the umbrella's draws are exact whatever the prior. Standardised by the normal approximation's mean and SD
given tau, their quantiles hardly vary with tau, so wide windows of draws estimate them with little noise.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import make_interp_spline

from nmareport.arrays import Floats
from nmareport.sampling.summary import normalised, summarise
from nmareport.sensitivity.verdicts import CALLS, call_of

# Tau is an increasing function of the standard normal z; these cover the middle 99.8% of the draws.
Z_GRID = np.linspace(-3.09, 3.09, 155)
_WINDOWS, _WINDOW_SD = np.linspace(-2.4, 2.4, 5), 0.6
_CLEAR_MCSES = 2


@dataclass(frozen=True)
class Curves:
    """Each is (pair, point of Z_GRID)."""

    median: Floats
    lower: Floats
    upper: Floats
    mcse_lower: Floats
    mcse_upper: Floats


@dataclass(frozen=True)
class TippingPoint:
    tau: float
    mcse: float
    call_below: str
    call_above: str


def curves_given_tau(standardised: Floats, z: Floats, mean: Floats, sd: Floats) -> Curves:
    """`standardised` is (pair, chain, draw), `z` is (chain, draw), and `mean` and `sd` are on Z_GRID."""
    windows = normalised(np.exp(-(((z - _WINDOWS[:, None, None]) / _WINDOW_SD) ** 2) / 2))
    summary = summarise(standardised, windows)
    centres = (windows * z).mean(axis=(1, 2))

    def on_grid(values: Floats) -> Floats:
        return sd * make_interp_spline(centres, values, k=1)(np.clip(Z_GRID, centres[0], centres[-1])).T

    median, lower, upper = (mean + on_grid(values) for values in (summary.median, summary.lower, summary.upper))
    return Curves(median, lower, upper, on_grid(summary.mcse_lower), on_grid(summary.mcse_upper))


def tipping_points(curves: Curves, pair: int, tau: Floats, threshold: float) -> list[TippingPoint]:
    """Only where an end passes from clearly one side of a threshold to clearly the other."""
    lower, upper = curves.lower[pair], curves.upper[pair]
    points = []
    for end, mcse in ((lower, curves.mcse_lower[pair]), (upper, curves.mcse_upper[pair])):
        for edge in {np.log(threshold), -np.log(threshold)}:
            distance = (end - edge) / np.maximum(mcse, 1e-12)
            clear = np.flatnonzero(np.abs(distance) > _CLEAR_MCSES)
            for turn in np.flatnonzero(np.diff(np.sign(distance[clear]))):
                start, stop = clear[turn], clear[turn + 1]
                span = slice(start, stop + 1)
                rising = np.maximum.accumulate(distance[span] * np.sign(distance[stop]))
                early, at, late = np.interp([-_CLEAR_MCSES, 0, _CLEAR_MCSES], rising, tau[span])
                # This end on either side of the threshold, with the other end held where it is at the crossing.
                ends = (each[[start, stop]] if each is end else np.interp(at, tau, each) for each in (lower, upper))
                below, above = CALLS[call_of(next(ends), next(ends), threshold)].tolist()
                if below != above:
                    points.append(TippingPoint(float(at), float(late - early) / (2 * _CLEAR_MCSES), below, above))
    return sorted(points, key=lambda point: point.tau)
