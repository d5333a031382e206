"""Finds the rows that the settings leave out, prefer or reverse."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from nmareport.errors import InputError, UnknownName
from nmareport.network.names import find_name, name_key
from nmareport.reading.numbers import code_key
from nmareport.reading.sheet import Record, Sheet, SheetColumn
from nmareport.reading.strict.entries import ArmEntry, Reading, by_row, by_study
from nmareport.sequences import grouped
from nmareport.settings import parse_condition
from nmareport.words import LISTED, count, did_you_mean, quoted, quoted_list, sentence


@dataclass(frozen=True)
class RowTests:
    """Tests a sheet's rows against conditions such as `rob=low`."""

    sheet: Sheet
    trials: Sequence[Sequence[Record]]  # each study's rows in the whole sheet, and then its rows of this outcome
    dividers: Sequence[SheetColumn]  # the columns that name outcomes

    def cells(self, column: SheetColumn) -> dict[Record, str]:
        """Return the column's cells. What is typed on a trial's first row alone holds for all its rows."""
        if column in self.dividers:
            return self.sheet.carried_down(column)
        cells = {record: record[column] for record in self.sheet.records}
        for first, *others in self.trials:
            if not any(record[column] for record in others):
                cells |= dict.fromkeys(others, cells[first])
        return cells

    def meeting(self, text: str, option: str) -> tuple[str, set[Record]]:
        """Return the condition in words, and the rows that meet it."""
        condition = parse_condition(text)
        column = self.sheet.column(condition.column, option)
        cells = self.cells(column)
        present = {code_key(cell): cell for cell in dict.fromkeys(cells.values())}
        for value in condition.values:
            if code_key(value) not in present:
                hint = did_you_mean(value, present.values()) or f"It has {quoted_list(present.values(), 20)}."
                message = f"{option}: the column {quoted(column.label)} has no value {quoted(value)}. {hint}"
                raise UnknownName(message, option, f"{condition.column}={value}")
        wanted = set(map(code_key, condition.values))
        rule = f"{column.label} is {'' if condition.keeps else 'not '}{quoted_list(condition.values, word='or')}"
        return rule, {record for record, cell in cells.items() if (code_key(cell) in wanted) == condition.keeps}


def _reason(reading: Reading, subject: str) -> str:
    reasons = (text for name, text in reading.settings.reason.items() if name_key(name) == name_key(subject) and text)
    return "".join(f" Reason: {sentence(text)}" for text in reasons)


def excluded(reading: Reading, typed: Sequence[str], in_use: Mapping[str, str], noun: str) -> set[str]:
    """Return the studies or treatments to leave out. `in_use` takes each name, as typed or renamed, to its own."""
    by_reason: dict[str, dict[str, None]] = defaultdict(dict)
    for name in typed:
        by_reason[_reason(reading, name)][in_use[find_name(name, in_use, f"--exclude-{noun}")]] = None
    for reason, names in by_reason.items():
        reading.note("left-out", f"Left out {count(len(names), noun)}, as asked: {quoted_list(names, LISTED)}.{reason}")
    return {name for names in by_reason.values() for name in names}


def visible(reading: Reading, entries: list[ArmEntry], study_columns: Iterable[SheetColumn]) -> list[ArmEntry]:
    """Rows that are hidden or struck through may be retracted trials, or may only be filtered out of sight."""
    of_arms, of_studies = ({column.index for column in each} for each in (reading.layout.columns, study_columns))
    struck = {entry.study for entry in entries if entry.record.row.struck & of_studies}
    concealed = [e for e in entries if e.record.row.hidden or e.record.row.struck & of_arms or e.study in struck]
    if not concealed:
        return entries
    what = f"{reading.place(concealed)} ({quoted_list(by_study(concealed), LISTED)})"
    if reading.settings.hidden_rows is None:
        answers = {"Leave them out": {"hidden_rows": "drop"}, "Analyse them": {"hidden_rows": "keep"}}
        text = f"Some data are hidden, filtered out or struck through: {what}. Do they belong in the analysis?"
        raise reading.ask(text, answers, concealed)
    if reading.settings.hidden_rows == "keep":
        reading.note("info", f"Rows that are hidden or struck through were analysed, as asked: {what}.")
        return entries
    reading.note("left-out", f"Rows that are hidden or struck through were left out, as asked: {what}.")
    rows = by_row(concealed)
    return [entry for entry in entries if entry.record not in rows]


def filtered(reading: Reading, entries: list[ArmEntry], tests: RowTests) -> list[ArmEntry]:
    """Keep the entries whose rows meet every condition of --where."""
    kept = entries
    for text in reading.settings.where:
        condition = parse_condition(text)
        column, (rule, meeting) = reading.sheet.column(condition.column, "--where"), tests.meeting(text, "--where")
        if all(entry.record in meeting for entry in entries):
            picks_the_outcome = column in tests.dividers and len(set(tests.cells(column).values()) - {""}) > 1
            message = f"The condition that {rule} left nothing out: every row of this outcome meets it."
            reading.note("info" if picks_the_outcome else "warning", message)
            continue
        before, kept = kept, [entry for entry in kept if entry.record in meeting]
        if not kept:
            rows = "row" if before is entries else "row that the other conditions keep"
            raise InputError(f"--where leaves nothing of this outcome: there is no {rows} in which {rule}.")
        remaining, touched = by_study(kept), by_study(entry for entry in before if entry.record not in meeting)
        statement = f"Only rows in which {rule} were analysed"
        if whole := [study for study in touched if study not in remaining]:
            statement += f", which left out {count(len(whole), 'study')}: {quoted_list(whole, LISTED)}"
        if partly := [study for study in touched if study in remaining]:
            statement += f"; some rows were left out of {quoted_list(partly, LISTED)}"
        cells = tests.cells(column)
        if blank := by_study(entry for entry in kept if not cells[entry.record] and not condition.keeps):
            statement += f"; the cell is empty in {quoted_list(blank, LISTED)}, which stayed in"
        reading.note("left-out", f"{statement}.{_reason(reading, condition.column)}")
    return kept


def repeats(reading: Reading, entries: list[ArmEntry]) -> list[list[Record]]:
    """Return the groups of rows that give one arm, or one comparison, of one study more than once."""
    rows, lead = by_row(entries), reading.layout.form.lead
    with_data = (row for row, own in rows.items() if any(lead in entry.cells for entry in own) or lead == "estimate")
    groups = grouped(with_data, lambda row: (rows[row][0].study, frozenset(entry.treatment for entry in rows[row])))
    return [own for (study, names), own in groups.items() if own[1:] and study and all(names)]


def preferred(reading: Reading, entries: list[ArmEntry], tests: RowTests) -> list[ArmEntry]:
    """Among rows that repeat one another, keep those that --prefer or --keep-first pick."""
    rules: list[tuple[str, set[Record] | None]] = [tests.meeting(text, "--prefer") for text in reading.settings.prefer]
    for rule, meeting in [*rules, *[("", None)] * reading.settings.keep_first]:
        dropped: set[Record] = set()
        for rows in repeats(reading, entries):
            kept = rows[:1] if meeting is None else [row for row in rows if row in meeting] or rows
            dropped |= set(rows) - set(kept)
        if studies := by_study(entry for entry in entries if entry.record in dropped):
            which = f"the rows in which {rule} were" if rule else "the first row was"
            what = "a comparison" if reading.layout.is_wide else "an arm"
            message = f"Where a trial gives {what} more than once, {which} kept, as asked"
            reading.note("left-out", f"{message}: {quoted_list(studies, LISTED)}.")
        entries = [entry for entry in entries if entry.record not in dropped]
    return entries


def with_ses(reading: Reading, entries: list[ArmEntry], tests: RowTests) -> list[ArmEntry]:
    """In the rows that meet a condition of --se-where, the column of SDs holds standard errors."""
    for text in reading.settings.se_where:
        rule, meeting = tests.meeting(text, "--se-where")
        reading.note("assumed", f"As asked, the SD was read as a standard error where {rule}.")
        entries = [_with_se(entry) if entry.record in meeting else entry for entry in entries]
    return entries


def _with_se(entry: ArmEntry) -> ArmEntry:
    return entry._replace(cells={"se" if role == "sd" else role: cell for role, cell in entry.cells.items()})


def reversed_studies(reading: Reading, entries: list[ArmEntry], tests: RowTests) -> set[str]:
    """Return the studies whose scale points the other way, by any condition of --reverse."""
    found: set[str] = set()
    for text in reading.settings.reverse:
        rule, meeting = tests.meeting(text, "--reverse")
        studies = by_study(entry for entry in entries if entry.record in meeting)
        if partly := by_study(entry for entry in entries if entry.study in studies and entry.record not in meeting):
            raise InputError(
                f"--reverse must turn whole trials round, but {rule} in only some rows of {quoted_list(partly)}."
            )
        if studies:
            message = f"As asked, the scale was reversed where {rule}, in {count(len(studies), 'study')}"
            reading.note("assumed", f"{message}: {quoted_list(studies, LISTED)}.")
        found.update(studies)
    return found
