"""Agreement of each prior with its model's reference, as Rosenberger and colleagues measured it."""

import math
from functools import partial

import pandas as pd

from nmareport.publish import numbers
from nmareport.publish.sections import Cautions, Chart, Paragraph, Section
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.agreement.figures import agreement_plots, width_plots
from nmareport.report.agreement.widths import relative_widths, width_cautions, width_sentences
from nmareport.report.cells import Cells, count_cell, fixed_cell
from nmareport.report.view import MODELS, View, pair_of
from nmareport.results.agreement import AgreementRow
from nmareport.results.comparisons import ComparisonRow
from nmareport.sequences import grouped
from nmareport.words import capitalised, every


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
    """A row's cells for the `agreement_columns` after the first."""
    counts = (row.both_exclude, row.only_analysis_excludes, row.only_reference_excludes, row.neither_excludes)
    kappa = "undefined" if math.isnan(row.kappa) else f"{numbers.fixed(row.kappa)}\u00a0{row.kappa_band}"
    return [
        *(Cell(numbers.correlation(value), value, values={"": value}) for value in (row.r_median, row.r_width)),
        *(fixed_cell(value, 2) for value in (row.width_ratio_median, row.width_ratio_max)),
        *map(count_cell, counts),
        Cell(kappa, row.kappa, values={"": row.kappa}),
    ]


def build(view: View) -> Section | None:
    compared = view.rows(AgreementRow)
    if not compared:
        return None
    within = [row for row in compared if view.fits[row.analysis].family == view.fits[row.reference].family]
    within.sort(key=lambda row: view.fits[row.analysis].family != view.lead)
    across = [row for row in compared if view.fits[row.analysis].family != view.fits[row.reference].family]
    rows = [[view.label(row.analysis), *agreement_cells(row)] for row in within]
    rows += [[f"{view.label(row.analysis)} †", *agreement_cells(row)] for row in across]
    statistics = make_table(agreement_columns(view.null), rows).titled(
        "agreement",
        "Agreement of each prior with its model’s reference prior",
        f"Correlations are Pearson’s, of {view.scale.additive_name}s and of interval widths.",
        f"Cohen’s kappa measures agreement on whether an interval excludes {view.null}.",
        any(math.isnan(row.r_median + row.r_width) for row in compared)
        and "A dash is a statistic that these comparisons leave undefined.",
        bool(across) and "†\u00a0Against the contrast-based reference instead.",
    )
    measures = Paragraph(
        "The measures of agreement are those of Rosenberger and colleagues (2021), over "
        f"{every(len(view.estimable), 'estimable comparison')}. Correlations of medians can stay above 0.99 while "
        "conclusions change, so they do not show that a result holds under every prior."
    )
    plots = _plots(view, within) if within and len(view.estimable) > 1 else None
    return Section("agreement", "Widths and agreement", _widths(view), measures, statistics, plots, appendix=True)


def _widths(view: View) -> list[Paragraph | Cautions | Chart]:
    if not (widths := relative_widths(view)):
        return []
    return [
        Paragraph(
            "A prior usually moves the ends of an interval far more than its middle. Here each width of a "
            f"{view.scale.additive_name}’s interval is set against that under the model’s reference prior, for every "
            f"other prior{', the extreme one included' * any(map(view.stress_tests, view.families))}.",
            *width_sentences(view, widths),
        ),
        Cautions(list(width_cautions(view))),
        Chart(
            "widths",
            partial(width_plots, view, widths),
            "Interval width under each prior, relative to the reference prior",
            "Each point is one comparison; right of the line, that prior gives a wider interval than the reference "
            "prior (shaded row).",
            alt="Ratios of interval widths, with a row for each prior and a point for each comparison.",
        ),
    ]


def _plots(view: View, within: list[AgreementRow]) -> Chart:
    by_model = grouped(within, lambda row: capitalised(MODELS[view.fits[row.analysis].family]))
    groups = {model: _paired(view, found) for model, found in by_model.items()}
    return Chart(
        "agreement",
        partial(agreement_plots, groups, view.priors(), pd.DataFrame(within), view.scale),
        "Scatter and Bland-Altman plots of medians and interval widths",
        "Each point is one comparison under one prior, and would lie on the solid line if the prior made no "
        f"difference; above it, the prior gives a larger {view.scale.name} or a wider interval. Dashed lines are the "
        "95% limits of agreement of the prior that agrees least; agreement.csv has them for all.",
        view.abbreviations,
        alt="Each prior’s medians and widths against the reference prior’s. The table of agreement summarises them.",
    )


def _paired(view: View, rows: list[AgreementRow]) -> pd.DataFrame:
    # The pairs are taken the way round that the limits of agreement have them.
    estimable = [pair_of(row) for row in view.rows(ComparisonRow) if row.estimable]
    estimates = (
        (row.analysis, view.effect(row.analysis, pair), view.effect(row.reference, pair))
        for row in rows
        for pair in estimable
    )
    return pd.DataFrame(
        [(analysis, own.median, base.median, own.width, base.width) for analysis, own, base in estimates],
        columns=["analysis", "median", "reference_median", "width", "reference_width"],
    )
