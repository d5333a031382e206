"""Bias, coverage and width by prior and setting."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from nmareport.publish.drawing import Axis, Figure, PlottedPrior, PriorRows
from nmareport.publish.drawing.style import tint

# Each measure's name, its factor, and the value that a perfect method would have, if there is one.
_MEASURES = {"bias": ("bias", 1, [0.0]), "coverage": ("coverage (%)", 100, [95.0]), "width": ("width", 1, [])}

Setting = tuple[pd.DataFrame, pd.DataFrame]  # one quantity's estimands, and their averages


def performance_plots(settings: Mapping[str, Setting], priors: Sequence[PlottedPrior]) -> Figure:
    """A row of panels for each named setting. The panels of one measure share their axis."""
    rows = PriorRows(priors)
    panels = [(setting, measure) for setting in settings for measure in _MEASURES]
    grid = rows.panels([f"{setting}: {_MEASURES[measure][0]}" for setting, measure in panels], across=3, gap=6)
    axes = {measure: _axis(settings.values(), measure) for measure in _MEASURES}
    for index, (setting, measure) in enumerate(panels):
        (estimands, averages), (_, factor, ideal) = settings[setting], _MEASURES[measure]
        plot = rows.plot(grid, index, axes[measure])
        plot.vertical(ideal)
        for prior in priors:
            y, look = rows.y[prior.id], prior.look
            each = factor * estimands.loc[estimands["analysis"] == prior.id, measure]
            plot.points(each, y, tint(look.colour, 0.5), "bar")
            intervals = _intervals(averages[averages["analysis"] == prior.id], measure)
            plot.intervals([(y, *interval) for interval in intervals], look.colour, look.marker)
    return grid.sheets


def _intervals(averages: pd.DataFrame, measure: str) -> list[tuple[float, float, float]]:
    """Each average, with the ends of its 95% Monte Carlo interval."""
    factor = _MEASURES[measure][1]
    means, reaches = factor * averages[measure], factor * 1.96 * averages[f"{measure}_mcse"]
    return [(mean, mean - reach, mean + reach) for mean, reach in zip(means, reaches, strict=True)]


def _axis(settings: Iterable[Setting], measure: str) -> Axis:
    _, factor, ideal = _MEASURES[measure]
    held = [(factor * estimands[measure], _intervals(averages, measure)) for estimands, averages in settings]
    return Axis.around(ideal, *(values for pair in held for values in pair))
