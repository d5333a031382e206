"""Tables as data, which each format lays out in its own way."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, islice, pairwise, product
from typing import Literal

from nmareport.publish.audience import Audience
from nmareport.publish.numbers import UNDEFINED
from nmareport.publish.strips import Strip
from nmareport.publish.text import Text

SCREEN_ROWS = 1500
# The width of the printed page and the least width of a column, in characters of a table's type.
_PAGE_CHARACTERS, _LEAST_CHARACTERS = 128, 13


@dataclass(frozen=True)
class Column:
    """A "name" is users' text. An "id" or a "number" is never broken. `picture` goes under the heading."""

    heading: str
    kind: Literal["text", "name", "id", "number", "picture"] = "number"
    group: str = ""
    picture: Strip | None = None
    blank: bool = False  # only the Word file has this column, for the authors to fill in; rows give it no cell


@dataclass(frozen=True)
class Cell:
    text: str  # with a picture, what a screen reader says
    order: float = math.nan  # what the HTML sorts by, where the text would not do
    strong: bool = False
    below: str = ""  # a second, quieter line
    link: str = ""  # where the text leads, as "#anchor"
    tone: Literal["", "calm", "caution", "failed", "quiet"] = ""
    picture: Strip | None = None
    see: Sequence[tuple[str, str]] = ()  # links after the text, each an anchor and its words, with pages in the PDF
    below_label: str = ""  # what the second line is, for copies and downloads
    values: Mapping[str, float | str] | None = None  # the cell's quantities by their labels, each a column in Excel

    @property
    def first_line(self) -> str:
        return " ".join(filter(None, [self.text, "; ".join(words for _, words in self.see)]))

    @property
    def exported(self) -> Mapping[str, float | str]:
        """The cell's quantities by their labels, for Excel and for downloads. A footnote's mark is kept beside them."""
        if values := {label: value for label, value in (self.values or {}).items() if value == value}:
            return values | ({"note": "†"} if "†" in self.text else {})
        lines = {"": self.first_line, self.below_label or "note": self.below}
        return {label: line for label, line in lines.items() if line not in ("", UNDEFINED)}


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


Rows = Iterable[Sequence[Cell | str] | Tagged]


@dataclass(frozen=True)
class Table:
    """`rows` may be only the first of `total`."""

    columns: Sequence[Column]
    rows: Sequence[TableRow]
    total: int
    print_rows: int
    subsets: Mapping[str, str] = field(default_factory=dict)  # tag -> its words
    pickers: Sequence[Picker] = ()
    rows_for: Callable[..., Rows] | None = None
    name: str = ""
    title: str = ""
    legend: Text = ()
    rest: str = ""
    league: bool = False
    continues: str = ""
    subject: str = ""
    audience: Audience | None = None

    def titled(
        self,
        name: str,
        title: str,
        *legend: Text,
        rest: str = "the exported tables",
        league: bool = False,
        continues: str = "",
        subject: str = "",
        audience: Audience | None = None,
    ) -> "Table":
        """The table as a block of a section. `name` is never users' text, and `rest` says where left-out rows are.

        A `league` table has a column for each comparator. One that `continues` another takes its number. Its
        download is named for its `subject`, if that is not the whole document's.
        """
        caption = replace(self, name=name, title=title, legend=legend, rest=rest)
        return replace(caption, league=league, continues=continues, subject=subject, audience=audience)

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
    def tags(self) -> dict[str, str]:
        """The subsets that have rows."""
        return {tag: words for tag, words in self.subsets.items() if any(tag in row.tags for row in self.rows)}

    @property
    def crowded(self) -> bool:
        """Whether the table is too wide for the printed page unless its numbers wrap and its words are broken."""
        return sum(self.widths(longest=_PAGE_CHARACTERS)) > _PAGE_CHARACTERS

    def rows_left_out(self, shown: int) -> str:
        """A sentence for the legend, if fewer rows are shown than there are."""
        return f"This shows {shown:,} of {self.total:,} rows; all are in {self.rest}." if shown < self.total else ""

    def without_blank_columns(self) -> "Table":
        return replace(self, columns=[column for column in self.columns if not column.blank])

    def first(self, rows: int) -> "Table":
        return replace(self, rows=self.rows[:rows])

    def views(self) -> Iterator[tuple[str, list[TableRow]]]:
        """The rows for each setting of the pickers, after the positions of its options, as in "0 3"."""
        if self.rows_for:
            for setting in product(*(enumerate(picker.options) for picker in self.pickers)):
                positions, values = zip(*setting, strict=True)
                yield " ".join(map(str, positions)), _table_rows(self.rows_for(*values))

    def blocks(self, characters: int = _PAGE_CHARACTERS) -> Iterator["Table"]:
        """A league table as the fewest tables that each fit a page, with the rows' headings and without blank rows."""
        first, *others = self.widths()
        count = math.ceil(len(others) / max(1, (characters - first) // max(others, default=1)))
        for start, end in pairwise(1 + math.ceil(n * len(others) / count) for n in range(count + 1)):
            kept = [row for row in self.rows if any(cell.text for cell in row.cells[start:end])]
            rows = [replace(row, cells=[row.cells[0], *row.cells[start:end]]) for row in kept]
            yield replace(self, columns=[self.columns[0], *self.columns[start:end]], rows=rows)

    def widths(self, longest: int = 26) -> list[int]:
        """Roughly how many characters each column needs when its words wrap and its numbers do not.

        A word with more than `longest` characters is taken to be broken.
        """
        widths = []
        for column, *cells in zip(self.columns, *(row.cells for row in self.rows), strict=False):
            lines = [line for cell in cells for line in (cell.text, cell.below)]
            unbroken = lines if column.kind in ("number", "id") else " ".join(lines).split(" ")
            least = 23 if column.kind == "picture" else _LEAST_CHARACTERS if column.kind == "name" else 0
            widths.append(
                3 + max(least, *(min(len(each), longest) for each in [*unbroken, *column.heading.split(" ")]))
            )
        return widths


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
    pickers: Sequence[Picker],
    rows_for: Callable[..., Rows],
    print_rows: int = 200,
    subsets: Mapping[str, str] | None = None,
) -> Table:
    """`rows_for` takes a value for each of the `pickers`. The HTML carries the rows of every setting."""
    table = make_table(columns, rows_for(*(picker.chosen for picker in pickers)), print_rows, subsets=subsets)
    return replace(table, pickers=pickers, rows_for=rows_for)


def _table_rows(rows: Rows) -> list[TableRow]:
    tagged = (row if isinstance(row, Tagged) else Tagged(row) for row in islice(rows, SCREEN_ROWS))
    return [TableRow([Cell(cell) if isinstance(cell, str) else cell for cell in row.cells], row.tags) for row in tagged]
