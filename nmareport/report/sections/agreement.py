"""Agreement of each prior with its model's reference, as Rosenberger and colleagues measured it."""

import math

import pandas as pd

from nmareport.outcomes import scales
from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.figures.agreement import agreement_plots
from nmareport.report.sections.content import Content, count_cell, fixed_cell
from nmareport.report.view import MODELS, Row, View, rows
from nmareport.words import capitalised

COLUMNS = [
    Column("Prior", "name"),
    Column("Medians", group="Correlation"),
    Column("Widths", group="Correlation"),
    Column("Median", group="Width ratio"),
    Column("Largest", group="Width ratio"),
    *(Column(heading, group="Interval excludes 1 under") for heading in ("Both", "This only", "Ref. only", "Neither")),
    Column("Kappa", "text"),
]


def agreement_cells(row: Row) -> list[Cell | str]:
    """A row of the agreement table, for `COLUMNS` after the first."""
    counts = (row.both_exclude, row.only_analysis_excludes, row.only_reference_excludes, row.neither_excludes)
    kappa = "undefined" if math.isnan(row.kappa) else f"{numbers.fixed(row.kappa)}\u00a0{row.kappa_band}"
    return [
        *(Cell(numbers.correlation(value), value) for value in (row.r_median, row.r_width)),
        *(fixed_cell(value, 2) for value in (row.width_ratio_median, row.width_ratio_max)),
        *map(count_cell, counts),
        Cell(kappa, row.kappa),
    ]


def build(view: View) -> Content:
    compared = [row for row in rows(view.results.agreement) if row.analysis != row.reference and row.pairs]
    within = [row for row in compared if view.fits[row.analysis].family == view.fits[row.reference].family]
    within.sort(key=lambda row: view.fits[row.analysis].family != view.lead)
    across = [row for row in compared if row not in within]
    lines = [[view.label(row.analysis), *agreement_cells(row)] for row in within]
    lines += [[f"{view.label(row.analysis)} †", *agreement_cells(row)] for row in across]
    groups = {}
    for family in view.families:
        if len(view.estimable) > 1 and (
            paired := [_paired(view, row) for row in within if view.fits[row.analysis].family == family]
        ):
            groups[capitalised(MODELS[family])] = pd.concat(paired, ignore_index=True)
    figures = (
        {"agreement": agreement_plots(groups, view.priors(), pd.DataFrame(within), scales.ODDS_RATIO)} if groups else {}
    )
    undefined = any(math.isnan(row.r_median + row.r_width) for row in compared)
    return Content({"statistics": make_table(COLUMNS, lines), "across": bool(across), "undefined": undefined}, figures)


def _paired(view: View, row: Row) -> pd.DataFrame:
    reference = view.effects(row.reference)
    pairs = [(own, reference[pair]) for pair, own in view.effects(row.analysis).items() if own.defined]
    return pd.DataFrame(
        [
            (row.analysis, own.median, base.median, own.upper - own.lower, base.upper - base.lower)
            for own, base in pairs
        ],
        columns=["analysis", "median", "reference_median", "width", "reference_width"],
    )
