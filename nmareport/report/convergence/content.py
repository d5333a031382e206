"""The sampler's diagnostics and traces. Exact posteriors have neither."""

import math
from itertools import chain, cycle, zip_longest

from nmareport.publish import numbers
from nmareport.publish.drawing import Axis, Figure, Panels
from nmareport.publish.drawing.style import ACCENT
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, count_cell, fixed_cell, prior_cell
from nmareport.report.convergence.words import convergence_summary, failure_cautions
from nmareport.report.section import Content
from nmareport.report.view import View
from nmareport.results.fits import FitRow
from nmareport.results.traces import TraceRow
from nmareport.sampling import convergence
from nmareport.sequences import grouped

_MOST_TRACES = 8
_CHAIN_COLOURS = (ACCENT, "#9aa3ae", "#c49a4a", "#7fb2d6")


def build(view: View) -> Content:
    values = {"summary": convergence_summary(view), "limits": convergence, "diagnostics": _diagnostics(view)}
    return Content(values, {"traces": _trace_plots(view)}, failure_cautions(view))


def _diagnostics(view: View) -> Table:
    def of_sampler(fit: FitRow) -> Cells:
        counts = (fit.ess_bulk, fit.ess_tail, *((fit.draws, fit.divergences) if fit.draws else (math.nan, math.nan)))
        return [Cell(numbers.fixed(fit.rhat, 3, lines=[convergence.MOST_RHAT]), fit.rhat), *map(count_cell, counts)]

    def cells(fit: FitRow) -> Cells:
        status = Cell("exact" if fit.converged and view.run.exact else fit.status, strong=not fit.converged)
        sampled = [] if view.run.exact else of_sampler(fit)
        return [prior_cell(view, fit.analysis), status, *sampled, *map(fixed_cell, (fit.dbar, fit.pd, fit.dic))]

    headings = (
        *(() if view.run.exact else ("R-hat", "Bulk ESS", "Tail ESS", "Draws", "Divergent")),
        "Deviance",
        "pD",
        "DIC",
    )
    columns = [Column("Analysis", "name"), Column("Status", "text"), *map(Column, headings)]
    return make_table(columns, map(cells, view.fits.values()))


def _trace_plots(view: View) -> Figure:
    """Every fit's first quantity before any fit's second, so that the limit leaves out no fit if it can help it."""
    traces = grouped(view.rows(TraceRow), lambda row: (row.fit, row.quantity))
    in_turn = chain.from_iterable(zip_longest(*grouped(traces, lambda key: key[0]).values()))
    kept = [key for key in in_turn if key][:_MOST_TRACES]
    drawn = {key: rows for key, rows in traces.items() if key in kept}
    if not drawn:
        return []
    titles = [f"{view.label(fit) if fit in view.fits else 'Contrast-based'}: {quantity}" for fit, quantity in drawn]
    grid = Panels(titles, across=4, height=13, left=8, gap=9, title_lines=4)
    for index, rows in enumerate(drawn.values()):
        x, y = Axis.around([row.iteration for row in rows], margin=0), Axis.around([row.value for row in rows])
        plot = grid.plot(index, x, y)
        for draws, colour in zip(grouped(rows, lambda row: row.chain).values(), cycle(_CHAIN_COLOURS)):
            plot.curve([row.iteration for row in draws], [row.value for row in draws], colour, 0.35, opacity=0.85)
    grid.name_axes("Iteration")
    return grid.sheets
