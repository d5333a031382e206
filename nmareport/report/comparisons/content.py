"""One line for each comparison, the forest plots that the main part has no room for, and the maps of calls."""

from nmareport.network.estimability import Pair
from nmareport.publish.drawing import Figure
from nmareport.publish.tables import Cell, Column, Table, Tagged, make_table
from nmareport.report.agreement.widths import width_ratio
from nmareport.report.cells import Cells, count_cell, effect_cell, effect_heading, fixed_cell
from nmareport.report.comparisons.maps import call_map, verdict_map
from nmareport.report.section import Content
from nmareport.report.sensitivity.content import FIRST_PANELS, changes_table, drawable_keys
from nmareport.report.sensitivity.forest import effect_forest
from nmareport.report.sensitivity.grades import ALARMING, CHANGES, GRADE_NAMES, GRADES, grade, graded, tally, urgency
from nmareport.report.view import MODELS, View, versus
from nmareport.words import capitalised

_PRINT_ROWS, _MOST_PANELS = 50, 48
_ALL_PAIRS_UP_TO, _MOST_MAPPED = 66, 60


def build(view: View) -> Content:
    keys, others = drawable_keys(view), view.families[1:]
    figures: dict[str, Figure] = {"forest-more": effect_forest(view, view.lead, keys[FIRST_PANELS:_MOST_PANELS])}
    for family in others:
        figures["forest-other-model"] = effect_forest(view, family, keys[:FIRST_PANELS])
    if len(view.estimable) > _ALL_PAIRS_UP_TO and view.analyses(view.lead):
        figures["verdicts"] = verdict_map(view)
    maps = []
    for number, threshold in enumerate(view.run.thresholds if view.priors() else ()):
        everything = not number and len(view.estimable) <= _ALL_PAIRS_UP_TO
        pairs = view.estimable if everything else _changing(view, threshold)
        shown, name = pairs if everything else pairs[:_MOST_MAPPED], f"calls-threshold-{number}" if number else "calls"
        if shown:
            figures[name] = call_map(view, shown, threshold)
            maps.append((name, view.notation.threshold(threshold), everything, len(pairs) - len(shown)))
    values = {
        "tally": _tally(view),
        "pairs": _pairs(view),
        "beyond_limit": len(keys[_MOST_PANELS:]),
        "other_changes": {family: changes_table(view, family, print_rows=6) for family in others},
        "maps": maps,
    }
    return Content(values, figures)


def _changing(view: View, threshold: float) -> list[Pair]:
    """The leading model's first, and in each the most urgent first."""
    found = (
        pair
        for family in view.families
        for change in CHANGES
        for pair in view.estimable
        if grade(view, family, pair, threshold) == change
    )
    return list(dict.fromkeys(found))


def _tally(view: View) -> Table:
    counts = {(family, each): tally(view, family, each) for family in view.families for each in view.run.thresholds}
    shown = [each for each in GRADES if any(found[each] for found in counts.values())]
    rows: list[Cells] = [
        [
            capitalised(MODELS[family]),
            view.notation.threshold(threshold),
            *map(count_cell, [len(view.analyses(family)), *(found[each] for each in shown)]),
        ]
        for (family, threshold), found in counts.items()
    ]
    headings = ["Threshold", "Priors", *(capitalised(GRADE_NAMES[each]) for each in shown)]
    # With one row, page one has said it all.
    return make_table([Column("Model", "text"), *map(Column, headings)], rows if len(rows) > 1 else [])


def _pairs(view: View) -> Table:
    """The subset "material" is what the headline counts, so it takes in every threshold."""
    primary, predicts = view.run.primary, view.lead == "cb"
    material = graded(view, view.lead, *ALARMING)

    def row(pair: Pair) -> Tagged:
        prediction = view.effect(primary, pair, view.scale.predicted_measure)
        grades = [grade(view, family, pair) for family in view.families]
        verdicts = [Cell(GRADE_NAMES[each], strong=each in ALARMING) for each in grades]
        if pair in material and grades[0] not in ALARMING:
            verdicts[0] = Cell(GRADE_NAMES[grades[0]], below=f"material at {view.notation.threshold(material[pair])}")
        cells: list[Cell | str] = [
            versus(pair),
            count_cell(view.comparison(pair).direct_studies),
            effect_cell(view, primary, pair),
            *([Cell(view.notation.interval(prediction), prediction.median)] if predicts else []),
            fixed_cell(width_ratio(view, view.lead, pair), 2),
            *verdicts,
        ]
        return Tagged(cells, {grades[0], "material"} if pair in material else {grades[0]})

    columns = [
        Column("Comparison", "name"),
        Column("Direct trials"),
        Column(effect_heading(view)),
        *([Column("95% prediction interval")] if predicts else []),
        Column("Width ratio"),
        *(Column(capitalised(MODELS[family]), "text", "Verdict") for family in view.families),
    ]
    pairs = sorted(view.pairs, key=lambda pair: urgency(view, pair))
    subsets: dict[str, str] = {each: capitalised(name) for each, name in GRADE_NAMES.items() if each != "ungraded"}
    return make_table(columns, map(row, pairs), print_rows=_PRINT_ROWS, total=len(pairs), subsets=subsets)
