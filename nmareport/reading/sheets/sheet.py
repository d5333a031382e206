"""A file's sheets of data. A text file or a DataFrame is one sheet."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from nmareport.errors import InputError
from nmareport.network.names import find_name, name_key, tidy
from nmareport.network.trials import Note
from nmareport.reading.files.table import Table
from nmareport.reading.headers.columns import Column
from nmareport.reading.headers.vocabulary import letters
from nmareport.reading.numbers import is_missing
from nmareport.reading.sheets import winbugs
from nmareport.reading.sheets.body import Record, filled_down, read_body
from nmareport.reading.sheets.locate import EMPTY, Located, Miss, locate
from nmareport.settings import Settings
from nmareport.words import quoted, quoted_list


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
        keys += [self._filled_down(year) for year in headers.with_role("year")[:1] if keys]
        return dict(zip(self.records, zip(*keys, strict=True) if keys else self.records, strict=True))

    def _filled_down(self, column: Column) -> list[str]:
        return filled_down([record[column] for record in self.records])

    def trials(self, records: Iterable[Record]) -> list[list[Record]]:
        trials = defaultdict(list)
        for record in records:
            trials[self.trial_of[record]].append(record)
        return list(trials.values())

    @cached_property
    def dividing_columns(self) -> list[Column]:
        return [*self._outcome_columns(), *self._time_columns()]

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

    def parts(self, rename: Mapping[str, str]) -> "Parts":
        """The rows of each outcome. Under "" alone, if the rows are not divided."""
        labels: dict[Record, list[str]] = {record: [] for record in self.records}
        dividers = []
        typed: set[str] = set()

        def divide(divider: str, values: Mapping[Record, str]) -> None:
            dividers.append(divider)
            typed.update(values.values())
            for record, value in values.items():
                labels[record].append(rename.get(name_key(value), value))

        for column in self._outcome_columns():
            divide(f"the column {quoted(column.label)}", self._labels(column))
        for column in self._time_columns():
            times = self._labels(column)
            if repeated := self._measured_again(labels, times):
                headed = {record: f"{column.header} {t}" if t.isdigit() else t for record, t in times.items()}
                divide(f"the column {quoted(column.label)}", {r: t for r, t in headed.items() if r in repeated})
        may_divide = not dividers and self.headers.choices.outcome is None
        if may_divide and self._measured_again(labels, sections := self._sections()):
            divide("the headings between them", sections)
        elif may_divide and len({record.block for record in self.with_arms}) > 1:
            starts = [below for above, below in pairwise(self.records) if below.block > above.block]
            divider = f"the headers, which come again above {self.place(starts)}"
            divide(divider, {record: f"table {record.block}" for record in self.records})
        rows: dict[str, list[Record]] = defaultdict(list)
        spelling: dict[str, str] = {}
        for record, label in labels.items():
            typed.add(name := ", ".join(filter(None, label)))
            name = rename.get(name_key(name), name)
            rows[spelling.setdefault(name_key(name), name)].append(record)
        return Parts(dict(rows), dividers, typed)

    def _outcome_columns(self) -> list[Column]:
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
        rows: dict[object, int] = defaultdict(int)
        for record in self.with_arms:
            rows[self.trial_of[record], record[column]] += 1
        return not self.headers.layouts[0].wide and 2 * sum(size == 1 for size in rows.values()) > len(rows)

    def _time_columns(self) -> list[Column]:
        headers = self.headers
        numbers = {column for layout in headers.layouts if layout.headed for column in layout.numbers}
        times = [] if headers.choices.outcome is not None else headers.with_role("time_point")
        return [column for column in times if column not in numbers and not self._differs_by_arm(column)]

    def _labels(self, column: Column) -> dict[Record, str]:
        return {record: cell or "(blank)" for record, cell in self.carried_down(column).items()}

    def _sections(self) -> dict[Record, str]:
        """The heading that each row is under: the nearest above that has one cell alone."""
        cells = [list(filter(None, record.row.cells)) for record in self.records]
        headings = filled_down([texts[0] if len(texts) == 1 else "" for texts in cells])
        return dict(zip(self.records, headings, strict=True)) if headings and headings[0] else defaultdict(str)

    def _measured_again(self, labels: Mapping[Record, list[str]], times: Mapping[Record, str]) -> set[Record]:
        """The rows of each outcome that some arm has at two times. Trials may differ in length."""
        treatments = self.headers.layouts[0].treatments
        seen: dict[object, str] = {}
        repeated = []
        for record in self.with_arms:
            arm = (*labels[record], self.trial_of[record], *(record[column] for column in treatments))
            if seen.setdefault(arm, times[record]) != times[record] and labels[record] not in repeated:
                repeated.append(labels[record])
        return {record for record, label in labels.items() if label in repeated}


@dataclass(frozen=True)
class Parts:
    rows: dict[str, list[Record]]
    dividers: list[str]  # what parts them, in words
    typed: set[str]  # their names before --rename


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
