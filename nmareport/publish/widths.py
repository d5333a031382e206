"""The widths of a printed table's columns.

WeasyPrint's own choice is slow, wraps headings that would fit, and lets a wide table run off the page.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from nmareport.publish.fonts import text_width

TEXT_WIDTH = 174.0  # mm, as are all lengths here
_TYPE_SIZE, _PADDING, _BOLD_ALLOWANCE = 7.9, 3.2, 1.05
_LONGEST_WORD = 30.0  # a longer one is broken


def cell_width(text: str) -> float:
    # In a table every digit is as wide as a zero.
    return text_width(text.replace("1", "0"), _TYPE_SIZE) * _BOLD_ALLOWANCE + _PADDING


def narrowest_width(texts: Sequence[str]) -> float:
    """That at which the `texts` wrap between words only."""
    words = {word for text in texts for word in text.split(" ")}
    return min(_LONGEST_WORD, max(map(cell_width, words), default=0.0))


@dataclass(frozen=True)
class Demand:
    """The widths that a column could use."""

    least: float
    heading_in_two: float
    heading: float
    widest_cell: float
    mean_cell: float

    @classmethod
    def of(cls, heading: str, cells: Sequence[str], wraps: bool, indent: float = 0.0) -> "Demand":
        widths = [cell_width(cell) for cell in cells]
        least = max(narrowest_width([heading, *cells]), 0.0 if wraps else max(widths))
        words = heading.split(" ")
        in_two = min(max(cell_width(" ".join(half)) for half in (words[:i], words[i:])) for i in range(len(words)))
        wanted = (least, min(in_two, _LONGEST_WORD), cell_width(heading), max(widths), sum(widths) / len(widths))
        return cls(*(width + indent for width in wanted))


def column_shares(demands: Sequence[Demand]) -> list[float]:
    """In percent. Room goes to tall headings, to wrapped cells, to wrapped headings, and then to all columns alike."""
    widths = [demand.least for demand in demands]

    def grant(wishes: Sequence[float]) -> None:
        for column in sorted(range(len(widths)), key=lambda i: wishes[i] - widths[i]):
            if 0 < wishes[column] - widths[column] <= TEXT_WIDTH - sum(widths):
                widths[column] = wishes[column]

    grant([demand.heading_in_two for demand in demands])
    while sum(widths) < TEXT_WIDTH and (short := [i for i, d in enumerate(demands) if widths[i] < d.widest_cell]):
        # The number of lines is least when widths go with the square root of the amount of text.
        column = min(short, key=lambda i: widths[i] / math.sqrt(demands[i].mean_cell))
        widths[column] += min(0.5, TEXT_WIDTH - sum(widths) + 1e-9)
    grant([demand.heading for demand in demands])
    spare = max(0.0, TEXT_WIDTH - sum(widths)) / len(widths)
    return [100 * (width + spare) / max(TEXT_WIDTH, sum(widths)) for width in widths]
