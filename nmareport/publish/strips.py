"""A forest plot as a column of a table. The axis is in the heading, and each cell has its own intervals.

A table can have hundreds of these cells, one for each row under each prior, so they are data that the template draws.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT
from nmareport.publish.numbers import Estimate

_HEIGHT, _MARGIN = 3.3, 2.0  # in mm, as are all lengths here


class StripInterval(NamedTuple):
    """An end that is `cut` runs off the axis. A median that does so is None."""

    y: float
    median: float | None
    lower: float
    upper: float
    lower_cut: bool
    upper_cut: bool
    colour: str


class Strip(NamedTuple):
    """`rules` are upright lines, each with whether it is dashed. The `band` lies behind the intervals."""

    width: float
    height: float
    ticks: Sequence[tuple[float, str]] = ()
    rules: Sequence[tuple[float, bool]] = ()
    band: tuple[float, float] | None = None
    intervals: Sequence[StripInterval] = ()


@dataclass(frozen=True)
class IntervalStrip:
    """`axis` is on the additive scale, so a line at 0 marks no effect. `marks` are dashed, as for thresholds."""

    axis: Span
    marks: Sequence[float] = ()
    width: float = 32.0

    def heading(self) -> Strip:
        ticks = self.axis.ticks(self.width - 2 * _MARGIN)
        return Strip(self.width, _HEIGHT, [(self._x(value), label) for value, label in ticks])

    def row(self, estimate: Estimate, behind: Estimate | None = None, colour: str = ACCENT) -> Strip:
        """`behind` is a second interval, which is drawn as a pale band."""
        return self.stack([(estimate, colour)], behind, _HEIGHT)

    def stack(
        self, estimates: Sequence[tuple[Estimate, str]], behind: Estimate | None, height: float = 2 * _HEIGHT
    ) -> Strip:
        """Several intervals from the top down, each with its colour."""
        intervals = [
            StripInterval(
                round(height * (index + 0.7) / (len(estimates) + 0.4), 2),
                self._x(each.median) if self._holds(each.median) else None,
                self._x(each.lower),
                self._x(each.upper),
                each.lower < self.axis.low,
                each.upper > self.axis.high,
                colour,
            )
            for index, (each, colour) in enumerate(estimates)
            if each.defined
        ]
        rules = [(self._x(mark), mark != 0) for mark in sorted({0, *self.marks}) if self._holds(mark)]
        band = (self._x(behind.lower), self._x(behind.upper)) if behind and behind.defined else None
        return Strip(self.width, height, (), rules, band, intervals)

    def _holds(self, value: float) -> bool:
        return bool(self.axis.low <= value <= self.axis.high)

    def _x(self, value: float) -> float:
        share = min(max(float(self.axis.share(value)), 0), 1)
        return round(_MARGIN + share * (self.width - 2 * _MARGIN), 2)
