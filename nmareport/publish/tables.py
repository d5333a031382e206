"""Tables as data, which each format lays out in its own way."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import groupby, islice, pairwise, product
from typing import Literal

from nmareport.publish.audience import Audience
from nmareport.publish.figures.style import WIDTH
from nmareport.publish.fonts import text_width
from nmareport.publish.numbers import UNDEFINED
from nmareport.publish.strips import Strip
from nmareport.publish.text import Text

SCREEN_ROWS = 1500
_PRINTED_TYPE = 7.9  # points, as report.css and print.css have it
_PADDING, _LEAST_FOR_WORDS, _LONGEST_WORD = 3.2, 20.0, 34.0  # in mm


@dataclass(frozen=True)
class Column:
    """A column of the kind "name" holds users' text, and one of "id" or "number" is never broken across lines.

    Neighbours with the same `group` share a heading above their own. A column of pictures has its axis as `picture`.
    """

    heading: str
    kind: Literal["text", "name", "id", "number", "picture"] = "number"
    group: str = ""
    picture: Strip | None = None
    note: str = ""  # a sentence of the legend that explains the pictures, which Word and Excel do not have
    blank: bool = False  # only the Word file has this column, for the authors to fill in; rows give it no cell


@dataclass(frozen=True)
class Cell:
    """What a cell shows, and the numbers behind it."""

    text: str  # if the cell has a picture, this is what a screen reader says
    order: float = math.nan  # what the HTML sorts by, where the text would not do
    strong: bool = False
    below: str = ""  # a second, quieter line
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
        values = {label: value for label, value in (self.values or {}).items() if value == value}
        if self.text.endswith("%"):
            values = {label if "%" in label else f"{label} %".strip(): value for label, value in values.items()}
        if values:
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
    """A drop-down list in the HTML. Lists with the same `name` move together. Other formats show what is `chosen`."""

    name: str
    label: str
    options: Mapping[str, str]  # the words for each value
    chosen: str


Rows = Iterable[Sequence[Cell | str] | Tagged]


@dataclass(frozen=True)
class Table:
    """A table, which `titled` makes into a block. A very long one keeps only the first of its `total` rows."""

    columns: Sequence[Column]
    rows: Sequence[TableRow]
    total: int
    print_rows: int
    subsets: Mapping[str, str] = field(default_factory=dict)  # the words for each tag that a row can have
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
        """The headings that span columns, each with its number of columns. The list is empty if there are none."""
        runs = [(group, len(list(run))) for group, run in groupby(column.group for column in self.columns)]
        return runs if any(group for group, _ in runs) else []

    @property
    def tags(self) -> dict[str, str]:
        """The subsets that have rows."""
        return {tag: words for tag, words in self.subsets.items() if any(tag in row.tags for row in self.rows)}

    @property
    def crowded(self) -> bool:
        """Whether the table is too wide for the printed page unless its numbers wrap and its words are broken."""
        return sum(self.least_widths(longest_word=WIDTH)) > WIDTH

    def rows_left_out(self, shown: int) -> str:
        """A sentence for the legend, if fewer rows are shown than there are."""
        return f"This shows {shown:,} of {self.total:,} rows; all are in {self.rest}." if shown < self.total else ""

    def without_blank_columns(self) -> "Table":
        return replace(self, columns=[column for column in self.columns if not column.blank])

    def first(self, rows: int) -> "Table":
        return replace(self, rows=self.rows[:rows])

    def views(self) -> Iterator[tuple[str, list[TableRow]]]:
        """Yield each setting of the pickers, as the positions of its options (such as "0 3"), with its rows."""
        if self.rows_for:
            for setting in product(*(enumerate(picker.options) for picker in self.pickers)):
                positions, values = zip(*setting, strict=True)
                yield " ".join(map(str, positions)), _table_rows(self.rows_for(*values))

    def blocks(self, room: float = WIDTH, type_size: float = _PRINTED_TYPE) -> Iterator["Table"]:
        """A league table as the fewest tables that each fit, with the rows' headings and without blank rows."""
        widths, comparators = self.least_widths(type_size), len(self.columns) - 1
        for count in range(1, comparators + 1):
            runs = list(pairwise(1 + math.ceil(n * comparators / count) for n in range(count + 1)))
            if all(widths[0] + sum(widths[start:end]) <= room for start, end in runs):
                break
        for start, end in runs:
            kept = [row for row in self.rows if any(cell.text for cell in row.cells[start:end])]
            rows = [replace(row, cells=[row.cells[0], *row.cells[start:end]]) for row in kept]
            yield replace(self, columns=[self.columns[0], *self.columns[start:end]], rows=rows)

    def least_widths(self, type_size: float = _PRINTED_TYPE, longest_word: float = _LONGEST_WORD) -> list[float]:
        """About how many mm each column needs when its words wrap and its numbers do not."""
        widths = []
        for position, column in enumerate(self.columns):
            cells = [] if column.blank else [row.cells[position] for row in self.rows]
            lines = [line for cell in cells for line in (cell.text, cell.below)]
            wraps = column.kind in ("text", "name")
            unbroken = [*column.heading.split(" "), *(" ".join(lines).split(" ") if wraps else lines)]
            widest = max(text_width(text, type_size, bold=True) for text in nlargest(3, unbroken, len))
            needed = min(max(widest, _LEAST_FOR_WORDS * wraps), longest_word if wraps or self.league else math.inf)
            widths.append(_PADDING + (column.picture.width if column.picture else needed))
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
    """The PDF and Word show `print_rows` at most. If `total` is given, rows that no format shows are never made."""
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
    """Make a table whose rows a reader can switch. `rows_for` takes a value from each picker, and gives the rows."""
    table = make_table(columns, rows_for(*(picker.chosen for picker in pickers)), print_rows, subsets=subsets)
    return replace(table, pickers=pickers, rows_for=rows_for)


def _table_rows(rows: Rows) -> list[TableRow]:
    tagged = (row if isinstance(row, Tagged) else Tagged(row) for row in islice(rows, SCREEN_ROWS))
    return [TableRow([Cell(cell) if isinstance(cell, str) else cell for cell in row.cells], row.tags) for row in tagged]
