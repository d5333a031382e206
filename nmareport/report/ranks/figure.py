"""Rank probabilities under one prior, beside SUCRA under all."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from nmareport.publish.figures.labels import label_height, label_width, wrap
from nmareport.publish.figures.plotting import (
    add_axes,
    add_legend,
    family_keys,
    horizontals,
    name_rows,
    new_figure,
    points,
    styled,
)
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT, FAINT, INK, SMALL_TYPE, WHITE, WIDTH, PlottedPrior
from nmareport.publish.numbers import probability

MOST_ANNOTATED, _ROWS_PER_PART = 10, 30
_TOP = 10.5
_SHADES = LinearSegmentedColormap.from_list("probability", [WHITE, ACCENT])


@styled()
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
    labels = [wrap(name, 50, 2 if ranks <= 15 else 1, SMALL_TYPE) for name in sucra.index]
    row = max(label_height(labels) + 0.4, 5.0 if ranks <= MOST_ANNOTATED else 0)
    left, height = label_width(labels, SMALL_TYPE) + 3, row * count
    width, rows = (WIDTH - left - 9) / 2, Span(count - 0.5, -0.5)
    figure = new_figure(_TOP + height + 8)
    add_legend(figure, family_keys(priors))

    by_rank = Span(0.5, ranks + 0.5, wrap(f"Rank (1 = {first})", width + 4, 1))
    heat = add_axes(figure, (left, _TOP, width, height), by_rank, rows, "Probability of each rank", hide="y")
    step = 1 if ranks <= 15 else 5 if ranks <= 60 else 20
    heat.set_xticks(sorted({1, *range(step, ranks + 1, step)}))
    name_rows(heat, range(count), labels)
    shares = probabilities.to_numpy()
    visible = np.ma.masked_less(shares, darkest / 100)
    cells = np.arange(ranks + 1) + 0.5, np.arange(count + 1) - 0.5
    heat.pcolor(*cells, visible, cmap=_SHADES, vmin=0, vmax=darkest)
    for y, x in np.argwhere(shares >= 0.005) if ranks <= MOST_ANNOTATED else ():
        colour = WHITE if shares[y, x] > 0.6 else INK
        heat.text(x + 1, y, probability(shares[y, x]), ha="center", va="center", size=6, color=colour)

    by_sucra = Span(0, 100, wrap(f"SUCRA (%; 100 = surely {first})", width + 4, 1))
    box = (left + width + 6, _TOP, width, height)
    dots = add_axes(figure, box, by_sucra, rows, "SUCRA under each prior", hide="y")
    horizontals(dots, range(count), colour=FAINT, width=0.4)
    models = list(dict.fromkeys(prior.model for prior in priors))
    for prior in sorted(priors, key=lambda prior: prior.is_reference):
        y = np.arange(count) + 0.42 * (models.index(prior.model) - (len(models) - 1) / 2)
        points(dots, 100 * sucra[prior.id], y, prior.look.colour, prior.look.marker, clip_on=False, label=prior.label)
    return figure
