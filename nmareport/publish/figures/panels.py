"""Grids of small panels, split into parts that fit a page, and panels whose rows are priors."""

import math
from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmareport.publish.figures.labels import label_height, label_width, wrap
from nmareport.publish.figures.plotting import add_axes, add_legend, boxes, name_rows, new_figure, size_of, write
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import GREY, SMALL_TYPE, WASH, WIDTH, PlottedPrior

# A taller part would leave much of a page empty when it moves to the next. A figure is kept whole a little longer.
PART_HEIGHT, WHOLE_HEIGHT = 105.0, 140.0
ROW_HEIGHT = 2.75
_TICK_ROOM, _FOOT = 6.0, 4.0


class Panels:
    """A place for each of the `titles`, in even rows. Each part has `head` mm free at its top, for a legend."""

    def __init__(
        self,
        titles: Sequence[str],
        *,
        across: int,
        height: float,
        left: float = 1.0,
        gap: float = 4.0,
        head: float = 0.0,
        widest: float = 80.0,
        title_lines: int = 3,
    ) -> None:
        self.across = across = math.ceil(len(titles) / math.ceil(len(titles) / across))
        self.width, self.height = min(widest, (WIDTH - left - 3 - gap * (across - 1)) / across), height
        span = across * (self.width + gap) - gap
        self._margin = (WIDTH - left - span - 3) / 2
        self._centre = self._margin + left + span / 2
        self.figures: list[Figure] = []
        self._places: list[tuple[Figure, float, float, str]] = []
        labels = [wrap(title, self.width + min(gap - 1.5, 5.5), title_lines) for title in titles]
        lines = [labels[start : start + across] for start in range(0, len(labels), across)]
        pitches = [label_height(line) + 1.5 + height + _TICK_ROOM for line in lines]
        per_part = len(lines) if sum(pitches) <= WHOLE_HEIGHT else max(1, int(PART_HEIGHT // max(pitches)))
        for start in range(0, len(lines), per_part):
            part = slice(start, start + per_part)
            self.figures.append(figure := new_figure(head + sum(pitches[part]) + _FOOT))
            top = head - height - _TICK_ROOM
            for line, pitch in zip(lines[part], pitches[part], strict=True):
                top += pitch
                for column, label in enumerate(line):
                    self._places.append((figure, self._margin + left + column * (self.width + gap), top, label))

    def axes(self, index: int, x: Span, y: Span, hide: str = "") -> Axes:
        figure, left, top, title = self._places[index]
        return add_axes(figure, (left, top, self.width, self.height), x, y, title, hide)

    def legend(self, keys: Sequence[Artist], top: float = 0.6) -> None:
        for figure in self.figures:
            add_legend(figure, keys, top)

    def name_axes(self, x: str, y: str = "", sides: tuple[str, str] | None = None) -> None:
        """`sides` says what the left and the right of the x axis mean."""
        x = wrap(x, WIDTH - 4, 1)
        reach = label_width([x]) / 2 + 4
        left, right = (wrap(side, WIDTH / 2 - reach - 4, 1) for side in sides or ("", ""))
        room = reach + (label_width([right]) + 4 if sides else 0)
        centre = max(WIDTH / 2, min(self._centre, WIDTH - room))
        for figure in self.figures:
            height = size_of(figure)[1]
            figure.supxlabel(x, x=centre / WIDTH, y=2.6 / height, va="center", size="medium")
            if sides:
                write(figure, centre - reach, height - 2.6, f"← {left}", ha="right", color=GREY)
                write(figure, centre + reach, height - 2.6, f"{right} →", ha="left", color=GREY)
            if y:
                figure.supylabel(wrap(y, height, 1), x=(self._margin + 0.5) / WIDTH, size="medium")


class PriorPanels(Panels):
    """Panels with a row for each prior, and a gap between the models. A row's `y` is in mm from its panel's top."""

    def __init__(self, priors: Sequence[PlottedPrior], titles: Sequence[str], across: int, gap: float = 5.5) -> None:
        self.priors = priors
        self._labels = [wrap(prior.label, 52, 1, SMALL_TYPE) for prior in priors]
        models = list(dict.fromkeys(prior.model for prior in priors))
        self.y = {
            prior.id: (row + 0.7 + 0.6 * models.index(prior.model)) * ROW_HEIGHT for row, prior in enumerate(priors)
        }
        height, left = max(self.y.values()) + 0.7 * ROW_HEIGHT, label_width(self._labels, SMALL_TYPE) + 2.5
        super().__init__(titles, across=across, height=height, left=left, gap=gap, widest=110)

    def rows(self, index: int, x: Span) -> Axes:
        """A panel with a band behind each reference prior. Only the first panel of a line names the priors."""
        axes = self.axes(index, x, Span(self.height, 0), hide="y")
        if index % self.across == 0:
            name_rows(axes, self.y.values(), self._labels, [prior.is_reference for prior in self.priors])
        references = (self.y[prior.id] for prior in self.priors if prior.is_reference)
        boxes(axes, ((0, y - 1.35, 1, y + 1.35) for y in references), WASH, transform=axes.get_yaxis_transform())
        return axes
