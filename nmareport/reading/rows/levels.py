"""A column that gives each row's confidence level, as where some trials report 90% or 97.5% intervals."""

import re
from collections.abc import Sequence

from nmareport.errors import InputError
from nmareport.reading.headers.layout import Layout
from nmareport.reading.headers.vocabulary import letters
from nmareport.reading.numbers import is_missing, number_in
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.words import quoted

_HEADER = re.compile("(?:ci|cri|conf|confidence|credible|interval|level|of|percent|pct)+")
_CUSTOMARY = {90.0, 95.0, 99.0}  # without one of these, "Level" or "Confidence" is about something else


def stated_levels(sheet: Sheet, layout: Layout, records: Sequence[Record]) -> dict[Record, float]:
    """In per cent, for the rows that state one."""
    if not any(arm.fields.keys() & {"lower", "interval", "estimate"} for arm in layout.arms):
        return {}
    for column in sheet.headers.columns:
        if column in layout.columns or not _HEADER.fullmatch(letters(column.header)):
            continue
        cells = {record: _level(record[column]) for record in records if not is_missing(record[column])}
        levels = {record: level for record, level in cells.items() if level}
        if not _CUSTOMARY & set(levels.values()):
            continue
        if unreadable := [record for record in cells if record not in levels]:
            raise InputError(
                f"The column {quoted(column.label)} seems to give each interval’s confidence level, but not in "
                f"{sheet.place(unreadable)}. Write the two-sided level there, as in 95. If the column means something "
                "else, change its header."
            )
        return levels
    return {}


def _level(cell: str) -> float | None:
    number = number_in(cell.rstrip("% ")) or 0
    percent = round(100 * number, 6) if number < 1 else number
    return percent if 80 <= percent < 100 else None
