"""The primary analysis by itself: effects against the reference treatment, absolute effects and the league table."""

from collections.abc import Iterator

from nmareport.models.checks import COMMON
from nmareport.network.estimability import Pair
from nmareport.outcomes.scales import risk_on_treatment
from nmareport.publish.tables import Cell, Column, Table, make_table, switched_table
from nmareport.report.cells import Cells, dagger, effect_cell, effect_heading, estimate_cell, prior_choice
from nmareport.report.estimates.absolute import absolute_tables
from nmareport.report.priors.words import primary_formula
from nmareport.report.section import Content
from nmareport.report.sensitivity.grades import ALARMING, GRADE_NAMES, grade
from nmareport.report.view import View
from nmareport.results.absolute import AbsoluteRow

_WHOLE_LEAGUE_UP_TO, _COLUMNS_BEYOND = 50, 7


def build(view: View) -> Content:
    if not view.primary.converged:
        return Content()
    primary = view.run.primary
    excluding = [pair for pair in view.estimable if view.effect(primary, pair).excludes_zero]
    predictions = (view.effect(primary, pair, view.scale.predicted_measure) for pair in excluding)
    values = {
        "formula": primary_formula(view),
        "tau": view.parameter(primary, "tau"),
        "excluding": len(excluding),
        "predicted_excluding": sum(each.excludes_zero for each in predictions) if view.lead == "cb" else None,
        "against_reference": _against_reference(view),
        "common": view.converged(COMMON),
        "absolute": absolute_tables(view),
        "needs_baseline": risk_on_treatment(view.scale, 0.5, 0) is not None and not view.rows(AbsoluteRow),
        "league": _league(view),
        "whole_league": len(view.network.treatments) <= _WHOLE_LEAGUE_UP_TO,
    }
    return Content(values)


def _against_reference(view: View) -> Table:
    primary, predicts, common = view.run.primary, view.lead == "cb", view.converged(COMMON)

    def cells(pair: Pair) -> Cells:
        prediction, found = view.effect(primary, pair, view.scale.predicted_measure), grade(view, view.lead, pair)
        return [
            pair[0],
            effect_cell(view, primary, pair),
            *([Cell(view.notation.interval(prediction), prediction.median)] if predicts else []),
            *([estimate_cell(view, view.effect(COMMON, pair))] if common else []),
            Cell(GRADE_NAMES[found], strong=found in ALARMING),
        ]

    columns = [
        Column("Treatment", "name"),
        Column(effect_heading(view)),
        *([Column("95%\u00a0prediction interval")] if predicts else []),
        *([Column("Common effect (95%\u00a0CrI)")] if common else []),
        Column("Across priors", "text"),
    ]
    return make_table(columns, map(cells, view.against_reference))


def _league(view: View) -> Table:
    """The lower triangle, with the reference treatment as the first column."""
    names = [view.run.reference_treatment, *(treatment for treatment, _ in view.against_reference)]
    comparators = names[:-1] if len(names) <= _WHOLE_LEAGUE_UP_TO else names[:_COLUMNS_BEYOND]

    def rows(analysis: str) -> Iterator[Cells]:
        for above, name in enumerate(names[1:], 1):
            filled = [_league_cell(view, analysis, (name, other)) for other in comparators[:above]]
            yield [name, *filled, *[""] * len(comparators[above:])]

    return switched_table([Column("Treatment", "name"), *map(Column, comparators)], [prior_choice(view)], rows)


def _league_cell(view: View, analysis: str, pair: Pair) -> Cell:
    estimate = view.effect(analysis, pair)
    if estimate.defined:
        median = view.notation.value(estimate.median, estimate.mcse_median) + dagger(view, pair)
        return Cell(median, strong=estimate.excludes_zero, below=view.notation.interval(estimate))
    comparison = view.comparison(pair)
    if comparison.evidence == "one-sided":
        return Cell("one-sided", below=f"{comparison.direction} events" if comparison.direction else "")
    return Cell("no information")
