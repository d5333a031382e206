"""Finding the data: the sheet, the separator, and the row of headers below any titles."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice

from nmareport.errors import InputError
from nmareport.network.names import find_name, tidy
from nmareport.network.trials import Note
from nmareport.reading.layout import Layout, read_layout, resemblance
from nmareport.reading.phrases import listing, option, quoted
from nmareport.reading.table import Row, Table

_ROWS_SEARCHED = 100
_SURELY_HEADERS = 3  # kinds of header in one row


@dataclass(frozen=True)
class Located:
    table: Table  # with only the rows below the headers left
    header: Row
    layout: Layout


@dataclass(frozen=True)
class _Miss:
    """The row most like headers, and why it will not do."""

    resemblance: tuple[int, int]  # kinds of header, then filled cells
    error: InputError


_EMPTY = _Miss((-1, 0), InputError("The file has no data."))


def locate(tables: list[Table], chosen: Mapping[str, str], sheet: str | None) -> Located:
    sheets = {table.sheet: table for table in tables if table.sheet is not None}
    if sheet is not None:
        if not sheets:
            raise InputError("--sheet picks a sheet of an xlsx workbook, and these data are not one.")
        tables = [sheets[find_name(sheet, sheets, "--sheet")]]
    elif len(sheets) > 1:
        return _only_sheet_of_data(sheets, chosen)
    misses = [_EMPTY]
    for table in tables:
        # A title can pass for headers when split at its spaces, so that separator, the last, must be the only hope.
        by_spaces = table.separator == " "
        if by_spaces and any(miss.resemblance[0] >= _SURELY_HEADERS for miss in misses):
            break
        found = _find_headers(table, chosen)
        if isinstance(found, Located):
            return found
        misses.append(replace(found, resemblance=(found.resemblance[0], 0)) if by_spaces else found)
    raise max(misses, key=lambda miss: miss.resemblance).error


def _only_sheet_of_data(sheets: dict[str, Table], chosen: Mapping[str, str]) -> Located:
    searched = {name: _find_headers(table, chosen) for name, table in sheets.items()}
    filled = {tidy(name): found for name, found in searched.items() if found is not _EMPTY}
    with_data = [
        name for name, found in filled.items() if isinstance(found, Located) or found.resemblance[0] >= _SURELY_HEADERS
    ]
    candidates = with_data or list(filled)
    if len(candidates) > 1:
        raise InputError(
            f"The workbook has several sheets that could hold the data: {listing(list(map(quoted, candidates)), 30)}. "
            f"Choose one, as in {option('--sheet', candidates[0])}."
        )
    found = filled[candidates[0]] if candidates else _EMPTY
    if isinstance(found, _Miss):
        raise found.error
    if others := [quoted(name) for name in filled if name != candidates[0]]:
        message = f"The sheet {quoted(candidates[0])} was read. No headers of trial data were found in "
        return _noted(found, Note("info", f"{message}{listing(others, last='or')}."))
    return found


def _find_headers(table: Table, chosen: Mapping[str, str]) -> Located | _Miss:
    best = _EMPTY
    numbers_above = []
    try:
        for row in islice(table.rows, _ROWS_SEARCHED):
            headers = [tidy(cell) for cell in row.cells]
            if not any(headers):
                continue
            try:
                found = Located(table, Row(row.number, headers), read_layout(headers, chosen))
            except InputError as error:
                miss = _Miss((resemblance(headers, chosen), sum(map(bool, headers))), error)
                best = max(best, miss, key=lambda miss: miss.resemblance)
                if miss.resemblance[0] >= _SURELY_HEADERS:
                    break
                if sum(map(str.isdigit, headers)) > 1 and miss.resemblance[1] > 3:
                    numbers_above.append(row.number)
                continue
            if numbers_above:
                message = f"Numbers above the headers were not read: {table.place(numbers_above)}."
                return _noted(found, Note("left-out", message))
            return found
    except InputError as error:
        if table.separator is None:
            raise
        # Quotation marks can look unclosed merely because this is the wrong separator.
        return _Miss((0, 0), error) if best is _EMPTY else best
    return best


def _noted(found: Located, note: Note) -> Located:
    return replace(found, table=replace(found.table, notes=(*found.table.notes, note)))
