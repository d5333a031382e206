"""The rows below the headers, checked for shape and size as they are read."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.network.names import tidy
from nmareport.network.trials import Note
from nmareport.reading import limits
from nmareport.reading.counts import NumberStyle, is_missing, parse_count
from nmareport.reading.layout import Column
from nmareport.reading.locate import Located
from nmareport.safe_csv import unescaped

TOTAL_LABEL = re.compile(r"(?:(?:grand |sub-? ?)?totals?|sum|overall|all)(?: \(.*\))?:?", re.IGNORECASE)
_FEWEST_ROWS_TO_SUM = 4  # with fewer, a real arm could equal their sum by chance


class Record(NamedTuple):
    number: int
    cells: dict[int, str]  # tidied, and only of the columns that have a role
    has_arms: bool  # false for a heading or a footnote


def read_body(found: Located, notes: list[Note]) -> list[Record]:
    table, headers, layout = found.table, found.header.cells, found.layout
    others = layout.others
    studies = _indexes(layout.study_parts or [c for role in ("study", "id", "author") for c in others.get(role, [])])
    treatments = _indexes(column for arm in layout.arms for column in arm.treatment)
    counts = _indexes(column for arm in layout.arms for column in (*arm.events, *arm.total))
    used = {*studies, *treatments, *counts, *_indexes(column for columns in others.values() for column in columns)}
    size = _Size(found, studies)
    records, totals, overfull, headers_again = [], [], [], []
    widths = {}
    for seen, (number, raw) in enumerate(table.rows):
        limits.refuse_above(limits.ROWS, seen, "rows")
        if not any(raw):
            continue
        cells = {index: unescaped(tidy(raw[index])) if index < len(raw) else "" for index in used}
        if not any(cells[index] for index in (*studies, *treatments, *counts)):
            continue
        if all(cells[index] == headers[index] for index in counts):
            headers_again.append(number)
            continue
        labels = [cells[index] for index in (*studies, *treatments) if cells[index]]
        whole_arm = any(cells[index] for index in studies) and any(cells[index] for index in treatments)
        if treatments and not whole_arm and labels and all(map(TOTAL_LABEL.fullmatch, labels)):
            totals.append(number)
            continue
        record = Record(number, cells, any(cells[index] for index in (*treatments, *counts)))
        records.append(record)
        if record.has_arms:
            size.add(record)
            widths[number] = len(raw)
            if len(raw) > len(headers) and any(cell.strip() for cell in raw[len(headers) :]):
                overfull.append(number)
    if table.separator:
        _refuse_shifted_cells(found, widths, overfull, max(used))
    with_arms = [record for record in records if record.has_arms]
    if _ends_in_sums(with_arms, treatments, counts, table.separator):
        records.remove(with_arms[-1])
        totals.append(with_arms[-1].number)
    if totals:
        notes.append(Note("left-out", f"Totals are not arms, and were left out: {table.place(totals)}."))
    if headers_again:
        message = f"The headers come again in {table.place(headers_again)}, and all rows were read as one table."
        notes.append(Note("warning", f"{message} If there are several outcomes, give each its own file or sheet."))
    return records


def _indexes(columns: Iterable[Column]) -> list[int]:
    return [column.index for column in columns]


def _ends_in_sums(records: list[Record], treatments: list[int], counts: list[int], separator: str | None) -> bool:
    """A spreadsheet's row of sums need have no label, and its sum of treatment codes looks like a new treatment."""
    if len(records) < _FEWEST_ROWS_TO_SUM + 1 or not treatments:
        return False
    *above, last = records
    known = {record.cells[index] for record in above for index in treatments}
    if any(last.cells[index] in known and not is_missing(last.cells[index]) for index in treatments):
        return False
    style = NumberStyle.of((record.cells[index] for record in records for index in counts), separator)

    def count(record: Record, index: int) -> int:
        return 0 if is_missing(record.cells[index]) else parse_count(record.cells[index], style)

    try:
        sums = {index: count(last, index) for index in counts}
        return any(sums.values()) and all(sum(count(r, index) for r in above) == sums[index] for index in counts)
    except ValueError:
        return False


def _refuse_shifted_cells(found: Located, widths: dict[int, int], overfull: list[int], last_used: int) -> None:
    """A separator inside a name or a number moves every later cell under the wrong header."""
    table, expected = found.table, len(found.header.cells)
    # R's write.table gives its row names no header.
    hint = " If R wrote the file, use row.names = FALSE." * (len(overfull) == len(widths))
    if table.separator == " ":
        if ragged := [number for number, width in widths.items() if width != expected]:
            raise InputError(
                f"The columns are separated by spaces, and there are not {expected} values, one for each header, in "
                f"{table.place(ragged)}. Put names that have spaces in quotation marks, and write NA in empty cells."
                f"{hint}"
            )
        return
    if widths and last_used < expected - 1:  # an empty last column can hide the cell too many
        usual = max(expected, Counter(widths.values()).most_common(1)[0][0])
        overfull = sorted({*overfull, *(number for number, width in widths.items() if width > usual)})
    if overfull:
        separator = {"\t": "tab", ",": "comma", ";": "semicolon"}.get(table.separator or "", table.separator)
        raise InputError(
            f"There are more cells than the {expected} headers in {table.place(overfull)}. If a name or a number has "
            f"a {separator} in it, put it in quotation marks; otherwise give every column a header.{hint}"
        )


class _Size:
    """Stops the reading as soon as a limit is sure to be passed, whichever columns turn out to be meant."""

    def __init__(self, found: Located, studies: list[int]) -> None:
        self.layout = found.layout
        self.studies: dict[int, set[str]] = {index: set() for index in studies}
        self.treatments: set[str] = set()
        self.rows = 0

    def add(self, record: Record) -> None:
        cells = record.cells
        arms = [arm for arm in self.layout.arms if not is_missing(cells[arm.events[0].index])]
        self.rows += bool(arms)
        # Codes such as 3 and 3.0 may yet prove to be one treatment.
        names = (arm.name or cells[arm.treatment[0].index] for arm in arms)
        self.treatments.update(name.casefold().removesuffix(".0") for name in names if name)
        for index, seen in self.studies.items():
            if cells[index]:
                seen.add(cells[index].casefold())
        found = [len(seen) for seen in self.studies.values() if seen] or [self.rows]
        limits.refuse_above(limits.STUDIES, min(found), "studies")
        limits.refuse_above(limits.TREATMENTS, len(self.treatments), "treatments")
        if self.rows > limits.ROWS_IN_A_STUDY * max(found) * (1 if len(self.studies) == 1 else 2):
            limits.refuse_above(limits.ARMS_IN_A_STUDY, self.rows, "arms in one study")
        if not self.layout.wide:
            most = limits.STUDIES * limits.ARMS_IN_A_STUDY
            limits.refuse_above(most, self.rows, f"arms ({limits.STUDIES:,} studies of {limits.ARMS_IN_A_STUDY})")
