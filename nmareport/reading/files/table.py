"""Rows of text, whatever kind of file they came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from nmareport.network.trials import Note
from nmareport.words import join


class Row(NamedTuple):
    number: int  # as the user sees it in an editor or a spreadsheet
    cells: list[str]
    hidden: bool = False
    struck: frozenset[int] = frozenset()  # the positions of cells that are struck through


@dataclass(frozen=True)
class Table:
    rows: Iterator[Row]  # lazy, so that oversized data are refused before they are all read
    unit: str  # what the user calls a row: "line", "row" or "observation"
    separator: str | None = None
    sheet: str | None = None
    notes: tuple[Note, ...] = ()

    def place(self, numbers: Iterable[int]) -> str:
        distinct = [str(number) for number in dict.fromkeys(numbers)]
        return f"{self.unit}{'s' if len(distinct) > 1 else ''} {join(distinct, 10)}"


def cell_text(value: object) -> str:
    """A typed cell as a spreadsheet shows it: 15 digits, which hides the rounding error of a formula."""
    if value is None:
        return ""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
