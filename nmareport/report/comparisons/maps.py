"""Maps of results: each comparison under each prior, and for large networks one mark for every pair."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise, product
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmareport.network.estimability import Pair
from nmareport.publish.figures.labels import label_height, label_width, wrap
from nmareport.publish.figures.plotting import (
    add_axes,
    add_legend,
    boxes,
    horizontals,
    marker_key,
    name_rows,
    new_figure,
    points,
    styled,
    swatch_key,
)
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import (
    ACCENT,
    BOLD,
    FAINT,
    GREY,
    HIGHLIGHT,
    INK,
    NORMAL,
    RED,
    RULE,
    SMALL_TYPE,
    WASH,
    WIDTH,
)
from nmareport.report.sensitivity.grades import ALARMING, GRADE_NAMES, Grade, grade
from nmareport.report.view import MODELS, View, versus
from nmareport.results.calls import Side, side_of
from nmareport.sequences import grouped
from nmareport.words import capitalised

_WHOLE_ROWS_HEIGHT, _PART_ROWS_HEIGHT = 92.0, 66.0  # two parts fill a page
_VERDICT_WIDTH = 20.5
# An interval's marker, its size and its meaning, by the interval's sides of the lower and the upper line.
_SHAPES: dict[tuple[Side, Side], tuple[str, float, str]] = {
    ("below", "below"): ("v", 2.1, "below {low}"),
    ("above", "above"): ("^", 2.1, "above {high}"),
    ("above", "below"): ("s", 1.7, "between the two"),
    ("spanning", "below"): ("<", 1.5, "rules out only {high} or more"),
    ("above", "spanning"): (">", 1.5, "rules out only {low} or less"),
    ("spanning", "spanning"): ("o", 0.85, "includes {both}"),
}
# A verdict's word in a narrow column, and its marker, colour and size in the map of all pairs.
_VERDICTS: dict[Grade, tuple[str, str, str, float]] = {
    "robust": ("the same", "s", ACCENT, 0.75),
    "material": ("depends", "X", RED, 0.9),
    "ungraded": ("differs", "P", RED, 0.9),
    "marginal": ("differs slightly", "D", INK, 0.6),
    "stress-only": ("extreme prior only", "v", GREY, 0.6),
    "incomplete": ("not fully checked", "^", GREY, 0.6),
    "inconclusive": ("the same", "o", RULE, 0.3),
}


class _Line(NamedTuple):
    pair: Pair
    label: str
    height: float


@styled()
def call_map(view: View, pairs: Sequence[Pair], threshold: float) -> list[Figure]:
    columns = _Columns(view, threshold)
    labels = [wrap(versus(pair), WIDTH - columns.width - 3, 6, SMALL_TYPE) for pair in pairs]
    lines = [_Line(pair, label, label_height([label]) + 0.3) for pair, label in zip(pairs, labels, strict=True)]
    total = sum(line.height for line in lines)
    per_part = total if total <= _WHOLE_ROWS_HEIGHT else total / -(-total // _PART_ROWS_HEIGHT)
    parts: dict[float, list[_Line]] = defaultdict(list)
    above = 0.0
    for line in lines:
        parts[(above + line.height / 2) // per_part].append(line)
        above += line.height
    left = min((WIDTH - columns.width + label_width(labels, SMALL_TYPE) + 2) / 2, WIDTH - columns.width)
    return [columns.draw(part, left) for part in parts.values()]


class _Columns:
    """The columns of a map: for each model, its priors and then its verdict. The axes are in mm."""

    def __init__(self, view: View, threshold: float) -> None:
        self.view, self.threshold, self.priors = view, threshold, view.priors()
        self.families = [family for family in view.families if view.analyses(family)]
        self.cell = min(4.4, (WIDTH - 52 - _VERDICT_WIDTH * len(self.families)) / len(self.priors))
        self.x: dict[str, float] = {}  # the centre of each analysis, and the start of each family's verdict
        self.width = 0.0
        for family in self.families:
            for analysis in view.analyses(family):
                self.x[analysis] = self.width + self.cell / 2
                self.width += self.cell
            self.x[family] = self.width + 1
            self.width += _VERDICT_WIDTH

    def draw(self, lines: Sequence[_Line], left: float) -> Figure:
        headings = [wrap(prior.label, 44, 1, SMALL_TYPE) for prior in self.priors]
        head = 0.77 * label_width(headings, SMALL_TYPE) + 3.5
        edges = list(accumulate((line.height for line in lines), initial=0.0))
        rows, height = dict(zip((line.pair for line in lines), pairwise(edges), strict=True)), edges[-1]
        keys = self._keys()
        legend_rows = 1 if len(keys) <= 4 else 2
        figure = new_figure(head + height + 6.5 + 3.3 * legend_rows)
        axes = add_axes(
            figure, (left, head, self.width - 1, height), Span(0, self.width - 1), Span(height, 0), hide="y"
        )
        axes.spines["top"].set_visible(True)
        axes.tick_params(axis="x", bottom=False, labelbottom=False, labeltop=True, length=0, pad=3)
        slanted: dict[str, Any] = {"rotation": -50, "ha": "right", "va": "center", "rotation_mode": "anchor"}
        axes.set_xticks([self.x[prior.id] for prior in self.priors], headings, **slanted)
        for label, prior in zip(axes.get_xticklabels(), self.priors, strict=True):
            label.set_fontweight(BOLD if prior.is_reference else NORMAL)
        name_rows(axes, (sum(row) / 2 for row in rows.values()), [line.label for line in lines])
        boxes(axes, [self._box(prior.id, 0, height) for prior in self.priors if prior.is_reference], WASH)
        horizontals(axes, edges[1:-1], colour=FAINT, width=0.3)
        self._mark(axes, rows)
        for family in self.families:
            middle = (self.x[self.view.analyses(family)[0]] + self.x[family] + _VERDICT_WIDTH) / 2
            axes.text(middle, height + 3.2, f"{capitalised(MODELS[family])} model", ha="center", weight=BOLD)
            for pair, row in rows.items():
                found = grade(self.view, family, pair, self.threshold)
                look = {"weight": BOLD} if found in ALARMING else {"color": GREY}
                word = _VERDICTS[found][0] if found in _VERDICTS else "no estimate"
                axes.text(self.x[family], sum(row) / 2, word, va="center", size=SMALL_TYPE, **look)
        add_legend(figure, keys, head + height + 6, legend_rows, fontsize=SMALL_TYPE)
        return figure

    def _box(self, analysis: str, top: float, bottom: float) -> tuple[float, float, float, float]:
        return self.x[analysis] - self.cell / 2, top, self.x[analysis] + self.cell / 2, bottom

    def _sides(self, analysis: str, pair: Pair) -> tuple[Side, Side] | None:
        estimate, edge = self.view.effect(analysis, pair), self.view.scale.edge(self.threshold)
        low, high = (side_of(estimate.lower, estimate.upper, line) for line in (-edge, edge))
        return (low, high) if estimate.defined else None

    def _mark(self, axes: Axes, rows: dict[Pair, tuple[float, float]]) -> None:
        marks: dict[tuple[tuple[Side, Side], str], list[tuple[float, float]]] = defaultdict(list)
        tinted = []
        for (pair, row), prior in product(rows.items(), self.priors):
            if sides := self._sides(prior.id, pair):
                marks[sides, prior.look.colour].append((self.x[prior.id], sum(row) / 2))
                if self._sides(self.view.reference(self.view.fits[prior.id].family), pair) not in (None, sides):
                    tinted.append(self._box(prior.id, *row))
        boxes(axes, tinted, HIGHLIGHT)
        for (sides, colour), centres in marks.items():
            marker, size, _ = _SHAPES[sides]
            points(axes, [x for x, _ in centres], [y for _, y in centres], colour, marker, min(size, 0.8 * self.cell))

    def _keys(self) -> list[Artist]:
        ends = self.view.notation.threshold_ends(self.threshold)
        low, high, one_line = ends[0], ends[-1], self.threshold == self.view.scale.null
        keys = [
            marker_key(words.format(low=low, high=high, both=low if one_line else "both"), INK, marker, 0.85 * size)
            for sides, (marker, size, words) in _SHAPES.items()
            if not one_line or sides[0] == sides[1]
        ]
        return [*keys, swatch_key("differs from the reference prior", HIGHLIGHT)]


@styled()
def verdict_map(view: View) -> list[Figure]:
    """A triangle of all pairs, by the treatments' numbers. A pair that cannot be estimated is blank."""
    treatments = view.treatments
    count = len(treatments)
    named = count <= 50
    labels = [f"{wrap(name, 46, 1, 6)}  {n}" if named else str(n) for n, name in enumerate(treatments, 1)]
    left = label_width(labels, 6) + 2
    cell = min(4.0, (WIDTH - left - 1) / (count - 1), 124 / (count - 1))
    side = cell * (count - 1)
    figure = new_figure(side + 14)
    box = (left + (WIDTH - left - side) / 2, 1, side, side)
    axes = add_axes(figure, box, Span(0.5, count - 0.5), Span(count + 0.5, 1.5), hide="y")
    numbered = range(1, count + 1) if named else range(10, count + 1, 10)
    name_rows(axes, [n for n in numbered if n > 1], [labels[n - 1] for n in numbered if n > 1])
    axes.set_xticks([n for n in numbered if n < count])
    axes.tick_params(length=0, labelsize=6 if cell > 2.9 else 5.5)
    boxes(axes, [(0.5, row - 0.5, row - 0.5, row + 0.5) for row in range(3, count + 1, 2)], WASH)
    numbers = {name: number for number, name in enumerate(treatments, 1)}
    keys, by_grade = [], grouped(view.pairs, lambda pair: grade(view, view.lead, pair))
    for each, (_, marker, colour, size) in _VERDICTS.items():
        if places := [sorted(numbers[name] for name in pair) for pair in by_grade.get(each, [])]:
            points(axes, [x for x, _ in places], [y for _, y in places], colour, marker, size * cell / 1.1)
            keys.append(marker_key(GRADE_NAMES[each], colour, marker, 2.2 * size))
    add_legend(figure, keys, side + 6.5, rows=1 if len(keys) <= 4 else 2)
    return [figure]
