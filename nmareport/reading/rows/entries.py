"""From rows in any layout to one entry per arm, with its numbers still as typed."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.reading.headers.forms import CONTRASTS
from nmareport.reading.headers.layout import ArmColumns, Layout
from nmareport.reading.headers.vocabulary import Role, is_percentage
from nmareport.reading.numbers import as_interval, is_missing, two_parts
from nmareport.reading.rows.agreement import Candidates, agreed_names, agreed_numbers, refuse_to_choose
from nmareport.reading.rows.studies import Studies
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.settings import option
from nmareport.words import quoted

USUAL_LEVEL = 95.0
_LEVEL = re.compile(r"(?<![\d.])(80|9\d(?:\.\d)?)(?!\d)")
_LONGEST_UNIT = 30


class Entry(NamedTuple):
    number: int  # of its row
    study: str
    treatment: str
    cells: dict[Role, str]  # without those that are missing
    is_baseline: bool = False  # the arm that the row's estimates are against
    level: float = USUAL_LEVEL  # of its interval, in per cent

    @property
    def as_typed(self) -> tuple[str, ...]:
        return self.treatment, *self.cells.values()


def read_entries(
    sheet: Sheet, layout: Layout, records: Sequence[Record], studies: Studies
) -> tuple[list[Entry], dict[str, str]]:
    """With the headers that were read as each role."""
    _refuse_uneven_treatment_columns(layout.arms)
    _refuse_percentages(sheet, layout)
    headers: dict[str, list[str]] = defaultdict(list)
    if studies.header:
        headers["study"].append(studies.header)
    by_arm = [_arm_entries(layout, arm, records, studies.of, headers) for arm in layout.arms]
    by_row = [list(row) for row in zip(*by_arm, strict=True)]
    if layout.wide:
        by_row = [[e for e, arm in zip(row, layout.arms, strict=True) if not _is_padding(e, arm)] for row in by_row]
    entries = [entry for row in by_row for entry in row]

    if len(layout.arms) > 2 and not layout.arms[0].name:
        _check_numbers_of_arms(sheet, records, by_row)
    if len(layout.arms) == 2 and not studies.header and not sheet.found.headers.comment:
        _refuse_comparisons_without_studies(sheet, layout, by_row)
    if not layout.wide:
        _refuse_arm_numbers(layout.arms[0], entries)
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
        used[arm.name_role if arm.name_role and role == "treatment" else role].append(header)
        columns[role] = candidates[header]
        if (first := read.setdefault(header, role)) != role:  # two numbers in each cell
            parts = [two_parts(cell) for cell in candidates[header]]
            columns[first], columns[role] = [part[0] for part in parts], [part[1] for part in parts]
    treatments = columns.pop("treatment", [arm.name] * len(records))
    limits = " ".join(field.stem for role in ("lower", "interval") for field in arm.fields.get(role, []))  # type: ignore[call-overload]
    level = float(found[1]) if (found := _LEVEL.search(limits)) else USUAL_LEVEL
    entries = []
    for position, (record, treatment) in enumerate(zip(records, treatments, strict=True)):
        cells = {role: column[position] for role, column in columns.items() if not is_missing(column[position])}
        entry = Entry(record.number, studies[record], treatment, cells, arm.is_baseline, level)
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


def _refuse_percentages(sheet: Sheet, layout: Layout) -> None:
    above = dict(enumerate(sheet.found.above))
    for column in (column for arm in layout.arms for column in arm.columns("events")):
        unit = above.get(column.index, "")
        if len(unit) < _LONGEST_UNIT and is_percentage(unit):
            raise InputError(
                f"The column {quoted(column.label)} is under {quoted(unit)}, so it seems to hold percentages, and the "
                "events must be numbers of patients. Work out the numbers or, if they are, delete that cell."
            )


def _refuse_uneven_treatment_columns(arms: list[ArmColumns]) -> None:
    """With a name and a code for one arm and only a code for another, one treatment could be read as two."""
    unsettled = [arm for arm in arms if "treatment" in arm.fields and not arm.fields["treatment"][0].chosen]
    if len({len(arm.fields["treatment"]) for arm in unsettled}) > 1:
        arm = max(unsettled, key=lambda arm: len(arm.fields["treatment"]))
        role = arm.name_role if arm.name_role and not arm.suffix else f"treatment{arm.suffix}"
        refuse_to_choose(role, [column.label for column in arm.columns("treatment")])


def _check_numbers_of_arms(sheet: Sheet, records: Sequence[Record], by_row: list[list[Entry]]) -> None:
    for column in sheet.found.headers.with_role("arms"):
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
    if layout.arms[0].name_role:
        raise InputError(
            f"No header says which column holds the study, which shows the comparisons that share a trial. {remedy}"
        )
    for above, below in pairwise(by_row):
        if {entry.as_typed for entry in above} & {e.as_typed for e in below if layout.form.lead in e.cells}:
            raise InputError(
                f"The same arm is in {sheet.found.table.place([above[0].number, below[0].number])}, as if they were "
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
