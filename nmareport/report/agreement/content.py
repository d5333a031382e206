"""Agreement of each prior with its model's reference, as Rosenberger and colleagues measured it."""

import math

import pandas as pd

from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.agreement.figures import agreement_plots
from nmareport.report.agreement.widths import relative_widths, width_cautions, width_plots, width_sentences
from nmareport.report.cells import Cells, count_cell, fixed_cell
from nmareport.report.section import Content
from nmareport.report.view import MODELS, View, pair_of
from nmareport.results.agreement import AgreementRow
from nmareport.results.comparisons import ComparisonRow
from nmareport.sequences import grouped
from nmareport.words import capitalised


def agreement_columns(null: str) -> list[Column]:
    excluding = f"Interval excludes {null} under"
    return [
        Column("Prior", "name"),
        *(Column(heading, group="Correlation") for heading in ("Medians", "Widths")),
        *(Column(heading, group="Width ratio") for heading in ("Median", "Largest")),
        *(Column(heading, group=excluding) for heading in ("Both", "This only", "Ref. only", "Neither")),
        Column("Kappa", "text"),
    ]


def agreement_cells(row: AgreementRow) -> Cells:
    """For the `agreement_columns` after the first."""
    counts = (row.both_exclude, row.only_analysis_excludes, row.only_reference_excludes, row.neither_excludes)
    kappa = "undefined" if math.isnan(row.kappa) else f"{numbers.fixed(row.kappa)}\u00a0{row.kappa_band}"
    return [
        *(Cell(numbers.correlation(value), value) for value in (row.r_median, row.r_width)),
        *(fixed_cell(value, 2) for value in (row.width_ratio_median, row.width_ratio_max)),
        *map(count_cell, counts),
        Cell(kappa, row.kappa),
    ]


def build(view: View) -> Content | None:
    compared = view.rows(AgreementRow)
    if not compared:
        return None
    within = [row for row in compared if view.fits[row.analysis].family == view.fits[row.reference].family]
    within.sort(key=lambda row: view.fits[row.analysis].family != view.lead)
    across = [row for row in compared if view.fits[row.analysis].family != view.fits[row.reference].family]
    rows = [[view.label(row.analysis), *agreement_cells(row)] for row in within]
    rows += [[f"{view.label(row.analysis)} †", *agreement_cells(row)] for row in across]
    widths = relative_widths(view)
    figures = {"widths": width_plots(view, widths)}
    if within and len(view.estimable) > 1:
        by_model = grouped(within, lambda row: capitalised(MODELS[view.fits[row.analysis].family]))
        groups = {model: _paired(view, found) for model, found in by_model.items()}
        figures["agreement"] = agreement_plots(groups, view.priors(), pd.DataFrame(within), view.scale)
    values = {
        "widths": list(width_sentences(view, widths)),
        "statistics": make_table(agreement_columns(view.null), rows),
        "across": bool(across),
        "undefined": any(math.isnan(row.r_median + row.r_width) for row in compared),
    }
    return Content(values, figures, [*width_cautions(view)])


def _paired(view: View, rows: list[AgreementRow]) -> pd.DataFrame:
    estimable = [
        pair_of(row) for row in view.rows(ComparisonRow) if row.estimable
    ]  # as the limits of agreement have them
    estimates = (
        (row.analysis, view.effect(row.analysis, pair), view.effect(row.reference, pair))
        for row in rows
        for pair in estimable
    )
    return pd.DataFrame(
        [(analysis, own.median, base.median, own.width, base.width) for analysis, own, base in estimates],
        columns=["analysis", "median", "reference_median", "width", "reference_width"],
    )
