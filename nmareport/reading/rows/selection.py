"""What is left out of the network, by request or because it cannot be analysed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from nmareport.errors import InputError, UnknownName
from nmareport.network.graph import links, reachable
from nmareport.network.names import find_name, name_key
from nmareport.network.trials import Network, Note
from nmareport.reading.arms.placed import Placed, by_study
from nmareport.reading.headers.columns import Column, find_column
from nmareport.reading.headers.layout import Layout
from nmareport.reading.rows.entries import Entry
from nmareport.reading.rows.spelling import code_key
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.settings import Condition, Settings, parse_condition
from nmareport.words import LISTED, count, did_you_mean, quoted, quoted_list, sentence

_MOST_VALUES_OF_A_FILTER = 12


class Reasons:
    """The authors' reasons, by the study, treatment or column that each is for."""

    def __init__(self, settings: Settings) -> None:
        self._reasons = {name_key(name): text for name, text in settings.reason.items()}

    def note(self, statement: str, subject: str) -> Note:
        reason = self.of(subject)
        return Note("left-out", f"{statement}. Reason: {sentence(reason)}" if reason else f"{statement}.")

    def of(self, subject: str) -> str:
        return self._reasons.get(name_key(subject), "")


def visible(
    sheet: Sheet,
    layout: Layout,
    records: list[Record],
    studies: Mapping[Record, str],
    choice: str | None,
    notes: list[Note],
) -> list[Record]:
    """Without the rows that are hidden or struck through, if so chosen: they may be retracted, or only filtered."""
    of_arms = {column.index for column in (*layout.treatments, *layout.numbers)}
    of_studies = {column.index for column in sheet.found.headers.studies}
    struck_studies = {studies[record] for record in records if record.row.struck & of_studies}
    concealed = [r for r in records if r.row.hidden or r.row.struck & of_arms or studies[r] in struck_studies]
    if not concealed:
        return records
    what = f"{sheet.place(concealed)} ({quoted_list(dict.fromkeys(studies[record] for record in concealed), LISTED)})"
    if choice is None:
        raise InputError(
            f"Some data are hidden, filtered out or struck through: {what}. "
            "Give --hidden-rows drop to leave those rows out, or --hidden-rows keep to analyse them."
        )
    if choice == "keep":
        notes.append(Note("info", f"Rows that are hidden or struck through were analysed, as asked: {what}."))
        return records
    notes.append(Note("left-out", f"Rows that are hidden or struck through were left out, as asked: {what}."))
    dropped = set(concealed)
    return [record for record in records if record not in dropped]


def _cells(sheet: Sheet, column: Column) -> dict[Record, str]:
    """What is typed on a trial's first row alone holds for all its rows."""
    trials = defaultdict(list)
    for record in sheet.records:
        trials[sheet.trial_of[record]].append(record)
    cells = {}
    for first, *others in trials.values():
        is_shared = not any(record[column] for record in others)
        cells |= {record: first[column] if is_shared else record[column] for record in (first, *others)}
    return cells


def _meeting(sheet: Sheet, condition: Condition) -> set[Record]:
    column = find_column(sheet.found.headers.columns, condition.column, "--where")
    cells = _cells(sheet, column)
    present = {code_key(cells[record]): cells[record] for record in sheet.with_arms}
    for value in condition.values:
        if code_key(value) not in present:
            hint = did_you_mean(value, present.values()) or f"It has {quoted_list(present.values(), 20)}."
            message = f"--where: the column {quoted(column.label)} has no value {quoted(value)}. {hint}"
            raise UnknownName(message, "--where", value)
    wanted = set(map(code_key, condition.values))
    return {record for record, cell in cells.items() if (code_key(cell) in wanted) == condition.keeps}


def meets_conditions(sheet: Sheet, records: Iterable[Record], where: Sequence[str]) -> bool:
    """Whether any of the rows meets them all."""
    return bool(set(records).intersection(*(_meeting(sheet, parse_condition(text)) for text in where)))


def filtered(
    sheet: Sheet, records: list[Record], studies: Mapping[Record, str], settings: Settings, notes: list[Note]
) -> list[Record]:
    """By --where."""
    kept = records
    for text in settings.where:
        condition = parse_condition(text)
        meeting = _meeting(sheet, condition)
        rule = f"{condition.column} is {quoted_list(condition.values, word='or')}"
        rule = rule if condition.keeps else f"{condition.column} is not {quoted_list(condition.values, word='or')}"
        if meeting.issuperset(records):
            is_outcome = not meeting.issuperset(sheet.with_arms) and _picks_outcome(sheet, condition)
            message = f"In every row of this outcome {rule}, so that condition left nothing out."
            notes.append(Note("info" if is_outcome else "warning", message))
            continue
        before, kept = kept, [record for record in kept if record in meeting]
        if not kept:
            raise InputError(
                f"--where leaves no row of this outcome: {rule} in none{' of the rest' * (before != records)}."
            )
        remaining = {studies[record] for record in kept}
        touched = dict.fromkeys(studies[record] for record in before if record not in meeting)
        statement = f"Only rows where {rule} were analysed"
        if whole := [study for study in touched if study not in remaining]:
            statement += f", which left out {count(len(whole), 'study')}: {quoted_list(whole, LISTED)}"
        if partly := [study for study in touched if study in remaining]:
            statement += f"; some rows were left out of {quoted_list(partly, LISTED)}"
        notes.append(Reasons(settings).note(statement, condition.column))
    return kept


def _picks_outcome(sheet: Sheet, condition: Condition) -> bool:
    headers = sheet.found.headers
    dividing = [*headers.with_role("outcome"), *headers.with_role("time_point"), *(headers.choices.outcome or ())]
    return find_column(headers.columns, condition.column, "--where") in dividing


def possible_filters(sheet: Sheet, unusable: set[Column]) -> dict[str, tuple[str, ...]]:
    """The columns that put whole trials into a few groups, and their values."""
    found = {}
    for column in sheet.found.headers.columns:
        if column.header and column not in unusable:
            cells = _cells(sheet, column)
            pairs = {(sheet.trial_of[record], cells[record]) for record in sheet.with_arms}
            values = sorted({value for _, value in pairs} - {""})
            if 1 < len(values) <= _MOST_VALUES_OF_A_FILTER and len(pairs) == len({trial for trial, _ in pairs}):
                found[column.label] = tuple(values)
    return found


def excluded(
    typed: Sequence[str], spellings: Mapping[str, str], noun: str, reasons: Reasons, notes: list[Note]
) -> set[str]:
    """The studies or the treatments. `spellings` takes each name, as typed or as renamed, to the one in use."""
    by_reason: dict[str, dict[str, str]] = defaultdict(dict)
    for name in typed:
        by_reason[reasons.of(name)][spellings[find_name(name, spellings, f"--exclude-{noun}")]] = name
    for group in by_reason.values():
        notes.append(
            reasons.note(
                f"Left out {count(len(group), noun)}, as asked: {quoted_list(group, LISTED)}",
                next(iter(group.values())),
            )
        )
    return {name for group in by_reason.values() for name in group}


def lone_arm_note(studies: list[str]) -> Note:
    message = f"Left out {count(len(studies), 'study')} with only one arm to analyse"
    return Note("left-out", f"{message}: {quoted_list(studies, LISTED)}.")


def without_lone_arms(arms: list[Placed], entries: list[Entry], notes: list[Note]) -> list[Placed]:
    """Also names each treatment of `entries` that is no longer in the network."""
    studies = by_study(arms)
    if lone := [name for name, placed in studies.items() if len(placed) == 1]:
        notes.append(lone_arm_note(lone))
    kept = [placed for placed in arms if len(studies[placed.arm.study]) > 1]
    remaining = {placed.arm.treatment for placed in kept} | {""}
    if lost := dict.fromkeys(entry.treatment for entry in entries if entry.treatment not in remaining):
        notes.append(Note("left-out", f"No study is left of {quoted_list(lost, LISTED, 'or')}."))
    return kept


def part_connected_to(network: Network, treatment: str) -> Network:
    found = next((name for name in network.treatments if name_key(name) == name_key(treatment)), None)
    if found is None:
        raise InputError(f"No study of {quoted(treatment)} is left, so nothing can be compared with it.")
    part = reachable(links([arm.treatment for arm in arms] for arms in network.studies.values()), found)
    lost = [name for name in network.treatments if name not in part]
    if not lost:
        return network
    studies = [study for study, arms in network.studies.items() if arms[0].treatment not in part]
    message = (
        f"No study links {quoted_list(lost, LISTED, 'or')} to {quoted(found)}, so they were left out, "
        f"with {count(len(studies), 'study')}: {quoted_list(studies, LISTED)}."
    )
    arms = tuple(arm for arm in network.arms if arm.treatment in part)
    return replace(network, arms=arms, notes=(*network.notes, Note("left-out", message)))
