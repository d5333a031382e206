"""Forest plots: a panel for each comparison or treatment, with the priors stacked within it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmareport.publish.drawing.labels import PriorRows, plain_axis, ratio_axis
from nmareport.publish.drawing.panels import Panels
from nmareport.publish.drawing.style import GREY, WASH, Look, PlottedPrior, house_style, points, segments
from nmareport.publish.numbers import LARGEST_RATIO, Estimate

Panel = tuple[str, Mapping[str, Estimate]]  # its title, and an estimate for each prior


@house_style()
def odds_ratio_forest(
    panels: Sequence[Panel], priors: Sequence[PlottedPrior], thresholds: Sequence[float]
) -> list[Figure]:
    """All panels share an axis, which holds most intervals of the leading model and nearly all medians."""
    leading = [prior.id for prior in priors if prior.model == priors[0].model]
    every = [estimate for _, estimates in panels for estimate in estimates.values() if estimate.defined]
    framed = [estimates[prior] for _, estimates in panels for prior in leading if estimates[prior].defined] or every
    marks = [sign * math.log(threshold) for threshold in thresholds for sign in (1, -1)]
    low = min(float(np.quantile([e.lower for e in framed], 0.08)), *(e.median for e in every), *marks, -0.1)
    high = max(float(np.quantile([e.upper for e in framed], 0.92)), *(e.median for e in every), *marks, 0.1)
    margin, furthest = 0.1 * (high - low), math.log(LARGEST_RATIO) * 1.001
    low, high = max(low - margin, -furthest), min(high + margin, furthest)

    grid, rows = _stacked(panels, priors)
    for axes, (_, estimates) in zip(grid.axes, panels, strict=True):
        axes.axvline(0, color=GREY, lw=0.5)
        for mark in set(marks) - {0}:
            axes.axvline(mark, color=GREY, lw=0.5, ls=(0, (2, 2)))
        _draw(axes, rows, estimates, low, high)
        ratio_axis(axes.xaxis, low, high, grid.width)
    grid.name_axes("Odds ratio (log scale)", sides=("fewer events on the treatment", "more events on the treatment"))
    return [sheet.figure for sheet in grid.sheets]


@house_style()
def risk_forest(panels: Sequence[Panel], priors: Sequence[PlottedPrior]) -> list[Figure]:
    """On a log axis where the risks are so far apart that a plain one would crush the small ones."""
    every = [estimate for _, estimates in panels for estimate in estimates.values() if estimate.defined]
    medians = [100 * e.median for e in every]
    high = min(100.0, 1.1 * max(100 * float(np.quantile([e.upper for e in every], 0.85)), *medians))
    low = max(0.001, 0.8 * min(100 * float(np.quantile([e.lower for e in every], 0.1)), *medians))
    logarithmic = high > 8 * float(np.quantile(medians, 0.25))

    def placed(share: float) -> float:
        return math.log(max(100 * share, 1e-9)) if logarithmic else 100 * share

    grid, rows = _stacked(panels, priors)
    ends = (math.log(low), math.log(high)) if logarithmic else (0.0, high)
    for axes, (_, estimates) in zip(grid.axes, panels, strict=True):
        _draw(axes, rows, {prior: Estimate(*map(placed, e[:3])) for prior, e in estimates.items()}, *ends)
        if logarithmic:
            ratio_axis(axes.xaxis, *ends, grid.width)
        else:
            plain_axis(axes.xaxis, 3 if grid.width < 35 else 5)
    grid.name_axes(f"Risk of the event (%{', log scale' if logarithmic else ''})")
    return [sheet.figure for sheet in grid.sheets]


def _stacked(panels: Sequence[Panel], priors: Sequence[PlottedPrior]) -> tuple[Panels, PriorRows]:
    rows = PriorRows(priors)
    titles = [title for title, _ in panels]
    return Panels(
        titles, across=4, height=rows.height, left=rows.width, gap=5.5, widest=110, row_labels=rows.write
    ), rows


def prior_rows_axes(axes: Axes, rows: PriorRows) -> None:
    """Axes whose rows are priors, with a band behind each reference."""
    axes.set_ylim(rows.height, 0)
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    for prior in rows.priors:
        if prior.is_reference:
            axes.axhspan(rows.y[prior.id] - 1.35, rows.y[prior.id] + 1.35, color=WASH, lw=0, zorder=0)


def _draw(axes: Axes, rows: PriorRows, estimates: Mapping[str, Estimate], low: float, high: float) -> None:
    axes.set_xlim(low, high)
    prior_rows_axes(axes, rows)
    barb = 1.1 * (high - low) / (axes.bbox.width / axes.figure.dpi * 25.4)
    by_look: dict[Look, list[tuple[float, Estimate]]] = {}
    for prior in rows.priors:
        if estimates[prior.id].defined:
            by_look.setdefault(prior.look, []).append((rows.y[prior.id], estimates[prior.id]))
    for look, drawn in by_look.items():
        lines = [(min(max(e.lower, low), high), y, max(min(e.upper, high), low), y) for y, e in drawn]
        tips = [(low, barb, y) for y, e in drawn if e.lower < low] + [
            (high, -barb, y) for y, e in drawn if e.upper > high
        ]
        lines += [(x, y, x + back, y + side) for x, back, y in tips for side in (-0.65, 0.65)]
        segments(axes, lines, color=look.colour, lw=0.8, clip_on=False)
        inside = [(e.median, y) for y, e in drawn if low <= e.median <= high]
        points(axes, [x for x, _ in inside], [y for _, y in inside], look, ms=3.4, clip_on=False)
