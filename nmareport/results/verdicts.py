"""The tables `verdicts` and `line_verdicts`: whether the priors agree about each line, and if not, how far."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product
from typing import Literal, NamedTuple, get_args

import numpy as np

from nmareport.arrays import Bools, Floats
from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.results.calls import ABOVE, BELOW, FIRM_MCSES, SIDES, SPANNING, Side, Sides, make_sides
from nmareport.results.fitted import Fitted
from nmareport.results.tipping import TippingPoint

# Both are in order of precedence.
Verdict = Literal["not-estimable", "sensitive", "incomplete", "too-close", "inconclusive", "robust"]
Degree = Literal["material", "marginal", "stress-only", ""]
MATERIAL_TAIL = 0.05  # what a 90% interval leaves on each side
TippingPoints = Mapping[tuple[float, Pair], Sequence[TippingPoint]]  # by threshold and pair, the nearest first


class VerdictRow(NamedTuple):
    """At a clinical threshold, the verdict and its degree are those of the worse of its two lines."""

    family: Family
    threshold: float
    treatment: str
    comparator: str
    verdict: Verdict
    changed_by: str = ""  # analyses, joined by ";"
    tipping_tau: float = math.nan
    degree: Degree = ""
    p_lowest: float = math.nan
    p_highest: float = math.nan
    # The main prior whose interval reaches furthest against the side of the reference's median. Where the reference's
    # interval is between the lines, it is the one that reaches furthest from no effect.
    least_favourable: str = ""


class LineRow(NamedTuple):
    """The verdict on one of a clinical threshold's two lines. The probabilities are of an effect on `side` of it."""

    family: Family
    threshold: float
    line: float
    treatment: str
    comparator: str
    verdict: Verdict
    degree: Degree = ""
    changed_by: str = ""
    side: Side | Literal[""] = ""  # the side on which the reference's median lies
    p_lowest: float = math.nan
    p_highest: float = math.nan
    least_favourable: str = ""  # the main prior whose interval reaches furthest from that side towards the other
    tipping_tau: float = math.nan


@dataclass(frozen=True)
class LineJudgement:
    verdict: list[Verdict]  # of each pair
    changed_by: Bools  # (analysis, pair)
    left_open_by: Bools  # the intervals that end so near the line that more draws could change the verdict


def judge(sides: Sides, reference: int | None, complete: bool) -> LineJudgement:
    """Judges one line. `reference` is the reference prior's row, and `complete` is false if an analysis is missing."""
    analyses, pairs = sides.side.shape
    taken = sides.side == np.arange(len(SIDES))[:, None, None]
    firm_votes = (taken & sides.firm).sum(axis=1)
    sensitive = (firm_votes > 0).sum(axis=0) > 1
    incomplete = np.full(pairs, not complete or analyses < 2)
    too_close = sides.possible.any(axis=1).sum(axis=0) > 1
    verdict = np.select(
        [sensitive, incomplete, too_close, taken[SPANNING].all(axis=0)],
        ["sensitive", "incomplete", "too-close", "inconclusive"],
        "robust",
    )
    # Where the reference failed, the commonest firm side stands in for its side.
    standard = firm_votes.argmax(axis=0) if reference is None else sides.side[reference]
    left_open = ~sides.firm & too_close & ~sensitive & (analyses > 1)
    return LineJudgement(verdict.tolist(), (sides.side != standard) & sensitive, left_open)


def degree_of(taken: set[int], possible: set[int], below: Floats, error: Floats) -> Degree:
    """Grades a change at one line, from the sides that the main priors' 95% intervals take and could take.

    `below` is each main prior's probability of an effect below the line, and `error` is its Monte Carlo error.
    A 90% interval that ends within that error of the line counts as reaching it.
    """
    probability = {BELOW: below, ABOVE: 1 - below}
    if any((probability[side] - FIRM_MCSES * error < 1 - MATERIAL_TAIL).any() for side in taken - {SPANNING}):
        return "material"
    return "marginal" if len(possible) > 1 else "stress-only"


def worse_of(lines: Sequence[LineRow]) -> tuple[Verdict, Degree]:
    """Sums up the verdicts on a threshold's lines. It is robust only if every line is."""
    verdict = min((line.verdict for line in lines), key=get_args(Verdict).index)
    return verdict, min((line.degree for line in lines), key=get_args(Degree).index)


class _Model:
    """The analyses of one model, with their intervals."""

    def __init__(self, fitted: Fitted, family: Family) -> None:
        matrix = fitted.plan.matrix
        self.fitted, self.family = fitted, family
        self.analyses = list(fitted.family(family))
        self.intervals = fitted.intervals(self.analyses)
        self.complete = self.analyses == matrix.ids(family)
        reference = matrix.references[family]
        self.reference = self.analyses.index(reference) if reference in self.analyses else None
        self.is_main = np.array([not matrix.is_stress_test(name) for name in self.analyses], dtype=bool)
        self.main = list(compress(self.analyses, self.is_main))

    @property
    def standard(self) -> int:
        """The reference's row or, where it failed, that of the first main prior."""
        return int(self.is_main.argmax()) if self.reference is None else self.reference

    def lines(self, threshold: float) -> list["_Line"]:
        return [_Line(self, threshold, line) for line in self.fitted.plan.scale.lines(threshold)]

    def verdict_rows(self, threshold: float, tipping: TippingPoints) -> Iterator[VerdictRow]:
        plan, lines = self.fitted.plan, self.lines(threshold)
        column = {pair: index for index, pair in enumerate(plan.estimable)}
        for pair in plan.is_estimable:
            if (index := column.get(pair)) is None:
                yield VerdictRow(self.family, threshold, *pair, "not-estimable")
                continue
            verdict, degree = worse_of([line.row(index, tipping) for line in lines])
            changed = np.any([line.judgement.changed_by[:, index] for line in lines], axis=0)
            changed_by, tau = ";".join(compress(self.analyses, changed)), _first_tau(tipping.get((threshold, pair), ()))
            row = VerdictRow(self.family, threshold, *pair, verdict, changed_by, tau, degree)
            yield self._with_probabilities(row, index, lines[0], lines[-1]) if self.main else row

    def _with_probabilities(self, row: VerdictRow, index: int, low: "_Line", high: "_Line") -> VerdictRow:
        """Adds the probability of an effect beyond the threshold, on the side of the reference's median."""
        lower, upper = self.intervals.lower[self.is_main, index], self.intervals.upper[self.is_main, index]
        falls = self.intervals.median[self.standard, index] < 0
        beyond, reach = (low.below[:, index], upper) if falls else (1 - high.below[:, index], -lower)
        between = (low.sides.side[self.standard, index], high.sides.side[self.standard, index]) == (ABOVE, BELOW)
        least = np.argmax(np.maximum(-lower, upper) if between else reach)
        return row._replace(p_lowest=beyond.min(), p_highest=beyond.max(), least_favourable=self.main[least])


class _Line:
    """A model's analyses, judged at one line of a threshold. The line is on the additive scale."""

    def __init__(self, model: _Model, threshold: float, line: float) -> None:
        self.model, self.threshold, self.line = model, threshold, line
        self.sides = make_sides(model.intervals, line)
        self.judgement = judge(self.sides, model.reference, model.complete)

    @cached_property
    def below(self) -> Floats:
        """The probability of an effect below the line, as (main prior, pair)."""
        fitted = self.model.fitted
        return np.array(
            [fitted.members[name].effects_below(self.line)[fitted.positions[name]] for name in self.model.main]
        )

    def row(self, index: int, tipping: TippingPoints) -> LineRow:
        model, plan = self.model, self.model.fitted.plan
        pair, written = plan.estimable[index], plan.scale.written_line(self.threshold, self.line)
        row = LineRow(
            *(model.family, self.threshold, written),
            *pair,
            self.judgement.verdict[index],
            changed_by=";".join(compress(model.analyses, self.judgement.changed_by[:, index])),
            tipping_tau=_first_tau(each for each in tipping.get((self.threshold, pair), ()) if each.line == self.line),
        )
        if not model.main:
            return row
        falls = model.intervals.median[model.standard, index] < self.line
        probability = self.below[:, index] if falls else 1 - self.below[:, index]
        reach = model.intervals.upper[model.is_main, index] if falls else -model.intervals.lower[model.is_main, index]
        return row._replace(
            degree=self._degree(index) if row.verdict in ("sensitive", "too-close") else "",
            side="below" if falls else "above",
            p_lowest=probability.min(),
            p_highest=probability.max(),
            least_favourable=model.main[reach.argmax()],
        )

    def _degree(self, index: int) -> Degree:
        fitted, is_main = self.model.fitted, self.model.is_main
        taken = set(self.sides.side[is_main, index].tolist())
        possible = set(np.flatnonzero(self.sides.possible[:, is_main, index].any(axis=1)).tolist())
        errors = [
            fitted.members[name].error_below(self.line, fitted.positions[name][index]) for name in self.model.main
        ]
        return degree_of(taken, possible, self.below[:, index], np.array(errors))


def _first_tau(points: Iterable[TippingPoint]) -> float:
    return next((point.tau for point in points), math.nan)


def _models(fitted: Fitted) -> list[_Model]:
    return [_Model(fitted, family) for family in fitted.plan.matrix.references]


def analyses_to_extend(fitted: Fitted) -> set[str]:
    """Returns the analyses that have an interval ending so near a line that it leaves a verdict open."""
    return {
        analysis
        for model, threshold in product(_models(fitted), fitted.plan.thresholds)
        for line in model.lines(threshold)
        for analysis in compress(model.analyses, map(np.any, line.judgement.left_open_by))
    }


def verdict_rows(fitted: Fitted, tipping: TippingPoints) -> Iterator[VerdictRow]:
    for model, threshold in product(_models(fitted), fitted.plan.thresholds):
        yield from model.verdict_rows(threshold, tipping if model.family == "cb" else {})


def line_rows(fitted: Fitted, tipping: TippingPoints) -> Iterator[LineRow]:
    for model, threshold in product(_models(fitted), fitted.plan.thresholds[1:]):
        for line, index in product(model.lines(threshold), range(len(fitted.plan.estimable))):
            yield line.row(index, tipping if model.family == "cb" else {})
