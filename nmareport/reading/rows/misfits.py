"""Refusing columns whose cells, or whose neighbours, show that they are not what their headers say."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from operator import eq

from nmareport.errors import InputError
from nmareport.outcomes.scales import SCALES, Measure
from nmareport.reading.headers.layout import BINARY, MEANS, ArmColumns, Layout
from nmareport.reading.headers.vocabulary import is_percentage, letters, measure_named, roles_of
from nmareport.reading.numbers import is_missing, number_in
from nmareport.reading.rows.entries import Entry
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.sequences import grouped
from nmareport.settings import option
from nmareport.words import quoted, quoted_list

_LONGEST_UNIT = 30
_UNIT_HEADERS = ("unit", "units", "timeunit")
_RANGES = ("iqr", "range")


def refuse_misfits(
    sheet: Sheet, layout: Layout, records: list[Record], entries: list[Entry], has_studies: bool
) -> None:
    _refuse_percentages(sheet, layout)
    rows = grouped(entries, lambda entry: entry.record)
    if not layout.wide:
        _refuse_arm_numbers(layout.arms[0], entries)
        _refuse_whole_trials_numbers(sheet, layout.arms[0], records)
    elif len(layout.arms) > 2 and not layout.arms[0].name:
        _check_numbers_of_arms(sheet, records, rows)
    elif len(layout.arms) == 2 and not has_studies and not sheet.headers.comment:
        _refuse_comparisons_without_studies(sheet, layout, rows)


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


def _check_numbers_of_arms(sheet: Sheet, records: Sequence[Record], rows: Mapping[Record, list[Entry]]) -> None:
    for column in sheet.headers.with_role("arms"):
        wrong = [
            record
            for record in records
            if record[column].isdigit() and record[column].lstrip("0") != str(len(rows.get(record, [])))
        ]
        if wrong:
            raise InputError(
                f"The number of arms under {quoted(column.label)} is not the number filled in, in "
                f"{sheet.place(wrong)}. Correct it, or write NA for the arms that a study does not have."
            )


def _refuse_comparisons_without_studies(sheet: Sheet, layout: Layout, rows: Mapping[Record, list[Entry]]) -> None:
    remedy = "Add a column headed study, or name it with --column study=HEADER."
    if layout.is_pair:
        raise InputError(
            f"No header says which column holds the study, which shows the comparisons that share a trial. {remedy}"
        )
    for above, below in pairwise(rows.values()):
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


def refuse_other_statistics(entries: Sequence[Entry], sheet: Sheet, layout: Layout, measure: Measure) -> None:
    """Where a further column says `median`, `SE`, `OR` or a unit. Choosing the leading column overrules it."""
    lead = layout.leads[0]
    if layout.form is BINARY or any(field.chosen for field in layout.leads):
        return
    records = list(dict.fromkeys(entry.record for entry in entries if layout.form.lead in entry.cells))
    read = {*sheet.headers.studies, *layout.columns}
    for column in (column for column in sheet.headers.columns if column.header and column not in read):
        cells = {record: record[column] for record in records if not is_missing(record[column])}
        kinds = {letters(cell): cell for cell in cells.values()}
        verdicts = {cell: _is_what_is_read(cell, layout, measure) for cell in set(cells.values())}
        if letters(column.header) in _UNIT_HEADERS and len(kinds) > 1 and measure in ("md", "irr"):
            finding = f"gives several units: {quoted_list(kinds.values(), 10)}"
        elif False in verdicts.values() and None not in verdicts.values() and not sheet.is_in_margin(column):
            others = {record: cell for record, cell in cells.items() if not verdicts[cell]}
            finding = f"says {quoted_list(dict.fromkeys(others.values()), 10, 'or')} in {sheet.place(others)}"
        else:
            continue
        suffix = "" if layout.is_pair else next(arm.suffix for arm in layout.arms if arm.columns(layout.form.lead))
        role = layout.form.lead + suffix
        raise InputError(
            f"The column {quoted(column.label)} {finding}, so the numbers do not all seem to be what --measure "
            f"{measure} needs. Convert them, or keep some rows with {option('--where', f'{column.label}=VALUE')}. "
            f"If they are converted already, say so with {option('--column', f'{role}={lead.column.label}')}."
        )


def _is_what_is_read(cell: str, layout: Layout, measure: Measure) -> bool | None:
    """None if the cell names no statistic."""
    if layout.form is not MEANS:
        named = measure_named(cell)
        return named and SCALES[named] == SCALES[measure]
    if letters(cell) in _RANGES:
        return False
    roles = roles_of(cell) if len(cell) > 1 else ()  # Y and M are yes and male
    if not roles or not set(roles) <= {"mean", "median", "sd", "se", "interval", "variance"}:
        return None
    return "median" not in roles and all(role in layout.arms[0].fields for role in roles)
