"""Every prior's estimates and calls."""

from collections import Counter

from nmareport.outcomes import scales
from nmareport.publish.drawing import Figure
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.figures.calls import CallRow, call_map, verdict_map
from nmareport.report.figures.intervals import effect_forest
from nmareport.report.sections.changes import changes
from nmareport.report.sections.content import Content, count_cell
from nmareport.report.view import MODELS, Pair, View, versus
from nmareport.report.wording.verdicts import VERDICTS, call_words, threshold_pair
from nmareport.words import capitalised

MOST_PANELS = 48
_ALL_PAIRS_UP_TO, _MOST_ROWS = 66, 60


def build(view: View) -> Content:
    priors = view.priors()
    shown = [pair for pair in view.against_reference if view.comparison(pair).estimable]
    figures: dict[str, Figure] = {}
    maps = []
    if priors and shown:
        panels = [
            (pair[0], {prior.id: view.effect(prior.id, pair) for prior in priors}) for pair in shown[:MOST_PANELS]
        ]
        figures["forest"] = effect_forest(panels, priors, view.run.thresholds, scales.ODDS_RATIO)
    if priors and view.estimable:
        if len(view.estimable) > _ALL_PAIRS_UP_TO:
            verdicts = {pair: VERDICTS[row.verdict] for pair, row in view.verdicts(view.lead).items()}
            figures["verdicts"] = verdict_map(view.network.treatments, verdicts)
        for number, threshold in enumerate(view.run.thresholds):
            name = f"calls-threshold-{number}" if number else "calls"
            if pairs := _pairs_to_map(view, threshold):
                figures[name] = _call_map(view, threshold, pairs[:_MOST_ROWS] if pairs != view.estimable else pairs)
                everything = pairs == view.estimable
                maps.append(
                    (name, threshold_pair(threshold, "and"), everything, 0 if everything else len(pairs[_MOST_ROWS:]))
                )
    values = {
        "not_drawn": [pair[0] for pair in view.against_reference if pair not in shown],
        "beyond_limit": len(shown[MOST_PANELS:]),
        "maps": maps,
        "tally": _tally(view),
        "changes": {family: changes(view, family, view.sensitive(family)) for family in view.families},
    }
    return Content(values, figures)


def _pairs_to_map(view: View, threshold: float) -> list[Pair]:
    """All of a small network at 1; otherwise those where the priors may disagree, the leading model's first."""
    if threshold == 1 and len(view.estimable) <= _ALL_PAIRS_UP_TO:
        return view.estimable
    unsettled = (
        pair
        for family in view.families
        for verdict in ("sensitive", "too-close")
        for pair, row in view.verdicts(family, threshold).items()
        if row.verdict == verdict
    )
    return list(dict.fromkeys(unsettled))


def _call_map(view: View, threshold: float, pairs: list[Pair]) -> Figure:
    priors = view.priors()
    models = {family: f"{capitalised(MODELS[family])} model" for family in view.families if view.priors(family)}
    lines = []
    for pair in pairs:
        judged = {family: view.verdicts(family, threshold)[pair] for family in models}
        lines.append(
            CallRow(
                versus(pair),
                {prior.id: view.call(prior.id, threshold, pair) for prior in priors},
                frozenset(analysis for row in judged.values() for analysis in row.changed_by.split(";")),
                {family: VERDICTS[row.verdict] for family, row in judged.items()},
            )
        )
    calls = ("below", "above", "spanning") if threshold == 1 else ("below", "above", "between", "spanning")
    return call_map(lines, priors, models, {call: call_words(call, threshold) for call in calls})


def _tally(view: View) -> Table:
    lines: list[list[Cell | str]] = []
    for family in view.families:
        for threshold in view.run.thresholds:
            tally = Counter(row.verdict for row in view.verdicts(family, threshold).values())
            counts = [len(view.priors(family)), *(tally[verdict] for verdict in VERDICTS)]
            lines.append([capitalised(MODELS[family]), threshold_pair(threshold, "and"), *map(count_cell, counts)])
    headings = ["Threshold", "Priors", *map(capitalised, VERDICTS.values())]
    return make_table([Column("Model", "text"), *map(Column, headings)], lines)
