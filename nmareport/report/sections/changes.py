"""A table of comparisons: the reference prior's estimate, what the other priors make of it, and from what tau."""

from dataclasses import dataclass, replace

from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.sections.content import ODDS_RATIO, count_cell, estimate_cell
from nmareport.report.view import Row, View, pair_of, rows, versus
from nmareport.report.wording.verdicts import change_words, is_borderline

_PRINT_ROWS, _PRINT_ROWS_OF_OTHER_MODEL = 60, 16


@dataclass(frozen=True)
class Changes:
    """The table, and which of its notes the caption needs."""

    table: Table
    tipping: bool
    tipping_gaps: bool
    borderline: bool
    resting: bool


def changes(view: View, family: str, verdicts: list[Row]) -> Changes:
    errors = {(row.threshold, *pair_of(row), row.tau): row.mcse for row in rows(view.results.tipping_points)}
    tips = [(row.threshold, *pair_of(row), row.tipping_tau) in errors for row in verdicts]
    columns = [
        Column("Comparison", "name"),
        Column(ODDS_RATIO),
        Column("Direct trials"),
        Column("But the interval" if all(row.verdict == "sensitive" for row in verdicts) else "The interval", "text"),
        *([Column("Tipping\u00a0τ")] if any(tips) else []),
    ]

    def cells(row: Row) -> list[Cell | str]:
        pair = pair_of(row)
        estimate = estimate_cell(view.effect(view.reference(family), pair))
        tipping = numbers.positive(row.tipping_tau, errors.get((row.threshold, *pair, row.tipping_tau), 0.0))
        return [
            versus(pair),
            replace(estimate, text=estimate.text + "*" * is_borderline(view, row) + "†" * (pair in view.resting)),
            count_cell(view.comparisons[pair].direct_studies),
            change_words(view, row),
            *([Cell(tipping, row.tipping_tau)] if any(tips) else []),
        ]

    print_rows = _PRINT_ROWS if family in view.deciding else _PRINT_ROWS_OF_OTHER_MODEL
    return Changes(
        make_table(columns, map(cells, verdicts), print_rows=print_rows, total=len(verdicts)),
        tipping=any(tips),
        tipping_gaps=any(tips) and not all(tips),
        borderline=any(is_borderline(view, row) for row in verdicts),
        resting=any(pair_of(row) in view.resting for row in verdicts),
    )
