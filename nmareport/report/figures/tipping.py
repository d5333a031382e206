"""A comparison's interval as a function of tau, with the values at which its call changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from nmareport.publish.drawing.labels import plain_axis, ratio_axis
from nmareport.publish.drawing.panels import Panels
from nmareport.publish.drawing.style import ACCENT, GREY, INK, PlottedPrior, family_keys, house_style, points
from nmareport.publish.numbers import LARGEST_RATIO

_HEIGHT = 24.0


@dataclass(frozen=True)
class TauCurve:
    title: str
    curve: pd.DataFrame  # tau, median, lower, upper
    threshold: float
    tipping: Sequence[float]


@house_style()
def interval_against_tau(
    panels: Sequence[TauCurve], medians: Mapping[PlottedPrior, float], reach: float
) -> list[Figure]:
    """`medians` are the posterior medians of tau, and `reach` is how far along tau every panel should go."""
    grid = Panels([panel.title for panel in panels], across=4, height=_HEIGHT, left=11, gap=9, head=5.5, title_lines=4)
    high = max([reach, *(1.25 * min(panel.tipping) for panel in panels if panel.tipping)])
    for axes, panel in zip(grid.axes, panels, strict=True):
        right = min(high, panel.curve["tau"].max())
        curve = panel.curve.iloc[: int((panel.curve["tau"] <= right).sum()) + 1]
        axes.fill_between(curve["tau"], curve["lower"], curve["upper"], color=ACCENT, alpha=0.17, lw=0)
        axes.plot(curve["tau"], curve["median"], color=ACCENT)
        marks = {math.log(panel.threshold), -math.log(panel.threshold)}
        for mark in marks:
            axes.axhline(mark, color=GREY, lw=0.5)
        for tau in panel.tipping:
            axes.axvline(tau, color=INK, lw=0.6, ls=(0, (3, 1.5)))
        bottom, top = min(curve["lower"].min(), *marks), max(curve["upper"].max(), *marks)
        furthest = 1.3 * math.log(LARGEST_RATIO)
        bottom, top = max(bottom - 0.16 * (top - bottom), -furthest), min(top + 0.06 * (top - bottom), furthest)
        for look in dict.fromkeys(prior.look for prior in medians):
            taus = [tau for prior, tau in medians.items() if prior.look == look]
            points(axes, taus, np.full(len(taus), bottom + 0.055 * (top - bottom)), look, alpha=0.85)
        axes.set(xlim=(0, right), ylim=(bottom, top))
        plain_axis(axes.xaxis)
        ratio_axis(axes.yaxis, bottom, top, _HEIGHT * 1.4)
    grid.name_axes("τ, held fixed (further right is more heterogeneity)", "Odds ratio (log scale)")
    for sheet in grid.sheets:
        sheet.legend(family_keys(list(medians)), top=0)
    return [sheet.figure for sheet in grid.sheets]
