"""The funnel plot, the plots of effects against a covariate, and a covariate's spread over the comparisons."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

import numpy as np
from matplotlib.figure import Figure

from nmareport.publish.figures.labels import label_width, wrap
from nmareport.publish.figures.plotting import (
    add_axes,
    add_legend,
    horizontals,
    intervals,
    marker_key,
    name_rows,
    new_figure,
    points,
    segments,
    stacked_shares,
    styled,
    verticals,
)
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT, AMBER, DASHED, FAINT, GREY, INK, SMALL_TYPE, WASH, WIDTH
from nmareport.publish.numbers import Estimate
from nmareport.report.slopes.regressions import Regression
from nmareport.report.view import View, pair_of, versus
from nmareport.results.evidence.spread import SpreadRow
from nmareport.sequences import grouped

MOST_COMPARISONS = 36
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_MARKERS = "os^Dvp"
_Z = NormalDist().inv_cdf(0.975)
_ROW = 3.3


@styled()
def funnel_plot(view: View, size: Regression) -> list[Figure]:
    """Each effect about its own comparison's network estimate. A few treatments are told apart by their markers."""
    drawn = size.points
    deepest = 1.08 * max(point.se for point in drawn)
    reach = 1.05 * max(_Z * deepest, *(abs(point.centred) for point in drawn))
    span = Span.of_effect(view.scale, -reach, reach, _relative(view, "the network estimate"))
    by_treatment = grouped(drawn, lambda point: point.treatment)
    groups = {name: by_treatment[name] for name in view.treatments if name in by_treatment}
    named = 1 < len(groups) <= len(_COLOURS)
    figure = new_figure(56, 150 if named else 108)
    axes = add_axes(figure, (14, 2, 90, 45), span, Span(deepest, 0, "Standard error"))
    axes.fill(span.shown([-_Z * deepest, 0, _Z * deepest]), [deepest, 0, deepest], color=WASH)
    verticals(axes, span.shown([0]))
    looks = zip(_COLOURS, _MARKERS, strict=True) if named else [(ACCENT, "o")]
    keys = []
    for (name, group), look in zip(groups.items() if named else [("", drawn)], looks, strict=False):
        x, y = span.shown([point.centred for point in group]), [point.se for point in group]
        points(axes, x, y, *look, size=1.4 if len(drawn) < 80 else 1.0, alpha=0.75)
        keys.append(marker_key(wrap(name, 38, 2), *look))
    if named:
        add_legend(figure, keys, rows=len(keys), loc="upper left", bbox_to_anchor=(0.715, 0.96))
    return [figure]


@styled()
def bubble_plot(view: View, found: Regression) -> list[Figure]:
    """The trials' effects against a number, with the fitted line; or by category, with each one's fitted shift."""
    drawn, fitted = found.points, found.effects(found.row.analysis)
    bases = [fitted.get((pair_of(point), found.row.baseline), Estimate()).median for point in drawn]
    centred, se = np.transpose([(point.estimate - base, point.se) for point, base in zip(drawn, bases, strict=True)])
    shifts = {row.level: (row.median, row.lower, row.upper) for row in found.slopes()}
    levels = [found.row.baseline, *shifts] if found.row.kind == "category" else []
    if levels:
        drawn_levels = [levels.index(point.level) if point.level in levels else np.nan for point in drawn]
        # The bubbles of a category are spread sideways, so that they do not hide one another.
        x, across = (
            np.add(drawn_levels, np.resize(np.linspace(-0.3, 0.1, 7), len(drawn))),
            Span(-0.6, len(levels) - 0.4),
        )
    else:
        x = np.array([point.value for point in drawn])
        across = Span.around(x)
    up = Span.around(
        centred, 0, [shift[0] for shift in shifts.values() if levels], logarithmic=view.scale.is_ratio, margin=0.12
    )
    figure = new_figure(58, 120)
    across = replace(across, title=wrap(found.name, 100, 1))
    axes = add_axes(figure, (15, 2, 100, 47), across, replace(up, title=_relative(view, "the fitted effect")))
    horizontals(axes, up.shown([0]), linestyle=DASHED)
    areas = np.maximum(3, (110 if len(drawn) < 60 else 50) * (se.min() / se) ** 2)
    axes.scatter(x, up.shown(centred), areas, ACCENT, alpha=0.45, linewidths=0)
    if levels:
        axes.set_xticks(range(len(levels)), [wrap(level, 95 / len(levels), 1, SMALL_TYPE) for level in levels])
        places = np.arange(len(levels)) + 0.27
        median, lower, upper = up.shown(np.transpose([(0, 0, 0), *shifts.values()]))
        segments(axes, np.column_stack([places, lower, places, upper]), INK, 1.0)
        points(axes, places, median, INK, "D", 1.6)
    else:
        along = np.unique(np.clip([across.low, found.row.centre, across.high], across.low, across.high))
        median, lower, upper = up.shown(np.outer(shifts[""], along - found.row.centre))
        axes.fill_between(along, lower, upper, color=AMBER, alpha=0.15)
        axes.plot(along, median, color=AMBER, linewidth=1.1)
    return [figure]


@styled()
def spread_plot(found: Regression, comparisons: Sequence[Sequence[SpreadRow]]) -> list[Figure]:
    """A row for each comparison: the range and mean of a number, or the share of its trials in each category."""
    names = [
        f"{wrap(versus(pair_of(rows[0])), 70, 1, SMALL_TYPE)} ({sum(row.studies for row in rows)})"
        for rows in comparisons
    ]
    left, height = label_width(names, SMALL_TYPE) + 3, _ROW * len(names) + 1
    categories = found.covariate.categories if found.covariate else ()
    top, width = 8.0 if categories else 1.0, min(100, WIDTH - left - 4)
    figure = new_figure(top + height + 9, left + width + 4)
    ends = [(row.mean, row.lowest, row.highest) for rows in comparisons for row in rows]
    span = Span(0, 100, "Trials (%)") if categories else Span.around(ends, title=wrap(found.name, width, 1))
    axes = add_axes(figure, (left, top, width, height), span, Span(len(names) - 0.35, -0.65), hide="y")
    name_rows(axes, range(len(names)), names)
    if categories:
        counts = [
            [sum(row.studies for row in rows if row.level == level) for level in categories] for rows in comparisons
        ]
        keys = stacked_shares(axes, counts, [wrap(level, 36, 1) for level in categories], _COLOURS)
        add_legend(figure, keys, rows=1 if len(keys) <= 3 else 2)
    else:
        horizontals(axes, range(len(names)), colour=FAINT, width=0.4)
        verticals(axes, [found.row.centre], colour=GREY, linestyle=DASHED)
        intervals(axes, span, [(y, *row) for y, row in enumerate(ends)], ACCENT, size=1.4, width=1.0)
    return [figure]


def _relative(view: View, base: str) -> str:
    return f"{view.scale.abbreviation} {'divided by' if view.scale.is_ratio else 'minus'} {base}"
