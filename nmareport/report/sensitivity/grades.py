"""A comparison's verdict and its degree as one grade, with what a reader needs to judge it."""

from collections import Counter
from typing import Literal, NamedTuple, get_args

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate
from nmareport.report.view import View
from nmareport.results.calls import Call
from nmareport.results.verdicts import MATERIAL_TAIL, VerdictRow
from nmareport.words import capitalised, join

# The most urgent first. A change is "ungraded" in results that were stored before there were degrees.
Grade = Literal[
    "material", "ungraded", "marginal", "stress-only", "robust", "incomplete", "inconclusive", "not-estimable"
]
Tone = Literal["", "caution", "quiet"]
GRADES: tuple[Grade, ...] = get_args(Grade)
ALARMING: tuple[Grade, ...] = ("material", "ungraded")
CHANGES: tuple[Grade, ...] = (*ALARMING, "marginal", "stress-only")
GRADE_NAMES: dict[Grade, str] = {
    "material": "material",
    "ungraded": "ungraded",
    "marginal": "marginal",
    "stress-only": "stress test only",
    "robust": "robust",
    "incomplete": "incomplete",
    "inconclusive": "inconclusive",
    "not-estimable": "not estimable",
}
_TONES: dict[Grade, Tone] = {"material": "caution", "ungraded": "caution", "not-estimable": "quiet"}


class Assessment(NamedTuple):
    """Of one comparison at one threshold, in the leading model."""

    pair: Pair
    grade: Grade
    estimate: Estimate  # under the primary prior
    least_favourable: Estimate
    least_favourable_prior: str  # its label
    probabilities: str  # over the main priors, of an effect on the side that `estimate` takes
    phrase: str  # the verdict
    tone: Tone

    @property
    def words(self) -> str:
        return capitalised(self.phrase)


def grade_of(row: VerdictRow) -> Grade:
    if row.verdict == "sensitive" or row.verdict == "too-close":
        return row.degree or "ungraded"
    return row.verdict


def grade(view: View, family: Family, pair: Pair, threshold: float | None = None) -> Grade:
    """At the null, unless a `threshold` is given."""
    return grade_of(view.verdict(family, pair, view.scale.null if threshold is None else threshold))


def tally(view: View, family: Family, threshold: float | None = None) -> Counter[Grade]:
    return Counter(grade(view, family, pair, threshold) for pair in view.pairs)


def graded(view: View, family: Family, *grades: Grade) -> dict[Pair, float]:
    """The pairs that have one of the `grades` at some threshold, each with the first such threshold."""
    found: dict[Pair, float] = {}
    for threshold in view.run.thresholds:
        for pair in view.pairs:
            if grade(view, family, pair, threshold) in grades:
                found.setdefault(pair, threshold)
    return found


def urgency(view: View, pair: Pair) -> int:
    """A key to sort by: the leading model's changes at any threshold come first."""
    clinical = (grade(view, view.lead, pair, threshold) for threshold in view.clinical_thresholds)
    return min(map(GRADES.index, [grade(view, view.lead, pair), *(each for each in clinical if each in CHANGES)]))


def key_pairs(view: View) -> list[Pair]:
    """In the authors' order if they chose them, and otherwise the most urgent first."""
    pairs = list(view.run.key_pairs)
    return pairs if view.settings.key else sorted(pairs, key=lambda pair: urgency(view, pair))


def key_comparisons(view: View) -> list[Assessment]:
    return [assess(view, pair) for pair in key_pairs(view)]


def assess(view: View, pair: Pair, threshold: float | None = None) -> Assessment:
    row = view.verdict(view.lead, pair, view.scale.null if threshold is None else threshold)
    return Assessment(
        pair,
        grade_of(row),
        view.effect(view.run.primary, pair),
        view.effect(row.least_favourable, pair),
        view.label(row.least_favourable) if row.least_favourable else "",
        probability_range(row),
        _verdict_words(view, pair, row),
        _TONES.get(grade_of(row), ""),
    )


def probability_range(row: VerdictRow) -> str:
    ends = (numbers.probability(end, lines=[1 - MATERIAL_TAIL]) for end in (row.p_lowest, row.p_highest))
    return numbers.span(*ends)


def calls_made(view: View, analyses: list[str], pair: Pair, threshold: float) -> list[Call]:
    """Each once, with the conclusive ones first."""
    calls = {made.call for analysis in analyses if (made := view.call(analysis, pair, threshold))}
    return sorted(calls, key=get_args(Call).index)


def finding_words(view: View, call: Call, threshold: float) -> str:
    """What a call says of the first treatment."""
    if threshold == view.scale.null:
        return {"below": view.scale.less, "above": view.scale.more}.get(call, "no clear difference")
    low, high = view.notation.threshold_ends(threshold)
    return {"below": f"below {low}", "above": f"above {high}", "between": f"between {low} and {high}"}.get(
        call, "unclear"
    )


def _verdict_words(view: View, pair: Pair, row: VerdictRow) -> str:
    calls = calls_made(view, view.main(view.lead), pair, row.threshold)
    found = join((finding_words(view, call, row.threshold) for call in calls), word="or")
    direction = view.comparison(pair).direction if row.threshold == view.scale.null else ""
    return {
        "material": f"material change: {found}",
        "ungraded": "depends on the prior" if row.verdict == "sensitive" else "may depend on the prior",
        "marginal": f"marginal: {found}" + (", but borderline" if len(calls) == 1 else ""),
        "stress-only": f"{found}; doubt only in the stress test",
        "robust": f"robust: {found}",
        "incomplete": "not fully checked",
        "inconclusive": found,
        "not-estimable": f"no estimate; the counts point to {direction} events" if direction else "cannot be estimated",
    }[grade_of(row)]
