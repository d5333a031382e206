"""What the options leave out: --exclude-study, --exclude-treatment, --where and --hidden-rows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from nmareport.errors import InputError, UnknownName
from nmareport.network.names import find_name, name_key
from nmareport.network.trials import Note
from nmareport.reading.headers.columns import Column, find_column
from nmareport.reading.headers.layout import Layout
from nmareport.reading.rows.entries import Entry
from nmareport.reading.rows.spelling import code_key
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.sequences import grouped
from nmareport.settings import Condition, Settings, parse_condition
from nmareport.words import LISTED, count, did_you_mean, quoted, quoted_list, sentence

_MOST_VALUES_OF_A_FILTER = 12

Trials = list[list[Record]]


def _reason(settings: Settings, subject: str) -> str:
    """To end the note on a study, a treatment or a column."""
    reasons = (text for name, text in settings.reason.items() if name_key(name) == name_key(subject) and text)
    return "".join(f" Reason: {sentence(text)}" for text in reasons)


def excluded(
    typed: Sequence[str], in_use: Mapping[str, str], noun: str, settings: Settings, notes: list[Note]
) -> set[str]:
    """The studies or the treatments. `in_use` takes each name, as typed or as renamed, to the one in use."""
    by_reason: dict[str, dict[str, None]] = defaultdict(dict)
    for name in typed:
        by_reason[_reason(settings, name)][in_use[find_name(name, in_use, f"--exclude-{noun}")]] = None
    for reason, names in by_reason.items():
        message = f"Left out {count(len(names), noun)}, as asked: {quoted_list(names, LISTED)}.{reason}"
        notes.append(Note("left-out", message))
    return {name for names in by_reason.values() for name in names}


def visible(entries: list[Entry], sheet: Sheet, layout: Layout, choice: str | None, notes: list[Note]) -> list[Entry]:
    """Without the rows that are hidden or struck through, if so chosen: they may be retracted, or only filtered."""
    of_arms, of_studies = ({column.index for column in each} for each in (layout.columns, sheet.headers.studies))
    struck_studies = {entry.study for entry in entries if entry.record.row.struck & of_studies}
    concealed = {
        entry.record: entry.study
        for entry in entries
        if entry.record.row.hidden or entry.record.row.struck & of_arms or entry.study in struck_studies
    }
    if not concealed:
        return entries
    what = f"{sheet.place(concealed)} ({quoted_list(dict.fromkeys(concealed.values()), LISTED)})"
    if choice is None:
        raise InputError(
            f"Some data are hidden, filtered out or struck through: {what}. "
            "Give --hidden-rows drop to leave those rows out, or --hidden-rows keep to analyse them."
        )
    if choice == "keep":
        notes.append(Note("info", f"Rows that are hidden or struck through were analysed, as asked: {what}."))
        return entries
    notes.append(Note("left-out", f"Rows that are hidden or struck through were left out, as asked: {what}."))
    return [entry for entry in entries if entry.record not in concealed]


def filtered(
    entries: list[Entry], sheet: Sheet, studies: Mapping[Record, str], settings: Settings, notes: list[Note]
) -> list[Entry]:
    """By --where."""
    kept, trials = entries, _trials(sheet, studies, entries) if settings.where else []
    for text in settings.where:
        condition = parse_condition(text)
        column, meeting = _meeting(sheet, condition, trials)
        rule = f"{column.label} is {'' if condition.keeps else 'not '}{quoted_list(condition.values, word='or')}"
        if all(entry.record in meeting for entry in entries):
            picks_the_outcome = not meeting.issuperset(sheet.with_arms) and column in sheet.dividing_columns
            message = f"The condition that {rule} left nothing out: every row of this outcome meets it."
            notes.append(Note("info" if picks_the_outcome else "warning", message))
            continue
        before, kept = kept, [entry for entry in kept if entry.record in meeting]
        if not kept:
            rows = "row" if before is entries else "row that the other conditions keep"
            raise InputError(f"--where leaves nothing of this outcome: there is no {rows} in which {rule}.")
        remaining = {entry.study for entry in kept}
        touched = dict.fromkeys(entry.study for entry in before if entry.record not in meeting)
        statement = f"Only rows in which {rule} were analysed"
        if whole := [study for study in touched if study not in remaining]:
            statement += f", which left out {count(len(whole), 'study')}: {quoted_list(whole, LISTED)}"
        if partly := [study for study in touched if study in remaining]:
            statement += f"; some rows were left out of {quoted_list(partly, LISTED)}"
        cells = _cells(sheet, column, trials)
        if blank := dict.fromkeys(entry.study for entry in kept if not cells[entry.record] and not condition.keeps):
            statement += f"; the cell is empty in {quoted_list(blank, LISTED)}, which stayed in"
        notes.append(Note("left-out", f"{statement}.{_reason(settings, condition.column)}"))
    return kept


def meets_conditions(sheet: Sheet, records: Iterable[Record], where: Sequence[str]) -> bool:
    """Whether any of the rows meets them all."""
    meeting = (_meeting(sheet, parse_condition(text), sheet.trials(sheet.records))[1] for text in where)
    return bool(set(records).intersection(*meeting))


def possible_filters(sheet: Sheet) -> dict[str, tuple[str, ...]]:
    """The columns that put whole trials into a few groups, and their values."""
    headers = sheet.headers
    read = {column for layout in headers.layouts if layout.headed for column in layout.columns}
    read.update(headers.studies, headers.with_role("year"))
    found, trials = {}, sheet.trials(sheet.records)
    for column in (column for column in headers.columns if column.header and column not in read):
        cells = _cells(sheet, column, trials)
        pairs = {(sheet.trial_of[record], cells[record]) for record in sheet.with_arms}
        values = sorted({value for _, value in pairs} - {""})
        if 1 < len(values) <= _MOST_VALUES_OF_A_FILTER and len(pairs) == len({trial for trial, _ in pairs}):
            found[column.label] = tuple(values)
    return found


def _meeting(sheet: Sheet, condition: Condition, trials: Trials) -> tuple[Column, set[Record]]:
    column = find_column(sheet.headers.columns, condition.column, "--where")
    cells = _cells(sheet, column, trials)
    present = {code_key(cells[record]): cells[record] for record in sheet.with_arms}
    for value in condition.values:
        if code_key(value) not in present:
            hint = did_you_mean(value, present.values()) or f"It has {quoted_list(present.values(), 20)}."
            message = f"--where: the column {quoted(column.label)} has no value {quoted(value)}. {hint}"
            raise UnknownName(message, "--where", f"{condition.column}={value}")
    wanted = set(map(code_key, condition.values))
    return column, {record for record, cell in cells.items() if (code_key(cell) in wanted) == condition.keeps}


def _cells(sheet: Sheet, column: Column, trials: Trials) -> dict[Record, str]:
    """What is typed on a trial's first row alone holds for all its rows."""
    if column in sheet.dividing_columns:
        return sheet.carried_down(column)
    cells = {record: record[column] for record in sheet.records}
    for first, *others in trials:
        if not any(record[column] for record in others):
            cells |= dict.fromkeys(others, cells[first])
    return cells


def _trials(sheet: Sheet, studies: Mapping[Record, str], entries: list[Entry]) -> Trials:
    """Each study's rows in the whole sheet, with any heading that names it; then its rows of this outcome."""
    in_sheet = [rows for rows in sheet.trials(sheet.records) if len({studies[r] for r in rows if r in studies}) == 1]
    in_outcome = (
        dict.fromkeys(entry.record for entry in own) for own in grouped(entries, attrgetter("study")).values()
    )
    return [*in_sheet, *map(list, in_outcome)]
