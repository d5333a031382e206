"""The numbers of entries, with all faulty rows refused together."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.network.trials import Note
from nmareport.reading import limits
from nmareport.reading.files.table import Table
from nmareport.reading.headers.vocabulary import Role
from nmareport.reading.numbers import (
    SPREADSHEET_ERROR,
    Number,
    NumberStyle,
    UnreadableError,
    as_interval,
    parse_count,
    parse_number,
    two_parts,
)
from nmareport.reading.rows.entries import Entry
from nmareport.words import LISTED, bullets, count, join, quoted, quoted_list

Values = dict[Role, Number]
_COUNTS = ("events", "total")
_SIZES = {"total", "person_time"}
_WORDS: dict[Role, str] = {"sd": "SD", "se": "SE", "person_time": "person-time"}
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: 00:00:00)?|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")
_TWO_COLUMNS = "If an interval’s ends are in two columns, head them lower and upper."
MEDIANS = (
    "A median with its IQR or range is not a mean with its SD. Estimate those first (Cochrane Handbook, section "
    "6.5.2), or leave the study out with --exclude-study."
)


class Fault(NamedTuple):
    cause: str
    remedy: str = ""


class Reader:
    """Reads entries' numbers, and gathers what is wrong or missing until `finish`."""

    def __init__(self, table: Table, entries: Sequence[Entry]) -> None:
        self.table = table
        cells = [(role in _COUNTS, text) for entry in entries for role, text in entry.cells.items()]
        counts, others = ([text for is_count, text in cells if is_count == wanted] for wanted in (True, False))
        self._style = NumberStyle.of(counts, others, table.separator)
        self._faults: dict[str, list[Fault]] = {}
        self._without_data: dict[str, Entry] = {}
        self._reporting = {entry.study for entry in entries if entry.cells.keys() - _SIZES}

    def values(self, entry: Entry) -> Values | None:
        """None if a cell cannot be read."""
        values: Values = {}
        faults = []
        for role, text in entry.cells.items():
            try:
                if role != "median":
                    values[role] = self._number(role, text)
            except UnreadableError as error:
                faults.append(_explained(role, text, error))
        if "median" in entry.cells and "mean" not in entry.cells:
            faults = [Fault("it has a median, and no mean", MEDIANS)]
        return values if self.accepts(entry, faults) else None

    def _number(self, role: Role, text: str) -> Number:
        if role == "interval":  # one that could be read has become its two ends
            raise UnreadableError(f"{quoted(text)} is not two numbers, as in 0.65 to 1.03", _TWO_COLUMNS)
        if role == "total" and "(" in text and "%" not in text:
            raise UnreadableError(f"{quoted(text)} is two numbers", "Give only the number of patients analysed.")
        return Number(parse_count(text, self._style), 0) if role in _COUNTS else parse_number(text, self._style)

    def accepts(self, entry: Entry, faults: Iterable[Fault]) -> bool:
        """Whether there is no fault. Any is kept for `finish`."""
        found = [fault for fault in faults if fault.cause]
        if found:
            self._faults.setdefault(self._place(entry), []).extend(found)
        return not found

    def has_names(self, entry: Entry) -> bool:
        return self.accepts(entry, [_name_fault("study", entry.study), _name_fault("treatment", entry.treatment)])

    def lacks_data(self, entry: Entry) -> None:
        self._without_data[self._place(entry)] = entry

    def finish(self, noun: str, needs: str, notes: list[Note]) -> None:
        if self._faults:
            lines = [
                f"{place}: {'; '.join(dict.fromkeys(f.cause for f in faults))}"
                for place, faults in self._faults.items()
            ]
            remedies = dict.fromkeys(fault.remedy for faults in self._faults.values() for fault in faults)
            advice = "".join(f"\n{remedy}" for remedy in remedies if remedy)
            raise InputError(f"{count(len(lines), noun)} cannot be read:{bullets(lines)}{advice}")
        lacking = {entry.study: None for entry in self._without_data.values() if entry.study}
        if silent := [study for study in lacking if study not in self._reporting]:
            message = f"Left out {count(len(silent), 'study')} with no data on this outcome"
            notes.append(Note("left-out", f"{message}: {quoted_list(silent, LISTED)}."))
        if places := [place for place, entry in self._without_data.items() if entry.study not in silent]:
            message = f"Left out {count(len(places), noun)} with no outcome data ({needs})"
            notes.append(Note("left-out", f"{message}: {join(places, LISTED)}."))

    def _place(self, entry: Entry) -> str:
        names = [quoted(name) for name in (entry.study, entry.treatment) if name]
        return self.table.place([entry.number]) + (f" ({', '.join(names)})" if names else "")


def _explained(role: Role, text: str, error: UnreadableError) -> Fault:
    """A cell that holds several numbers has a likelier cause than that it is not one."""
    beside = two_parts(text)[1]
    if _DATE.fullmatch(text):
        remedy = "A spreadsheet turns 1/10 or 1-5 into a date. Format the column as text, and type the cell again."
        return Fault(f"the {_WORDS.get(role, role)} cell holds a date", remedy)
    if role in ("mean", "sd") and not error.remedy and as_interval(beside or text):
        return Fault(f"{quoted(text)} has a range, as beside a median, where an SD is needed", MEDIANS)
    if role in ("mean", "estimate") and beside:
        remedy = "Say what the second number is: end the header in (SD) or (SE), or give it to --column sd= or se= too."
        return Fault(f"{role} {quoted(text)} is two numbers", remedy)
    return Fault(f"{_WORDS.get(role, role)} {error}", error.remedy)


def _name_fault(role: str, name: str) -> Fault:
    if not name:
        return Fault(f"the {role} has no name")
    if len(name) > limits.NAME_LENGTH:
        return Fault(f"the {role}'s name is longer than {limits.NAME_LENGTH} characters")
    if SPREADSHEET_ERROR.fullmatch(name):
        return Fault(f"the {role}'s name is a formula that failed or has no saved value")
    return Fault("")
