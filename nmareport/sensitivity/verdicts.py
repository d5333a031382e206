"""Calls and verdicts. Arrays are (analysis, pair), on the log odds ratio scale."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from nmareport.arrays import Bools, Floats, Ints

CALLS = np.array(["below", "above", "between", "spanning"])
_BELOW, _ABOVE, _BETWEEN, SPANNING = range(len(CALLS))
FIRM_MCSES = 3
_FIRM_SHARE_OF_WIDTH = 0.01


@dataclass(frozen=True)
class Intervals:
    median: Floats
    lower: Floats
    upper: Floats
    mcse_lower: Floats
    mcse_upper: Floats

    @property
    def width(self) -> Floats:
        return self.upper - self.lower


@dataclass(frozen=True)
class Calls:
    call: Ints  # an index into CALLS
    firm: Bools
    possible: Bools  # (call, analysis, pair): what it could be, were the ends that are not firm on the other side


@dataclass(frozen=True)
class Verdicts:
    verdict: NDArray[np.str_]  # (pair,)
    changed_by: Bools
    left_open_by: Bools  # the calls that more draws might settle, where that could change the verdict


def call_of(lower: Floats, upper: Floats, threshold: float) -> Ints:
    """`threshold` is an odds ratio, and stands for its reciprocal too."""
    edge = abs(np.log(threshold))
    return np.select(
        [upper < -edge, lower > edge, (lower > -edge) & (upper < edge)], [_BELOW, _ABOVE, _BETWEEN], SPANNING
    )


def make_calls(intervals: Intervals, threshold: float) -> Calls:
    edge, floor = abs(np.log(threshold)), _FIRM_SHARE_OF_WIDTH * intervals.width
    lower, upper = intervals.lower, intervals.upper
    lower_margin = np.maximum(FIRM_MCSES * intervals.mcse_lower, floor)
    upper_margin = np.maximum(FIRM_MCSES * intervals.mcse_upper, floor)
    firm = (np.abs(np.abs(lower) - edge) > lower_margin) & (np.abs(np.abs(upper) - edge) > upper_margin)
    moved = [
        call_of(lower + a * lower_margin, upper + b * upper_margin, threshold) for a, b in product((-1, 0, 1), repeat=2)
    ]
    possible = np.array([np.any([each == call for each in moved], axis=0) for call in range(len(CALLS))])
    return Calls(call_of(lower, upper, threshold), firm, possible)


def judge(calls: Calls, reference: int | None, complete: bool) -> Verdicts:
    """`reference` is the row of the family's reference; `complete` is false if an analysis failed or was skipped."""
    analyses, pairs = calls.call.shape
    made = calls.call == np.arange(len(CALLS))[:, None, None]
    firm_votes = (made & calls.firm).sum(axis=1)
    sensitive = (firm_votes > 0).sum(axis=0) > 1
    incomplete = np.full(pairs, not complete or analyses < 2)
    too_close = calls.possible.any(axis=1).sum(axis=0) > 1
    verdict = np.select(
        [sensitive, incomplete, too_close, made[SPANNING].all(axis=0)],
        ["sensitive", "incomplete", "too-close", "inconclusive"],
        "robust",
    )
    # Where the reference failed, the commonest firm call stands in for its call.
    standard = firm_votes.argmax(axis=0) if reference is None else calls.call[reference]
    return Verdicts(
        verdict, (calls.call != standard) & sensitive, ~calls.firm & too_close & ~sensitive & (analyses > 1)
    )
