"""Each prior's results against the reference prior's: scatter plots, Bland-Altman plots and relative widths."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmareport.arrays import Floats
from nmareport.network.estimability import Pair
from nmareport.outcomes.scales import Scale
from nmareport.publish.figures.panels import PriorPanels
from nmareport.publish.figures.plotting import (
    add_axes,
    add_legend,
    family_keys,
    horizontals,
    new_figure,
    points,
    segments,
    styled,
    verticals,
    write,
)
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import BOLD, DASHED, PlottedPrior
from nmareport.report.view import View
from nmareport.sequences import grouped
from nmareport.words import capitalised

_SIDE, _PITCH, _LEFT, _TOP, _HEIGHT = 29.5, 43.2, 12.5, 11.0, 49.0


@styled()
def agreement_plots(
    groups: Mapping[str, pd.DataFrame], priors: Sequence[PlottedPrior], limits: pd.DataFrame, scale: Scale
) -> list[Figure]:
    """A row of four plots for each named group.

    A group has a row for each prior and comparison: `analysis`, `median`, `reference_median` (on the additive scale),
    `width` and `reference_width`. `limits` has the columns of the agreement table, one row for each analysis; a
    Bland-Altman plot shows the limits of the prior in its group whose limits reach furthest from zero.
    """
    return [
        _row(name, group, priors, limits[limits["analysis"].isin(set(group["analysis"]))], scale)
        for name, group in groups.items()
    ]


def _row(name: str, group: pd.DataFrame, priors: Sequence[PlottedPrior], limits: pd.DataFrame, scale: Scale) -> Figure:
    figure = new_figure(_HEIGHT)
    drawn = [prior for prior in priors if prior.id in set(group["analysis"])]
    add_legend(figure, family_keys(drawn))
    for left, quantity in ((_LEFT, "median"), (_LEFT + 2 * _PITCH, "width")):
        write(figure, left - 10, _TOP - 3.2, f"{name}: {quantity}s", ha="left", weight=BOLD)
        value, reference = group[quantity].to_numpy(), group[f"reference_{quantity}"].to_numpy()
        of_effects = quantity == "median"
        noun = scale.abbreviation if of_effects else "Width"
        both = Span.around(value, reference, logarithmic=of_effects and scale.is_ratio)
        x, y = (replace(both, title=f"{noun}, {prior} prior") for prior in ("reference", "other"))
        scatter = add_axes(figure, (left, _TOP, _SIDE, _SIDE), x, y)
        segments(scatter, both.shown([both.low, both.low, both.high, both.high]))
        _cloud(scatter, group, both.shown(reference), both.shown(value), drawn)

        ends = limits[[f"{quantity}_limit_lower", f"{quantity}_limit_upper"]].dropna().to_numpy()
        furthest = ends[np.abs(ends).max(axis=1).argmax()] if len(ends) else []
        mean, difference = (value + reference) / 2, value - reference
        averaged = f"{'log ' * scale.is_ratio}{scale.abbreviation}" if of_effects else "width"
        x = Span.around(mean, title=capitalised(f"average {averaged}"))
        y = Span.around(difference, furthest, 0, title="Other − reference")
        differences = add_axes(figure, (left + _PITCH, _TOP, _SIDE, _SIDE), x, y)
        horizontals(differences, [0])
        horizontals(differences, furthest, linestyle=DASHED)
        _cloud(differences, group, mean, difference, drawn)
    return figure


def _cloud(axes: Axes, group: pd.DataFrame, x: Floats, y: Floats, priors: Sequence[PlottedPrior]) -> None:
    analyses, size = group["analysis"].to_numpy(), 0.9 if len(group) < 1000 else 0.55
    for look, alike in grouped(priors, lambda prior: prior.look).items():
        chosen = np.isin(analyses, [prior.id for prior in alike])
        points(axes, x[chosen], y[chosen], look.colour, look.marker, size, alpha=0.7, label=look.name)


@styled()
def width_plots(view: View, kinds: Mapping[str, Mapping[str, Mapping[Pair, float]]]) -> list[Figure]:
    """`kinds` has each interval's width over that under the reference prior, by kind of interval and by analysis."""
    if not kinds:
        return []
    priors = view.priors(*filter(view.reference, view.families))
    grid = PriorPanels(priors, [capitalised(kind) for kind in kinds], across=2, gap=7)
    for index, by_analysis in enumerate(kinds.values()):
        ratios = {analysis: list(by_pair.values()) for analysis, by_pair in by_analysis.items()}
        axes = grid.rows(index, Span.around([-0.1, 0.1], *map(np.log, ratios.values()), logarithmic=True))
        verticals(axes, [1])
        for look, alike in grouped((prior for prior in priors if prior.id in ratios), lambda prior: prior.look).items():
            x, y = np.transpose([(ratio, grid.y[prior.id]) for prior in alike for ratio in ratios[prior.id]])
            opacity = max(0.3, min(1.0, 2.5 / math.sqrt(len(x) / len(alike))))
            points(axes, x, y, look.colour, look.marker, alpha=opacity, label=look.name)
    grid.name_axes("Width over the width under the reference prior (log scale)", sides=("narrower", "wider"))
    return grid.figures
