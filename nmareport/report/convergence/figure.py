"""The sampler's traces."""

from itertools import chain, cycle, zip_longest

from matplotlib.figure import Figure

from nmareport.publish.figures.panels import Panels
from nmareport.publish.figures.plotting import styled
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT
from nmareport.report.view import View
from nmareport.results.traces import TraceRow
from nmareport.sequences import grouped

_MOST_TRACES = 8
_CHAIN_COLOURS = (ACCENT, "#9aa3ae", "#c49a4a", "#7fb2d6")


@styled()
def trace_plots(view: View) -> list[Figure]:
    """Every fit's first quantity is chosen before any fit's second, so that as few fits as possible are left out."""
    traces = grouped(view.rows(TraceRow), lambda row: (row.fit, row.quantity))
    in_turn = chain.from_iterable(zip_longest(*grouped(traces, lambda key: key[0]).values()))
    kept = [key for key in in_turn if key][:_MOST_TRACES]
    drawn = {key: rows for key, rows in traces.items() if key in kept}
    if not drawn:
        return []
    titles = [f"{view.label(fit) if fit in view.fits else 'Contrast-based'}: {quantity}" for fit, quantity in drawn]
    grid = Panels(titles, across=4, height=13, left=8, gap=9, title_lines=4)
    for index, rows in enumerate(drawn.values()):
        x, y = Span.around([row.iteration for row in rows], margin=0), Span.around([row.value for row in rows])
        axes = grid.axes(index, x, y)
        for draws, colour in zip(grouped(rows, lambda row: row.chain).values(), cycle(_CHAIN_COLOURS)):
            iterations, values = [row.iteration for row in draws], [row.value for row in draws]
            axes.plot(iterations, values, color=colour, linewidth=0.35, alpha=0.85)
    grid.name_axes("Iteration")
    return grid.figures
