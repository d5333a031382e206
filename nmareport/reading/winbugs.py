"""The rectangular data of WinBUGS, which ends at END and names its studies in comments."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nmareport.errors import InputError
from nmareport.network.trials import Note
from nmareport.reading.counts import SPREADSHEET_ERROR
from nmareport.reading.layout import Column
from nmareport.reading.locate import Located
from nmareport.reading.table import Row

_ARRAY = re.compile(r"[\w.]+\[,? ?\d*\]")


def is_winbugs(found: Located) -> bool:
    return all(_ARRAY.fullmatch(found.header.cells[arm.events[0].index]) for arm in found.layout.arms)


def as_plain_table(found: Located, notes: list[Note]) -> Located:
    """The same data with each row's comment as a last column."""
    headers, _ = _split_at_comment(found.header.cells)
    if any(c.index >= len(headers) for arm in found.layout.arms for c in (*arm.treatment, *arm.events, *arm.total)):
        raise InputError("In WinBUGS data, all that follows # is a comment, but here the headers of an arm do.")
    while not headers[-1]:
        headers.pop()
    others = {**found.layout.others, "comment": [Column(len(headers), "the comment after #")]}
    others = {
        role: [c for c in columns if c.index < len(headers) or role == "comment"] for role, columns in others.items()
    }
    table = replace(found.table, rows=_rows(found, headers, notes), separator=None)
    return Located(table, Row(found.header.number, [*headers, "#"]), replace(found.layout, others=others))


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
    for number, cells in table.rows:
        values, comment = _split_at_comment(cells)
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
        yield Row(number, [*(values + [""] * len(headers))[: len(headers)], comment])
    if unread:
        notes.append(Note("left-out", f"Numbers behind # or after END were not read: {table.place(unread)}."))
