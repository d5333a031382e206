"""The rectangular data of WinBUGS, which end at END and name their studies in comments."""

import re
from collections.abc import Iterator

from nmareport.errors import InputError
from nmareport.network.trials import Note
from nmareport.reading.files.table import RawTable, Row
from nmareport.reading.numbers import SPREADSHEET_ERROR

COMMENT = "the comment after #"
_ARRAY = re.compile(r"[\w.]+\[,? ?\d*\]")


def is_winbugs(headers: list[str]) -> bool:
    return sum(bool(_ARRAY.fullmatch(header)) for header in headers) > 3


def plain_headers(typed: list[str]) -> list[str]:
    """Return the headers before any comment, and then one for the column of comments."""
    headers, _ = _split_at_comment(typed)
    if not is_winbugs(headers):
        raise InputError("In WinBUGS data, all that follows # is a comment, but here the headers of an arm do.")
    while not headers[-1]:
        headers.pop()
    return [*headers, COMMENT]


def plain_rows(table: RawTable, rows: Iterator[Row], headers: list[str], notes: list[Note]) -> Iterator[Row]:
    """Yield the rows with each value under its header, and the comment last."""
    width = len(headers) - 1
    positions = [index for index in range(width) if headers[index]]
    ended = False
    unread = []
    for row in rows:
        values, comment = _split_at_comment(row.cells)
        words = " ".join(values).split()
        ended = ended or [word.upper() for word in words] == ["END"]
        if ended or not any(map(str.isdigit, " ".join(words))):
            if sum(map(str.isdigit, (*words, *comment.split()))) > 3:
                unread.append(row.number)
            continue
        if len(words) == len(positions):  # WinBUGS takes any run of tabs and spaces as one separator
            placed = dict(zip(positions, words, strict=True))
            values = [placed.get(index, "") for index in range(width)]
        elif table.separator == " " or (table.separator and "".join(values[width:]).strip()):
            raise InputError(
                f"{table.place([row.number]).capitalize()} has {len(words)} values for {len(positions)} headers. "
                "Write NA for an arm that a study does not have, and # before any text."
            )
        yield row._replace(cells=[*(values + [""] * width)[:width], comment])
    if unread:
        notes.append(Note("left-out", f"Numbers behind # or after END were not read: {table.place(unread)}."))


def _split_at_comment(cells: list[str]) -> tuple[list[str], str]:
    for index, cell in enumerate(cells):
        if "#" in cell and not SPREADSHEET_ERROR.fullmatch(cell):
            before, _, after = cell.partition("#")
            return cells[:index] + [before] * bool(before.strip()), " ".join([after, *cells[index + 1 :]]).strip("# ")
    return list(cells), ""
