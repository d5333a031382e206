"""A comparison's interval as a function of tau, with the values at which its call changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from nmareport.outcomes.scales import Scale
from nmareport.publish.drawing import Axis, Figure, Panels, PlottedPrior, family_keys
from nmareport.publish.drawing.style import ACCENT, DASHED, INK
from nmareport.publish.numbers import LARGEST_RATIO
from nmareport.words import capitalised


@dataclass(frozen=True)
class TauCurve:
    title: str
    curve: pd.DataFrame  # tau, median, lower, upper
    threshold: float
    tipping: Sequence[float]


def interval_against_tau(
    panels: Sequence[TauCurve], medians: Mapping[PlottedPrior, float], reach: float, scale: Scale
) -> Figure:
    """`medians` are the posterior medians of tau, and `reach` is how far along tau every panel should go."""
    grid = Panels([panel.title for panel in panels], across=4, height=24, left=11, gap=9, head=5.5, title_lines=4)
    high = max([reach, *(1.25 * min(panel.tipping) for panel in panels if panel.tipping)])
    furthest = 1.3 * scale.edge(LARGEST_RATIO) if scale.is_ratio else math.inf
    for index, panel in enumerate(panels):
        right = min(high, panel.curve["tau"].max())
        curve = panel.curve.iloc[: int((panel.curve["tau"] <= right).sum()) + 1]
        marks = sorted({scale.edge(panel.threshold), -scale.edge(panel.threshold)})
        low, top = min(curve["lower"].min(), *marks), max(curve["upper"].max(), *marks)
        low, top = max(low - 0.16 * (top - low), -furthest), min(top + 0.06 * (top - low), furthest)
        plot = grid.plot(index, Axis(0, right), Axis.of_effect(scale, low, top))
        plot.area(curve["tau"], curve["lower"], curve["upper"], ACCENT, opacity=0.17)
        plot.curve(curve["tau"], curve["median"], ACCENT)
        plot.horizontal(marks)
        plot.vertical(panel.tipping, INK, 0.6, DASHED)
        for look in dict.fromkeys(prior.look for prior in medians):
            taus = [tau for prior, tau in medians.items() if prior.look == look]
            plot.points(taus, low + 0.055 * (top - low), look.colour, look.marker)
    effect = capitalised(scale.name) + " (log scale)" * scale.is_ratio
    grid.name_axes("τ, held fixed (further right is more heterogeneity)", effect)
    grid.legend(family_keys(list(medians)))
    return grid.sheets
