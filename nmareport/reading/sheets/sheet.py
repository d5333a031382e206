"""A file's sheets of data. A text file or a DataFrame is one sheet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from nmareport.errors import InputError
from nmareport.network.names import find_name, tidy
from nmareport.network.trials import Note
from nmareport.reading.files.table import Table
from nmareport.reading.headers.columns import Column
from nmareport.reading.headers.vocabulary import letters
from nmareport.reading.numbers import is_missing
from nmareport.reading.sheets import winbugs
from nmareport.reading.sheets.body import Record, read_body
from nmareport.reading.sheets.locate import EMPTY, Located, Miss, locate
from nmareport.sequences import filled_down, grouped
from nmareport.settings import Settings
from nmareport.words import quoted_list


class Sheet:
    def __init__(self, found: Located) -> None:
        self.notes = list(found.table.notes)
        if winbugs.is_winbugs(found):
            found = winbugs.as_plain_table(found, self.notes)
        self.table, self.headers, self.above = found.table, found.headers, found.above
        self.records = read_body(found)

    def place(self, records: Iterable[Record]) -> str:
        return self.table.place(record.number for record in records)

    @cached_property
    def with_arms(self) -> list[Record]:
        """Not headings, footnotes, or the rows of a legend that outruns the data."""
        first = self.headers.layouts[0]
        return [record for record in self.records if record.has_any(first.treatments or first.numbers)] or self.records

    @cached_property
    def trial_of(self) -> dict[Record, object]:
        """Roughly: enough to tell which columns describe a whole trial before the studies are named."""
        headers = self.headers
        keys = [self._filled_down(column) for column in headers.studies]
        keys = [cells for cells in keys if len(set(cells)) < len(cells)]
        keys += [self._filled_down(year) for year in headers.year if keys]
        return dict(zip(self.records, zip(*keys, strict=True) if keys else self.records, strict=True))

    def _filled_down(self, column: Column) -> list[str]:
        return filled_down([record[column] for record in self.records])

    def trials(self, records: Iterable[Record]) -> list[list[Record]]:
        return list(grouped(records, self.trial_of.__getitem__).values())

    @property
    def dividing_columns(self) -> list[Column]:
        return [*self.outcome_columns, *self.time_columns]

    def carried_down(self, column: Column) -> dict[Record, str]:
        """Its cells, with the gaps filled if each value is typed once, as in merged cells."""
        cells = ["" if is_missing(record[column]) else record[column] for record in self.records]
        if not any(above and above == below for above, below in pairwise(cells)):
            cells = filled_down(cells)
        return dict(zip(self.records, cells, strict=True))

    def is_in_margin(self, column: Column) -> bool:
        """Whether an empty header or a caption parts it from the data, as it does a legend or a sum at the side."""
        first = self.headers.layouts[0]
        last = max(used.index for used in first.columns)
        return any(not gap.header or gap.header.endswith(":") for gap in self.headers.columns[last : column.index])

    @cached_property
    def outcome_columns(self) -> list[Column]:
        """Under `outcome`, BUGSnet has its counts, and others a legend."""
        headers = self.headers
        if headers.choices.outcome is not None:
            return headers.choices.outcome
        leads = {field.column for field in headers.layouts[0].leads}

        def names_outcomes(column: Column) -> bool:
            given = [record[column] for record in self.with_arms if not is_missing(record[column])]
            are_counts = all(map(str.isdigit, given)) and self._differs_by_arm(column)
            return bool(given) and not are_counts and not self._is_legend(column)

        headed = [column for column in headers.with_role("outcome") if column not in leads]
        # `Adverse event` may name the event, beside a column that counts it.
        events = [field.column for field in headers.row if letters(field.stem) in ("event", "adverseevent")]
        of_words = [column for column in events if not any(record[column][:1].isdigit() for record in self.with_arms)]
        return list(filter(names_outcomes, headed + of_words))

    def _is_legend(self, column: Column) -> bool:
        """Notes beside the data have gaps, and are set apart or under a caption such as `Outcome:`."""
        has_gaps = not all(record[column] for record in self.with_arms)
        return has_gaps and (self.is_in_margin(column) or column.header.endswith(":"))

    def _differs_by_arm(self, column: Column) -> bool:
        """Whether most of its values are on one row of a trial alone, and so cannot name what two arms share."""
        rows = Counter((self.trial_of[record], record[column]) for record in self.with_arms)
        return not self.headers.layouts[0].wide and 2 * sum(size == 1 for size in rows.values()) > len(rows)

    @cached_property
    def time_columns(self) -> list[Column]:
        headers = self.headers
        numbers = {column for layout in headers.layouts if layout.headed for column in layout.numbers}
        times = [] if headers.choices.outcome is not None else headers.with_role("time_point")
        return [column for column in times if column not in numbers and not self._differs_by_arm(column)]


def sheets_of_data(tables: Sequence[Table], settings: Settings, notes: list[Note]) -> dict[str, Located | Miss]:
    """By name, which is "" if the file has no sheets. A miss is a sheet that seems to hold data, but cannot be read."""
    sheets = {tidy(table.sheet): table for table in tables if table.sheet is not None}
    if not sheets:
        if settings.sheet is not None:
            raise InputError("--sheet picks a sheet of an xlsx workbook, and these data are not one.")
        return {"": locate(tables, settings)}
    if settings.sheet is not None:
        name = find_name(settings.sheet, sheets, "--sheet")
        return {name: locate([sheets[name]], settings)}
    filled = {name: found for name, table in sheets.items() if (found := locate([table], settings)) is not EMPTY}
    with_data = {name: found for name, found in filled.items() if isinstance(found, Located) or found.is_of_data}
    if len(with_data) == 1 and (others := [name for name in filled if name not in with_data]):
        message = f"The sheet {quoted_list(with_data)} was read. No headers of trial data were found in "
        notes.append(Note("info", f"{message}{quoted_list(others, word='or')}."))
    return with_data or filled or {"": EMPTY}
