"""How each comparison fares under the priors, as a grade and as the fact that a reader is told.

A grade goes by the intervals as they are printed. The tables also say which of them end too near a line for the
simulation to be sure, but that is no weakness of the evidence, so readers are not told of it. Grades are codes.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple, get_args
from weakref import WeakKeyDictionary

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate
from nmareport.publish.tables import Cell
from nmareport.report.cells import range_cell
from nmareport.report.sensitivity.sides import line_words, shown_words
from nmareport.report.view import View, pair_of, reverse
from nmareport.results.calls import SIDES, Side, side_of
from nmareport.results.verdicts import MATERIAL_TAIL, LineRow, VerdictRow
from nmareport.words import capitalised

# The most urgent is first. A difference is "ungraded" in older results that lack the draws' probabilities.
Grade = Literal[
    "material", "ungraded", "marginal", "stress-only", "robust", "incomplete", "inconclusive", "not-estimable"
]
_Tone = Literal["", "caution", "quiet"]
GRADES: tuple[Grade, ...] = get_args(Grade)
ALARMING: tuple[Grade, ...] = ("material", "ungraded")
DIFFERING: tuple[Grade, ...] = (*ALARMING, "marginal")  # between the priors other than the extreme one
CHANGES: tuple[Grade, ...] = (*DIFFERING, "stress-only")
GRADE_NAMES: dict[Grade, str] = {
    "material": "depends on the prior",
    "ungraded": "differs between priors",
    "marginal": "differs slightly between priors",
    "stress-only": "differs under the extreme prior only",
    "robust": "difference under every prior",
    "incomplete": "not fully checked",
    "inconclusive": "no clear difference",
    "not-estimable": "cannot be estimated",
}
_TONES: dict[Grade, _Tone] = {"material": "caution", "ungraded": "caution", "not-estimable": "quiet"}


class Standing(NamedTuple):
    """Where one comparison's intervals lie against one line, in one model."""

    pair: Pair
    line: float  # on the additive scale
    grade: Grade
    sides: Counter[Side]  # how many priors put the interval on each side, without the extreme one
    extreme: Side | None  # where the extreme prior puts it, if there is one
    row: VerdictRow | LineRow


class Assessment(NamedTuple):
    """One comparison at no effect or at a threshold, in one model. At a threshold its numbers are of the worse line."""

    pair: Pair
    grade: Grade
    estimate: Estimate  # under the model's reference prior
    most_cautious: Estimate
    most_cautious_prior: str  # its label
    probability: Cell  # the range, over the priors, of the probability of an effect on the estimate's side of the line
    phrase: str  # the fact, as in "better under 4 of 11 priors"

    @property
    def probabilities(self) -> str:
        return self.probability.text

    @property
    def words(self) -> str:
        return capitalised(self.phrase)

    @property
    def tone(self) -> _Tone:
        return _TONES.get(self.grade, "")


class _Standings(dict[tuple[Family, Pair, float], list[Standing]]):
    """The standings of one report that have been worked out so far, with its verdicts on the thresholds' lines."""

    def __init__(self, view: View) -> None:
        self.line_rows = {
            (row.family, pair_of(row), row.threshold, row.line > view.scale.null): row for row in view.rows(LineRow)
        }


_KEPT: WeakKeyDictionary[View, _Standings] = WeakKeyDictionary()


def standings(view: View, family: Family, pair: Pair, threshold: float | None = None) -> list[Standing]:
    """Returns a comparison's standing at no effect or, given a threshold, at its lower and its upper line."""
    if view not in _KEPT:
        _KEPT[view] = _Standings(view)
    kept, threshold = _KEPT[view], view.scale.null if threshold is None else threshold

    def standing(line: float) -> Standing:
        row = (
            kept.line_rows.get((family, pair, threshold, line > 0))
            or kept.line_rows.get((family, reverse(pair), threshold, line < 0))
            or view.verdict(family, pair, threshold)
        )
        sides = {name: side_of(*view.effect(name, pair)[1:3], line) for name in view.analyses(family)}
        main = Counter(sides[name] for name in view.main(family))
        extreme = next((sides[name] for name in view.stress_tests(family)), None)
        return Standing(pair, line, _grade_of(row, set(main), set(sides.values())), main, extreme, row)

    if (family, pair, threshold) not in kept:
        kept[family, pair, threshold] = list(map(standing, view.scale.lines(threshold)))
    return kept[family, pair, threshold]


def _grade_of(row: VerdictRow | LineRow, main_sides: set[Side], all_sides: set[Side]) -> Grade:
    if row.verdict == "not-estimable" or row.verdict == "incomplete":
        return row.verdict
    if len(main_sides) > 1:
        return row.degree or "ungraded"
    if len(all_sides) > 1:
        return "stress-only"
    return "inconclusive" if "spanning" in all_sides else "robust"


def _urgency_of(standing: Standing) -> int:
    return GRADES.index(standing.grade)


def grade(view: View, family: Family, pair: Pair, threshold: float | None = None) -> Grade:
    """Grades a comparison at no effect or, given a threshold, at the more urgent of its two lines."""
    return min(standings(view, family, pair, threshold), key=_urgency_of).grade


def tally(view: View, family: Family, threshold: float | None = None) -> Counter[Grade]:
    return Counter(grade(view, family, pair, threshold) for pair in view.pairs)


def graded(view: View, family: Family, *grades: Grade) -> dict[Pair, float]:
    """Returns the pairs that have one of the `grades` at some threshold, each with the first such threshold."""
    found: dict[Pair, float] = {}
    for threshold in view.run.thresholds:
        for pair in view.pairs:
            if grade(view, family, pair, threshold) in grades:
                found.setdefault(pair, threshold)
    return found


def changes(view: View, family: Family) -> list[Standing]:
    """Returns every standing that is not the same under all priors, with those that depend on the prior first."""
    found = (
        standing
        for pair in view.estimable
        for threshold in view.run.thresholds
        for standing in standings(view, family, pair, threshold)
        if standing.grade in CHANGES
    )
    return sorted(found, key=lambda standing: standing.grade not in ALARMING)


def urgency(view: View, pair: Pair) -> tuple[bool, bool]:
    """A key that sorts first the pairs that depend on the prior, and then the others that differ between priors."""
    grades = {grade(view, view.lead, pair, threshold) for threshold in view.run.thresholds}
    return grades.isdisjoint(ALARMING), grades.isdisjoint(CHANGES)


def key_pairs(view: View) -> list[Pair]:
    """Returns the key comparisons. Unless the authors chose them, those that depend on the prior come first."""
    return view.key_pairs if view.settings.key else sorted(view.key_pairs, key=lambda pair: urgency(view, pair)[0])


def key_comparisons(view: View, family: Family | None = None) -> list[Assessment]:
    return [assess(view, pair, family=family) for pair in key_pairs(view)]


def assess(view: View, pair: Pair, threshold: float | None = None, family: Family | None = None) -> Assessment:
    """Assesses a comparison at no effect in the leading model, unless a threshold or another model is given."""
    return assessment_of(view, standings(view, family or view.lead, pair, threshold))


def assessment_of(view: View, found: Sequence[Standing]) -> Assessment:
    """Assesses one comparison at one line, or at both of a threshold's."""
    pair, _, worst, _, _, row = min(found, key=_urgency_of)
    return Assessment(
        pair,
        worst,
        view.effect(view.reference(row.family), pair),
        view.effect(row.least_favourable, pair),
        view.label(row.least_favourable) if row.least_favourable else "",
        range_cell((row.p_lowest, row.p_highest), lambda p: numbers.probability(p, [1 - MATERIAL_TAIL]), times=100),
        _phrase(view, found, worst),
    )


def _phrase(view: View, found: Sequence[Standing], worst: Grade) -> str:
    if worst == "not-estimable":
        direction = "" if found[0].line else view.comparison(found[0].pair).direction
        return f"no estimate; the counts point to {direction} events" if direction else GRADE_NAMES[worst]
    if worst == "incomplete":
        return GRADE_NAMES[worst]
    return ("depends on the prior: " if worst == "material" else "") + fact_words(view, found)


def fact_words(view: View, found: Sequence[Standing]) -> str:
    """Says what a comparison's intervals show at one line or at both of a threshold's, and under how many priors."""
    low, high = found[0], found[-1]
    both = " and ".join(line_words(view, standing.line) for standing in found)
    if len(found) > 1 and low.grade == high.grade == "robust" and low.sides != high.sides:
        return f"between {both} under every prior"
    # What lies beyond one line under every prior is on that side of the other line too.
    if low.grade == "robust" and low.sides["below"]:
        found = [low]
    elif high.grade == "robust" and high.sides["above"]:
        found = [high]
    shown = (
        f"{shown_words(view, side, standing.line)} {_under(view, standing, side)}"
        for standing, side in product(found, SIDES)
        if side != "spanning" and (standing.sides[side] or standing.extreme == side)
    )
    return "; ".join(shown) or (f"includes {both}" if low.line else GRADE_NAMES["inconclusive"])


def _under(view: View, standing: Standing, side: Side) -> str:
    """Counts the priors that put the interval on that side. "Every prior" takes in the extreme one too."""
    if standing.grade == "robust":
        return "under every prior"
    if not standing.sides[side]:
        return "only under the extreme prior"
    but = " (but not the extreme one)" * (standing.grade == "stress-only")
    return f"under {view.of_priors(standing.sides[side], standing.row.family)}{but}"
