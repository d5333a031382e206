"""Tables as data, for the `table` macro of the templates."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice, product
from typing import Literal

from nmareport.publish.audience import Audience
from nmareport.publish.drawing import Sheet
from nmareport.publish.text import Text
from nmareport.publish.widths import Demand, column_blocks, column_shares

SCREEN_ROWS = 1500


@dataclass(frozen=True)
class Column:
    """A "name" is users' text. An "id" or a "number" is never broken. `picture` goes under the heading."""

    heading: str
    kind: Literal["text", "name", "id", "number", "picture"] = "number"
    group: str = ""
    picture: Sheet | None = None
    blank: bool = False  # only the Word file has this column, for the authors to fill in; rows give it no cell


@dataclass(frozen=True)
class Cell:
    text: str  # with a picture, what a screen reader says
    order: float = math.nan  # what the HTML sorts by, where the text would not do
    strong: bool = False
    below: str = ""  # a second, quieter line
    link: str = ""  # where the text leads, as "#anchor"
    tone: Literal["", "calm", "caution", "failed", "quiet"] = ""
    picture: Sheet | None = None
    see: Sequence[tuple[str, str]] = ()  # links after the text, each an anchor and its words, with pages in the PDF
    below_label: str = ""  # what the second line is, for copies and downloads
    values: Mapping[str, float | str] | None = None  # the cell's quantities by their labels, each a column in Excel

    @property
    def longest_line(self) -> str:
        return max(self.text + "".join(f"{words}, p. 10 " for _, words in self.see), self.below, key=len)


@dataclass(frozen=True)
class Tagged:
    """A row, and the keys of the table's subsets that it is in."""

    cells: Sequence[Cell | str]
    tags: Collection[str] = ()


@dataclass(frozen=True)
class TableRow:
    cells: Sequence[Cell]  # the first is the row's heading
    tags: Collection[str]


@dataclass(frozen=True)
class Picker:
    """A drop-down list of the HTML. All of one `name` move together. The PDF shows what is `chosen`."""

    name: str
    label: str
    options: Mapping[str, str]  # value -> its words
    chosen: str


Choice = Picker
Rows = Iterable[Sequence[Cell | str] | Tagged]


@dataclass(frozen=True)
class Table:
    """`rows` may be only the first of `total`."""

    columns: Sequence[Column]
    rows: Sequence[TableRow]
    total: int
    print_rows: int
    subsets: Mapping[str, str] = field(default_factory=dict)  # tag -> its words
    choices: Sequence[Picker] = ()
    rows_for: Callable[..., Rows] | None = None
    name: str = ""
    title: str = ""
    legend: Text = ()
    rest: str = ""
    league: bool = False
    continues: str = ""
    audience: Audience | None = None

    def titled(
        self,
        name: str,
        title: str,
        *legend: Text,
        rest: str = "the exported tables",
        league: bool = False,
        continues: str = "",
        audience: Audience | None = None,
    ) -> "Table":
        """The table as a block of a section. `name` is never users' text, and `rest` says where left-out rows are.

        A `league` table has a column for each comparator. One that `continues` another takes its number.
        """
        caption = replace(self, name=name, title=title, legend=legend, rest=rest)
        return replace(caption, league=league, continues=continues, audience=audience)

    @property
    def anchor(self) -> str:
        return f"table-{self.name}"

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The headings that span columns, with their widths; empty if there are none."""
        runs = [(group, len(list(run))) for group, run in groupby(column.group for column in self.columns)]
        return runs if any(group for group, _ in runs) else []

    @property
    def shares(self) -> list[float]:
        """Of the page's width, in percent, for each column."""
        return column_shares(self._demands())

    def count(self, tag: str) -> int:
        return sum(tag in row.tags for row in self.rows)

    def first(self, rows: int) -> "Table":
        return replace(self, rows=self.rows[:rows])

    def views(self) -> Iterator[tuple[str, list[TableRow]]]:
        """The rows for each setting of the choices, after the positions of its options, as in "0 3"."""
        if self.rows_for:
            for setting in product(*(enumerate(choice.options) for choice in self.choices)):
                positions, values = zip(*setting, strict=True)
                yield " ".join(map(str, positions)), _table_rows(self.rows_for(*values))

    def blocks(self) -> Iterator["Table"]:
        """Tables that each fit the width of a page, and repeat the rows' headings. A block omits its blank rows."""
        for block in column_blocks(self._demands()):
            kept = [row for row in self.rows if any(row.cells[column].text for column in block)]
            rows = [replace(row, cells=[row.cells[column] for column in (0, *block)]) for row in kept]
            yield replace(self, columns=[self.columns[column] for column in (0, *block)], rows=rows)

    def _demands(self) -> list[Demand]:
        return [self._demand(index, column) for index, column in enumerate(self.columns)]

    def _demand(self, index: int, column: Column) -> Demand:
        cells = [row.cells[index] for row in self.rows]
        if column.kind == "picture":
            return Demand.of_picture(max((cell.picture.width for cell in cells if cell.picture), default=0))
        indented = index > 0 and self.columns[index - 1].kind == "number" and column.kind != "number"
        wraps = column.kind in ("text", "name")
        return Demand.of(column.heading, [cell.longest_line for cell in cells], wraps, indented)


def interval_values(estimate: float | None, lower: float, upper: float, label: str = "") -> dict[str, float | str]:
    """A cell's `values` for an interval on the reader's scale, with its estimate if the cell shows one."""
    values = {"estimate": estimate, "lower": lower, "upper": upper}
    return {f"{label} {part}".strip(): value for part, value in values.items() if value is not None}


def make_table(
    columns: Sequence[Column],
    rows: Rows,
    print_rows: int = 200,
    total: int | None = None,
    subsets: Mapping[str, str] | None = None,
) -> Table:
    """With `total`, rows that no medium would show are never drawn from `rows`."""
    if total is None:
        total = len(rows := list(rows))
    return Table(columns, _table_rows(rows), total, print_rows, subsets or {})


def switched_table(
    columns: Sequence[Column],
    choices: Sequence[Picker],
    rows_for: Callable[..., Rows],
    print_rows: int = 200,
    subsets: Mapping[str, str] | None = None,
) -> Table:
    """`rows_for` takes a value for each of the `choices`. The HTML carries the rows of every setting."""
    table = make_table(columns, rows_for(*(choice.chosen for choice in choices)), print_rows, subsets=subsets)
    return replace(table, choices=choices, rows_for=rows_for)


def _table_rows(rows: Rows) -> list[TableRow]:
    tagged = (row if isinstance(row, Tagged) else Tagged(row) for row in islice(rows, SCREEN_ROWS))
    return [TableRow([Cell(cell) if isinstance(cell, str) else cell for cell in row.cells], row.tags) for row in tagged]
