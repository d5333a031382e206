"""The widths of a printed table's columns.

WeasyPrint's own choice is slow, wraps headings that would fit, and lets a wide table run off the page.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from nmareport.report.document.fonts import text_width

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
    """A column needs `least`; at `cells` its cells do not wrap, and at `whole` nor does its heading."""

    least: float
    cells: float
    whole: float
    typical: float

    @classmethod
    def of(cls, heading: str, cells: Sequence[str], wraps: bool, indent: float = 0.0) -> "Demand":
        widths = [cell_width(cell) + indent for cell in cells]
        least = max(narrowest_width([heading, *cells]) + indent, 0.0 if wraps else max(widths))
        return cls(least, max(least, *widths), max(cell_width(heading) + indent, *widths), sum(widths) / len(widths))


def column_shares(demands: Sequence[Demand]) -> list[float]:
    """In percent. Room goes to wrapped cells first, then to wrapped headings, and then to all columns alike."""
    widths = [demand.least for demand in demands]
    while sum(widths) < TEXT_WIDTH and (short := [i for i, each in enumerate(demands) if widths[i] < each.cells]):
        # The number of lines is least when widths go with the square root of the amount of text.
        column = min(short, key=lambda i: widths[i] / math.sqrt(demands[i].typical))
        widths[column] += min(0.5, TEXT_WIDTH - sum(widths) + 1e-9)
    for column in sorted(range(len(demands)), key=lambda i: demands[i].whole - widths[i]):
        if 0 < demands[column].whole - widths[column] <= TEXT_WIDTH - sum(widths):
            widths[column] = demands[column].whole
    spare = max(0.0, TEXT_WIDTH - sum(widths)) / len(widths)
    return [100 * (width + spare) / max(TEXT_WIDTH, sum(widths)) for width in widths]
