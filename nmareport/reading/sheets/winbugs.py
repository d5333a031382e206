"""The rectangular data of WinBUGS, which ends at END and names its studies in comments."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nmareport.errors import InputError
from nmareport.network.trials import Note
from nmareport.reading.files.table import Row
from nmareport.reading.headers.columns import Column
from nmareport.reading.numbers import SPREADSHEET_ERROR
from nmareport.reading.sheets.locate import Located

_ARRAY = re.compile(r"[\w.]+\[,? ?\d*\]")


def is_winbugs(found: Located) -> bool:
    return all(_ARRAY.fullmatch(field.column.header) for field in found.headers.layouts[0].leads)


def as_plain_table(found: Located, notes: list[Note]) -> Located:
    """The same data with each row's comment as a last column."""
    typed, _ = _split_at_comment(found.typed)
    layouts = [
        layout
        for layout in found.headers.layouts
        if all(column.index < len(typed) for column in (*layout.treatments, *layout.numbers))
    ]
    if not layouts:
        raise InputError("In WinBUGS data, all that follows # is a comment, but here the headers of an arm do.")
    while not typed[-1]:
        typed.pop()
    headers = replace(
        found.headers,
        layouts=layouts,
        row=[field for field in found.headers.row if field.column.index < len(typed)],
        comment=Column(len(typed), "#", "the comment after #"),
    )
    table = replace(found.table, rows=_rows(found, typed, notes), separator=None)
    return replace(found, table=table, headers=headers)


def _split_at_comment(cells: list[str]) -> tuple[list[str], str]:
    for index, cell in enumerate(cells):
        if "#" in cell and not SPREADSHEET_ERROR.fullmatch(cell):
            before, _, after = cell.partition("#")
            return cells[:index] + [before] * bool(before.strip()), " ".join([after, *cells[index + 1 :]]).strip("# ")
    return list(cells), ""


def _rows(found: Located, headers: list[str], notes: list[Note]) -> Iterator[Row]:
    table = found.table
    positions = [index for index, header in enumerate(headers) if header]
    ended = False
    unread = []
    for row in table.rows:
        number = row.number
        values, comment = _split_at_comment(row.cells)
        words = " ".join(values).split()
        ended = ended or [word.upper() for word in words] == ["END"]
        if ended or not any(map(str.isdigit, " ".join(words))):
            if sum(map(str.isdigit, (*words, *comment.split()))) > 3:
                unread.append(number)
            yield Row(number, [])
            continue
        if len(words) == len(positions):  # WinBUGS takes any run of tabs and spaces as one separator
            placed = dict(zip(positions, words, strict=True))
            values = [placed.get(index, "") for index in range(len(headers))]
        elif table.separator == " " or (table.separator and "".join(values[len(headers) :]).strip()):
            raise InputError(
                f"{table.place([number]).capitalize()} has {len(words)} values for {len(positions)} headers. "
                "Write NA for an arm that a study does not have, and # before any text."
            )
        yield row._replace(cells=[*(values + [""] * len(headers))[: len(headers)], comment])
    if unread:
        notes.append(Note("left-out", f"Numbers behind # or after END were not read: {table.place(unread)}."))
