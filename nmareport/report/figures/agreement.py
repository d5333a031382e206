"""Scatter and Bland-Altman plots of each prior's results against the reference prior's."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmareport.publish.drawing.labels import plain_axis, ratio_axis
from nmareport.publish.drawing.style import DENSE, GREY, PlottedPrior, Sheet, family_keys, house_style, points, segments

_SIDE, _PITCH, _LEFT, _ROW = 30.5, 43.8, 11.0, 46.0


@house_style()
def agreement_plots(
    groups: Mapping[str, pd.DataFrame], priors: Sequence[PlottedPrior], limits: pd.DataFrame
) -> list[Figure]:
    """A row of four plots for each named group.

    A group has a row for each prior and comparison: `analysis`, `median`, `reference_median` (log odds ratios),
    `width` and `reference_width`. `limits` has the columns of the agreement table, one row for each analysis; a
    Bland-Altman plot shows the limits of the prior in its group whose limits reach furthest from zero.
    """
    sheet = Sheet(6 + _ROW * len(groups))
    drawn = {analysis for group in groups.values() for analysis in group["analysis"]}
    sheet.legend(family_keys([prior for prior in priors if prior.id in drawn]), top=0)
    for row, (name, group) in enumerate(groups.items()):
        top = 11 + row * _ROW
        own_limits = limits[limits["analysis"].isin(set(group["analysis"]))]
        for column, quantity in ((0, "median"), (2, "width")):
            scatter, differences = (sheet.axes(_LEFT + (column + k) * _PITCH, top, _SIDE, _SIDE) for k in (0, 1))
            sheet.text(_LEFT + column * _PITCH - 10, top - 3.2, f"{name}: {quantity}s", weight=600)
            value, reference = group[quantity], group[f"reference_{quantity}"]
            _cloud(scatter, group, reference, value, priors)
            _cloud(differences, group, (value + reference) / 2, value - reference, priors)
            _frame_scatter(scatter, quantity, min(value.min(), reference.min()), max(value.max(), reference.max()))
            _frame_differences(differences, quantity, own_limits)
    return [sheet.figure]


def _cloud(axes: Axes, group: pd.DataFrame, x: pd.Series, y: pd.Series, priors: Sequence[PlottedPrior]) -> None:
    for look in dict.fromkeys(prior.look for prior in priors):
        chosen = group["analysis"].isin([prior.id for prior in priors if prior.look == look])
        if chosen.any():
            size = 2.6 if len(group) < 1000 else 1.6
            points(axes, x[chosen], y[chosen], look, ms=size, alpha=0.7, rasterized=len(group) > DENSE / 3)


def _frame_scatter(axes: Axes, quantity: str, low: float, high: float) -> None:
    margin = max(0.07 * (high - low), 0.06)
    low, high = low - margin, high + margin
    axes.plot([low, high], [low, high], color=GREY, lw=0.5, zorder=1)
    axes.set(xlim=(low, high), ylim=(low, high))
    for axis in (axes.xaxis, axes.yaxis):
        if quantity == "median":
            ratio_axis(axis, low, high, _SIDE)
        else:
            plain_axis(axis)
    name = "Odds ratio" if quantity == "median" else "Width"
    axes.set(xlabel=f"{name}, reference prior", ylabel=f"{name}, other prior")


def _frame_differences(axes: Axes, quantity: str, limits: pd.DataFrame) -> None:
    axes.axhline(0, color=GREY, lw=0.5, zorder=1)
    ends = limits[[f"{quantity}_limit_lower", f"{quantity}_limit_upper"]].dropna().to_numpy()
    if len(ends):
        left, right = axes.get_xlim()
        furthest = ends[np.abs(ends).max(axis=1).argmax()]
        segments(axes, [(left, y, right, y) for y in furthest], color=GREY, lw=0.5, ls=(0, (3, 2)), zorder=1)
        axes.set_xlim(left, right)
    plain_axis(axes.xaxis, 3)
    plain_axis(axes.yaxis)
    axes.set(xlabel="Mean log odds ratio" if quantity == "median" else "Mean width", ylabel="Other − reference")
