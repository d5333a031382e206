"""What a section hands to its template, and the cells that several sections' tables share."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from nmareport.report.document import numbers
from nmareport.report.document.numbers import Estimate, Format
from nmareport.report.document.tables import Cell, Column, Table, make_table
from nmareport.report.view import Row, View, pair_of, rows, versus
from nmareport.report.wording.verdicts import change_words


@dataclass(frozen=True)
class Content:
    """`values` are the template's variables. `attached` are tables for the PDF to carry, beyond the exported ones."""

    values: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, list[Figure]] = field(default_factory=dict)
    attached: dict[str, pd.DataFrame] = field(default_factory=dict)


def estimate_cell(estimate: Estimate, form: Format = numbers.ratio, mark: bool = False) -> Cell:
    """With `mark`, an interval that excludes no effect is in bold."""
    return Cell(numbers.with_interval(estimate, form), estimate.median, strong=mark and estimate.excludes_zero)


def count_cell(number: float) -> Cell:
    return Cell(numbers.whole(number), number)


def fixed_cell(value: float, decimals: int = 1) -> Cell:
    return Cell(numbers.fixed(value, decimals), value)


def prior_cell(view: View, analysis: str) -> Cell:
    return Cell(view.label(analysis), strong=analysis in view.run.references.values())


def changes_table(view: View, family: str, changed: list[Row]) -> Table:
    """Sensitive comparisons of one model: the reference's estimate, what changes the call, and from what tau."""
    columns = [
        Column("Comparison", "name"),
        Column("Odds ratio (95% CrI)"),
        Column("Direct trials"),
        Column("But the interval …", "text"),
    ]
    errors = {(row.threshold, *pair_of(row), row.tau): row.mcse for row in rows(view.results.tipping_points)}

    def cells(row: Row) -> list[Cell | str]:
        pair = pair_of(row)
        tipping = numbers.positive(row.tipping_tau, errors.get((row.threshold, *pair, row.tipping_tau), 0.0))
        return [
            versus(pair),
            estimate_cell(view.effect(view.reference(family), pair)),
            count_cell(view.comparisons[pair].direct_studies),
            change_words(view, row),
            *([Cell(tipping, row.tipping_tau)] if family == "cb" else []),
        ]

    tipping_column = [Column("Tipping τ")] if family == "cb" else []
    return make_table([*columns, *tipping_column], map(cells, changed), print_rows=60, total=len(changed))
