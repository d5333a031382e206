"""Maps of calls: comparison by prior, and for large networks the verdict of every pair."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nmareport.publish.drawing import Figure, Key, PlottedPrior, Sheet, label_height, label_width, wrap
from nmareport.publish.drawing.marks import Marker
from nmareport.publish.drawing.style import ACCENT, FAINT, GREY, HIGHLIGHT, INK, RED, RULE, SMALL_TYPE, WASH, WIDTH

_WHOLE_ROWS_HEIGHT, _PART_ROWS_HEIGHT = 92.0, 66.0  # two parts fill a page
_VERDICT_WIDTH = 16.5
_SHAPES: dict[str, tuple[Marker, float]] = {
    "below": ("down", 2.1),
    "above": ("up", 2.1),
    "between": ("square", 1.7),
    "spanning": ("circle", 0.85),
}
_VERDICT_MARKS: dict[str, tuple[Marker, str, float]] = {
    "robust": ("square", ACCENT, 0.75),
    "sensitive": ("cross", RED, 0.9),
    "too close": ("diamond", INK, 0.5),
    "incomplete": ("up", GREY, 0.6),
    "inconclusive": ("circle", RULE, 0.3),
}


@dataclass(frozen=True)
class CallRow:
    label: str
    calls: Mapping[str, tuple[str, bool]]  # prior -> its call, and whether that is firm
    changed_by: frozenset[str]
    verdicts: Mapping[str, str]  # model -> its verdict, in words


def call_map(
    rows: Sequence[CallRow], priors: Sequence[PlottedPrior], models: Mapping[str, str], meanings: Mapping[str, str]
) -> Figure:
    """`models` names each model, and `meanings` each call."""
    cell = min(4.4, (WIDTH - 52 - _VERDICT_WIDTH * len(models)) / len(priors))
    table_width = cell * len(priors) + _VERDICT_WIDTH * len(models)
    labels = [wrap(row.label, WIDTH - table_width - 3, 6, SMALL_TYPE) for row in rows]
    heights = [label_height([label]) + 0.3 for label in labels]
    total = sum(heights)
    per_part = total if total <= _WHOLE_ROWS_HEIGHT else total / -(-total // _PART_ROWS_HEIGHT)
    parts: dict[int, list[tuple[CallRow, str, float]]] = defaultdict(list)
    for index, entry in enumerate(zip(rows, labels, heights, strict=True)):
        parts[int((sum(heights[:index]) + heights[index] / 2) // per_part)].append(entry)
    left = (WIDTH - table_width + label_width(labels, SMALL_TYPE) + 2) / 2
    return [_call_part(part, priors, models, meanings, min(left, WIDTH - table_width), cell) for part in parts.values()]


def _call_part(
    rows: Sequence[tuple[CallRow, str, float]],
    priors: Sequence[PlottedPrior],
    models: Mapping[str, str],
    meanings: Mapping[str, str],
    left: float,
    cell: float,
) -> Sheet:
    headings = {prior.id: wrap(prior.label, 44, 1, SMALL_TYPE) for prior in priors}
    head = 0.77 * label_width(headings.values(), SMALL_TYPE) + 3
    bottom = head + sum(height for _, _, height in rows)
    sheet = Sheet(bottom + 10)
    x, verdict_x, edge = {}, {}, left
    for model, name in models.items():
        start = edge
        for prior in (prior for prior in priors if prior.model == model):
            x[prior.id], edge = edge + cell / 2, edge + cell
            heading, bold = headings[prior.id], prior.is_reference
            sheet.text(x[prior.id], head - 1.2, heading, align="right", size=SMALL_TYPE, bold=bold, angle=50)
        verdict_x[model], edge = edge + 1, edge + _VERDICT_WIDTH
        sheet.text((start + edge) / 2, bottom + 2.4, name, align="centre", bold=True)

    references = [x[prior.id] for prior in priors if prior.is_reference]
    sheet.boxes([(centre - cell / 2, head, centre + cell / 2, bottom) for centre in references], WASH)
    marks: dict[tuple[str, bool, str], list[tuple[float, float]]] = defaultdict(list)
    changes, rules, top = [], [], head
    for row, label, height in rows:
        y = top + height / 2
        sheet.text(left - 1.5, y, label, align="right", size=SMALL_TYPE, bold="sensitive" in row.verdicts.values())
        for prior in priors:
            call, firm = row.calls[prior.id]
            if call:
                marks[call, firm, prior.look.colour].append((x[prior.id], y))
            if prior.id in row.changed_by:
                changes.append((x[prior.id] - cell / 2, top, x[prior.id] + cell / 2, top + height))
        for model, verdict in row.verdicts.items():
            loud = verdict == "sensitive"
            sheet.text(verdict_x[model], y, verdict, size=SMALL_TYPE, bold=loud, colour=INK if loud else GREY)
        top += height
        rules.append((left, top, edge - 1, top))
    sheet.boxes(changes, HIGHLIGHT)
    sheet.lines(rules[:-1], FAINT, 0.3)
    sheet.lines([(left, head, edge - 1, head), rules[-1]])
    for (call, firm, colour), centres in marks.items():
        marker, size = _SHAPES[call]
        size = min(size if firm else max(size, 1.3), cell * 0.8)
        sheet.points([x for x, _ in centres], [y for _, y in centres], colour, marker, size, hollow=not firm)

    keys = [Key(meaning, INK, _SHAPES[call][0], 0.85 * _SHAPES[call][1]) for call, meaning in meanings.items()]
    keys += [
        Key("open: borderline", INK, "down", 1.6, hollow=True),
        Key("differs from the reference", HIGHLIGHT, weight=6),
    ]
    sheet.legend(keys, top=bottom + 5.5, size=SMALL_TYPE)
    return sheet


def verdict_map(treatments: Sequence[str], verdicts: Mapping[tuple[str, str], str]) -> Figure:
    """A triangle of all pairs, by treatment number. A pair that cannot be estimated is blank."""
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
    keys = []
    for verdict, (marker, colour, size) in _VERDICT_MARKS.items():
        if pairs := [pair for pair, given in verdicts.items() if given == verdict]:
            x = [left + (index[comparator] + 0.5) * cell for _, comparator in pairs]
            y = [1 + (index[treatment] - 0.5) * cell for treatment, _ in pairs]
            sheet.points(x, y, colour, marker, size * cell / 1.1)
            keys.append(Key(verdict, colour, marker, 2.2 * size))
    sheet.legend(keys, top=bottom + 5.5)
    return [sheet]
