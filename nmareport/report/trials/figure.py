"""A forest plot of each trial's own result, by comparison, with the direct and the network estimates."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmareport.publish import numbers
from nmareport.publish.figures.labels import label_width, wrap
from nmareport.publish.figures.plotting import add_axes, boxes, intervals, new_figure, segments, styled, write
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT, BOLD, GREY, INK, NORMAL, SMALL_TYPE, WASH, WIDTH
from nmareport.publish.numbers import Estimate
from nmareport.report.sensitivity.forest import effect_axis, effect_title
from nmareport.report.trials.reliance import baseline_effect
from nmareport.report.view import View, estimate_of, pair_of, versus
from nmareport.results.evidence.direct import DirectRow, TrialEffectRow
from nmareport.sequences import grouped

_ROW, _GAP, _FOOT = 3.0, 5.0, 9.0
_COLUMN = (WIDTH - _GAP) / 2
_ROWS_PER_COLUMN = 36  # two parts fill a page
_MOST_ROWS = 8 * _ROWS_PER_COLUMN
_OTHER_ROWS = 3  # a comparison also has its heading, its direct estimate and its network estimate
_LOOKS = {"trial": (GREY, ""), "direct": (ACCENT, "D"), "network": (INK, "o")}


class _Row(NamedTuple):
    kind: Literal["heading", "trial", "direct", "network"]
    label: str
    estimate: Estimate = Estimate()
    se: float = math.nan


def drawn_comparisons(view: View) -> list[DirectRow]:
    """Those that fit on about two pages: the key comparisons first, and then those with the most trials."""
    keys, room, chosen = set(map(frozenset, view.key_pairs)), _MOST_ROWS, set()
    for row in sorted(view.rows(DirectRow), key=lambda row: (frozenset(pair_of(row)) not in keys, -row.studies)):
        if row.studies + _OTHER_ROWS <= room:
            room -= row.studies + _OTHER_ROWS
            chosen.add(pair_of(row))
    return [row for row in in_order(view, view.rows(DirectRow)) if pair_of(row) in chosen]


def in_order(view: View, rows: Sequence[DirectRow]) -> list[DirectRow]:
    """The rows in the order in which the report lists comparisons."""
    places = {frozenset(pair): place for place, pair in enumerate(view.pairs)}
    return sorted(rows, key=lambda row: places[frozenset(pair_of(row))])


@styled()
def trial_forest(view: View, comparisons: Sequence[DirectRow]) -> list[Figure]:
    trials = grouped(view.rows(TrialEffectRow), pair_of)
    blocks = [list(_rows(view, direct, trials[pair_of(direct)])) for direct in comparisons]
    rows = [row for block in blocks for row in block]
    span = effect_axis(view, [row.estimate for row in rows])
    parts = math.ceil(len(rows) / (2 * _ROWS_PER_COLUMN))
    columns = _flowed(blocks, 2 * parts)
    texts = label_width([view.notation.estimate(row.estimate) for row in rows], SMALL_TYPE)
    names = min(30, label_width([row.label for row in rows if row.kind != "heading"], SMALL_TYPE))
    width, least_se = max(16, _COLUMN - names - texts - 5), min((row.se for row in rows if row.se > 0), default=1)
    figures = []
    for start in range(0, len(columns), 2):
        side_by_side = columns[start : start + 2]
        height = _ROW * max(map(len, side_by_side))
        figures.append(figure := new_figure(height + _FOOT))
        for index, column in enumerate(side_by_side):
            left = index * (_COLUMN + _GAP) if len(side_by_side) > 1 else (WIDTH - _COLUMN) / 2
            box = (left + names + 3, 0, width, _ROW * len(column))
            axes = add_axes(figure, box, span, Span(len(column) - 0.5, -0.5), hide="y")
            _draw(axes, span, column, least_se)
            _write(view, axes, column, -(names + 3) / width, (_COLUMN - names - 3) / width)
        write(figure, WIDTH / 2, height + _FOOT - 2.2, wrap(effect_title(view), WIDTH, 1))
    return figures


def _rows(view: View, direct: DirectRow, trials: Sequence[TrialEffectRow]) -> Iterator[_Row]:
    yield _Row("heading", versus(pair_of(direct)))
    for row in trials:
        label = wrap(row.study, 28, 1, SMALL_TYPE) + " ‡" * (row.corrected and not math.isnan(row.estimate))
        yield _Row("trial", label, Estimate(row.estimate, row.lower, row.upper), row.se)
    i2 = "" if math.isnan(direct.i2) else f" (I² = {numbers.whole(direct.i2)}%)"
    yield _Row("direct", f"Direct{i2}", estimate_of(direct))
    yield _Row("network", "Network", baseline_effect(view, pair_of(direct)))


def _flowed(blocks: Sequence[Sequence[_Row]], count: int) -> list[list[_Row]]:
    """The rows in at most `count` even columns. A comparison is divided only if it is longer than half a column."""
    for length in itertools.count(math.ceil(sum(map(len, blocks)) / count)):
        columns: list[list[_Row]] = [[]]
        for heading, *rows in blocks:
            needed = len(rows) + 1 if len(rows) < _ROWS_PER_COLUMN / 2 else _OTHER_ROWS
            if columns[-1] and len(columns[-1]) + needed > length:
                columns.append([])
            columns[-1].append(heading)
            for row in rows:
                if len(columns[-1]) >= length and needed == _OTHER_ROWS and row.kind == "trial":
                    columns.append([heading._replace(label=f"{heading.label} (continued)")])
                columns[-1].append(row)
        if len(columns) <= count:
            break
    return columns


def _draw(axes: Axes, span: Span, rows: Sequence[_Row], least_se: float) -> None:
    null = float(span.shown(0))
    segments(axes, [(null, y - 0.5, null, y + 0.5) for y, row in enumerate(rows) if row.kind != "heading"])
    for kind, (colour, marker) in _LOOKS.items():
        found = [(y, *row.estimate[:3]) for y, row in enumerate(rows) if row.kind == kind]
        intervals(axes, span, found, colour, marker, size=1.4, width=0.6 if kind == "trial" else 1.0)
    if trials := [(y, row.estimate.median, row.se) for y, row in enumerate(rows) if row.se > 0]:
        y, estimate, se = np.transpose(trials)
        axes.scatter(
            span.shown(estimate), y, np.maximum(2.5, 30 * (least_se / se) ** 2), GREY, marker="s", linewidths=0
        )


def _write(view: View, axes: Axes, rows: Sequence[_Row], left: float, right: float) -> None:
    """`left` and `right` are the edges of the column, in widths of the axes."""
    place = {"transform": axes.get_yaxis_transform()}
    headings = [(left, y - 0.5, right, y + 0.5) for y, row in enumerate(rows) if row.kind == "heading"]
    boxes(axes, headings, WASH, clip_on=False, **place)
    for y, row in enumerate(rows):
        look: dict[str, Any] = {
            "va": "center",
            "size": SMALL_TYPE,
            "weight": NORMAL if row.kind == "trial" else BOLD,
            **place,
        }
        if row.kind == "heading":
            axes.text(left + 0.02, y, wrap(row.label, _COLUMN - 1, 1, SMALL_TYPE), **look)
        else:
            look["color"] = ACCENT if row.kind == "direct" else INK
            axes.text(left + 0.02, y, row.label, **look)
            axes.text(right - 0.02, y, view.notation.estimate(row.estimate), ha="right", **look)
