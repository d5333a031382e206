"""What each column could hold, judged by its values."""

from collections.abc import Collection, Iterable
from functools import cached_property

from nmareport.reading import limits
from nmareport.reading.numbers import as_interval, is_missing, number_in, two_parts
from nmareport.reading.sheet import Record, Sheet, SheetColumn


def mostly(facts: Iterable[object], share: float = 0.8) -> bool:
    """Whether there are facts, and this share of them hold. A few slips are left for strict reading to name."""
    held = [bool(fact) for fact in facts]
    return bool(held) and sum(held) >= share * len(held)


class Values:
    """The cells of one column, without those that are missing."""

    def __init__(self, column: SheetColumn, rows: Iterable[Record]) -> None:
        self.cells = {row: cell for row in rows if not is_missing(cell := row[column])}
        self.distinct = list(dict.fromkeys(self.cells.values()))
        first = {cell: number_in(two_parts(cell)[0]) for cell in self.distinct}
        self.numbers = {row: number for row, cell in self.cells.items() if (number := first[cell]) is not None}
        self.is_numeric = 2 * len(self.numbers) >= len(self.cells) > 0
        self.is_text = bool(self.cells) and not self.is_numeric
        self.is_whole = self.is_numeric and mostly(each >= 0 and not each % 1 for each in self.numbers.values())
        self.is_positive = self.is_numeric and mostly(each > 0 for each in self.numbers.values())
        self.has_pairs = self.is_numeric and mostly((two_parts(cell)[1] for cell in self.distinct), 0.5)
        self.sample = ", ".join(cell[:40] for cell in self.distinct[:3]) + "…" * bool(self.distinct[3:])

    @cached_property
    def has_slashes(self) -> bool:
        return self.is_numeric and mostly(("/" in cell for cell in self.distinct), 0.5)

    @cached_property
    def has_intervals(self) -> bool:
        return mostly((number_in(c) is None and as_interval(two_parts(c)[1] or c) for c in self.distinct), 0.5)

    def beside(self, other: "Values") -> list[tuple[float, float]]:
        """Pair this column's numbers with another's, in the rows that have both."""
        return [(number, other.numbers[row]) for row, number in self.numbers.items() if row in other.numbers]

    def is_between(self, lower: "Values", upper: "Values") -> bool:
        return mostly(own > end for own, end in self.beside(lower)) and mostly(a < b for a, b in self.beside(upper))

    def varies_within(self, trials: Iterable[Collection[Record]]) -> list[bool]:
        """Say of each trial that has several cells in this column whether they differ."""
        given = ([self.cells[row] for row in rows if row in self.cells] for rows in trials)
        return [len(set(cells)) > 1 for cells in given if cells[1:]]


class Contents(dict[SheetColumn, Values]):
    """The values of a sheet's columns, in those rows that are no headings or footnotes."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        columns = [column for column in sheet.columns if column.side is None]
        headed = [column for column in columns if column.header]
        # An empty header or a caption such as "Outcome:" may part the data from a legend.
        gaps = (c.index for c in columns[columns.index(headed[:3][-1]) :] if not c.header or ":" in c.header)
        gap = next(gaps, limits.COLUMNS)
        self.core, self.margin = [c for c in headed if c.index < gap], [c for c in columns if c.index >= gap]
        self.rows = [row for row in sheet.records if sum(not is_missing(row[column]) for column in self.core) > 1]
        # The cells of a legend or a summary at the side do not follow the rows of the data to their end.
        caption = next((column.index for column in self.margin if ":" in column.header), limits.COLUMNS)
        self.aside = {c for c in self.margin if c.index >= caption and not mostly(row[c] for row in self.rows)}
        last_rows = self.rows[len(self.rows) * 2 // 3 :]
        self.aside |= {c for c in self.margin if not c.header or not any(row[c] for row in last_rows)}

    def __missing__(self, column: SheetColumn) -> Values:
        return self.setdefault(column, Values(column, self.rows))


def pair_off(first: Iterable[str], second: Iterable[str]) -> bool:
    """Whether each value of one column always goes with the same value of the other, as a code and a name do."""
    cells = set(zip(first, second, strict=True))
    pairs = {(a.casefold(), b.casefold()) for a, b in cells if not is_missing(a) and not is_missing(b)}
    return len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs})


def has_words(cells: Iterable[str]) -> bool:
    return any(any(map(str.isalpha, cell)) for cell in cells if not is_missing(cell))
