"""From rows in any layout to one entry per arm, with its numbers still as typed."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

from nmareport.errors import InputError
from nmareport.reading.headers.columns import MEANINGS
from nmareport.reading.headers.layout import CONTRASTS, ArmColumns, Layout
from nmareport.reading.headers.vocabulary import Role
from nmareport.reading.numbers import as_interval, has_digit, is_missing, two_parts
from nmareport.reading.rows.agreement import Candidates, agreed_names, agreed_numbers, refuse_to_choose
from nmareport.reading.sheets.body import Record
from nmareport.words import quoted

USUAL_LEVEL = 95.0
_LEVEL = re.compile(r"(?<![\d.])(80|9\d(?:\.\d)?)(?!\d)")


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


def read_entries(
    layout: Layout,
    records: Sequence[Record],
    study_header: str | None,
    studies: Mapping[Record, str],
    levels: Mapping[Record, float],
) -> tuple[list[Entry], dict[str, str]]:
    """With the headers that were read as each role."""
    _refuse_uneven_treatment_columns(layout)
    headers: dict[str, list[str]] = defaultdict(list)
    if study_header:
        headers["study"].append(study_header)
    by_arm = [_arm_entries(layout, arm, records, studies, levels, headers) for arm in layout.arms]
    in_rows = (pair for row in zip(*by_arm, strict=True) for pair in zip(row, layout.arms, strict=True))
    entries = [entry for entry, arm in in_rows if not (layout.wide and _is_padding(entry, arm))]
    return entries, {role: ", ".join(labels) for role, labels in headers.items()}


def _arm_entries(
    layout: Layout,
    arm: ArmColumns,
    records: Sequence[Record],
    studies: Mapping[Record, str],
    levels: Mapping[Record, float],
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
        entry = Entry(record, studies[record], treatment, cells, arm.is_baseline, levels.get(record, level))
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


def _refuse_uneven_treatment_columns(layout: Layout) -> None:
    """With a name and a code for one arm and only a code for another, one treatment could be read as two."""
    unsettled = [arm for arm in layout.arms if "treatment" in arm.fields and not arm.fields["treatment"][0].chosen]
    if len({len(arm.fields["treatment"]) for arm in unsettled}) > 1:
        arm = max(unsettled, key=lambda arm: len(arm.fields["treatment"]))
        role = f"treatment{arm.suffix}" if arm.suffix else layout.naming_role(arm)
        refuse_to_choose(role, [column.label for column in arm.columns("treatment")])
