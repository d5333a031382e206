"""Rank probabilities under one prior, beside SUCRA under all."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from nmareport.publish.drawing.labels import label_height, label_width, wrap
from nmareport.publish.drawing.style import (
    ACCENT,
    DENSE,
    INK,
    WIDTH,
    PlottedPrior,
    Sheet,
    family_keys,
    house_style,
    points,
    segments,
)
from nmareport.publish.numbers import probability

_SHADES = LinearSegmentedColormap.from_list("rank", ["#ffffff", ACCENT])
MOST_ANNOTATED, _ROWS_PER_PART = 10, 30


@house_style()
def rank_plot(
    probabilities: pd.DataFrame, sucra: pd.DataFrame, priors: Sequence[PlottedPrior], first: str
) -> list[Figure]:
    """Both tables have a row for each treatment, in the order to draw; their columns are ranks and priors."""
    parts = np.array_split(np.arange(len(sucra)), -(-len(sucra) // _ROWS_PER_PART))
    darkest = 1.0 if len(probabilities.columns) <= MOST_ANNOTATED else float(probabilities.to_numpy().max())
    return [_part(probabilities.iloc[part], sucra.iloc[part], priors, first, darkest) for part in parts]


def _part(
    probabilities: pd.DataFrame, sucra: pd.DataFrame, priors: Sequence[PlottedPrior], first: str, darkest: float
) -> Figure:
    count, ranks = probabilities.shape
    labels = [wrap(name, 50, 2 if ranks <= 15 else 1, 6.5) for name in sucra.index]
    row = max(label_height(labels) + 0.4, 5.0 if ranks <= MOST_ANNOTATED else 0)
    left, height = label_width(labels, 6.5) + 3, row * count
    width = (WIDTH - left - 9) / 2
    sheet = Sheet(height + 20)
    sheet.legend(family_keys(priors), top=0)
    for index, label in enumerate(labels):
        sheet.text(left - 1.5, 10.5 + (index + 0.5) * row, label, ha="right", va="center", size=6.5)

    heat = sheet.axes(left, 10.5, width, height)
    _heat_map(heat, probabilities, darkest)
    heat.set(title="Probability of each rank", xlabel=f"Rank (1 = {first})")

    dots = sheet.axes(left + width + 6, 10.5, width, height)
    segments(dots, [(0, y, 100, y) for y in range(count)], color="#dde1e6", lw=0.4)
    models = list(dict.fromkeys(prior.model for prior in priors))
    for prior in sorted(priors, key=lambda prior: prior.is_reference):
        y = np.arange(count) + 0.42 * (models.index(prior.model) - (len(models) - 1) / 2)
        points(dots, 100 * sucra[prior.id], y, prior.look, alpha=0.8, clip_on=False, rasterized=sucra.size > 2 * DENSE)
    dots.set(xlim=(0, 100), title="SUCRA under each prior", xlabel=f"SUCRA (%; 100 = surely {first})")
    for axes in (heat, dots):
        axes.set_ylim(count - 0.5, -0.5)
        axes.yaxis.set_visible(False)
        axes.spines["left"].set_visible(False)
    return sheet.figure


def _heat_map(axes: Axes, probabilities: pd.DataFrame, darkest: float) -> None:
    count, ranks = probabilities.shape
    shares = probabilities.to_numpy()
    edges = np.arange(ranks + 1) + 0.5, np.arange(count + 1) - 0.5
    axes.pcolormesh(*edges, shares, cmap=_SHADES, vmin=0, vmax=darkest, rasterized=shares.size > DENSE)
    step = 1 if ranks <= 15 else 5 if ranks <= 60 else 20
    axes.set_xticks(sorted({1, *range(step, ranks + 1, step)}))
    if ranks <= MOST_ANNOTATED:
        for (y, x), share in np.ndenumerate(shares):
            if share >= 0.005:
                colour = "white" if share > 0.6 else INK
                axes.text(x + 1, y, probability(share), ha="center", va="center_baseline", size=6, color=colour)
