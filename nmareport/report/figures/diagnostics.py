"""Deviance-deviance plots and trace plots."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import pandas as pd

from nmareport.publish.drawing import Axis, Figure, Panels, Sheet
from nmareport.publish.drawing.style import ACCENT

_SIDE, _PITCH = 44.0, 66.0
_CHAIN_COLOURS = (ACCENT, "#9aa3ae", "#c49a4a", "#7fb2d6")


def deviance_plots(baseline: pd.Series, others: Mapping[str, pd.Series]) -> Figure:
    """Each arm's mean residual deviance under each named model, against that under the main model."""
    sheet = Sheet(_SIDE + 14, width=_PITCH * len(others))
    for column, (name, deviance) in enumerate(others.items()):
        high = 1.08 * max(baseline.max(), deviance.max(), 1.5)
        x, y = Axis(0, high, "Deviance, main model"), Axis(0, high, "Deviance, this model")
        plot = sheet.plot(13 + column * _PITCH, 5.5, _SIDE, _SIDE, x, y, name)
        plot.lines([(0, 0, high, high)])
        plot.points(baseline, deviance, ACCENT, opacity=0.6)
    return [sheet]


def trace_plots(panels: Sequence[tuple[str, pd.DataFrame]]) -> Figure:
    """A panel is a title, and draws with the columns `chain`, `iteration` and `value`."""
    grid = Panels([title for title, _ in panels], across=4, height=13, left=8, gap=9, title_lines=4)
    for index, (_, draws) in enumerate(panels):
        plot = grid.plot(index, Axis.around(draws["iteration"], margin=0), Axis.around(draws["value"]))
        for (_, chain), colour in zip(draws.groupby("chain"), cycle(_CHAIN_COLOURS)):
            plot.curve(chain["iteration"], chain["value"], colour, 0.35, opacity=0.85)
    grid.name_axes("Iteration")
    return grid.sheets
