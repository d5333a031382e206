"""A comparison's interval as a function of tau, with the values at which its call changes."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from nmareport.publish.drawing import Axis, Figure, Panels, family_keys
from nmareport.publish.drawing.style import ACCENT, DASHED, INK
from nmareport.report.sensitivity.forest import effect_title, furthest_drawn
from nmareport.report.view import View
from nmareport.sequences import grouped


@dataclass(frozen=True)
class TauCurve:
    title: str
    curve: pd.DataFrame  # tau, median, lower, upper
    threshold: float
    tipping: Sequence[float]


def interval_against_tau(view: View, panels: Sequence[TauCurve]) -> Figure:
    scale, priors = view.scale, view.priors("cb")
    medians = {prior: view.parameter(prior.id, "tau").median for prior in priors}
    reach = max(view.parameter(view.reference("cb") or priors[0].id, "tau").upper, 1.15 * max(medians.values()))
    grid = Panels([panel.title for panel in panels], across=4, height=24, left=11, gap=9, head=5.5, title_lines=4)
    high = max([reach, *(1.25 * min(panel.tipping) for panel in panels if panel.tipping)])
    furthest = 1.3 * furthest_drawn(view)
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
        for look, alike in grouped(priors, lambda prior: prior.look).items():
            plot.points([medians[prior] for prior in alike], low + 0.055 * (top - low), look.colour, look.marker)
    grid.name_axes("τ, held fixed (further right is more heterogeneity)", effect_title(view))
    grid.legend(family_keys(priors))
    return grid.sheets
