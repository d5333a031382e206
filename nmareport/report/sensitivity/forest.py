"""Forest plots: a panel for each comparison, with the priors stacked within it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish.drawing import Axis, Figure, Panels, Plot, PriorRows
from nmareport.publish.drawing.style import DASHED
from nmareport.publish.numbers import LARGEST_RATIO, Estimate
from nmareport.report.view import View, versus
from nmareport.sequences import grouped
from nmareport.words import capitalised

_FRAMED = 0.92  # the share of intervals' ends that an axis holds on each side


def effect_forest(view: View, family: Family, pairs: Sequence[Pair]) -> Figure:
    priors = view.priors(family)
    if not (priors and pairs):
        return []
    panels = [{prior.id: view.effect(prior.id, pair) for prior in priors} for pair in pairs]
    # The arm-based intervals of a thin treatment can be so wide that they would leave the others as dots.
    framed = [view.reference(family)] if family == "ab" and view.reference(family) else view.analyses(family)
    axis = effect_axis(view, [panel[analysis] for panel in panels for analysis in framed])
    rows = PriorRows(priors)
    grid = rows.panels([versus(pair) for pair in pairs], across=4)
    for index, estimates in enumerate(panels):
        plot = rows.plot(grid, index, axis)
        plot.vertical([0])
        plot.vertical(threshold_marks(view), dashes=DASHED)
        draw_intervals(plot, rows, estimates)
    name_effect_axis(view, grid)
    return grid.sheets


def effect_axis(view: View, estimates: Sequence[Estimate]) -> Axis:
    """It holds the thresholds, every median and most intervals, so that one wide interval does not crush the rest."""
    scale, drawn = view.scale, [estimate for estimate in estimates if estimate.defined] or [Estimate(0, 0, 0)]
    held = [*(estimate.median for estimate in drawn), *threshold_marks(view), -0.1 * scale.unit, 0.1 * scale.unit]
    low = min(float(np.quantile([estimate.lower for estimate in drawn], 1 - _FRAMED)), *held)
    high = max(float(np.quantile([estimate.upper for estimate in drawn], _FRAMED)), *held)
    margin, furthest = 0.1 * (high - low), furthest_drawn(view)
    return Axis.of_effect(scale, max(low - margin, -furthest), min(high + margin, furthest))


def furthest_drawn(view: View) -> float:
    return 1.001 * view.scale.edge(LARGEST_RATIO) if view.scale.is_ratio else math.inf


def threshold_marks(view: View) -> list[float]:
    return sorted(sign * view.scale.edge(threshold) for threshold in view.clinical_thresholds for sign in (-1, 1))


def effect_title(view: View) -> str:
    return capitalised(view.scale.name) + (" (log scale)" if view.scale.is_ratio else "")


def name_effect_axis(view: View, grid: Panels) -> None:
    grid.name_axes(effect_title(view), sides=(f"{view.scale.less} on the first", f"{view.scale.more} on the first"))


def draw_intervals(plot: Plot, rows: PriorRows, estimates: Mapping[str, Estimate]) -> None:
    for look, priors in grouped(rows.priors, lambda prior: prior.look).items():
        plot.intervals([(rows.y[prior.id], *estimates[prior.id][:3]) for prior in priors], look.colour, look.marker)
