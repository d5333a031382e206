"""Forest plots: a panel for each comparison, with the priors stacked within it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.publish.figures.panels import Panels, PriorPanels
from nmareport.publish.figures.plotting import intervals, styled, verticals
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import DASHED
from nmareport.publish.numbers import LARGEST_RATIO, Estimate
from nmareport.report.view import View, versus
from nmareport.sequences import grouped
from nmareport.words import capitalised

_FRAMED = 0.92  # the share of the intervals' ends that an axis holds on each side


@styled()
def effect_forest(view: View, family: Family, pairs: Sequence[Pair]) -> list[Figure]:
    priors = view.priors(family)
    if not (priors and pairs):
        return []
    panels = [{prior.id: view.effect(prior.id, pair) for prior in priors} for pair in pairs]
    # The arm-based intervals of a treatment with few trials can be so wide that they would leave the others as dots.
    framed = [view.reference(family)] if family == "ab" and view.reference(family) else view.analyses(family)
    span = effect_axis(view, [panel[analysis] for panel in panels for analysis in framed])
    grid = PriorPanels(priors, [versus(pair) for pair in pairs], across=4)
    for index, estimates in enumerate(panels):
        axes = grid.rows(index, span)
        mark_lines(view, axes, span)
        draw_intervals(axes, span, grid, estimates)
    name_effect_axis(view, grid)
    return grid.figures


def effect_axis(view: View, estimates: Sequence[Estimate]) -> Span:
    """An axis that holds the thresholds, every median and most intervals, so that no wide one crushes the rest."""
    scale, drawn = view.scale, [estimate for estimate in estimates if estimate.defined] or [Estimate(0, 0, 0)]
    held = [*(estimate.median for estimate in drawn), *threshold_marks(view), -0.1 * scale.unit, 0.1 * scale.unit]
    low = min(float(np.quantile([estimate.lower for estimate in drawn], 1 - _FRAMED)), *held)
    high = max(float(np.quantile([estimate.upper for estimate in drawn], _FRAMED)), *held)
    margin, furthest = 0.1 * (high - low), furthest_drawn(view)
    return Span.of_effect(scale, max(low - margin, -furthest), min(high + margin, furthest))


def furthest_drawn(view: View) -> float:
    return 1.001 * view.scale.edge(LARGEST_RATIO) if view.scale.is_ratio else math.inf


def threshold_marks(view: View) -> list[float]:
    return sorted(sign * view.scale.edge(threshold) for threshold in view.clinical_thresholds for sign in (-1, 1))


def mark_lines(view: View, axes: Axes, span: Span) -> None:
    """Draws a solid line at no effect, and dashed lines at the thresholds."""
    verticals(axes, span.shown([0]))
    verticals(axes, span.shown(threshold_marks(view)), linestyle=DASHED)


def effect_title(view: View) -> str:
    return capitalised(view.measure) + (" (log scale)" if view.scale.is_ratio else "")


def effect_sides(view: View) -> tuple[str, str]:
    """What it means to be left and right of no effect."""
    if view.scale.better:
        return f"the first treatment is {view.merit('below')}", f"the first treatment is {view.merit('above')}"
    return f"{view.finding('below')} on the first", f"{view.finding('above')} on the first"


def name_effect_axis(view: View, grid: Panels) -> None:
    grid.name_axes(effect_title(view), sides=effect_sides(view))


def draw_intervals(axes: Axes, span: Span, grid: PriorPanels, estimates: Mapping[str, Estimate]) -> None:
    for look, priors in grouped(grid.priors, lambda prior: prior.look).items():
        rows = [(grid.y[prior.id], *estimates[prior.id][:3]) for prior in priors]
        intervals(axes, span, rows, look.colour, look.marker)
