"""A comparison's interval as a function of τ, with the values at which it crosses a line."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from nmareport.publish.figures.panels import Panels
from nmareport.publish.figures.plotting import family_keys, horizontals, points, styled, verticals
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT, DASHED, INK
from nmareport.report.sensitivity.forest import effect_title, furthest_drawn
from nmareport.report.view import View
from nmareport.sequences import grouped


@dataclass(frozen=True)
class TauCurve:
    title: str
    curve: pd.DataFrame  # with the columns tau, median, lower and upper
    threshold: float
    tipping: Sequence[float]


@styled()
def interval_against_tau(view: View, panels: Sequence[TauCurve]) -> list[Figure]:
    scale, priors = view.scale, view.priors("cb")
    medians = {prior: view.parameter(prior.id, "tau").median for prior in priors}
    reach = max(view.parameter(view.reference("cb") or priors[0].id, "tau").upper, 1.15 * max(medians.values()))
    grid = Panels([panel.title for panel in panels], across=4, height=24, left=12, gap=9, head=5.5, title_lines=4)
    high = max([reach, *(1.25 * min(panel.tipping) for panel in panels if panel.tipping)])
    furthest = 1.3 * furthest_drawn(view)
    for index, panel in enumerate(panels):
        right = min(high, panel.curve["tau"].max())
        curve = panel.curve.iloc[: int((panel.curve["tau"] <= right).sum()) + 1]
        tau, median, lower, upper = curve[["tau", "median", "lower", "upper"]].to_numpy().T
        marks = sorted({scale.edge(panel.threshold), -scale.edge(panel.threshold)})
        low, top = min(lower.min(), *marks), max(upper.max(), *marks)
        low, top = max(low - 0.16 * (top - low), -furthest), min(top + 0.06 * (top - low), furthest)
        span = Span.of_effect(scale, low, top)
        axes = grid.axes(index, Span(0, right), span)
        axes.fill_between(tau, span.shown(lower), span.shown(upper), color=ACCENT, alpha=0.17)
        axes.plot(tau, span.shown(median), color=ACCENT)
        horizontals(axes, span.shown(marks))
        verticals(axes, panel.tipping, colour=INK, width=0.6, linestyle=DASHED)
        for look, alike in grouped(priors, lambda prior: prior.look).items():
            floor = span.shown(low + 0.055 * (top - low))
            points(axes, [medians[prior] for prior in alike], floor, look.colour, look.marker, label=look.name)
    grid.name_axes("τ, held fixed (further right is more heterogeneity)", effect_title(view))
    grid.legend(family_keys(priors))
    return grid.figures
