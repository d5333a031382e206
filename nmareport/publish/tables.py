"""Tables as data, for the `table` macro of the templates."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from nmareport.publish.widths import Demand, column_shares

SCREEN_ROWS = 1500
_INDENT = 2.6  # mm, of text that follows a number


@dataclass(frozen=True)
class Column:
    """`kind` is "text", "name" (users' text), "id" or "number". The last two are never broken."""

    heading: str
    kind: str = "number"
    group: str = ""


@dataclass(frozen=True)
class Cell:
    """`order` is what the HTML sorts by, where the text would not do. `below` is a second, quieter line."""

    text: str
    order: float = math.nan
    strong: bool = False
    below: str = ""


@dataclass(frozen=True)
class Table:
    """The first cell of a row is its heading. `rows` may be only the first of `total`."""

    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    total: int
    print_rows: int

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def shares(self) -> list[float]:
        """Of the page's width, in percent, for each column."""
        demands = []
        for index, column in enumerate(self.columns):
            cells = [max(row[index].text, row[index].below, key=len) for row in self.rows[: self.print_rows]]
            follows_number = index > 0 and self.columns[index - 1].kind == "number" and column.kind != "number"
            demands.append(Demand.of(column.heading, cells, column.kind in ("text", "name"), _INDENT * follows_number))
        return column_shares(demands)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The headings that span columns, with their widths; empty if there are none."""
        runs: list[tuple[str, int]] = []
        for column in self.columns:
            width = runs.pop()[1] if runs and runs[-1][0] == column.group else 0
            runs.append((column.group, width + 1))
        return runs if any(heading for heading, _ in runs) else []


def make_table(
    columns: Sequence[Column], rows: Iterable[Sequence[Cell | str]], print_rows: int = 200, total: int | None = None
) -> Table:
    """With `total`, rows that no medium would show are never drawn from `rows`."""
    source = list(rows) if total is None else rows
    kept = [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in islice(source, SCREEN_ROWS)]
    return Table(columns, kept, len(list(source)) if total is None else total, print_rows)
