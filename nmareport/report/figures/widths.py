"""How much wider or narrower each prior makes the intervals."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from nmareport.publish.drawing.labels import PriorRows, ratio_axis
from nmareport.publish.drawing.panels import Panels
from nmareport.publish.drawing.style import DENSE, GREY, PlottedPrior, house_style, points
from nmareport.report.figures.intervals import prior_rows_axes


@house_style()
def width_ratios(panels: Mapping[str, Mapping[str, Sequence[float]]], priors: Sequence[PlottedPrior]) -> list[Figure]:
    """`panels` has, by title and prior, each comparison's width over its width under the reference prior."""
    rows = PriorRows(priors)
    grid = Panels(list(panels), across=2, height=rows.height, left=rows.width, gap=7, widest=110, row_labels=rows.write)
    for axes, ratios in zip(grid.axes, panels.values(), strict=True):
        logs = {prior: np.log(values) for prior, values in ratios.items() if len(values)}
        spread = np.concatenate([[-0.1, 0.1], *logs.values()])
        margin = 0.06 * float(np.ptp(spread))
        low, high = float(spread.min()) - margin, float(spread.max()) + margin
        axes.set_xlim(low, high)
        prior_rows_axes(axes, rows)
        axes.axvline(0, color=GREY, lw=0.5, zorder=1)
        for prior in priors:
            if prior.id in logs and not prior.is_reference:
                x = logs[prior.id]
                alpha = max(0.15, min(1.0, 2.5 / math.sqrt(len(x))))
                points(
                    axes, x, np.full(len(x), rows.y[prior.id]), prior.look, alpha=alpha, rasterized=len(spread) > DENSE
                )
        ratio_axis(axes.xaxis, low, high, grid.width)
    grid.name_axes("Width over the width under the reference prior (log scale)", sides=("narrower", "wider"))
    return [sheet.figure for sheet in grid.sheets]
