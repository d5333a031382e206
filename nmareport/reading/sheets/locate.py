"""Finding the headers: the separator, and their row or rows below any titles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

from nmareport.errors import InputError
from nmareport.network.names import name_key, tidy
from nmareport.network.trials import Note
from nmareport.reading.files.table import Row, Table
from nmareport.reading.headers.columns import columns_of, read_choices
from nmareport.reading.headers.matching import Headers, read_headers
from nmareport.reading.headers.vocabulary import NUMBER_ROLES, roles_in_any_arm, roles_of
from nmareport.settings import Settings

_ROWS_SEARCHED = 100
_SURELY_HEADERS = 3  # kinds of header in one row


@dataclass(frozen=True)
class Located:
    table: Table  # with only the rows below the headers left
    headers: Headers
    typed: list[str]  # the last row of the headers
    above: list[str]  # the row above that


@dataclass(frozen=True)
class Miss:
    """The row most like headers, and why it will not do."""

    resemblance: tuple[int, int]  # kinds of header, then filled cells
    error: InputError

    @property
    def is_of_data(self) -> bool:
        return self.resemblance[0] >= _SURELY_HEADERS


EMPTY = Miss((-1, 0), InputError("The file has no data."))


def locate(tables: Sequence[Table], settings: Settings) -> Located | Miss:
    """`tables` are one sheet, or one text as split at each separator."""
    misses = [EMPTY]
    for table in tables:
        # A title or a note can pass for headers when split at its spaces, so that separator must be the only hope.
        by_spaces = table.separator == " "
        if by_spaces and any(miss.is_of_data for miss in misses):
            break
        found = _find_headers(table, settings)
        if isinstance(found, Located):
            return _past_row_names(found, settings)
        if not by_spaces or not any(kinds > 0 and cells > 2 for kinds, cells in (m.resemblance for m in misses)):
            misses.append(replace(found, resemblance=(found.resemblance[0], 0)) if by_spaces else found)
    return max(misses, key=lambda miss: miss.resemblance)


def _find_headers(table: Table, settings: Settings) -> Located | Miss:
    best = EMPTY
    above: list[str] = []
    numbers_above: list[int] = []
    try:
        for row in islice(table.rows, _ROWS_SEARCHED):
            cells = [tidy(cell) for cell in row.cells]
            if not any(cells):
                continue
            found = _as_headers(table, cells, above, settings)
            if isinstance(found, Located):
                message = f"Numbers above the headers were not read: {table.place(numbers_above)}."
                notes = (*table.notes, Note("left-out", message)) if numbers_above else table.notes
                return replace(found, table=replace(table, notes=notes))
            is_data = sum(map(str.isdigit, cells)) > 1 and found.resemblance[1] > 3
            if is_data:
                numbers_above.append(row.number)
            was_sure = best.is_of_data  # only a second row of the headers could have completed those
            if not is_data or best is EMPTY:
                best = max(best, found, key=lambda miss: miss.resemblance)
            if was_sure:
                break
            above = cells
    except InputError as error:
        if table.separator is None:
            raise
        # Quotation marks can look unclosed merely because this is the wrong separator.
        return Miss((0, 0), error) if best is EMPTY else best
    return best


def _as_headers(table: Table, cells: list[str], above: list[str], settings: Settings) -> Located | Miss:
    alone = _tried(cells, settings)
    found = alone
    if (isinstance(alone, Miss) or _is_ambiguous(alone)) and (joined := _with_headings(cells, above)):
        both = _tried(joined, settings)
        if isinstance(both, Headers) or (isinstance(alone, Miss) and both.resemblance > alone.resemblance):
            found = both
    return found if isinstance(found, Miss) else Located(table, found, cells, above)


def _tried(cells: list[str], settings: Settings) -> Headers | Miss:
    columns = columns_of(cells)
    try:
        return read_headers(columns, read_choices(columns, settings.column), settings.measure)
    except InputError as error:
        kinds = {roles[0] for roles in map(roles_in_any_arm, cells) if roles} - {"outcome", "time_point"}
        named = set(map(name_key, cells)) & set(map(name_key, filter(None, settings.column.values())))
        return Miss((len(kinds) + len(named), sum(map(bool, cells))), error)


def _is_ambiguous(headers: Headers) -> bool:
    groups = (fields for layout in headers.layouts for arm in layout.arms for fields in arm.fields.values())
    return any(len({field.column.header for field in fields}) < len(fields) for fields in groups)


def _with_headings(cells: list[str], above: list[str]) -> list[str]:
    """Two rows of headers as one, where a heading spans the columns up to the next. Empty if they are not that."""
    width = max(len(cells), len(above))
    cells, above = (row + [""] * (width - len(row)) for row in (cells, above))
    repeated = {cell for cell, uses in Counter(cells).items() if uses > 1 and cell}
    if not any(above) or not any(set(roles_of(cell)) & set(NUMBER_ROLES) for cell in cells):
        return []
    joined, heading = [], ""
    for upper, lower in zip(above, cells, strict=True):
        heading = upper or heading
        is_spanned = lower in repeated or (repeated and set(roles_of(lower)) & set(NUMBER_ROLES))
        joined.append(f"{heading} {lower}".strip() if is_spanned else lower or upper)
    return joined if not any(joined.count(cell) > 1 for cell in joined if cell and cell not in cells) else []


def _past_row_names(found: Located, settings: Settings) -> Located:
    """R's write.table starts every row with its name, and gives that no header."""
    table = found.table
    if table.separator is None:
        return found
    first = list(islice(table.rows, _ROWS_SEARCHED))
    found = replace(found, table=replace(table, rows=chain(first, table.rows)))
    if _start_with_names([row for row in first if any(row.cells)], found):
        shifted = _tried(["", *found.typed], settings)
        if isinstance(shifted, Headers):
            return replace(found, headers=shifted, typed=["", *found.typed], above=[])
    return found


def _start_with_names(rows: list[Row], found: Located) -> bool:
    """Each row has a cell too many, and it cannot be the last, as a column without a header would be."""
    if any(len(row.cells) != len(found.typed) + 1 for row in rows) or not any(row.cells[-1] for row in rows):
        return False
    names = [row.cells[0] for row in rows]
    if len(set(names)) < len(names) or not found.typed[0]:
        return False
    first_is_study = any(column.index == 0 for column in found.headers.studies)
    if first_is_study and not found.headers.layouts[0].wide:
        return True  # no study would have two arms otherwise
    counts_from_one = names == [str(number) for number in range(1, len(names) + 1)]
    return counts_from_one and not any(row.cells[1].isdigit() for row in rows)
