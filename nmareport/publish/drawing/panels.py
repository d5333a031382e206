"""Small multiples, split into parts that fit a page, and panels whose rows are priors."""

import math
from collections.abc import Sequence

from nmareport.publish.drawing.axis import Axis
from nmareport.publish.drawing.labels import label_height, label_width, wrap
from nmareport.publish.drawing.sheet import Figure, Plot, Sheet
from nmareport.publish.drawing.style import GREY, SMALL_TYPE, WASH, WIDTH, Key, PlottedPrior

# A taller part would leave much of a page empty when it moves to the next. A figure is kept whole a little longer.
PART_HEIGHT, WHOLE_HEIGHT = 105.0, 140.0
ROW_HEIGHT = 2.75
_TICK_ROOM = 6.0


class PriorRows:
    """A row for each prior, with a gap between the models. `y` is in mm from the top of a panel."""

    def __init__(self, priors: Sequence[PlottedPrior]) -> None:
        self.priors = priors
        self.labels = [wrap(prior.label, 52, 1, SMALL_TYPE) for prior in priors]
        models = list(dict.fromkeys(prior.model for prior in priors))
        self.y = {
            prior.id: (row + 0.7 + 0.6 * models.index(prior.model)) * ROW_HEIGHT for row, prior in enumerate(priors)
        }
        self.height = max(self.y.values()) + 0.7 * ROW_HEIGHT
        self.width = label_width(self.labels, SMALL_TYPE) + 2.5

    def write(self, sheet: Sheet, top: float) -> None:
        for prior, label in zip(self.priors, self.labels, strict=True):
            y = top + self.y[prior.id]
            sheet.text(self.width - 2, y, label, align="right", size=SMALL_TYPE, bold=prior.is_reference)

    def panels(self, titles: Sequence[str], across: int, gap: float = 5.5) -> "Panels":
        return Panels(titles, across=across, height=self.height, left=self.width, gap=gap, widest=110, rows=self)

    def plot(self, grid: "Panels", index: int, x: Axis) -> Plot:
        """With a band behind each reference prior."""
        plot = grid.plot(index, x, Axis(self.height, 0, hidden=True))
        references = (self.y[prior.id] for prior in self.priors if prior.is_reference)
        plot.boxes(((x.low, y - 1.35, x.high, y + 1.35) for y in references), WASH)
        return plot


class Panels:
    """A place for each of the `titles`, in even rows. Each part has `head` mm free above it and `foot` mm below."""

    def __init__(
        self,
        titles: Sequence[str],
        *,
        across: int,
        height: float,
        left: float = 1.0,
        gap: float = 4.0,
        head: float = 0.0,
        foot: float = 4.0,
        widest: float = 80.0,
        title_lines: int = 3,
        rows: PriorRows | None = None,
    ) -> None:
        across = math.ceil(len(titles) / math.ceil(len(titles) / across))
        self.width, self.height = min(widest, (WIDTH - left - 3 - gap * (across - 1)) / across), height
        span = across * (self.width + gap) - gap
        self._margin = (WIDTH - left - span - 3) / 2 if not rows else 0.0
        self._centre = self._margin + left + span / 2
        self.sheets: Figure = []
        self._places: list[tuple[Sheet, float, float, str]] = []
        labels = [wrap(title, self.width + min(gap - 1.5, 5.5), title_lines) for title in titles]
        lines = [labels[start : start + across] for start in range(0, len(labels), across)]
        pitches = [label_height(line) + 1.5 + height + _TICK_ROOM for line in lines]
        per_part = len(lines) if sum(pitches) <= WHOLE_HEIGHT else max(1, int(PART_HEIGHT // max(pitches)))
        for start in range(0, len(lines), per_part):
            part = slice(start, start + per_part)
            self.sheets.append(sheet := Sheet(head + sum(pitches[part]) + foot))
            top = head - height - _TICK_ROOM
            for line, pitch in zip(lines[part], pitches[part], strict=True):
                top += pitch
                if rows:
                    rows.write(sheet, top)
                for column, label in enumerate(line):
                    self._places.append((sheet, self._margin + left + column * (self.width + gap), top, label))

    def plot(self, index: int, x: Axis, y: Axis) -> Plot:
        sheet, left, top, title = self._places[index]
        return sheet.plot(left, top, self.width, self.height, x, y, title)

    def legend(self, keys: Sequence[Key], top: float = 0.0) -> None:
        for sheet in self.sheets:
            sheet.legend(keys, top)

    def name_axes(self, x: str, y: str = "", sides: tuple[str, str] | None = None) -> None:
        """`sides` says what the left and the right of the x axis mean."""
        reach = label_width([x]) / 2 + 4
        for sheet in self.sheets:
            level = sheet.height - 2.6
            sheet.text(self._centre, level, x, align="centre")
            if sides:
                sheet.text(self._centre - reach, level, f"← {sides[0]}", align="right", colour=GREY)
                sheet.text(self._centre + reach, level, f"{sides[1]} →", colour=GREY)
            sheet.text(self._margin + 1.8, (sheet.height - 4) / 2, y, align="centre", angle=-90)
