"""From rows in any layout to one entry per arm, with its numbers still as typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter, eq
from typing import NamedTuple, NoReturn, TypeVar

from nmareport.errors import InputError
from nmareport.reading.headers.columns import MEANINGS
from nmareport.reading.headers.layout import CONTRASTS, ArmColumns, Layout
from nmareport.reading.headers.vocabulary import Role, is_percentage
from nmareport.reading.numbers import as_interval, has_digit, is_missing, number_in, two_parts
from nmareport.reading.rows.agreement import Candidates, agreed_names, agreed_numbers, refuse_to_choose
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.settings import option
from nmareport.words import quoted

USUAL_LEVEL = 95.0
_LEVEL = re.compile(r"(?<![\d.])(80|9\d(?:\.\d)?)(?!\d)")
_LONGEST_UNIT = 30

T = TypeVar("T")


class Entry(NamedTuple):
    record: Record
    study: str
    treatment: str
    cells: dict[Role, str]  # without those that are missing
    is_baseline: bool = False  # the arm that the row's estimates are against
    level: float = USUAL_LEVEL  # of its interval, in per cent

    @property
    def number(self) -> int:
        return self.record.number

    @property
    def as_typed(self) -> tuple[str, ...]:
        return self.treatment, *self.cells.values()


def grouped(items: Iterable[T], attribute: str) -> dict[str, list[T]]:
    """By study or by treatment, in the order of the file."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(attrgetter(attribute)(item), []).append(item)
    return groups


def read_entries(
    sheet: Sheet, layout: Layout, records: Sequence[Record], study_header: str | None, studies: Mapping[Record, str]
) -> tuple[list[Entry], dict[str, str]]:
    """With the headers that were read as each role."""
    _refuse_uneven_treatment_columns(layout)
    _refuse_percentages(sheet, layout)
    headers: dict[str, list[str]] = defaultdict(list)
    if study_header:
        headers["study"].append(study_header)
    by_arm = [_arm_entries(layout, arm, records, studies, headers) for arm in layout.arms]
    by_row = [list(row) for row in zip(*by_arm, strict=True)]
    if layout.wide:
        by_row = [[e for e, arm in zip(row, layout.arms, strict=True) if not _is_padding(e, arm)] for row in by_row]
    entries = [entry for row in by_row for entry in row]

    if len(layout.arms) > 2 and not layout.arms[0].name:
        _check_numbers_of_arms(sheet, records, by_row)
    if len(layout.arms) == 2 and not study_header and not sheet.headers.comment:
        _refuse_comparisons_without_studies(sheet, layout, by_row)
    if not layout.wide:
        _refuse_arm_numbers(layout.arms[0], entries)
        _refuse_whole_trials_numbers(sheet, layout.arms[0], records)
    return entries, {role: ", ".join(labels) for role, labels in headers.items()}


def _arm_entries(
    layout: Layout,
    arm: ArmColumns,
    records: Sequence[Record],
    studies: Mapping[Record, str],
    used: dict[str, list[str]],
) -> list[Entry]:
    """One arm's, in each record. The headers that were read are added to `used`."""
    columns: dict[Role, list[str]] = {}
    read: dict[str, Role] = {}
    for role in sorted(arm.fields, key=lambda role: (role != "treatment", role != layout.form.lead)):
        candidates: Candidates = {c.label: [record[c] for record in records] for c in arm.columns(role)}
        header = (agreed_names if role == "treatment" else agreed_numbers)(role + arm.suffix, candidates)
        used[layout.naming_role(arm) if role == "treatment" else role].append(header)
        columns[role] = candidates[header]
        if (first := read.setdefault(header, role)) != role:  # two numbers in each cell
            parts = [two_parts(cell) for cell in candidates[header]]
            if not any(second for _, second in parts) and any(map(has_digit, candidates[header])):
                _refuse_one_number(header, first, role)
            columns[first], columns[role] = [part[0] for part in parts], [part[1] for part in parts]
    treatments = columns.pop("treatment", [arm.name] * len(records))
    limits = " ".join(field.stem for field in (*arm.fields.get("lower", []), *arm.fields.get("interval", [])))
    level = float(found[1]) if (found := _LEVEL.search(limits)) else USUAL_LEVEL
    entries = []
    for position, (record, treatment) in enumerate(zip(records, treatments, strict=True)):
        cells = {role: column[position] for role, column in columns.items() if not is_missing(column[position])}
        entry = Entry(record, studies[record], treatment, cells, arm.is_baseline, level)
        entries.append(_with_interval_parted(entry) if layout.form is CONTRASTS else entry)
    return entries


def _with_interval_parted(entry: Entry) -> Entry:
    cells = dict(entry.cells)
    estimate, beside = two_parts(cells.get("estimate", ""))
    if as_interval(beside):
        cells |= {"estimate": estimate, "interval": beside}
    if not (interval := as_interval(cells.get("interval", ""))):
        return entry
    del cells["interval"]
    cells |= {"lower": interval.lower, "upper": interval.upper}
    return entry._replace(cells=cells, level=float(interval.level or entry.level))


def _is_padding(entry: Entry, arm: ArmColumns) -> bool:
    """Whether the cells stand for an arm that the study does not have."""
    if arm.name:
        return not entry.cells
    has_outcome = entry.cells.keys() & {"events", "mean", "median", "estimate"} and set(entry.cells.values()) != {"0"}
    return is_missing(entry.treatment) and not has_outcome and not arm.is_baseline


def _refuse_one_number(header: str, first: Role, second: Role) -> NoReturn:
    first_meaning, second_meaning = (MEANINGS.get(role, f"the {role}") for role in (first, second))
    roles = "se=HEADER, or with lower= and upper=" if first == "estimate" else f"{second}=HEADER"
    raise InputError(
        f"The column {quoted(header)} has one number in each cell, so it cannot hold both {first_meaning} and "
        f"{second_meaning}. Name the other column with --column {roles}, or add it."
    )


def _refuse_whole_trials_numbers(sheet: Sheet, arm: ArmColumns, records: Sequence[Record]) -> None:
    """A count that is the same on a trial's rows, and is the sum of another column over them, is not an arm's."""
    trials = [rows for rows in sheet.trials(records) if rows[1:]]
    # Equal arms' events can add up to their size by chance. An `n` beside `N` may not be the events, though.
    unread = [c for c in sheet.headers.columns if c not in arm.columns(*arm.fields) or c.header == "n"]
    for role in (role for role in arm.fields if role in ("events", "total", "person_time")):
        column = arm.columns(role)[0]
        if any(row[column] not in ("", rows[0][column]) for rows in trials for row in rows):
            continue
        wholes = [number_in(rows[0][column]) for rows in trials]
        for other in unread if len(set(wholes)) > 1 else ():
            sums = (sum(number_in(row[other]) or 0 for row in rows) for rows in trials)
            if other != column and all(map(eq, wholes, sums)):
                raise InputError(
                    f"The column {quoted(column.label)} is the whole trial’s: in every study it is the sum of "
                    f"{quoted(other.label)}. Give each arm’s own, with {option('--column', f'{role}={other.label}')}."
                )


def _refuse_percentages(sheet: Sheet, layout: Layout) -> None:
    above = dict(enumerate(sheet.above))
    for column in (column for arm in layout.arms for column in arm.columns("events")):
        unit = above.get(column.index, "")
        if len(unit) < _LONGEST_UNIT and is_percentage(unit):
            raise InputError(
                f"The column {quoted(column.label)} is under {quoted(unit)}, so it seems to hold percentages, and the "
                "events must be numbers of patients. Work out the numbers or, if they are, delete that cell."
            )


def _refuse_uneven_treatment_columns(layout: Layout) -> None:
    """With a name and a code for one arm and only a code for another, one treatment could be read as two."""
    unsettled = [arm for arm in layout.arms if "treatment" in arm.fields and not arm.fields["treatment"][0].chosen]
    if len({len(arm.fields["treatment"]) for arm in unsettled}) > 1:
        arm = max(unsettled, key=lambda arm: len(arm.fields["treatment"]))
        role = f"treatment{arm.suffix}" if arm.suffix else layout.naming_role(arm)
        refuse_to_choose(role, [column.label for column in arm.columns("treatment")])


def _check_numbers_of_arms(sheet: Sheet, records: Sequence[Record], by_row: list[list[Entry]]) -> None:
    for column in sheet.headers.with_role("arms"):
        wrong = [
            record
            for record, row in zip(records, by_row, strict=True)
            if record[column].isdigit() and record[column].lstrip("0") != str(len(row))
        ]
        if wrong:
            raise InputError(
                f"The number of arms under {quoted(column.label)} is not the number filled in, in "
                f"{sheet.place(wrong)}. Correct it, or write NA for the arms that a study does not have."
            )


def _refuse_comparisons_without_studies(sheet: Sheet, layout: Layout, by_row: list[list[Entry]]) -> None:
    remedy = "Add a column headed study, or name it with --column study=HEADER."
    if layout.is_pair:
        raise InputError(
            f"No header says which column holds the study, which shows the comparisons that share a trial. {remedy}"
        )
    for above, below in pairwise(by_row):
        if {entry.as_typed for entry in above} & {e.as_typed for e in below if layout.form.lead in e.cells}:
            raise InputError(
                f"The same arm is in {sheet.place([above[0].record, below[0].record])}, as if they were "
                f"comparisons from one trial, but no header says which column holds the study. {remedy}"
            )


def _refuse_arm_numbers(arm: ArmColumns, entries: list[Entry]) -> None:
    """A column headed `arm` that counts 1, 2, 3 in every study does not name treatments."""
    field = arm.fields["treatment"][0]
    if field.chosen or field.roles != ("group",):
        return
    seen: Counter[str] = Counter()
    for entry in entries:
        seen[entry.study] += 1
        places = (str(seen[entry.study]), chr(ord("a") + (seen[entry.study] - 1) % 26))
        if entry.treatment.casefold().removeprefix("arm").strip() not in places:
            return
    if field.stem.casefold() != "node":
        label = field.column.label
        raise InputError(
            f"The column {quoted(label)} seems to number each study's arms, and no other header says which column "
            f"holds the treatment. Name it with --column treatment=HEADER, or confirm this one with "
            f"{option('--column', f'treatment={label}')}."
        )
