"""Turns rows in any layout into one entry for each arm, with its numbers still as typed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.network.trials import Note, NoteKind
from nmareport.reading.layout import ArmColumns, Layout
from nmareport.reading.numbers import as_interval, as_level, code_key, is_missing, number_in, two_parts
from nmareport.reading.sheet import Answers, Record, Sheet, SheetColumn
from nmareport.sequences import grouped
from nmareport.settings.reading import Confirmation, ReadingSettings
from nmareport.words import quoted


class ArmEntry(NamedTuple):
    record: Record
    study: str
    treatment: str
    cells: dict[str, str]  # by role, without those that are missing
    arm: str  # its key in the layout
    is_baseline: bool  # whether the row's estimates are against this arm
    level: float  # of its interval, in per cent


@dataclass(frozen=True)
class Reading:
    """One outcome as it is being read. Each step adds to `notes` what it left out, merged or assumed."""

    sheet: Sheet
    layout: Layout
    settings: ReadingSettings
    notes: list[Note]

    def note(self, kind: NoteKind, message: str) -> None:
        self.notes.append(Note(kind, message))

    def place(self, entries: Iterable[ArmEntry]) -> str:
        return self.sheet.place(entry.record for entry in entries)

    def is_confirmed(self, kind: Confirmation, subject: str) -> bool:
        return any(name_key(text) == name_key(f"{kind}={subject}") for text in self.settings.confirm)

    def ask(self, text: str, answers: Answers, entries: Iterable[ArmEntry] = ()) -> InputError:
        return self.sheet.ask(text, answers, (entry.record for entry in entries))


def confirming(kind: Confirmation, subjects: Iterable[str]) -> dict[str, Any]:
    return {"confirm": [f"{kind}={subject}" for subject in dict.fromkeys(subjects)]}


def excluding(studies: Iterable[str]) -> dict[str, Any]:
    return {"exclude_study": list(dict.fromkeys(studies))}


def by_study(entries: Iterable[ArmEntry]) -> dict[str, list[ArmEntry]]:
    return grouped(entries, lambda entry: entry.study)


def by_row(entries: Iterable[ArmEntry]) -> dict[Record, list[ArmEntry]]:
    return grouped(entries, lambda entry: entry.record)


def read_entries(reading: Reading, records: Sequence[Record], studies: Mapping[Record, str]) -> list[ArmEntry]:
    layout, codes, entries = reading.layout, set(map(code_key, reading.settings.missing)), []
    for record, arm in ((record, arm) for record in records for arm in layout.arms):
        cells, level = _cells(record, arm)
        cells = {role: c for role, c in cells.items() if not (is_missing(c) or (codes and code_key(c) in codes))}
        name = arm.treatment if isinstance(arm.treatment, str) else record[arm.treatment]
        has_outcome = layout.form.lead in cells and set(cells.values()) != {"0"}
        is_padding = not cells if isinstance(arm.treatment, str) else is_missing(name) and not has_outcome
        if arm.is_baseline or not (layout.is_wide and is_padding):  # a row may have more arms than its study
            level = level or _level(reading, record)
            entries.append(ArmEntry(record, studies[record], name, cells, arm.key, arm.is_baseline, level))
    if layout.against:
        return [entry for pair in by_row(entries).values() for entry in _facing(reading, pair, layout.against)]
    return entries


def _facing(reading: Reading, pair: list[ArmEntry], against: SheetColumn) -> list[ArmEntry]:
    """Make the arm that is named under `against` the row's baseline. The effect moves, and the arms' sizes stay."""
    first, second = pair[0], pair[-1]
    baseline = first.record[against]
    if is_missing(baseline) or code_key(baseline) == code_key(second.treatment):
        return pair
    if code_key(baseline) != code_key(first.treatment):
        text = f"In {reading.place(pair)}, {quoted(baseline)} under {quoted(against.label)}"
        raise InputError(f"{text} is neither of the row’s treatments.")
    effect = {role: cell for role, cell in first.cells.items() if role != "total"}
    size = {role: cell for role, cell in first.cells.items() if role == "total"}
    return [
        second._replace(cells=second.cells | effect, is_baseline=False),
        first._replace(cells=size, is_baseline=True),
    ]


def _cells(record: Record, arm: ArmColumns) -> tuple[dict[str, str], float]:
    """Return the arm's cells by role, with those that hold several numbers parted, and any level that they state."""
    cells = {role: record[column] for role, column in arm.numbers.items()}
    for first, second in arm.sharing_a_cell:
        cells[first], cells[second] = two_parts(cells[first])
    if "non_events" in cells:
        events, others = number_in(cells["events"]), number_in(rest := cells.pop("non_events"))
        cells["total"] = rest if events is None or others is None else f"{events + others:.15g}"
    if "estimate" in cells and as_interval((parts := two_parts(cells["estimate"]))[1]):
        cells["estimate"], cells["interval"] = parts
    if "interval" not in cells or not (interval := as_interval(cells["interval"])):
        return cells, 0
    del cells["interval"]
    return cells | {"lower": interval.lower, "upper": interval.upper}, float(interval.level or 0)


def _level(reading: Reading, record: Record) -> float:
    column = reading.layout.level_column
    if column is None or is_missing(record[column]):
        return reading.layout.level
    if level := as_level(record[column]):
        return level
    text = f"The column {quoted(column.label)} gives each interval’s confidence level, but not in"
    raise InputError(f"{text} {reading.sheet.place([record])}. Write the two-sided level there, as in 95.")
