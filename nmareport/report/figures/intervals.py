"""Forest plots: a panel for each comparison or treatment, with the priors stacked within it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from nmareport.outcomes.scales import Scale
from nmareport.publish.drawing import Axis, Figure, Plot, PlottedPrior, PriorRows
from nmareport.publish.drawing.style import DASHED
from nmareport.publish.numbers import LARGEST_RATIO, Estimate
from nmareport.words import capitalised

Panel = tuple[str, Mapping[str, Estimate]]  # its title, and an estimate for each prior


def effect_forest(
    panels: Sequence[Panel], priors: Sequence[PlottedPrior], thresholds: Sequence[float], scale: Scale
) -> Figure:
    """All panels share an axis, which holds most intervals of the leading model and nearly all medians."""
    leading = [prior.id for prior in priors if prior.model == priors[0].model]
    every = [estimate for _, estimates in panels for estimate in estimates.values() if estimate.defined]
    framed = [estimates[prior] for _, estimates in panels for prior in leading if estimates[prior].defined] or every
    marks = {sign * scale.edge(threshold) for threshold in thresholds for sign in (1, -1)}
    held = [*(estimate.median for estimate in every), *marks, -0.1 * scale.unit, 0.1 * scale.unit]
    low = min(float(np.quantile([estimate.lower for estimate in framed], 0.08)), *held)
    high = max(float(np.quantile([estimate.upper for estimate in framed], 0.92)), *held)
    margin, furthest = 0.1 * (high - low), 1.001 * scale.edge(LARGEST_RATIO) if scale.is_ratio else math.inf
    axis = Axis.of_effect(scale, max(low - margin, -furthest), min(high + margin, furthest))

    rows = PriorRows(priors)
    grid = rows.panels([title for title, _ in panels], across=4)
    for index, (_, estimates) in enumerate(panels):
        plot = rows.plot(grid, index, axis)
        plot.vertical([0])
        plot.vertical(sorted(marks - {0}), dashes=DASHED)
        _draw(plot, rows, estimates)
    sides = (f"{scale.less} on the treatment", f"{scale.more} on the treatment")
    grid.name_axes(capitalised(scale.name) + " (log scale)" * scale.is_ratio, sides=sides)
    return grid.sheets


def risk_forest(panels: Sequence[Panel], priors: Sequence[PlottedPrior]) -> Figure:
    """On a log axis where the risks are so far apart that a plain one would crush the small ones."""
    every = [estimate for _, estimates in panels for estimate in estimates.values() if estimate.defined]
    medians = [100 * e.median for e in every]
    high = min(100.0, 1.1 * max(100 * float(np.quantile([e.upper for e in every], 0.85)), *medians))
    low = max(0.001, 0.8 * min(100 * float(np.quantile([e.lower for e in every], 0.1)), *medians))
    logarithmic = high > 8 * float(np.quantile(medians, 0.25))

    def placed(share: float) -> float:
        return math.log(max(100 * share, 1e-9)) if logarithmic else 100 * share

    axis = Axis(math.log(low), math.log(high), logarithmic=True) if logarithmic else Axis(0, high)
    rows = PriorRows(priors)
    grid = rows.panels([title for title, _ in panels], across=4)
    for index, (_, estimates) in enumerate(panels):
        _draw(rows.plot(grid, index, axis), rows, {id: Estimate(*map(placed, e[:3])) for id, e in estimates.items()})
    grid.name_axes(f"Risk of the event (%{', log scale' if logarithmic else ''})")
    return grid.sheets


def _draw(plot: Plot, rows: PriorRows, estimates: Mapping[str, Estimate]) -> None:
    for look in dict.fromkeys(prior.look for prior in rows.priors):
        own = [(rows.y[prior.id], *estimates[prior.id][:3]) for prior in rows.priors if prior.look == look]
        plot.intervals(own, look.colour, look.marker)
