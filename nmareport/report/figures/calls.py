"""Maps of calls: comparison by prior, and for large networks the verdict of every pair."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from nmareport.publish.drawing.labels import label_height, label_width, wrap
from nmareport.publish.drawing.style import (
    ACCENT,
    GREY,
    HIGHLIGHT,
    INK,
    RULE,
    WASH,
    WIDTH,
    PlottedPrior,
    Sheet,
    house_style,
    segments,
)

_WHOLE_ROWS_HEIGHT, _PART_ROWS_HEIGHT = 92.0, 66.0  # two parts fill a page
_VERDICT_WIDTH = 16.5
_SHAPES = {"below": ("v", 1.05), "above": ("^", 1.05), "between": ("s", 0.8), "spanning": ("o", 0.42)}
_VERDICT_MARKS = {
    "robust": ("s", ACCENT, 0.75),
    "sensitive": ("X", "#b3261e", 0.95),
    "too close": ("D", INK, 0.5),
    "incomplete": ("^", GREY, 0.6),
    "inconclusive": ("o", RULE, 0.3),
}


@dataclass(frozen=True)
class CallRow:
    label: str
    calls: Mapping[str, tuple[str, bool]]  # prior -> its call, and whether that is firm
    changed_by: frozenset[str]
    verdicts: Mapping[str, str]  # model -> its verdict, in words


@house_style()
def call_map(
    rows: Sequence[CallRow], priors: Sequence[PlottedPrior], models: Mapping[str, str], meanings: Mapping[str, str]
) -> list[Figure]:
    """`models` names each model, and `meanings` each call."""
    cell = min(4.4, (WIDTH - 52 - _VERDICT_WIDTH * len(models)) / len(priors))
    table_width = cell * len(priors) + _VERDICT_WIDTH * len(models)
    labels = [wrap(row.label, WIDTH - table_width - 3, 6, 6.5) for row in rows]
    heights = [label_height([label]) + 0.3 for label in labels]
    total = sum(heights)
    per_part = total if total <= _WHOLE_ROWS_HEIGHT else total / -(-total // _PART_ROWS_HEIGHT)
    parts: dict[int, list[tuple[CallRow, str, float]]] = defaultdict(list)
    for index, entry in enumerate(zip(rows, labels, heights, strict=True)):
        parts[int((sum(heights[:index]) + heights[index] / 2) // per_part)].append(entry)
    left = (WIDTH - table_width + label_width(labels, 6.5) + 2) / 2
    return [_call_part(part, priors, models, meanings, min(left, WIDTH - table_width), cell) for part in parts.values()]


def _call_part(
    rows: Sequence[tuple[CallRow, str, float]],
    priors: Sequence[PlottedPrior],
    models: Mapping[str, str],
    meanings: Mapping[str, str],
    left: float,
    cell: float,
) -> Figure:
    headings = {prior.id: wrap(prior.label, 44, 1, 6.5) for prior in priors}
    head = 0.77 * label_width(list(headings.values()), 6.5) + 3
    bottom = head + sum(height for _, _, height in rows)
    sheet = Sheet(bottom + 11)
    axes = sheet.canvas()
    x, verdict_x, edge = {}, {}, left
    for model, name in models.items():
        start = edge
        for prior in (prior for prior in priors if prior.model == model):
            x[prior.id], edge = edge + cell / 2, edge + cell
            weight = 600 if prior.is_reference else 400
            options = {"rotation": -50, "rotation_mode": "anchor", "ha": "right", "size": 6.5, "weight": weight}
            sheet.text(x[prior.id], head - 1.2, headings[prior.id], **options)
        verdict_x[model], edge = edge + 1, edge + _VERDICT_WIDTH
        sheet.text((start + edge) / 2, bottom + 2.4, name, ha="center", weight=600)

    references = [x[prior.id] for prior in priors if prior.is_reference]
    _boxes(axes, [(centre - cell / 2, head, cell, bottom - head) for centre in references], WASH)
    marks: dict[tuple[str, bool, str], list[tuple[float, float]]] = defaultdict(list)
    changes, rules, top = [], [], head
    for row, label, height in rows:
        y = top + height / 2
        weight = 600 if "sensitive" in row.verdicts.values() else 400
        sheet.text(
            left - 1.5,
            y,
            label,
            ha="right",
            va="center" if "\n" in label else "center_baseline",
            size=6.5,
            weight=weight,
        )
        for prior in priors:
            call, firm = row.calls[prior.id]
            if call:
                marks[call, firm, prior.look.colour].append((x[prior.id], y))
            if prior.id in row.changed_by:
                changes.append((x[prior.id] - cell / 2, top, cell, height))
        for model, verdict in row.verdicts.items():
            loud = verdict == "sensitive"
            sheet.text(verdict_x[model], y, verdict, size=6.5, weight=600 if loud else 400, color=INK if loud else GREY)
        top += height
        rules.append((left, top, edge - 1, top))
    _boxes(axes, changes, HIGHLIGHT)
    segments(axes, rules[:-1], color="#dde1e6", lw=0.3)
    segments(axes, [(left, head, edge - 1, head), rules[-1]], color=GREY, lw=0.5)
    for (call, firm, colour), centres in marks.items():
        shape, size = _SHAPES[call]
        _stamp(
            axes,
            centres,
            shape,
            min(size if firm else max(size, 0.65), cell * 0.4),
            fc=colour if firm else "white",
            ec=colour,
            lw=0 if firm else 0.5,
        )

    keys: list[object] = [
        Line2D([], [], ls="", marker=_SHAPES[call][0], ms=4.8 * _SHAPES[call][1], color=INK, label=meaning)
        for call, meaning in meanings.items()
    ]
    keys.append(Line2D([], [], ls="", marker="v", ms=4.5, mfc="white", mec=INK, mew=0.5, label="open: borderline"))
    keys.append(Patch(color=HIGHLIGHT, lw=0, label="differs from the reference"))
    sheet.legend(keys, top=bottom + 5.5, fontsize=6.5, handlelength=1.2)
    return sheet.figure


@house_style()
def verdict_map(treatments: Sequence[str], verdicts: Mapping[tuple[str, str], str]) -> list[Figure]:
    """A triangle of all pairs, by treatment number. A pair that cannot be estimated is blank."""
    count = len(treatments)
    named = count <= 50
    labels = [f"{wrap(name, 46, 1, 6)}  {n}" if named else str(n) for n, name in enumerate(treatments, 1)]
    left = label_width(labels, 6) + 2
    cell = min(4.0, (WIDTH - left - 1) / (count - 1), 124 / (count - 1))
    left += (WIDTH - left - cell * (count - 1)) / 2
    bottom = 1 + cell * (count - 1)
    sheet = Sheet(bottom + 11)
    axes = sheet.canvas()
    index = {name: position for position, name in enumerate(treatments)}
    for position in range(0 if named else 9, count, 1 if named else 10):
        if position:
            sheet.text(left - 1, 1 + (position - 0.5) * cell, labels[position], ha="right", size=6)
        if position < count - 1:
            sheet.text(
                left + (position + 0.5) * cell,
                bottom + 2,
                str(position + 1),
                ha="center",
                size=6 if cell > 2.9 else 5.5,
            )
    _boxes(axes, [(left, 1 + (row - 1) * cell, row * cell, cell) for row in range(2, count, 2)], WASH)
    keys = []
    for verdict, (shape, colour, size) in _VERDICT_MARKS.items():
        centres = [
            (left + (index[comparator] + 0.5) * cell, 1 + (index[treatment] - 0.5) * cell)
            for (treatment, comparator), given in verdicts.items()
            if given == verdict
        ]
        if centres:
            _stamp(axes, centres, shape, size * cell / 2.2, fc=colour, lw=0, rasterized=len(centres) > 1000)
            keys.append(Line2D([], [], ls="", marker=shape, ms=6 * size, color=colour, label=verdict))
    if keys:
        sheet.legend(keys, top=bottom + 5.5)
    return [sheet.figure]


def _stamp(axes: Axes, centres: Sequence[tuple[float, float]], shape: str, radius: float, **options: Any) -> None:
    """Many copies of a marker as one path, which the PDF sets far faster than as many markers."""
    marker = MarkerStyle(shape)
    unit = (
        Path.unit_regular_polygon(10)
        if shape == "o"
        else marker.get_path().transformed(marker.get_transform() + Affine2D().scale(2))
    )
    copies = [Path(np.asarray(unit.vertices) * (radius, -radius) + centre, unit.codes) for centre in centres]
    axes.add_artist(PathPatch(Path.make_compound_path(*copies), zorder=3, **options))


def _boxes(axes: Axes, boxes: Sequence[tuple[float, float, float, float]], colour: str) -> None:
    unit = Path.unit_rectangle()
    if paths := [
        Path(np.asarray(unit.vertices) * (width, height) + (x, y), unit.codes) for x, y, width, height in boxes
    ]:
        axes.add_artist(PathPatch(Path.make_compound_path(*paths), fc=colour, lw=0, zorder=1))
