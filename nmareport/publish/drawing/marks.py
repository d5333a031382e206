"""What a sheet holds. Positions are in mm from its top left."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from nmareport.arrays import Floats
from nmareport.publish.fonts import MM_PER_POINT, text_width

Marker = Literal["circle", "square", "diamond", "lozenge", "up", "down", "pentagon", "plus", "cross", "bar"]
Dashes = tuple[float, ...]  # the lengths of dashes and gaps, in the line's weights
Align = Literal["left", "centre", "right"]


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Shape:
    """Outlines, each a row of points, painted alike. A filled one is closed. Without a `stroke`, `weight` is idle."""

    outlines: Floats
    fill: str | None = None
    stroke: str | None = None
    weight: float = 0.5
    dashes: Dashes = ()
    opacity: float = 1.0
    clip: Box | None = None

    @property
    def corners(self) -> int:
        return self.outlines.size // 2

    @property
    def thickness(self) -> float:
        return self.weight * MM_PER_POINT

    @property
    def dash_lengths(self) -> str:
        return " ".join(f"{length * self.thickness:.2f}" for length in self.dashes)

    def written(self, move: str, line: str, close: str) -> str:
        """Its path, in a language whose `move` and `line` each have a place for x and y."""
        count, corners, _ = self.outlines.shape
        outline = move + line * (corners - 1) + (close if self.fill else "")
        return (outline * count) % tuple(self.outlines.ravel().tolist())

    @property
    def is_rule(self) -> bool:
        return self.fill is None and self.outlines.shape[1] == 2

    @property
    def sides(self) -> tuple[float, float]:
        """How far left and right it reaches."""
        x = self.outlines[..., 0]
        return (self.clip.left, self.clip.left + self.clip.width) if self.clip else (float(x.min()), float(x.max()))


@dataclass(frozen=True)
class Label:
    """One line of text. It turns clockwise by `angle` degrees about (x, y), which is `rise` above its baseline."""

    text: str
    x: float
    y: float
    rise: float
    size: float
    bold: bool
    colour: str
    align: Align
    angle: float

    @property
    def lead(self) -> float:
        """How far before x the text starts."""
        return {"left": 0, "centre": 0.5, "right": 1}[self.align] * text_width(self.text, self.size, self.bold)

    @property
    def sides(self) -> list[float]:
        cos, sin = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        along = (-self.lead, text_width(self.text, self.size, self.bold) - self.lead)
        down = (self.rise - 0.8 * self.size * MM_PER_POINT, self.rise + 0.25 * self.size * MM_PER_POINT)
        return [self.x + a * cos - d * sin for a in along for d in down]


def marker_outline(marker: Marker, size: float) -> Floats:
    if marker not in _OUTLINES:  # with enough sides that none can be seen
        return _polygon(12 if size < 2 else 60) * size / 2
    return _OUTLINES[marker] * size / 2


def _polygon(sides: int) -> Floats:
    turn = np.arange(sides) * 2 * np.pi / sides
    return np.column_stack([np.sin(turn), -np.cos(turn)])


_SQUARE = np.array([(-1.0, -1), (1, -1), (1, 1), (-1, 1)])
_TRIANGLE = np.array([(0.0, -1), (1, 1), (-1, 1)])
_ARM = np.array([-1 - 3j, 1 - 3j, 1 - 1j]) / 3
_PLUS = np.concatenate([_ARM * 1j**quarter for quarter in range(4)])
_CROSS = _PLUS * (1 + 1j) * 0.8
_OUTLINES: dict[Marker, Floats] = {
    "square": _SQUARE * 0.92,
    "diamond": _polygon(4) * 1.3,
    "lozenge": _polygon(4) * (0.85, 1.4),
    "up": _TRIANGLE,
    "down": -_TRIANGLE,
    "pentagon": _polygon(5) * 1.1,
    "plus": np.column_stack([_PLUS.real, _PLUS.imag]) * 1.1,
    "cross": np.column_stack([_CROSS.real, _CROSS.imag]),
    "bar": _SQUARE * (0.16, 1),
}
