"""The widths of a printed table's columns.

WeasyPrint's own choice is slow, wraps headings that would fit, and lets a wide table run off the page.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from nmareport.publish.fonts import text_width

TEXT_WIDTH = 174.0  # mm, as are all lengths here
_TYPE_SIZE, _PADDING = 7.9, 3.2
_INDENT = 2.6  # of text that follows a number
_BLOCK_HEADINGS, _BLOCK_COLUMN = 36.0, 18.0  # the most for the rows' headings in a block, and the least for a column
_LONGEST_WORD = 30.0  # a longer one is broken


def cell_width(text: str) -> float:
    return text_width(text, _TYPE_SIZE, bold=True) + _PADDING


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
    def of(cls, heading: str, cells: Sequence[str], wraps: bool, indented: bool) -> "Demand":
        widths = [cell_width(cell) for cell in cells]
        least = max(narrowest_width([heading, *cells]), 0.0 if wraps else max(widths))
        words = heading.split(" ")
        in_two = min(max(cell_width(" ".join(half)) for half in (words[:i], words[i:])) for i in range(len(words)))
        wanted = (least, min(in_two, _LONGEST_WORD), cell_width(heading), max(widths), sum(widths) / len(widths))
        return cls(*(width + _INDENT * indented for width in wanted))

    @classmethod
    def of_picture(cls, width: float) -> "Demand":
        return cls(*[width + _PADDING] * 5)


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


def column_blocks(demands: Sequence[Demand]) -> list[range]:
    """The columns after the first, in the fewest even runs that each fit beside the first."""
    room, count = TEXT_WIDTH - min(_BLOCK_HEADINGS, demands[0].widest_cell), len(demands) - 1
    for blocks in range(1, count + 1):
        runs = [range(*ends) for ends in pairwise(1 + math.ceil(n * count / blocks) for n in range(blocks + 1))]
        if all(sum(max(_BLOCK_COLUMN, demands[column].least) for column in run) <= room for run in runs):
            break
    return runs
