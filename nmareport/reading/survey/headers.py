"""Finds a table's separator and its headers, which are the row of text that stands above columns of numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise, zip_longest
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.network.names import tidy
from nmareport.reading.files.table import RawTable, Row
from nmareport.reading.numbers import is_missing
from nmareport.reading.survey.vocabulary import NUMBER_ROLES, meaning_of

_ROWS_SEARCHED, _ROWS_BELOW = 100, 30
_SURELY_HEADERS = 3  # roles in one row
_is_number = re.compile(r"[-−–+<>(]? ?[.,]?\d(?:[^\w(\[]|\d|to|[eE][+-]?\d)*(?:$|[(\[])").match


class Merit(NamedTuple):
    """How much a row looks like headers. Merits are compared field by field."""

    is_sure: bool
    has_roles: bool
    numbers_below: int  # columns
    rows: int


class HeaderRow(NamedTuple):
    merit: Merit
    table: RawTable
    rows_before: list[Row]  # those before the data, of which the headers are the last
    typed: list[str]
    above: list[str]

    def tables(self) -> list[tuple[int, list[str]]]:
        """Return the first position and the headers of each table that stands in these rows, from left to right."""
        ends = pairwise([*_starts_of_tables(self.typed), 10**6])
        return [(a, _with_headings(self.typed[a:b], self.above[a:b]) or self.typed[a:b]) for a, b in ends]


def find_headers(tables: Sequence[RawTable]) -> HeaderRow | None:
    """`tables` are one sheet of a workbook, or one text as it is split at each separator."""
    found: list[HeaderRow] = []
    for table in tables:
        # A title or a note can pass for headers when it is split at its spaces, so that is the last resort.
        if table.separator == " " and any(each.merit.has_roles or each.merit.numbers_below > 1 for each in found):
            break
        rows: list[Row] = []
        with suppress(*[InputError] * bool(table.separator)):  # at the wrong separator, quotation marks look unclosed
            first = islice(table.rows(), _ROWS_SEARCHED + _ROWS_BELOW)
            rows.extend(row._replace(cells=[tidy(cell) for cell in row.cells]) for row in first)
        found += filter(None, [_likeliest(table, rows)])
    return max(found, key=lambda each: each.merit, default=None)


def _likeliest(table: RawTable, rows: list[Row]) -> HeaderRow | None:
    numbers = [{index for index, cell in enumerate(row.cells) if _is_number(cell)} for row in rows]
    best: HeaderRow | None = None
    above: list[str] = []
    depth = 0  # how many rows of headers `above` is made of
    for position, (row, own) in enumerate(zip(rows[:_ROWS_SEARCHED], numbers, strict=False), start=1):
        if own and best and best.merit.is_sure:
            break
        words = {index for index, cell in enumerate(row.cells) if not is_missing(cell)} - own
        joined: list[str] = []
        if len(words) > max(1, 2 * len(own)):
            joined = _with_headings(row.cells, above)
            roles = {meaning_of(re.sub(r"\d", "", header)).role for header in joined or row.cells} - {""}
            has_roles, covered = len(roles) >= _SURELY_HEADERS, words & set().union(*numbers[position:][:_ROWS_BELOW])
            merit = Merit(has_roles and bool(covered), has_roles, len(covered), depth + 1 if joined else 1)
            if (has_roles or covered) and (best is None or merit > best.merit):
                best = HeaderRow(merit, table, rows[:position], row.cells, above)
        if any(row.cells):  # an outcome may span two arms, each of which spans its own columns
            above, depth = (joined, 2) if joined and depth == 1 and "" in row.cells[1:-1] else (row.cells, 1)
    return best and _past_row_names(best, [row.cells for row in rows[len(best.rows_before) :] if any(row.cells)])


def _with_headings(lower: list[str], upper: list[str]) -> list[str]:
    """Join two rows of headers, where a heading spans the columns up to the next. Return [] if they are not that."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    repeated = {cell for cell, uses in Counter(lower).items() if uses > 1 and cell}
    has_gap_below = sum(map(bool, upper)) > 2 and next(not below for above, below in pairs if above)
    if any(map(_is_number, upper)) or not (has_gap_below or (repeated and any(upper[1:]))):
        return []
    joined, heading = [], ""
    for above, below in pairs:
        heading, role = above or heading, meaning_of(below).role
        is_spanned = below in repeated or role in NUMBER_ROLES or (above and not role)
        joined.append(f"{heading} {below}".strip() if is_spanned else below or above)
    return [] if any(uses > 1 for cell, uses in Counter(joined).items() if cell and cell not in lower) else joined


def _starts_of_tables(headers: list[str]) -> list[int]:
    """A further table starts where the first header comes again, or where a study's column follows an empty one."""
    starts = [0]
    first = "" if meaning_of(headers[0]).role in ("treatment", "group", *NUMBER_ROLES) else headers[0]
    for index, (before, header) in enumerate(pairwise(headers), start=1):
        has_room = min(sum(map(bool, part)) for part in (headers[starts[-1] : index], headers[index:])) > 2
        if header and has_room and (header == first or (not before and meaning_of(header).is_plain("study"))):
            starts.append(index)
    return starts


def _past_row_names(found: HeaderRow, rows: list[list[str]]) -> HeaderRow:
    """R's write.table starts every row with its name, and gives that no header."""
    if not (found.table.separator and rows and all(len(row) == len(found.typed) + 1 and row[-1] for row in rows)):
        return found
    roles = [meaning_of(header).role for header in found.typed]

    def fit(cells: list[str]) -> int:
        return sum((role in NUMBER_ROLES) == bool(_is_number(c)) for role, c in zip(roles, cells, strict=False) if role)

    names_each_arm = roles[0] in ("study", "id") and not re.search(r"\d", "".join(found.typed))
    is_shifted = len({row[0] for row in rows}) == len(rows) and (names_each_arm or fit(rows[0][1:]) > fit(rows[0]))
    return found._replace(typed=["", *found.typed], above=[]) if is_shifted else found
