"""The comparisons that change, the key comparisons under every prior, and any comparison on request."""

from collections.abc import Iterator

from nmareport.models.checks import COMMON
from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish.tables import Cell, Choice, Column, Table, make_table, switched_table
from nmareport.report.cells import Cells, count_cell, dagger, effect_cell, effect_heading, prior_options
from nmareport.report.section import Content
from nmareport.report.sensitivity.forest import effect_forest
from nmareport.report.sensitivity.grades import (
    CHANGES,
    GRADE_NAMES,
    GRADES,
    grade,
    grade_of,
    key_pairs,
    probability_range,
    tally,
    urgency,
)
from nmareport.report.sensitivity.words import change_cautions, change_words, material_rule
from nmareport.report.view import MODELS, View, versus
from nmareport.results.calls import FIRM_MCSES, FIRM_SHARE_OF_WIDTH
from nmareport.words import capitalised

FIRST_PANELS = 8  # the other key comparisons are drawn in an appendix
_MOST_FINDABLE = 1225  # all the pairs of 50 treatments


def build(view: View) -> Content:
    drawn = drawable_keys(view)
    values = {
        "rule": material_rule(view.notation, past=False),
        "firm_mcses": FIRM_MCSES,
        "firm_share": f"{FIRM_SHARE_OF_WIDTH:.0%}",
        "tally": _tally(view),
        "changes": changes_table(view, view.lead, print_rows=20),
        "drawn_later": len(drawn[FIRST_PANELS:]),
        "finder": _finder(view),
        "findable": min(len(view.estimable), _MOST_FINDABLE),
    }
    return Content(values, {"forest": effect_forest(view, view.lead, drawn[:FIRST_PANELS])}, [*change_cautions(view)])


def drawable_keys(view: View) -> list[Pair]:
    return [pair for pair in key_pairs(view) if view.comparison(pair).estimable]


def changes_table(view: View, family: Family, print_rows: int) -> Table:
    """`print_rows` is exceeded if the leading model has more material changes."""
    changes = [
        (each, threshold, pair)
        for threshold in view.run.thresholds
        for pair in view.pairs
        if (each := grade(view, family, pair, threshold)) in CHANGES
    ]
    changes.sort(key=lambda change: GRADES.index(change[0]))

    def cells(threshold: float, pair: Pair) -> Cells:
        row = view.verdict(family, pair, threshold)
        estimate, least = (view.effect(analysis, pair) for analysis in (view.reference(family), row.least_favourable))
        at = "" if threshold == view.scale.null else f"at {view.notation.threshold(threshold)}"
        return [
            versus(pair),
            Cell(view.notation.estimate(estimate) + dagger(view, pair), estimate.median),
            Cell(view.notation.interval(least), least.median),
            Cell(probability_range(row), row.p_lowest),
            Cell(GRADE_NAMES[grade_of(row)], strong=row.degree == "material", below=at),
            change_words(view, family, pair, threshold),
        ]

    columns = [
        Column("Comparison", "name"),
        Column(effect_heading(view)),
        Column("Least favourable"),
        Column("Probability"),
        Column("Change", "text"),
        Column("The interval", "text"),
    ]
    material = sum(each == "material" for each, _, _ in changes) if family == view.lead else 0
    rows = (cells(threshold, pair) for _, threshold, pair in changes)
    return make_table(columns, rows, print_rows=max(print_rows, material), total=len(changes))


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


def _finder(view: View) -> Table | None:
    by_interest = dict.fromkeys([*drawable_keys(view), *sorted(view.estimable, key=lambda pair: urgency(view, pair))])
    pairs = list(by_interest)[:_MOST_FINDABLE]
    analyses = prior_options(view) | ({COMMON: "common effect (τ = 0)"} if view.converged(COMMON) else {})
    if not (pairs and analyses):
        return None

    def rows(position: str) -> Iterator[Cells]:
        return ([name, effect_cell(view, analysis, pairs[int(position)])] for analysis, name in analyses.items())

    names = {str(position): versus(pair) for position, pair in enumerate(pairs)}
    choice = Choice("comparison", "Comparison", dict(sorted(names.items(), key=lambda item: item[1].casefold())), "0")
    return switched_table([Column("Prior", "name"), Column(effect_heading(view))], [choice], rows)
