"""The tables `calls` and `across_families`, which say where each interval lies.

A line is no effect, a threshold, or a threshold's mirror image. Each is judged on its own, because an interval can
rule out a harm while it leaves a benefit open. Arrays have a row for each analysis and a column for each pair.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple, get_args

import numpy as np

from nmareport.arrays import Bools, Floats, Ints
from nmareport.network.estimability import Pair
from nmareport.outcomes.scales import Scale
from nmareport.priors.matrix import SAME_STRUCTURE
from nmareport.priors.tau import Family
from nmareport.results.fitted import Fitted, Intervals

Side = Literal["below", "above", "spanning"]  # where an interval lies against one line
Call = Literal["below", "above", "between", "spanning"]  # where it lies against both lines of a threshold
SIDES: tuple[Side, ...] = get_args(Side)
BELOW, ABOVE, SPANNING = range(len(SIDES))
FIRM_MCSES = 3
FIRM_SHARE_OF_WIDTH = 0.01


class CallRow(NamedTuple):
    """The low line and the high line are the threshold and its mirror image. At no effect they are the same line."""

    analysis: str
    family: Family
    threshold: float
    treatment: str
    comparator: str
    call: Call
    firm: bool
    low_side: Side
    low_firm: bool
    high_side: Side
    high_firm: bool

    def reversed(self) -> "CallRow":
        """Returns the row of the comparator against the treatment, for which the two lines change places."""
        return self._replace(
            treatment=self.comparator,
            comparator=self.treatment,
            call=call_of(opposite(self.high_side), opposite(self.low_side)),
            low_side=opposite(self.high_side),
            low_firm=self.high_firm,
            high_side=opposite(self.low_side),
            high_firm=self.low_firm,
        )


class AcrossRow(NamedTuple):
    threshold: float
    treatment: str
    comparator: str
    cb_call: Call
    ab_call: Call
    differs: bool


@dataclass(frozen=True)
class Sides:
    """Where intervals lie against one line."""

    side: Ints  # an index into SIDES
    possible: Bools  # (side, analysis, pair): the sides that it could take if its ends moved by their margins of error

    @property
    def firm(self) -> Bools:
        return self.possible.sum(axis=0) == 1


def side_of(lower: float, upper: float, line: float) -> Side:
    return "below" if upper < line else "above" if lower > line else "spanning"


def opposite(side: Side) -> Side:
    return "below" if side == "above" else "above" if side == "below" else side


def call_of(low: Side, high: Side) -> Call:
    """Sums up an interval's sides of a threshold's two lines."""
    return "spanning" if "spanning" in (low, high) else low if low == high else "between"


def make_sides(intervals: Intervals, line: float) -> Sides:
    def sides(lower: Floats, upper: Floats) -> Ints:
        return np.select([upper < line, lower > line], [BELOW, ABOVE], SPANNING)

    floor = FIRM_SHARE_OF_WIDTH * intervals.width
    lower_margin = np.maximum(FIRM_MCSES * intervals.mcse_lower, floor)
    upper_margin = np.maximum(FIRM_MCSES * intervals.mcse_upper, floor)
    moved = [
        sides(intervals.lower + a * lower_margin, intervals.upper + b * upper_margin)
        for a, b in product((-1, 0, 1), repeat=2)
    ]
    possible = np.array([np.any([each == side for each in moved], axis=0) for side in range(len(SIDES))])
    return Sides(sides(intervals.lower, intervals.upper), possible)


def calls_at(
    threshold: float, scale: Scale, family: Family, analyses: Sequence[str], pairs: Sequence[Pair], intervals: Intervals
) -> Iterator[CallRow]:
    low, high = (make_sides(intervals, sign * scale.edge(threshold)) for sign in (-1, 1))
    # An interval that firmly spans one line is called spanning, wherever it ends against the other.
    firm = (low.firm & high.firm) | (low.firm & (low.side == SPANNING)) | (high.firm & (high.side == SPANNING))
    cells = zip(*(each.ravel().tolist() for each in (firm, low.side, low.firm, high.side, high.firm)), strict=True)
    for (analysis, pair), (is_firm, a, a_firm, b, b_firm) in zip(product(analyses, pairs), cells, strict=True):
        call = call_of(SIDES[a], SIDES[b])
        yield CallRow(analysis, family, threshold, *pair, call, is_firm, SIDES[a], a_firm, SIDES[b], b_firm)


def call_rows(fitted: Fitted) -> Iterator[CallRow]:
    plan = fitted.plan
    for family, threshold in product(plan.matrix.references, plan.thresholds):
        analyses = list(fitted.family(family))
        yield from calls_at(threshold, plan.scale, family, analyses, plan.estimable, fitted.intervals(analyses))


def same_structure(fitted: Fitted) -> list[str]:
    """Return the arm-based and contrast-based analyses with the same covariance structure, if both converged."""
    both = [SAME_STRUCTURE, fitted.plan.matrix.references.get("cb", "")]
    return both if all(analysis in fitted.members for analysis in both) else []


def across_rows(fitted: Fitted) -> Iterator[AcrossRow]:
    plan, both = fitted.plan, same_structure(fitted)

    def calls(family: Family, analysis: str, threshold: float) -> Iterator[CallRow]:
        return calls_at(threshold, plan.scale, family, [analysis], plan.estimable, fitted.intervals([analysis]))

    for threshold in plan.thresholds if both else ():
        for ab, cb in zip(calls("ab", both[0], threshold), calls("cb", both[1], threshold), strict=True):
            at_low = ab.low_firm and cb.low_firm and ab.low_side != cb.low_side
            at_high = ab.high_firm and cb.high_firm and ab.high_side != cb.high_side
            yield AcrossRow(threshold, cb.treatment, cb.comparator, cb.call, ab.call, at_low or at_high)
