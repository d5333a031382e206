"""Dividing a sheet's rows among its outcomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from nmareport.network.names import name_key
from nmareport.reading.headers.columns import Column
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.sequences import filled_down, grouped
from nmareport.words import quoted

Labels = dict[Record, str]


@dataclass(frozen=True)
class Parts:
    rows: dict[str, list[Record]]  # under "" alone, if the rows are not divided
    dividers: list[str]  # what parts them, in words
    typed: set[str]  # their names before --rename


def parts_of(sheet: Sheet, rename: Mapping[str, str]) -> Parts:
    def renamed(name: str) -> str:
        return rename.get(name_key(name), name)

    dividers = _dividers(sheet, renamed)
    joined = {
        record: ", ".join(renamed(labels[record]) for labels in dividers.values() if labels.get(record))
        for record in sheet.records
    }
    groups = grouped(sheet.records, lambda record: name_key(renamed(joined[record]))).values()
    typed = {name for labels in (joined, *dividers.values()) for name in labels.values()}
    return Parts({renamed(joined[rows[0]]): rows for rows in groups}, list(dividers), typed)


def _dividers(sheet: Sheet, renamed: Callable[[str], str]) -> dict[str, Labels]:
    """Each thing that tells the rows' outcomes apart, in words, and what it calls each row."""
    dividers = {f"the column {quoted(column.label)}": _cells(sheet, column) for column in sheet.outcome_columns}

    def outcome_of(record: Record) -> object:
        return tuple(renamed(labels.get(record, "")) for labels in dividers.values())

    for column in sheet.time_columns:
        cells = _cells(sheet, column)
        times = {record: f"{column.header} {cell}" if cell.isdigit() else cell for record, cell in cells.items()}
        if repeated := _measured_again(sheet, times, outcome_of):
            dividers[f"the column {quoted(column.label)}"] = repeated
    if dividers or sheet.headers.choices.outcome is not None:
        return dividers
    if sections := _measured_again(sheet, _headings(sheet), outcome_of):
        return {"the headings between them": sections}
    if len({record.block for record in sheet.with_arms}) > 1:
        starts = [below for above, below in pairwise(sheet.records) if below.block > above.block]
        tables = {record: f"table {record.block}" for record in sheet.records}
        return {f"the headers, which come again above {sheet.place(starts)}": tables}
    return {}


def _cells(sheet: Sheet, column: Column) -> Labels:
    return {record: cell or "(blank)" for record, cell in sheet.carried_down(column).items()}


def _headings(sheet: Sheet) -> Labels:
    """The nearest row above that has one cell alone, if the first row is one."""
    rows = (list(filter(None, record.row.cells)) for record in sheet.records)
    headings = filled_down(cells[0] if len(cells) == 1 else "" for cells in rows)
    return dict(zip(sheet.records, headings, strict=True)) if all(headings) else {}


def _measured_again(sheet: Sheet, times: Labels, outcome_of: Callable[[Record], object]) -> Labels:
    """The times of those outcomes that some arm has twice. Trials may differ in length, which divides nothing."""
    treatments = sheet.headers.layouts[0].treatments

    def arm_of(record: Record) -> object:
        return outcome_of(record), sheet.trial_of[record], *(record[column] for column in treatments)

    arms = grouped(filter(times.__contains__, sheet.with_arms), arm_of).values()
    repeated = {outcome_of(rows[0]) for rows in arms if len({times[record] for record in rows}) > 1}
    return {record: time for record, time in times.items() if outcome_of(record) in repeated}
