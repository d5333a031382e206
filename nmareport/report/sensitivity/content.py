"""The comparisons that change, the key comparisons under every prior, and any comparison on request."""

from collections.abc import Iterator

from nmareport.models.checks import COMMON
from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish.tables import Cell, Choice, Column, Table, make_table, switched_table
from nmareport.report.cells import Cells, dagger, effect_cell, effect_heading, prior_options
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
    urgency,
)
from nmareport.report.sensitivity.words import change_words, material_rule
from nmareport.report.view import View, versus
from nmareport.results.calls import FIRM_MCSES, FIRM_SHARE_OF_WIDTH
from nmareport.words import capitalised

FIRST_PANELS = 8  # the other key comparisons are drawn in an appendix
_MOST_FINDABLE = 1225  # all the pairs of 50 treatments


def build(view: View) -> Content:
    drawn = drawable_keys(view)
    values = {
        "rule": material_rule(past=False),
        "firm_mcses": FIRM_MCSES,
        "firm_share": f"{FIRM_SHARE_OF_WIDTH:.0%}",
        "changes": changes_table(view, view.lead, print_rows=20),
        "drawn_later": len(drawn[FIRST_PANELS:]),
        "finder": _finder(view),
        "findable": min(len(view.estimable), _MOST_FINDABLE),
    }
    return Content(values, {"forest": effect_forest(view, view.lead, drawn[:FIRST_PANELS])})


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
        at = "" if threshold == view.scale.null else f" at {view.notation.threshold(threshold)}"
        change = f"{capitalised(GRADE_NAMES[grade_of(row)])}{at}:"
        return [
            versus(pair),
            Cell(view.notation.estimate(estimate) + dagger(view, pair), estimate.median),
            Cell(view.notation.interval(least), least.median),
            Cell(probability_range(row), row.p_lowest),
            Cell(
                change,
                tone="caution" if row.degree == "material" else "",
                below=change_words(view, family, pair, threshold),
            ),
        ]

    columns = [
        Column("Comparison", "name"),
        Column(effect_heading(view)),
        Column("Least favourable"),
        Column("Probability"),
        Column("Change, and where the interval lies", "text"),
    ]
    material = sum(each == "material" for each, _, _ in changes) if family == view.lead else 0
    rows = (cells(threshold, pair) for _, threshold, pair in changes)
    return make_table(columns, rows, print_rows=max(print_rows, material), total=len(changes))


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
