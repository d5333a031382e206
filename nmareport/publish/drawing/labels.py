"""Users' names as figure labels, and the ticks of axes."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, MaxNLocator

from nmareport.publish.drawing.style import LINE_HEIGHT, TYPE_SIZE, PlottedPrior, Sheet
from nmareport.publish.fonts import drawable, text_width

ROW_HEIGHT = 2.75
_BOLD_ALLOWANCE = 1.05
_RATIO_TICKS = (
    [1 + step / 20 for step in range(-4, 8)],
    [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4, 1.6, 1.8, 2],
    [0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5],
    [digit * 10.0**power for power in range(-3, 4) for digit in (1, 2, 5)],
    [digit * 10.0**power for power in range(-3, 4) for digit in (1, 3)],
    [10.0**power for power in range(-3, 4)],
    [0.01, 1, 100],
)


def wrap(text: str, width: float, lines: int = 3, size: float = TYPE_SIZE) -> str:
    """`text` broken to `width` mm. If it needs more `lines`, its middle goes: names often differ only at the end."""

    def fits(line: str) -> bool:
        return text_width(line.strip(), size) * _BOLD_ALLOWANCE <= width

    rows = [""]
    for word in re.findall(r"[^\s/+_-]*[\s/+_-]?", drawable(" ".join(text.split()))):
        for piece in [word] if fits(word) else word:
            if not fits(rows[-1] + piece):
                rows.append("")
            rows[-1] += piece
    if len(rows) > lines:
        head = rows[0][: len(rows[0]) // 2] if lines == 1 else ""
        tail = "".join(rows[lines - 1 :])[len(head) :]
        while tail and not fits(f"{head}…{tail}"):
            tail = tail[1:]
        rows[lines - 1 :] = [f"{head}…{tail}"]
    return "\n".join(row.strip() for row in rows)


def label_height(labels: Sequence[str]) -> float:
    return max(label.count("\n") + 1 for label in labels) * LINE_HEIGHT


def label_width(labels: Sequence[str], size: float = TYPE_SIZE) -> float:
    return max(text_width(line, size) for label in labels for line in label.split("\n")) * _BOLD_ALLOWANCE


class PriorRows:
    """A row for each prior, with a gap between the models. `y` is in mm from the top of a panel."""

    def __init__(self, priors: Sequence[PlottedPrior]) -> None:
        self.priors = priors
        self.labels = [wrap(prior.label, 52, 1, 6.5) for prior in priors]
        models = list(dict.fromkeys(prior.model for prior in priors))
        self.y = {
            prior.id: (row + 0.7 + 0.6 * models.index(prior.model)) * ROW_HEIGHT for row, prior in enumerate(priors)
        }
        self.height = max(self.y.values()) + 0.7 * ROW_HEIGHT
        self.width = label_width(self.labels, 6.5) + 2.5

    def write(self, sheet: Sheet, top: float) -> None:
        for prior, label in zip(self.priors, self.labels, strict=True):
            weight = 600 if prior.is_reference else 400
            sheet.text(self.width - 2, top + self.y[prior.id], label, ha="right", size=6.5, weight=weight)


def ratio_axis(axis: Axis, low: float, high: float, length: float) -> None:
    """Ticks that read as ratios, on an axis of their logarithms from `low` to `high` that is `length` mm long."""
    plain = MaxNLocator(2, steps=[1, 2, 5, 10]).tick_values(math.exp(max(low, -20)), math.exp(min(high, 20)))
    chosen = [1.0] if low < 0 < high else [tick for tick in plain if tick > 0 and low <= math.log(tick) <= high]
    for ticks in _RATIO_TICKS:
        inside = [tick for tick in ticks if low <= math.log(tick) <= high]
        logs = [math.log(tick) for tick in inside]
        covers = math.log(ticks[0]) <= low + 0.25 * (high - low) and math.log(ticks[-1]) >= high - 0.25 * (high - low)
        room = min((b - a for a, b in pairwise(logs)), default=math.inf) / (high - low) * length
        if covers and len(inside) > 1 and room >= label_width([f"{tick:g}" for tick in inside], 6.5) + 1.2:
            chosen = inside
            break
    axis.set_ticks([math.log(tick) for tick in chosen], [f"{tick:g}" for tick in chosen])


def plain_axis(axis: Axis, ticks: int = 4) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 10) + 0.0:g}".replace("-", "−")))
