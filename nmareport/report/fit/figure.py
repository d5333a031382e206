"""The arms' deviances under one model against those under another."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from nmareport.publish.figures.plotting import add_axes, new_figure, points, segments, styled
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT

_SIDE, _PITCH = 44.0, 62.0


@styled()
def deviance_plots(baseline: pd.Series, others: Mapping[str, pd.Series]) -> list[Figure]:
    """Each arm's mean residual deviance under each named model, against that under the main model."""
    figure = new_figure(_SIDE + 14, width=_PITCH * len(others))
    for column, (name, deviance) in enumerate(others.items()):
        high = 1.08 * max(baseline.max(), deviance.max(), 1.5)
        x, y = Span(0, high, "Deviance, main model"), Span(0, high, "Deviance, this model")
        axes = add_axes(figure, (12 + column * _PITCH, 5.5, _SIDE, _SIDE), x, y, name)
        segments(axes, [(0, 0, high, high)])
        points(axes, baseline, deviance, ACCENT, alpha=0.6)
    return [figure]
