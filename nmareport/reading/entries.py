"""From rows in any layout to one entry per arm, with its counts still as typed."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.network.trials import Note
from nmareport.reading.agreement import Candidates, agreed_counts, agreed_names, refuse_to_choose
from nmareport.reading.body import Record, read_body
from nmareport.reading.counts import is_missing
from nmareport.reading.headers import role_of
from nmareport.reading.layout import ArmColumns, Column
from nmareport.reading.locate import Located
from nmareport.reading.phrases import listing, option, quoted
from nmareport.reading.studies import study_names


class Entry(NamedTuple):
    number: int  # of its row
    study: str
    treatment: str
    events: str
    total: str


@dataclass(frozen=True)
class Entries:
    entries: list[Entry]
    layout: str
    columns: dict[str, str]


def read_entries(found: Located, notes: list[Note]) -> Entries:
    layout = found.layout
    rows = read_body(found, notes)
    records = [record for record in rows if record.has_arms]
    if not records:
        raise InputError("There are headers, but no data below them.")
    study_header, studies = study_names(found, rows, notes)
    _refuse_uneven_treatment_columns(layout.arms)
    headers: dict[str, list[str]] = defaultdict(list)
    by_arm = [_arm_cells(arm, records, headers) for arm in layout.arms]

    by_row = []
    for position, (record, study) in enumerate(zip(records, studies, strict=True)):
        row = [Entry(record.number, study, *cells[position]) for cells in by_arm]
        if layout.wide:
            row = [entry for entry, arm in zip(row, layout.arms, strict=True) if not _is_padding(entry, arm)]
        by_row.append(row)
    entries = [entry for row in by_row for entry in row]

    if layout.wide and not layout.arms[0].name:
        _check_numbers_of_arms(found, records, by_row)
    if study_header is None and "comment" not in layout.others and len(layout.arms) == 2:
        _refuse_comparisons_without_studies(found, by_row)
    if not layout.wide:
        _refuse_arm_numbers(layout.arms[0].treatment[0], entries)
    used = {entry.number for entry in entries}
    _note_the_unread(found, [record.number for record in rows if record.number not in used], notes)

    per_comparison = len(layout.arms) == 2 and len({study.casefold() for study in studies}) < len(studies)
    columns = {"study": study_header} if study_header else {}
    if not study_header and any(record.cells[c.index] for c in layout.others.get("comment", []) for record in records):
        columns["study"] = layout.others["comment"][0].label
    columns |= {role: ", ".join(labels) for role, labels in headers.items()}
    if layout.arms[0].name:
        names = listing([quoted(arm.name) for arm in layout.arms])
        # With no gaps, the headers could as well be positions, such as a first and a second arm.
        kind = "warning" if len(entries) == len(records) * len(layout.arms) else "info"
        notes.append(Note(kind, f"No column names the treatments, so they were taken from the headers: {names}."))
    unit = "comparison" if per_comparison else "study" if layout.wide else "arm"
    return Entries(entries, f"one row per {unit}", columns)


def _arm_cells(arm: ArmColumns, records: list[Record], headers: dict[str, list[str]]) -> list[tuple[str, str, str]]:
    """One arm's treatment, events and total in each record. The headers used are added to `headers`."""
    cells = {"treatment": [arm.name] * len(records)}
    for role, columns in (("treatment", arm.treatment), ("events", arm.events), ("total", arm.total)):
        if columns:
            candidates: Candidates = {c.label: [record.cells[c.index] for record in records] for c in columns}
            header = (agreed_names if role == "treatment" else agreed_counts)(role + arm.suffix, candidates)
            headers[role].append(header)
            cells[role] = candidates[header]
    return list(zip(cells["treatment"], cells["events"], cells["total"], strict=True))


def _is_padding(entry: Entry, arm: ArmColumns) -> bool:
    """Whether the cells stand for an arm that the study does not have."""
    if arm.name:
        return is_missing(entry.events) and is_missing(entry.total)
    return is_missing(entry.treatment) and (is_missing(entry.events) or entry.events == entry.total == "0")


def _refuse_uneven_treatment_columns(arms: list[ArmColumns]) -> None:
    """With a name and a code for one arm and only a code for another, one treatment could be read as two."""
    open_arms = [arm for arm in arms if arm.treatment and not arm.treatment[0].chosen]
    if len({len(arm.treatment) for arm in open_arms}) > 1:
        arm = max(open_arms, key=lambda arm: len(arm.treatment))
        refuse_to_choose(f"treatment{arm.suffix}", [column.label for column in arm.treatment])


def _check_numbers_of_arms(found: Located, records: list[Record], by_row: list[list[Entry]]) -> None:
    if len(found.layout.arms) == 2:  # a comparison may come from a study of any size
        return
    for column in found.layout.others.get("arms", []):
        wrong = [
            record.number
            for record, row in zip(records, by_row, strict=True)
            if record.cells[column.index].isdigit() and record.cells[column.index].lstrip("0") != str(len(row))
        ]
        if wrong:
            raise InputError(
                f"The number of arms under {quoted(column.label)} is not the number filled in, in "
                f"{found.table.place(wrong)}. Correct it, or write NA for the arms that a study does not have."
            )


def _refuse_comparisons_without_studies(found: Located, by_row: list[list[Entry]]) -> None:
    for above, below in pairwise(by_row):
        shared = {entry[2:] for entry in above} & {entry[2:] for entry in below if not is_missing(entry.events)}
        if shared:
            raise InputError(
                f"The same arm is in {found.table.place([above[0].number, below[0].number])}, as if they were "
                "comparisons from one trial, but no header says which column holds the study. Add a column headed "
                "study, or name it with --column study=HEADER."
            )


def _refuse_arm_numbers(column: Column, entries: list[Entry]) -> None:
    """A column headed `arm` that counts 1, 2, 3 in every study does not name treatments."""
    if column.chosen or role_of(column.label) != "group":
        return
    seen: Counter[str] = Counter()
    for entry in entries:
        seen[entry.study] += 1
        if entry.treatment.casefold().removeprefix("arm").strip() not in (
            str(seen[entry.study]),
            chr(ord("a") + (seen[entry.study] - 1) % 26),
        ):
            return
    raise InputError(
        f"The column {quoted(column.label)} seems to number each study's arms, and no other header says which column "
        f"holds the treatment. Name it with --column treatment=HEADER, or confirm this one with "
        f"{option('--column', f'treatment={column.label}')}."
    )


def _note_the_unread(found: Located, numbers: list[int], notes: list[Note]) -> None:
    if numbers:
        notes.append(Note("left-out", f"No arm was found in {found.table.place(numbers)}."))
    if labels := [quoted(column.label) for column in found.layout.passed_over]:
        message = (
            f"The counts were not read from {listing(labels, last='or')}. "
            "If an arm or the intended outcome is there, correct its headers or name them with --column."
        )
        notes.append(Note("warning", message))
