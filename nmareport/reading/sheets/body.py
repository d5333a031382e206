"""The rows below the headers, checked for shape and size as they are read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from nmareport.errors import InputError
from nmareport.network.names import tidy
from nmareport.reading import limits
from nmareport.reading.files.table import Row
from nmareport.reading.headers.columns import Column
from nmareport.reading.headers.matching import Headers
from nmareport.reading.numbers import is_missing
from nmareport.reading.sheets.locate import Located
from nmareport.safe_csv import unescaped


@dataclass(frozen=True, eq=False)
class Record:
    row: Row  # with its cells tidied
    block: int  # counts up each time the headers come again
    paragraph: int  # counts up at each empty row

    def __getitem__(self, column: Column) -> str:
        return self.row.cells[column.index] if column.index < len(self.row.cells) else ""

    @property
    def number(self) -> int:
        return self.row.number

    def has_any(self, columns: Iterable[Column]) -> bool:
        return any(self[column] for column in columns)


def read_body(found: Located) -> list[Record]:
    layout = found.headers.layouts[0]
    numbers, of_arms = layout.numbers, layout.columns
    size = _Size(found.headers)
    records, overfull = [], []
    widths = {}
    block = paragraph = 1
    for seen, row in enumerate(found.table.rows):
        limits.refuse_above(limits.ROWS, seen, "rows")
        if not any(row.cells):
            paragraph += 1
            continue
        record = Record(row._replace(cells=[cell and unescaped(tidy(cell)) for cell in row.cells]), block, paragraph)
        if all(record[column].casefold() == "".join(found.typed[column.index :][:1]).casefold() for column in numbers):
            block += 1
            continue
        records.append(record)
        if record.has_any(of_arms):
            size.add(record)
            widths[row.number] = len(row.cells)
            if any(record.row.cells[len(found.headers.columns) :]):
                overfull.append(row.number)
    if found.table.separator:
        last_used = max(column.index for column in (*of_arms, *found.headers.studies))
        _refuse_shifted_cells(found, widths, overfull, last_used)
    return records


def _refuse_shifted_cells(found: Located, widths: dict[int, int], overfull: list[int], last_used: int) -> None:
    """A separator inside a name or a number moves every later cell under the wrong header."""
    table, expected = found.table, len(found.headers.columns)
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

    def __init__(self, headers: Headers) -> None:
        self.layout = headers.layouts[0]
        self.arms = [(arm, arm.columns("treatment"), arm.columns(self.layout.form.lead)) for arm in self.layout.arms]
        self.studies: dict[Column, set[str]] = {column: set() for column in headers.studies}
        self.treatments: set[str] = set()
        self.rows = 0

    def add(self, record: Record) -> None:
        names = [
            arm.name or record[treatment[0]]
            for arm, treatment, lead in self.arms
            if lead and not is_missing(record[lead[0]])
        ]
        self.rows += bool(names)
        # Codes such as 3 and 3.0 may yet prove to be one treatment.
        self.treatments.update(name.casefold().removesuffix(".0") for name in names if name)
        for column, seen in self.studies.items():
            if record[column]:
                seen.add(record[column].casefold())
        found = [len(seen) for seen in self.studies.values() if seen] or [self.rows]
        limits.refuse_above(limits.STUDIES, min(found), "studies")
        limits.refuse_above(limits.TREATMENTS, len(self.treatments), "treatments")
        if self.rows > limits.ROWS_IN_A_STUDY * max(found) * (1 if len(self.studies) == 1 else 2):
            limits.refuse_above(limits.ARMS_IN_A_STUDY, self.rows, "arms in one study")
        if not self.layout.wide:
            most = limits.STUDIES * limits.ARMS_IN_A_STUDY
            limits.refuse_above(most, self.rows, f"arms ({limits.STUDIES:,} studies of {limits.ARMS_IN_A_STUDY})")
