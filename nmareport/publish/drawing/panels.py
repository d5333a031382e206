"""Small multiples, split into parts that fit a page."""

import math
from collections.abc import Callable, Sequence

from matplotlib.axes import Axes

from nmareport.publish.drawing.labels import label_height, label_width, wrap
from nmareport.publish.drawing.style import GREY, WIDTH, Sheet

# A taller part would leave much of a page empty when it moves to the next. A figure is kept whole a little longer.
PART_HEIGHT, WHOLE_HEIGHT = 105.0, 140.0


class Panels:
    """`count` titled panels in even rows. Each part has `head` mm free above it and `foot` mm below."""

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
        row_labels: Callable[[Sheet, float], None] | None = None,
    ) -> None:
        across = math.ceil(len(titles) / math.ceil(len(titles) / across))
        self.width = min(widest, (WIDTH - left - 3 - gap * (across - 1)) / across)
        span = across * (self.width + gap) - gap
        # A sheet with a legend is as wide as the page, so its panels are centred.
        self._margin = (WIDTH - left - span - 3) / 2 if head and not row_labels else 0.0
        left += self._margin
        self.left, self.right = left, left + span
        self.across = across
        self.sheets: list[Sheet] = []
        self.axes: list[Axes] = []
        labels = [wrap(title, self.width + min(gap - 1.5, 5.5), title_lines) for title in titles]
        lines = [labels[start : start + across] for start in range(0, len(labels), across)]
        pitches = [label_height(line) + 1.5 + height + 6 for line in lines]
        per_part = len(lines) if sum(pitches) <= WHOLE_HEIGHT else max(1, int(PART_HEIGHT // max(pitches)))
        for start in range(0, len(lines), per_part):
            part = slice(start, start + per_part)
            sheet = Sheet(head + sum(pitches[part]) + foot, width=WIDTH if head else self.right + 3)
            top = head
            for line, pitch in zip(lines[part], pitches[part], strict=True):
                top += pitch
                if row_labels:
                    row_labels(sheet, top - height - 6)
                for column, label in enumerate(line):
                    self.axes.append(
                        sheet.axes(left + column * (self.width + gap), top - height - 6, self.width, height)
                    )
                    self.axes[-1].set_title(label)
            self.sheets.append(sheet)

    def name_axes(self, x: str, y: str = "", sides: tuple[str, str] | None = None) -> None:
        """`sides` says what the left and the right of the x axis mean."""
        for sheet in self.sheets:
            centre, reach = (self.left + self.right) / 2, label_width([x]) / 2 + 4
            sheet.text(centre, sheet.height - 2.6, x, ha="center")
            if sides:
                sheet.text(centre - reach, sheet.height - 2.6, f"← {sides[0]}", ha="right", color=GREY)
                sheet.text(centre + reach, sheet.height - 2.6, f"{sides[1]} →", color=GREY)
            if y:
                sheet.text(self._margin + 1.8, (sheet.height - 4) / 2, y, ha="center", va="center", rotation=90)
