"""Maps of calls: comparison by prior, and for large networks the verdict of every pair."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise, product
from typing import NamedTuple

from nmareport.network.estimability import Pair
from nmareport.publish.drawing import Figure, Key, Sheet, label_height, label_width, wrap
from nmareport.publish.drawing.marks import Marker
from nmareport.publish.drawing.style import ACCENT, FAINT, GREY, HIGHLIGHT, INK, RED, RULE, SMALL_TYPE, WASH, WIDTH
from nmareport.report.sensitivity.grades import ALARMING, GRADE_NAMES, Grade, grade
from nmareport.report.sensitivity.words import call_words
from nmareport.report.view import MODELS, View, versus
from nmareport.results.calls import Call
from nmareport.sequences import grouped
from nmareport.words import capitalised

_WHOLE_ROWS_HEIGHT, _PART_ROWS_HEIGHT = 92.0, 66.0  # two parts fill a page
_VERDICT_WIDTH = 17.5
_SHAPES: dict[Call, tuple[Marker, float]] = {
    "below": ("down", 2.1),
    "above": ("up", 2.1),
    "between": ("square", 1.7),
    "spanning": ("circle", 0.85),
}
_VERDICT_MARKS: dict[Grade, tuple[Marker, str, float]] = {
    "robust": ("square", ACCENT, 0.75),
    "material": ("cross", RED, 0.9),
    "ungraded": ("plus", RED, 0.9),
    "marginal": ("diamond", INK, 0.6),
    "stress-only": ("down", GREY, 0.6),
    "incomplete": ("up", GREY, 0.6),
    "inconclusive": ("circle", RULE, 0.3),
}


class _Line(NamedTuple):
    pair: Pair
    label: str
    height: float


def call_map(view: View, pairs: Sequence[Pair], threshold: float) -> Figure:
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
    """Of a map of calls: for each model, its priors and then its verdict."""

    def __init__(self, view: View, threshold: float) -> None:
        self.view, self.threshold, self.priors = view, threshold, view.priors()
        self.families = [family for family in view.families if view.analyses(family)]
        self.cell = min(4.4, (WIDTH - 52 - _VERDICT_WIDTH * len(self.families)) / len(self.priors))
        self.x: dict[str, float] = {}  # from the left edge: of an analysis's centre, and of a family's verdict
        self.width = 0.0
        for family in self.families:
            for analysis in view.analyses(family):
                self.x[analysis] = self.width + self.cell / 2
                self.width += self.cell
            self.x[family] = self.width + 1
            self.width += _VERDICT_WIDTH

    def draw(self, lines: Sequence[_Line], left: float) -> Sheet:
        headings = {prior: wrap(prior.label, 44, 1, SMALL_TYPE) for prior in self.priors}
        head = 0.77 * label_width(headings.values(), SMALL_TYPE) + 3
        edges = list(accumulate((line.height for line in lines), initial=head))
        sheet, x = Sheet(edges[-1] + 10), {name: left + offset for name, offset in self.x.items()}
        for prior, heading in headings.items():
            bold = prior.is_reference
            sheet.text(x[prior.id], head - 1.2, heading, align="right", size=SMALL_TYPE, bold=bold, angle=50)
        sheet.boxes([self._box(x[prior.id], head, edges[-1]) for prior in self.priors if prior.is_reference], WASH)
        for family in self.families:
            middle = (x[self.view.analyses(family)[0]] + x[family] + _VERDICT_WIDTH) / 2
            sheet.text(middle, edges[-1] + 2.4, f"{capitalised(MODELS[family])} model", align="centre", bold=True)
        for line, top in zip(lines, edges, strict=False):
            self._write(sheet, line, left, top + line.height / 2)
        self._mark(sheet, dict(zip((line.pair for line in lines), pairwise(edges), strict=True)), x)
        rules = [(left, y, left + self.width - 1, y) for y in edges]
        sheet.lines(rules[1:-1], FAINT, 0.3)
        sheet.lines([rules[0], rules[-1]])
        sheet.legend(self._keys(), top=edges[-1] + 5.5, size=SMALL_TYPE)
        return sheet

    def _box(self, centre: float, top: float, bottom: float) -> tuple[float, float, float, float]:
        return centre - self.cell / 2, top, centre + self.cell / 2, bottom

    def _write(self, sheet: Sheet, line: _Line, left: float, y: float) -> None:
        sheet.text(left - 1.5, y, line.label, align="right", size=SMALL_TYPE)
        for family in self.families:
            found = grade(self.view, family, line.pair, self.threshold)
            bold, colour = (True, INK) if found in ALARMING else (False, GREY)
            sheet.text(left + self.x[family], y, GRADE_NAMES[found], size=SMALL_TYPE, bold=bold, colour=colour)

    def _mark(self, sheet: Sheet, rows: dict[Pair, tuple[float, float]], x: dict[str, float]) -> None:
        marks: dict[tuple[Call, bool, str], list[tuple[float, float]]] = defaultdict(list)
        tinted = []
        for (pair, (top, bottom)), prior in product(rows.items(), self.priors):
            if made := self.view.call(prior.id, pair, self.threshold):
                marks[made.call, made.firm, prior.look.colour].append((x[prior.id], (top + bottom) / 2))
                reference = self.view.call(self.view.reference(made.family), pair, self.threshold)
                if reference and reference.call != made.call:
                    tinted.append(self._box(x[prior.id], top, bottom))
        sheet.boxes(tinted, HIGHLIGHT)
        for (call, firm, colour), centres in marks.items():
            marker, size = _SHAPES[call]
            size = min(size if firm else max(size, 1.3), self.cell * 0.8)
            sheet.points([x for x, _ in centres], [y for _, y in centres], colour, marker, size, hollow=not firm)

    def _keys(self) -> list[Key]:
        calls = [call for call in _SHAPES if call != "between" or self.threshold != self.view.scale.null]
        words = {call: call_words(self.view, call, self.threshold) for call in calls}
        return [
            *(Key(words[call], INK, _SHAPES[call][0], 0.85 * _SHAPES[call][1]) for call in calls),
            Key("open: borderline", INK, "down", 1.6, hollow=True),
            Key("differs from the reference", HIGHLIGHT, weight=6),
        ]


def verdict_map(view: View) -> Figure:
    """A triangle of all pairs, by treatment number. A pair that cannot be estimated is blank."""
    treatments = view.network.treatments
    count = len(treatments)
    named = count <= 50
    labels = [f"{wrap(name, 46, 1, 6)}  {n}" if named else str(n) for n, name in enumerate(treatments, 1)]
    left = label_width(labels, 6) + 2
    cell = min(4.0, (WIDTH - left - 1) / (count - 1), 124 / (count - 1))
    left += (WIDTH - left - cell * (count - 1)) / 2
    bottom = 1 + cell * (count - 1)
    sheet = Sheet(bottom + 10)
    index = {name: position for position, name in enumerate(treatments)}
    for position in range(0 if named else 9, count, 1 if named else 10):
        if position:
            sheet.text(left - 1, 1 + (position - 0.5) * cell, labels[position], align="right", size=6)
        if position < count - 1:
            size = 6 if cell > 2.9 else 5.5
            sheet.text(left + (position + 0.5) * cell, bottom + 2, str(position + 1), align="centre", size=size)
    sheet.boxes([(left, 1 + (row - 1) * cell, left + row * cell, 1 + row * cell) for row in range(2, count, 2)], WASH)
    keys, by_grade = [], grouped(view.pairs, lambda pair: grade(view, view.lead, pair))
    for each, (marker, colour, size) in _VERDICT_MARKS.items():
        if places := [sorted(index[name] for name in pair) for pair in by_grade.get(each, [])]:
            x = [left + (column + 0.5) * cell for column, _ in places]
            y = [1 + (row - 0.5) * cell for _, row in places]
            sheet.points(x, y, colour, marker, size * cell / 1.1)
            keys.append(Key(GRADE_NAMES[each], colour, marker, 2.2 * size))
    sheet.legend(keys, top=bottom + 5.5)
    return [sheet]
