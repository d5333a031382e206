"""A forest plot as a column of a table: the axis is in the heading, and each row has its own picture."""

from collections.abc import Sequence
from dataclasses import dataclass

from nmareport.publish.drawing.axis import Axis, ticks_of
from nmareport.publish.drawing.marks import Box
from nmareport.publish.drawing.sheet import Plot, Sheet
from nmareport.publish.drawing.style import ACCENT, DASHED, GREY, SMALL_TYPE, tint
from nmareport.publish.numbers import Estimate

_HEIGHT, _MARGIN = 3.3, 2.0


@dataclass(frozen=True)
class IntervalStrip:
    """`axis` is on the additive scale, so a line at 0 marks no effect. `marks` are dashed, as for thresholds."""

    axis: Axis
    marks: Sequence[float] = ()
    width: float = 32.0

    def heading(self) -> Sheet:
        plot = self._plot()
        ticks = ticks_of(self.axis, plot.frame.width)
        plot.lines((value, 0, value, 0.2) for value, _ in ticks)
        for value, text in ticks:
            plot.text(value, 0.62, text, align="centre", size=SMALL_TYPE, colour=GREY)
        return plot.sheet

    def row(self, estimate: Estimate, behind: Estimate | None = None, colour: str = ACCENT) -> Sheet:
        """`behind` is a second interval, drawn as a paler band."""
        plot = self._plot()
        if behind and behind.defined:
            plot.intervals([(0.5, *behind[:3])], tint(colour, 0.3), marker=None, weight=4)
        plot.vertical([0])
        plot.vertical((mark for mark in self.marks if mark), dashes=DASHED)
        plot.intervals([(0.5, *estimate[:3])], colour, size=1.3)
        return plot.sheet

    def stack(self, estimates: Sequence[tuple[Estimate, str]], behind: Estimate) -> Sheet:
        """Several intervals from the top down, each with its colour, in a row two lines high."""
        plot = self._plot(2 * _HEIGHT)
        if behind.defined:
            plot.boxes([(max(behind.lower, self.axis.low), 0, min(behind.upper, self.axis.high), 1)], tint(ACCENT, 0.2))
        plot.vertical([0])
        plot.vertical((mark for mark in self.marks if mark), dashes=DASHED)
        for index, (estimate, colour) in enumerate(estimates):
            plot.intervals([(1 - (index + 0.7) / (len(estimates) + 0.4), *estimate[:3])], colour, size=1.0)
        return plot.sheet

    def _plot(self, height: float = _HEIGHT) -> Plot:
        return Plot(Sheet(height, self.width), Box(_MARGIN, 0, self.width - 2 * _MARGIN, height), self.axis, Axis(0, 1))
