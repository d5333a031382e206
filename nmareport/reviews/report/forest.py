"""What page one's forest plot shows: every outcome's key comparisons, each with what qualifies it."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Literal

from matplotlib.figure import Figure

from nmareport.network.estimability import Pair
from nmareport.publish.numbers import Estimate
from nmareport.publish.sections import BOTH, Chart, See
from nmareport.report.cells import dagger
from nmareport.report.sensitivity.forest import threshold_marks
from nmareport.report.sensitivity.grades import ALARMING, CHANGES, GRADE_NAMES, GRADES, assess, grade, graded
from nmareport.report.trials.words import reliance_legend, resting_pairs, rests_on
from nmareport.report.view import View, leaning, versus
from nmareport.reviews.changes import estimate_in
from nmareport.reviews.report.figure import ForestRow, OutcomeRows, outcome_forest
from nmareport.reviews.report.view import OutcomeView
from nmareport.words import capitalised

_MOST_ROWS = 15  # of one outcome, unless the authors chose its key comparisons
_MOST_CHOSEN_ROWS = 30
# In mm: the room under page one's box, and what an outcome and a line of text take in the figure.
_ROOM, _OUTCOME_HEIGHT, _LINE_HEIGHT = 200.0, 10.0, 3.5
_ROOM_FOR_A_FIRST_PART = 115.0  # page one is then not shrunk to fit
_CHARACTERS_IN_A_NOTE = 55
_BETTER: dict[str | None, Literal["lower", "higher"] | None] = {"less": "lower", "more": "higher", None: None}


def forest_parts(outcomes: Sequence[OutcomeView]) -> list[list[OutcomeRows]]:
    """Return one part if page one can hold every outcome, and otherwise a part for each page."""
    drawn = [_outcome_rows(outcome) for outcome in outcomes if outcome.has_results]
    lines = (sum(1 + len(row.note) // _CHARACTERS_IN_A_NOTE for row in each.rows) for each in drawn)
    heights = [_OUTCOME_HEIGHT + _LINE_HEIGHT * number for number in lines]
    parts: list[list[OutcomeRows]] = []
    room = _ROOM if sum(heights) <= _ROOM else _ROOM_FOR_A_FIRST_PART
    for each, height in zip(drawn, heights, strict=True):
        if parts and height > room:
            room = _ROOM
            parts.append([])
        parts = parts or [[]]
        parts[-1].append(each)
        room -= height
    return parts


def forest_chart(outcomes: Sequence[OutcomeView], parts: list[list[OutcomeRows]]) -> Chart:
    views = [outcome.view for outcome in outcomes if outcome.has_results]
    return Chart(
        "forest",
        partial(_draw, parts),
        "The key comparisons, by outcome",
        "The true effect lies in the credible interval (CrI) with 95% probability.",
        any(len(view.main(view.lead)) > 1 for view in views) and "The pale band spans the priors’ intervals.",
        any(view.stress_tests(view.lead) for view in views)
        and "“Every prior” includes the extreme one, and the band and counts of priors do not.",
        any(view.clinical_thresholds for view in views) and "Dashed lines are the clinical thresholds.",
        any(map(resting_pairs, views)) and reliance_legend(*views),
        "“No clear difference” may still hide an important one.",
        "; ".join(dict.fromkeys(f"{view.scale.abbreviation}: {view.scale.name}" for view in views)) + ".",
        next((view.dagger_note for view in views if view.resting), ""),
        any(len(_shown(view)) < len(view.key_pairs) for view in views)
        and ["The other key comparisons are in the", See("findings", "summary of findings"), "."],
        alt="A forest plot for each outcome. The tables of the summary of findings have the same estimates.",
        audience=BOTH,
    )


def across_priors(view: View, pair: Pair) -> Estimate:
    """Return the estimate with the lowest and the highest end of any prior's interval, the extreme one aside."""
    found = [each for analysis in view.main(view.lead) if (each := view.effect(analysis, pair)).defined]
    if len(found) < 2:
        return Estimate()
    return Estimate(estimate_in(view, pair).median, min(e.lower for e in found), max(e.upper for e in found))


def _draw(parts: list[list[OutcomeRows]]) -> list[Figure]:
    return [figure for part in parts for figure in outcome_forest(part)]


def _outcome_rows(outcome: OutcomeView) -> OutcomeRows:
    view, shown = outcome.view, _shown(outcome.view)
    resting = resting_pairs(view)

    def row(pair: Pair) -> ForestRow:
        key = assess(view, pair)
        notes = [key.words]
        if key.grade == "incomplete" and key.estimate.excludes_zero:
            notes = [f"{capitalised(view.finding(leaning(key.estimate)))}, but {key.phrase}"]
        at_thresholds = (grade(view, view.lead, pair, threshold) for threshold in view.clinical_thresholds)
        worst = min([key.grade, *at_thresholds], key=GRADES.index)
        if worst in CHANGES and (key.grade not in CHANGES or (worst in ALARMING and key.grade not in ALARMING)):
            notes.append(f"{GRADE_NAMES[worst]} at a threshold")
        notes += [f"rests on {rests_on(view, pair)}".replace("on Each of", "on each of", 1)] * (pair in resting)
        notes += ["a variant changes it"] * (pair in outcome.changed_keys)
        text = view.notation.estimate(key.estimate) + dagger(view, pair)
        band = across_priors(view, pair)
        return ForestRow(versus(pair), key.estimate, band, text, "; ".join(notes), key.estimate.excludes_zero)

    rows = [row(pair) for pair in shown]
    if others := [estimate_in(view, pair) for pair in view.key_pairs if pair not in shown]:
        found = Counter(view.finding(leaning(each)) for each in others if each.excludes_zero)
        note = "; ".join(f"{number:,} {words}" for words, number in found.items()) or "None has a clear difference"
        note += f" under the {view.primary_word} prior"
        rows.append(ForestRow(f"{len(others):,} more", Estimate(), Estimate(), "", note))
    return OutcomeRows(outcome.name, view.scale, _BETTER[view.scale.better], threshold_marks(view), rows, view.unit)


def _shown(view: View) -> list[Pair]:
    """Where not all fit, harms come first, so that a long list of benefits can never crowd one out."""

    depending = graded(view, view.lead, *ALARMING)

    def priority(pair: Pair) -> tuple[bool, ...]:
        estimate = estimate_in(view, pair)
        is_harm = estimate.excludes_zero and view.merit(leaning(estimate)) == "worse"
        return not is_harm, pair not in depending, not estimate.excludes_zero

    kept = set(sorted(view.key_pairs, key=priority)[: _MOST_CHOSEN_ROWS if view.settings.key else _MOST_ROWS])
    return [pair for pair in view.key_pairs if pair in kept]
