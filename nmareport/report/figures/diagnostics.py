"""Deviance-deviance plots and trace plots."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from nmareport.publish.drawing.labels import plain_axis
from nmareport.publish.drawing.panels import Panels
from nmareport.publish.drawing.style import ACCENT, DENSE, GREY, Sheet, house_style

_SIDE, _PITCH = 44.0, 66.0
_CHAIN_COLOURS = (ACCENT, "#9aa3ae", "#c49a4a", "#7fb2d6")


@house_style()
def deviance_plots(baseline: pd.Series, others: Mapping[str, pd.Series]) -> list[Figure]:
    """Each arm's mean residual deviance under each named model, against that under the main model."""
    sheet = Sheet(_SIDE + 15, width=_PITCH * len(others))
    for column, (name, deviance) in enumerate(others.items()):
        axes = sheet.axes(13 + column * _PITCH, 5.5, _SIDE, _SIDE)
        high = 1.08 * max(baseline.max(), deviance.max(), 1.5)
        axes.plot([0, high], [0, high], color=GREY, lw=0.5)
        axes.plot(baseline, deviance, ls="", marker="o", color=ACCENT, alpha=0.6, rasterized=len(baseline) > DENSE)
        axes.set(xlim=(0, high), ylim=(0, high), title=name)
        axes.set(xlabel="Deviance, main model", ylabel="Deviance, this model")
        plain_axis(axes.xaxis)
        plain_axis(axes.yaxis)
    return [sheet.figure]


@house_style()
def trace_plots(panels: Sequence[tuple[str, pd.DataFrame]]) -> list[Figure]:
    """A panel is a title, and draws with the columns `chain`, `iteration` and `value`."""
    grid = Panels([title for title, _ in panels], across=4, height=13, left=8, gap=9, title_lines=4)
    for axes, (_, draws) in zip(grid.axes, panels, strict=True):
        for index, (_, chain) in enumerate(draws.groupby("chain")):
            colour = _CHAIN_COLOURS[index % len(_CHAIN_COLOURS)]
            axes.plot(chain["iteration"], chain["value"], color=colour, lw=0.35, alpha=0.85, rasterized=True)
        axes.margins(x=0)
        plain_axis(axes.xaxis, 2)
        plain_axis(axes.yaxis, 3)
    grid.name_axes("Iteration")
    return [sheet.figure for sheet in grid.sheets]
