"""Whether each fit can be trusted."""

import pandas as pd

from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.figures.diagnostics import trace_plots
from nmareport.report.sections.content import Content, count_cell, fixed_cell, prior_cell
from nmareport.report.view import View
from nmareport.report.wording import checks

_MOST_TRACES = 8


def build(view: View) -> Content:
    lines = [
        [
            prior_cell(view, fit.analysis),
            Cell(fit.status, strong=not fit.converged),
            fixed_cell(fit.rhat, 3),
            *map(count_cell, (fit.ess_bulk, fit.ess_tail)),
            *map(count_cell, (fit.draws, fit.divergences) if fit.draws else [float("nan")] * 2),
            *map(fixed_cell, (fit.dbar, fit.pd, fit.dic) if fit.converged else [float("nan")] * 3),
        ]
        for fit in view.fits.values()
    ]
    lost: dict[tuple[str, str], list[str]] = {}
    for fit in view.fits.values():
        if not fit.converged:
            lost.setdefault((fit.status, fit.reason), []).append(fit.label)
    headings = ("R-hat", "Bulk ESS", "Tail ESS", "Draws", "Divergent", "Deviance", "pD", "DIC")
    values = {
        "statement": checks.convergence(view),
        "diagnostics": make_table(
            [Column("Analysis", "name"), Column("Status", "text"), *map(Column, headings)], lines
        ),
        "lost": lost,
    }
    traces = _traces(view)
    return Content(values, {"traces": trace_plots(traces)} if traces else {})


def _traces(view: View) -> list[tuple[str, pd.DataFrame]]:
    """Every fit's first quantity before any fit's second, so that the limit leaves out no fit if it can help it."""
    by_fit = {
        str(fit): list(draws.groupby("quantity", sort=False))
        for fit, draws in view.results.traces.groupby("fit", sort=False)
    }
    order = sorted(
        (depth, index, fit) for index, (fit, found) in enumerate(by_fit.items()) for depth in range(len(found))
    )
    panels = []
    for depth, _, fit in sorted(order[:_MOST_TRACES], key=lambda entry: (entry[1], entry[0])):
        quantity, draws = by_fit[fit][depth]
        panels.append((f"{view.label(fit) if fit in view.fits else 'Contrast-based'}: {quantity}", draws))
    return panels
