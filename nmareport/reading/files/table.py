"""Rows of text, whatever kind of file they came from."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.words import join

_PERCENT_AS_SUFFIX = re.compile(r'"[^"]*%"|\\%')


class Row(NamedTuple):
    number: int  # as the user sees it in an editor or a spreadsheet
    cells: list[str]
    hidden: bool = False
    struck: frozenset[int] = frozenset()  # the positions of cells that are struck through


@dataclass(frozen=True, eq=False)
class RawTable:
    """One sheet of a workbook, or a text file as it is split at one separator."""

    rows: Callable[[], Iterator[Row]]  # lazy, so that oversized data are refused before they are all read
    unit: str  # what the user calls a row: "line", "row" or "observation"
    separator: str | None = None
    sheet: str | None = None
    encodings: tuple[str, ...] = ()  # the likely ones of a text that is not Unicode; it was read with the first

    def place(self, numbers: Iterable[int]) -> str:
        distinct = [str(number) for number in dict.fromkeys(numbers)]
        return f"{self.unit}{'s' if len(distinct) > 1 else ''} {join(distinct, 10)}"


def cell_text(value: object, number_format: str = "") -> str:
    """Write a cell as a spreadsheet shows it. Fifteen digits hide the rounding error of a formula."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if "%" in number_format:
        return cell_text(value if _PERCENT_AS_SUFFIX.search(number_format) else 100 * value) + "%"
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return text.zfill(len(number_format)) if set(number_format) == {"0"} else text  # 7 may be shown as 007


@contextmanager
def as_input_error() -> Iterator[None]:
    """A damaged workbook can make the zip, XML and workbook libraries raise almost anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            "The file is damaged, has a password, or is not a workbook. Save it again as xlsx or CSV."
        ) from error
