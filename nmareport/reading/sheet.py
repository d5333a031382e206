"""A table of data with its headers found: its columns, its rows, and how a message or a question points into it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

from nmareport.errors import Choice, InputError, Question, SheetCell, UnknownName
from nmareport.network.names import name_key
from nmareport.network.trials import Note
from nmareport.questions import unanswered
from nmareport.reading import limits
from nmareport.reading.files.table import RawTable, Row
from nmareport.reading.numbers import is_missing
from nmareport.sequences import filled_down
from nmareport.words import did_you_mean, quoted, quoted_list

VERSUS = re.compile(r"\s+(?:vs?\.?|versus|against)\s+", re.IGNORECASE)
_MOST_ROWS_MARKED = 300

Answers = dict[str, dict[str, Any]]  # the settings of each choice, by its label


@dataclass(frozen=True, eq=False)
class SheetColumn:
    index: int
    header: str
    label: str  # the header, with its position if that alone does not identify it
    side: int | None = None  # which of the two names it stands for, in a column of cells such as "A vs B"


@dataclass(frozen=True, eq=False)
class Record:
    """A row below the headers, with its cells tidied."""

    row: Row
    block: int = 1  # counts up each time the headers come again
    paragraph: int = 1  # counts up at each empty row

    def __getitem__(self, column: SheetColumn) -> str:
        cell = self.row.cells[column.index] if column.index < len(self.row.cells) else ""
        return cell if column.side is None else [*VERSUS.split(cell, maxsplit=1), ""][column.side]

    def has_any(self, columns: Iterable[SheetColumn]) -> bool:
        return any(self[column] for column in columns)


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table. A workbook's sheet that has several side by side gives a `Sheet` for each."""

    table: RawTable
    columns: list[SheetColumn]
    records: list[Record]
    header_rows: tuple[int, ...] = ()
    above: list[str] = field(default_factory=list)  # the row above the headers, where it is no part of them
    title: str = ""  # what tells it from the tables beside it
    notes: tuple[Note, ...] = ()

    def place(self, records: Iterable[Record]) -> str:
        return self.table.place(record.row.number for record in records)

    def ask(
        self, text: str, answers: Answers, rows: Iterable[Record] = (), columns: Iterable[SheetColumn] = ()
    ) -> InputError:
        """Return the error that asks about the cells where the rows and columns meet, or about whole ones."""
        down: list[Any] = list(dict.fromkeys(record.row.number for record in rows))[:_MOST_ROWS_MARKED]
        across: list[Any] = list(dict.fromkeys(column.index + 1 for column in columns))
        places = product(down or [None], across or [None]) if down or across else ()
        cells = tuple(SheetCell(self.table.sheet, *place) for place in places)
        return unanswered(Question(text, cells, tuple(Choice(*answer) for answer in answers.items())))

    def headed(self, typed: str) -> SheetColumn | None:
        """Return the one column that has this label, or this header followed by its position."""
        found = [column for column in self.columns if column.label == typed.strip()]
        key = name_key(typed)
        found = found or [c for c in self.columns if key in map(name_key, (c.label, _placed(c.header, c.index)))]
        return found[0] if len(found) == 1 else None

    def column(self, typed: str, option: str) -> SheetColumn:
        if column := self.headed(typed):
            return column
        hint = did_you_mean(typed, [column.label for column in self.columns if column.header]) or self.headers_are()
        raise UnknownName(f"{option}: no single column is headed {quoted(typed)}. {hint}", option.split()[0], typed)

    def headers_are(self) -> str:
        return f"The headers are {quoted_list([column.label for column in self.columns if column.header], 30)}."

    def carried_down(self, column: SheetColumn) -> dict[Record, str]:
        cells = ["" if is_missing(record[column]) else record[column] for record in self.records]
        return dict(zip(self.records, filled_if_typed_once(cells), strict=True))


def filled_if_typed_once(cells: list[str]) -> list[str]:
    """Fill the gaps from above, as for merged cells, unless a value that is typed twice shows them to be real."""
    return cells if any(above and above == below for above, below in pairwise(cells)) else filled_down(cells)


def columns_of(headers: Sequence[str], start: int = 0) -> list[SheetColumn]:
    headers = [header[: limits.NAME_LENGTH] for header in headers]  # questions and options quote them
    uses, placed = Counter(headers), enumerate(headers, start)
    return [SheetColumn(n, text, text if text and uses[text] == 1 else _placed(text, n)) for n, text in placed]


def _placed(header: str, index: int) -> str:
    return f"{header} (column {index + 1})".strip()


def giving(columns: Mapping[str, SheetColumn | Iterable[SheetColumn]]) -> dict[str, Any]:
    """Return the setting that gives each role its column, or its several columns, or none."""
    listed = {role: [own] if isinstance(own, SheetColumn) else own for role, own in columns.items()}
    return {"column": {role: "+".join(column.label for column in own) for role, own in listed.items()}}
