"""Rank probabilities under one prior, beside SUCRA under all."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nmareport.publish.drawing import (
    Axis,
    Figure,
    Plot,
    PlottedPrior,
    Sheet,
    family_keys,
    label_height,
    label_width,
    wrap,
)
from nmareport.publish.drawing.style import ACCENT, FAINT, INK, SMALL_TYPE, WHITE, WIDTH, tint
from nmareport.publish.numbers import probability

MOST_ANNOTATED, _ROWS_PER_PART = 10, 30
_TOP, _SHADES = 10.5, 50


def rank_plot(probabilities: pd.DataFrame, sucra: pd.DataFrame, priors: Sequence[PlottedPrior], first: str) -> Figure:
    """Both tables have a row for each treatment, in the order to draw; their columns are ranks and priors."""
    parts = np.array_split(np.arange(len(sucra)), -(-len(sucra) // _ROWS_PER_PART))
    darkest = 1.0 if len(probabilities.columns) <= MOST_ANNOTATED else float(probabilities.to_numpy().max())
    return [_part(probabilities.iloc[part], sucra.iloc[part], priors, first, darkest) for part in parts]


def _part(
    probabilities: pd.DataFrame, sucra: pd.DataFrame, priors: Sequence[PlottedPrior], first: str, darkest: float
) -> Sheet:
    count, ranks = probabilities.shape
    labels = [wrap(name, 50, 2 if ranks <= 15 else 1, SMALL_TYPE) for name in sucra.index]
    row = max(label_height(labels) + 0.4, 5.0 if ranks <= MOST_ANNOTATED else 0)
    left, height = label_width(labels, SMALL_TYPE) + 3, row * count
    width = (WIDTH - left - 9) / 2
    sheet = Sheet(_TOP + height + 8)
    sheet.legend(family_keys(priors), top=0)
    for index, label in enumerate(labels):
        sheet.text(left - 1.5, _TOP + (index + 0.5) * row, label, align="right", size=SMALL_TYPE)
    rows = Axis(count - 0.5, -0.5, hidden=True)

    step = 1 if ranks <= 15 else 5 if ranks <= 60 else 20
    ticks = tuple((rank, str(rank)) for rank in sorted({1, *range(step, ranks + 1, step)}))
    by_rank = Axis(0.5, ranks + 0.5, f"Rank (1 = {first})", ticks=ticks)
    heat = sheet.plot(left, _TOP, width, height, by_rank, rows, "Probability of each rank")
    _heat_map(heat, probabilities.to_numpy(), darkest)

    by_sucra = Axis(0, 100, f"SUCRA (%; 100 = surely {first})")
    dots = sheet.plot(left + width + 6, _TOP, width, height, by_sucra, rows, "SUCRA under each prior")
    dots.horizontal(range(count), FAINT, 0.4)
    models = list(dict.fromkeys(prior.model for prior in priors))
    for prior in sorted(priors, key=lambda prior: prior.is_reference):
        y = np.arange(count) + 0.42 * (models.index(prior.model) - (len(models) - 1) / 2)
        dots.points(100 * sucra[prior.id], y, prior.look.colour, prior.look.marker)
    return sheet


def _heat_map(plot: Plot, shares: np.ndarray, darkest: float) -> None:
    shades = np.rint(shares / darkest * _SHADES)
    for shade in np.unique(shades[shades > 0]):
        cells = np.argwhere(shades == shade)
        plot.boxes([(x + 0.5, y - 0.5, x + 1.5, y + 0.5) for y, x in cells], tint(ACCENT, shade / _SHADES))
    if shares.shape[1] <= MOST_ANNOTATED:
        for (y, x), share in np.ndenumerate(shares):
            if share >= 0.005:
                plot.text(x + 1, y, probability(share), align="centre", size=6, colour=WHITE if share > 0.6 else INK)
