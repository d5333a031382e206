"""Reads the rows below the headers, and checks their shape and their size as it goes."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from nmareport.errors import InputError
from nmareport.network.names import tidy
from nmareport.network.trials import Note
from nmareport.reading import limits
from nmareport.reading.files.table import RawTable, Row
from nmareport.reading.numbers import has_digit
from nmareport.reading.sheet import VERSUS, Record, Sheet, SheetColumn, columns_of
from nmareport.reading.survey import winbugs
from nmareport.reading.survey.headers import find_headers
from nmareport.reading.survey.vocabulary import meaning_of
from nmareport.safe_csv import unescaped

_FIRST_CHECK = 4_096


@lru_cache(maxsize=32)
def sheets_in(tables: tuple[RawTable, ...]) -> list[Sheet]:
    """Return the tables of data in one sheet of a workbook, or in one text as it is split at each separator."""
    if (found := find_headers(tables)) is None:
        return []
    table, notes, before = found.table, [], [row for row in found.rows_before if any(row.cells)]
    header_rows = tuple(row.number for row in before[-found.merit.rows :])
    if unread := [row.number for row in before[:-1] if sum(map(str.isdigit, row.cells)) > 1]:
        notes.append(Note("left-out", f"Numbers above the headers were not read: {table.place(unread)}."))
    rows: Iterator[Row] = islice(table.rows(), len(found.rows_before), None)
    if is_winbugs := winbugs.is_winbugs(found.typed):
        found = found._replace(typed=winbugs.plain_headers(found.typed), above=[])
        rows = winbugs.plain_rows(table, rows, found.typed, notes)
    parts = [columns_of(headers, start) for start, headers in found.tables()]
    records = _records(rows, found.typed, parts[0])
    if table.separator and not is_winbugs:
        _refuse_shifted_cells(table, records, parts[-1][-1].index + 1)
    sheets, above = [], [] if header_rows[1:] else found.above
    for number, columns in enumerate(parts, start=1):
        own = [record for record in records if record.has_any(columns)] if parts[1:] else records
        title = next(filter(None, found.above[columns[0].index :][: len(columns)]), f"table {number}")
        sheets.append(Sheet(table, [*columns, *_sides(columns, own)], own, header_rows, above, title, tuple(notes)))
    return sheets


def _records(rows: Iterator[Row], headers: list[str], columns: list[SheetColumn]) -> list[Record]:
    records: list[Record] = []
    block = paragraph = 1
    for seen, row in enumerate(rows, start=1):
        if seen >= _FIRST_CHECK and seen.bit_count() == 1:  # each time that the rows have doubled
            limits.refuse_above(limits.ROWS, seen, "rows")
            _refuse_oversized(records, columns)
        cells = [cell if cell.isdigit() or not cell else unescaped(tidy(cell)) for cell in row.cells]
        if not any(cells):
            paragraph += 1
        elif sum(own == header != "" for own, header in zip(cells, headers, strict=False)) > 2:
            block += 1
        else:
            records.append(Record(Row(row.number, cells, row.hidden, row.struck), block, paragraph))
    if len(records) > _FIRST_CHECK:
        _refuse_oversized(records, columns)
    return records


def _refuse_oversized(records: list[Record], columns: list[SheetColumn]) -> None:
    """Stop early where plain headers show that a limit is passed. Strict reading counts exactly, but more slowly."""

    def fewest_names(*roles: str) -> int:
        named = (column for column in columns if meaning_of(column.header).is_plain(*roles))
        # Every other row is enough, since a trial has two arms. Codes such as 3 and 3.0 may prove to be one.
        names = ({cell.casefold().removesuffix(".0") for cell in {row[c] for row in records[::2]}} for c in named)
        return min(filter(None, (len(own - {""}) for own in names)), default=0)

    studies, most = fewest_names("study", "id", "author"), limits.STUDIES * limits.ARMS_IN_A_STUDY
    limits.refuse_above(limits.STUDIES, studies, "studies")
    limits.refuse_above(limits.TREATMENTS, fewest_names("treatment"), "treatments")
    limits.refuse_above(most, len(records), "rows of data")
    if len(records) > 2 * limits.ROWS_IN_A_STUDY * studies > 0:
        limits.refuse_above(limits.ARMS_IN_A_STUDY, len(records), "arms in one study")


def _refuse_shifted_cells(table: RawTable, records: list[Record], expected: int) -> None:
    """A separator inside a name or a number moves every later cell under the wrong header."""
    rows = [record.row for record in records if sum(map(has_digit, record.row.cells)) > 1]
    if table.separator == " " and (ragged := [row.number for row in rows if len(row.cells) != expected]):
        raise InputError(
            f"The columns are separated by spaces, and there are not {expected} values, one for each header, in "
            f"{table.place(ragged)}. Put names that have spaces in quotation marks, and write NA in empty cells."
        )
    # An empty last column can hide the cell too many, so a row is also compared with the others.
    usual = max([expected, *(width for width, _ in Counter(len(row.cells) for row in rows).most_common(1))])
    has_empty_end = any(len(row.cells) == expected and not row.cells[-1] for row in rows)
    if overfull := [row.number for row in rows if any(row.cells[expected:]) or (has_empty_end and row.cells[usual:])]:
        raise InputError(
            f"There are more cells than the {expected} headers in {table.place(overfull)}. Put any name or number "
            f"that has {table.separator!r} in it in quotation marks, and give every column a header."
        )


def _sides(columns: list[SheetColumn], records: list[Record]) -> Iterator[SheetColumn]:
    """A column of cells such as "A vs B" is also two columns, one for each of the names."""
    for column in columns:
        cells = [cell for record in records[:100] if (cell := record[column])]
        if 2 * sum(bool(VERSUS.search(cell)) for cell in cells) > len(cells):
            yield SheetColumn(column.index, "", f"{column.label} (first name)", side=0)
            yield SheetColumn(column.index, "", f"{column.label} (second name)", side=1)
