"""The tables `calls` and `across_families`: where each interval lies. Arrays are (analysis, pair)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple, get_args

import numpy as np

from nmareport.arrays import Bools, Floats, Ints
from nmareport.priors.matrix import SAME_STRUCTURE
from nmareport.priors.tau import Family
from nmareport.results.fitted import Fitted, Intervals

Call = Literal["below", "above", "between", "spanning"]
CALLS: tuple[Call, ...] = get_args(Call)
BELOW, ABOVE, BETWEEN, SPANNING = range(len(CALLS))
FIRM_MCSES = 3
FIRM_SHARE_OF_WIDTH = 0.01


class CallRow(NamedTuple):
    analysis: str
    family: Family
    threshold: float
    treatment: str
    comparator: str
    call: Call
    firm: bool


class AcrossRow(NamedTuple):
    threshold: float
    treatment: str
    comparator: str
    cb_call: Call
    ab_call: Call
    differs: bool


@dataclass(frozen=True)
class Calls:
    call: Ints  # an index into CALLS
    possible: Bools  # (call, analysis, pair): what it could be, were its ends off by their margins

    @property
    def firm(self) -> Bools:
        return self.possible.sum(axis=0) == 1


def call_of(lower: Floats, upper: Floats, edge: float) -> Ints:
    """`edge` is the threshold's distance from the null, and stands for both sides."""
    return np.select([upper < -edge, lower > edge, (lower > -edge) & (upper < edge)], [BELOW, ABOVE, BETWEEN], SPANNING)


def make_calls(intervals: Intervals, edge: float) -> Calls:
    floor = FIRM_SHARE_OF_WIDTH * intervals.width
    lower_margin = np.maximum(FIRM_MCSES * intervals.mcse_lower, floor)
    upper_margin = np.maximum(FIRM_MCSES * intervals.mcse_upper, floor)
    moved = [
        call_of(intervals.lower + a * lower_margin, intervals.upper + b * upper_margin, edge)
        for a, b in product((-1, 0, 1), repeat=2)
    ]
    possible = np.array([np.any([each == call for each in moved], axis=0) for call in range(len(CALLS))])
    return Calls(call_of(intervals.lower, intervals.upper, edge), possible)


def call_rows(fitted: Fitted) -> Iterator[CallRow]:
    plan = fitted.plan
    for family, threshold in product(plan.matrix.references, plan.thresholds):
        analyses = list(fitted.family(family))
        calls = make_calls(fitted.intervals(analyses), plan.scale.edge(threshold))
        for analysis, made, firms in zip(analyses, calls.call.tolist(), calls.firm.tolist(), strict=True):
            for pair, call, firm in zip(plan.estimable, made, firms, strict=True):
                yield CallRow(analysis, family, threshold, *pair, CALLS[call], firm)


def same_structure(fitted: Fitted) -> list[str]:
    """The arm-based analysis and the contrast-based one that have the same covariance structure, if both converged."""
    both = [SAME_STRUCTURE, fitted.plan.matrix.references.get("cb", "")]
    return both if all(analysis in fitted.members for analysis in both) else []


def across_rows(fitted: Fitted) -> Iterator[AcrossRow]:
    plan, both = fitted.plan, same_structure(fitted)
    for threshold in plan.thresholds if both else ():
        calls = make_calls(fitted.intervals(both), plan.scale.edge(threshold))
        for pair, (ab, cb), firm in zip(plan.estimable, calls.call.T, calls.firm.T, strict=True):
            yield AcrossRow(threshold, *pair, CALLS[cb], CALLS[ab], bool(all(firm) and ab != cb))
