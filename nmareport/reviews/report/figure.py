"""The forest plot of a review's page one: the key comparisons of every outcome."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmareport.outcomes.scales import Scale
from nmareport.publish.figures.labels import label_height, label_width, wrap
from nmareport.publish.figures.plotting import (
    add_axes,
    intervals,
    name_rows,
    new_figure,
    size_of,
    styled,
    verticals,
    write,
)
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT, BOLD, DASHED, GREY, NORMAL, RULE, WIDTH, tint
from nmareport.publish.numbers import LARGEST_RATIO, Estimate

_PLOT_WIDTH, _HEAD, _FOOT = 50.0, 5.2, 4.8
_SIDES = {"lower": ("better", "worse"), "higher": ("worse", "better"), None: ("lower", "higher")}


class ForestRow(NamedTuple):
    """`across_priors` is drawn as a pale band behind the `estimate`. A `strong` note is in bold."""

    label: str
    estimate: Estimate
    across_priors: Estimate
    text: str
    note: str = ""
    strong: bool = False


class OutcomeRows(NamedTuple):
    """`marks` are the thresholds, on the additive scale."""

    title: str
    scale: Scale
    better: Literal["lower", "higher"] | None
    marks: Sequence[float]
    rows: Sequence[ForestRow]
    unit: str = ""


@styled()
def outcome_forest(outcomes: Sequence[OutcomeRows]) -> list[Figure]:
    """Each outcome has its own axis, with no effect in the middle, so that harms have as much room as benefits."""
    outcomes = [outcome for outcome in outcomes if outcome.rows]
    if not outcomes:
        return []
    every = [row for outcome in outcomes for row in outcome.rows]
    labels = {row.label: wrap(row.label, 48, 2) for row in every}
    titles = [wrap(outcome.title, 55, 1, 8) for outcome in outcomes]
    left = max(label_width(labels.values()) + 4, label_width(titles, 8) - 4)
    text_left = left + _PLOT_WIDTH + 3
    note_left = text_left + label_width([row.text for row in every]) + 3
    notes = {row.note: wrap(row.note, WIDTH - note_left, 3) for row in every}
    heights = [[label_height([labels[row.label], notes[row.note]]) + 0.7 for row in each.rows] for each in outcomes]
    figure, top = new_figure(sum(_HEAD + sum(each) + _FOOT for each in heights)), 0.0
    for outcome, title, pitches in zip(outcomes, titles, heights, strict=True):
        top, height, span = top + _HEAD, sum(pitches), _span(outcome)
        middles = np.cumsum(pitches) - np.divide(pitches, 2)
        axes = add_axes(figure, (left, top, _PLOT_WIDTH, height), span, Span(height, 0), hide="y")
        name_rows(axes, middles, [labels[row.label] for row in outcome.rows])
        axes.tick_params(axis="y", labelsize="medium")
        verticals(axes, span.shown([0]))
        verticals(axes, span.shown(outcome.marks), linestyle=DASHED)
        rule = 1 - (top - _HEAD + 0.2) / size_of(figure)[1]
        figure.add_artist(Line2D([0, 1], [rule, rule], color=RULE, linewidth=0.4))
        write(figure, 0.2, top - 2.2, title, ha="left", size=8, weight=BOLD)
        write(figure, text_left, top - 2.2, wrap(_heading(outcome), 50, 1), ha="left", color=GREY)
        below, above = _SIDES[outcome.better]
        write(figure, left + _PLOT_WIDTH / 2 - 1.5, top - 2.2, f"← first is {below}", ha="right", color=GREY)
        write(figure, left + _PLOT_WIDTH / 2 + 1.5, top - 2.2, f"first is {above} →", ha="left", color=GREY)
        bands = [(y, *row.across_priors[:3]) for y, row in zip(middles, outcome.rows, strict=True)]
        intervals(axes, span, bands, tint(ACCENT, 0.3), marker="", width=4)
        rows = [(y, *row.estimate[:3]) for y, row in zip(middles, outcome.rows, strict=True)]
        intervals(axes, span, rows, ACCENT, size=1.4)
        for y, row in zip(top + middles, outcome.rows, strict=True):
            write(figure, text_left, y, row.text, ha="left")
            write(figure, note_left, y, notes[row.note], ha="left", weight=BOLD if row.strong else NORMAL)
        top += height + _FOOT
    return [figure]


def _heading(outcome: OutcomeRows) -> str:
    return f"{outcome.scale.abbreviation}{f', {outcome.unit}' if outcome.unit else ''} (95% CrI)"


def _span(outcome: OutcomeRows) -> Span:
    """It holds every median and threshold, and the intervals unless one is far wider than the others."""
    drawn = [row.estimate for row in outcome.rows if row.estimate.defined] or [Estimate(0, 0, 0)]
    ends = [max(-estimate.lower, estimate.upper) for estimate in drawn]
    held = [*(abs(estimate.median) for estimate in drawn), *outcome.marks, 0.1 * outcome.scale.unit]
    reach = 1.15 * max(min(max(ends), 2.5 * float(np.median(ends))), *held)
    if outcome.scale.is_ratio:
        reach = min(reach, 1.001 * outcome.scale.edge(LARGEST_RATIO))
    return Span.of_effect(outcome.scale, -reach, reach)
