"""Bias, coverage and width by prior and setting."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from nmareport.publish.drawing.labels import PriorRows, plain_axis
from nmareport.publish.drawing.panels import Panels
from nmareport.publish.drawing.style import DENSE, GREY, PlottedPrior, house_style, points, segments

# Each measure's name, its factor, and the value that a perfect method would have.
_MEASURES = {"bias": ("bias", 1, 0.0), "coverage": ("coverage (%)", 100, 95.0), "width": ("width", 1, 0.0)}


@house_style()
def performance_plots(
    settings: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]], priors: Sequence[PlottedPrior]
) -> list[Figure]:
    """A row of panels for each named setting, from one quantity's estimands and their average."""
    labels = PriorRows(priors)
    panels = [(setting, measure) for setting in settings for measure in _MEASURES]
    titles = [f"{setting}: {_MEASURES[measure][0]}" for setting, measure in panels]
    grid = Panels(titles, across=3, height=labels.height, left=labels.width, gap=6, foot=0, row_labels=labels.write)
    for index, (axes, (setting, measure)) in enumerate(zip(grid.axes, panels, strict=True)):
        (estimands, averages), (_, factor, ideal) = settings[setting], _MEASURES[measure]
        if index >= len(_MEASURES):
            axes.sharex(grid.axes[index % len(_MEASURES)])
        for prior in priors:
            y, each = labels.y[prior.id], factor * estimands.loc[estimands["analysis"] == prior.id, measure]
            points(
                axes,
                each,
                [y] * len(each),
                prior.look,
                marker="|",
                mew=0.5,
                alpha=0.5,
                rasterized=len(estimands) > DENSE,
            )
            for row in averages[averages["analysis"] == prior.id].itertuples():
                mean, reach = factor * getattr(row, measure), factor * 1.96 * getattr(row, f"{measure}_mcse")
                segments(axes, [(mean - reach, y, mean + reach, y)], color=prior.look.colour)
                points(axes, [mean], [y], prior.look, ms=3.4)
        if measure != "width":
            axes.axvline(ideal, color=GREY, lw=0.5, zorder=1)
        axes.set_ylim(labels.height, 0)
        axes.yaxis.set_visible(False)
        axes.spines["left"].set_visible(False)
        plain_axis(axes.xaxis)
    return [sheet.figure for sheet in grid.sheets]
