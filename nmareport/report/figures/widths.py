"""How much wider or narrower each prior makes the intervals."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from nmareport.publish.drawing import Axis, Figure, PlottedPrior, PriorRows


def width_ratios(panels: Mapping[str, Mapping[str, Sequence[float]]], priors: Sequence[PlottedPrior]) -> Figure:
    """`panels` has, by title and prior, each comparison's width over its width under the reference prior."""
    rows = PriorRows(priors)
    grid = rows.panels(list(panels), across=2, gap=7)
    for index, ratios in enumerate(panels.values()):
        logs = {prior: np.log(values) for prior, values in ratios.items() if len(values)}
        plot = rows.plot(grid, index, Axis.around([-0.1, 0.1], *logs.values(), logarithmic=True))
        plot.vertical([0])
        for prior in priors:
            if prior.id in logs and not prior.is_reference:
                opacity = max(0.3, min(1.0, 2.5 / math.sqrt(len(logs[prior.id]))))
                plot.points(logs[prior.id], rows.y[prior.id], prior.look.colour, prior.look.marker, opacity=opacity)
    grid.name_axes("Width over the width under the reference prior (log scale)", sides=("narrower", "wider"))
    return grid.sheets
