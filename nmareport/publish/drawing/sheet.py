"""The two things to draw on: a sheet, in mm from its top left, and a plot on it, in the units of its axes."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from nmareport.arrays import Floats
from nmareport.publish.drawing.axis import Axis, ticks_of
from nmareport.publish.drawing.marks import Align, Box, Dashes, Label, Marker, Shape, marker_outline
from nmareport.publish.drawing.style import GREY, INK, LINE_HEIGHT, SMALL_TYPE, TYPE_SIZE, WHITE, WIDTH, Key
from nmareport.publish.fonts import MM_PER_POINT, drawable, text_width

Segment = tuple[float, float, float, float]  # x0, y0, x1, y1

_TICK, _BARB = 0.7, (1.1, 0.65)
_HALF_A_CAPITAL = 0.33  # em
# One shape is one coat of paint, so translucent points are dealt among several, to darken where they crowd.
_COATS = 8


class _Surface:
    """Later shapes lie over earlier ones, and text over all. What is not finite is left out."""

    shapes: list[Shape]
    labels: list[Label]
    frame: Box | None = None

    def place(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """As rows of (x, y) in mm."""
        return np.column_stack(np.broadcast_arrays(np.ravel(x), np.ravel(y))).astype(float)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        align: Align = "left",
        level: Literal["top", "middle", "bottom"] = "middle",
        size: float = TYPE_SIZE,
        bold: bool = False,
        colour: str = INK,
        angle: float = 0.0,
    ) -> None:
        """`align` and `level` say which part of the text is at (x, y). `angle` is clockwise, in degrees."""
        ((x, y),) = self.place(x, y).tolist()
        lines, pitch = drawable(text).split("\n"), LINE_HEIGHT * size / TYPE_SIZE
        above = {"top": 0.0, "middle": 0.5, "bottom": 1.0}[level] * len(lines)
        for number, line in enumerate(lines):
            rise = (number + 0.5 - above) * pitch + _HALF_A_CAPITAL * size * MM_PER_POINT
            if line:
                self.labels.append(Label(line, x, y, rise, size, bold, colour, align, angle))

    def lines(self, segments: Iterable[Segment], colour: str = GREY, weight: float = 0.5, dashes: Dashes = ()) -> None:
        ends = np.array(list(segments), dtype=float).reshape(-1, 2)
        self._add(Shape(_finite(self.place(*ends.T).reshape(-1, 2, 2)), None, colour, weight, dashes))

    def curve(
        self, x: ArrayLike, y: ArrayLike, colour: str, weight: float = 0.9, dashes: Dashes = (), opacity: float = 1.0
    ) -> None:
        points = _finite(self.place(x, y))
        self._add(Shape(points[None], None, colour, weight, dashes, opacity, self._clip(points)))

    def area(self, x: ArrayLike, lower: ArrayLike, upper: ArrayLike, colour: str, opacity: float = 1.0) -> None:
        points = _finite(np.concatenate([self.place(x, lower), self.place(x, upper)[::-1]]))
        self._add(Shape(points[None], colour, opacity=opacity, clip=self._clip(points)))

    def boxes(self, corners: Iterable[Segment], colour: str) -> None:
        """Each box is given by two opposite corners."""
        x0, y0, x1, y1 = np.array(list(corners), dtype=float).reshape(-1, 4).T
        outlines = self.place(np.column_stack([x0, x1, x1, x0]), np.column_stack([y0, y0, y1, y1]))
        self._add(Shape(_finite(outlines.reshape(-1, 4, 2)), colour))

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str,
        marker: Marker = "circle",
        size: float = 1.1,
        *,
        opacity: float = 1.0,
        hollow: bool = False,
        edge: str | None = None,
    ) -> None:
        """`size` is a marker's width in mm. A plot leaves out the points that are beyond its axes."""
        centres = _finite(self.place(x, y))
        outlines = centres[self._inside(centres), None, :] + marker_outline(marker, size)
        fill, stroke = (WHITE, colour) if hollow else (colour, edge)
        coats = _COATS if opacity < 1 else 1
        for coat in range(coats):
            self._add(Shape(outlines[coat::coats], fill, stroke, opacity=opacity))

    def _add(self, shape: Shape) -> None:
        if shape.corners:
            self.shapes.append(shape)

    def _inside(self, points: Floats) -> np.ndarray:
        if not self.frame:
            return np.ones(len(points), dtype=bool)
        from_corner = points - self.frame[:2]
        return np.all((from_corner > -0.01) & (from_corner < np.add(self.frame[2:], 0.01)), axis=1)

    def _clip(self, points: Floats) -> Box | None:
        return None if self._inside(points).all() else self.frame


class Sheet(_Surface):
    def __init__(self, height: float, width: float = WIDTH) -> None:
        self.width, self.height = width, height
        self.shapes, self.labels = [], []

    def plot(self, left: float, top: float, width: float, height: float, x: Axis, y: Axis, title: str = "") -> "Plot":
        """The ticks, the axes' titles and the plot's `title` lie outside the given box."""
        plot = Plot(self, Box(left, top, width, height), x, y)
        self.text(left + width / 2, top - 0.8, title, align="centre", level="bottom", bold=True)
        if not getattr(x, "hidden", False):
            self._x_axis(plot.frame, x)
        if not y.hidden:
            self._y_axis(plot.frame, y)
        return plot

    def legend(self, keys: Sequence[Key], top: float, size: float = TYPE_SIZE) -> None:
        """One centred row, 3.5 mm high."""
        samples = [2.6 if key.marker else 6.0 if key.weight < 3 else 3.0 for key in keys]
        widths = [sample + 1 + text_width(key.label, size) for key, sample in zip(keys, samples, strict=True)]
        gap = min(3.6, (self.width - sum(widths)) / max(len(keys), 1))
        x, y = (self.width - sum(widths) - gap * (len(keys) - 1)) / 2, top + 2
        for key, sample, width in zip(keys, samples, widths, strict=True):
            if key.marker:
                self.points(x + sample / 2, y, key.colour, key.marker, key.size, hollow=key.hollow)
            else:
                self.lines([(x, y, x + sample, y)], key.colour, key.weight, key.dashes)
            self.text(x + sample + 1, y, key.label, size=size)
            x += width + gap

    def _x_axis(self, frame: Box, axis: Axis) -> None:
        y = frame.top + frame.height
        ticks = [(frame.left + frame.width * float(axis.share(at)), text) for at, text in ticks_of(axis, frame.width)]
        self.lines([(frame.left, y, frame.left + frame.width, y), *((x, y, x, y + _TICK) for x, _ in ticks)])
        for x, text in ticks:
            self.text(x, y + 2.4, text, align="centre", size=SMALL_TYPE)
        self.text(frame.left + frame.width / 2, y + 5.7, axis.title, align="centre")

    def _y_axis(self, frame: Box, axis: Axis) -> None:
        x, bottom = frame.left, frame.top + frame.height
        ticks = [
            (bottom - frame.height * float(axis.share(at)), text) for at, text in ticks_of(axis, frame.height, True)
        ]
        self.lines([(x, frame.top, x, bottom), *((x - _TICK, y, x, y) for y, _ in ticks)])
        for y, text in ticks:
            self.text(x - 1.3, y, text, align="right", size=SMALL_TYPE)
        widest = max((text_width(text, SMALL_TYPE) for _, text in ticks), default=0)
        self.text(x - widest - 3.4, bottom - frame.height / 2, axis.title, align="centre", angle=-90)


class Plot(_Surface):
    frame: Box

    def __init__(self, sheet: Sheet, frame: Box, x: Axis, y: Axis) -> None:
        self.sheet, self.frame, self.x, self.y = sheet, frame, x, y
        self.shapes, self.labels = sheet.shapes, sheet.labels

    def place(self, x: ArrayLike, y: ArrayLike) -> Floats:
        left, top, width, height = self.frame
        return super().place(left + width * self.x.share(x), top + height * (1 - self.y.share(y)))

    def vertical(self, values: Iterable[float], colour: str = GREY, weight: float = 0.5, dashes: Dashes = ()) -> None:
        """A line across the plot at each of the values that the axis holds."""
        inside = (x for x in values if 0 <= self.x.share(x) <= 1)
        self.lines(((x, self.y.low, x, self.y.high) for x in inside), colour, weight, dashes)

    def horizontal(self, values: Iterable[float], colour: str = GREY, weight: float = 0.5, dashes: Dashes = ()) -> None:
        inside = (y for y in values if 0 <= self.y.share(y) <= 1)
        self.lines(((self.x.low, y, self.x.high, y) for y in inside), colour, weight, dashes)

    def intervals(
        self,
        rows: Sequence[tuple[float, float, float, float]],
        colour: str,
        marker: Marker | None = "circle",
        size: float = 1.2,
        weight: float = 0.8,
    ) -> None:
        """A row is (y, median, lower, upper). An interval that runs off the axis ends in an arrow."""
        left, right = self.frame.left, self.frame.left + self.frame.width
        (back, side), bars, barbs = _BARB, [], []
        for y, _, lower, upper in rows:
            if math.isnan(lower) or math.isnan(upper):
                continue
            (start, y), (end, _) = self.place([lower, upper], y).tolist()
            bars.append((min(max(start, left), right), y, max(min(end, right), left), y))
            for tip, towards, beyond in ((left, 1, start < left - 0.01), (right, -1, end > right + 0.01)):
                barbs += [(tip, y, tip + towards * back, y + up) for up in (side, -side) if beyond]
        self.sheet.lines(bars, colour, weight)
        self.sheet.lines(barbs, colour, min(weight, 0.8))
        if marker:
            self.points([row[1] for row in rows], [row[0] for row in rows], colour, marker, size)


Figure = list[Sheet]  # its parts, which share a caption and may fall on different pages


def _finite(items: Floats) -> Floats:
    return items[np.isfinite(items).all(axis=tuple(range(1, items.ndim)))]
