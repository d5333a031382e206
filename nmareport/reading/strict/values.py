"""Reads the numbers of entries, and refuses all faulty rows together."""

import math
import re
from collections.abc import Sequence

from nmareport.errors import InputError
from nmareport.reading import limits, numbers
from nmareport.reading.layout import COUNTS, MEDIANS, ROLES, ROOT_OF
from nmareport.reading.numbers import Number, NumberStyle, UnreadableError
from nmareport.reading.strict.entries import ArmEntry, Reading
from nmareport.words import LISTED, bullets, count, join, quoted, quoted_list

Numbers = dict[str, Number]  # by role
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: 00:00:00)?|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")
_DATES = "A spreadsheet turns 1/10 or 1-5 into a date. Format the column as text, and type the cell again."


class NumberReader:
    """Reads entries' numbers, and gathers what is wrong or missing until `finish`."""

    def __init__(self, reading: Reading, entries: Sequence[ArmEntry]) -> None:
        cells = {(role in COUNTS, text) for entry in entries for role, text in entry.cells.items()}
        counts, others = ([text for is_count, text in cells if is_count == wanted] for wanted in (True, False))
        self.reading, self._style = reading, NumberStyle.of(counts, others, reading.sheet.table.separator)
        self._faults: dict[str, dict[str, str]] = {}  # by place, each cause with its remedy
        self._without_data: dict[str, str] = {}  # by place, the study
        self._reporting = {entry.study for entry in entries if entry.cells.keys() - {"total", "person_time"}}

    def numbers(self, entry: ArmEntry) -> Numbers | None:
        """Return None if a cell cannot be read. A variance becomes the SD or the SE that it is the square of."""
        found: Numbers = {}
        for role, text in entry.cells.items():
            try:
                found[role] = self._number(role, text)
            except UnreadableError as error:
                self.refuse(entry, *_explained(role, text, error))
        roots = {ROOT_OF[role]: _root(number) for role, number in found.items() if role in ROOT_OF}
        return roots | found if len(found) == len(entry.cells) else None

    def _number(self, role: str, text: str) -> Number:
        if role == "interval":  # one that could be read has become its two ends
            raise UnreadableError(f"{quoted(text)} is not two numbers, as in 0.65 to 1.03")
        if role == "total" and "(" in text and "%" not in text:
            raise UnreadableError(f"{quoted(text)} is two numbers", "Give only the number of patients analysed.")
        if role in COUNTS:
            return Number(numbers.parse_count(text, self._style), 0)
        return numbers.parse_number(text, self._style)

    def refuse(self, entry: ArmEntry, cause: str, remedy: str = "") -> bool:
        """Keep the fault for `finish`, and say whether there was one: an empty cause is none."""
        if cause:
            self._faults.setdefault(self._place(entry), {})[cause] = remedy
        return bool(cause)

    def check_names(self, entry: ArmEntry) -> None:
        for role, name in (("study", entry.study), ("treatment", entry.treatment)):
            if not name:
                self.refuse(entry, f"the {role} has no name")
            elif len(name) > limits.NAME_LENGTH:
                self.refuse(entry, f"the {role}'s name is longer than {limits.NAME_LENGTH} characters")
            elif numbers.SPREADSHEET_ERROR.fullmatch(name):
                self.refuse(entry, f"the {role}'s name is a formula that failed or has no saved value")

    def has_data(self, entry: ArmEntry, has_enough: bool) -> bool:
        if not has_enough:
            self._without_data[self._place(entry)] = entry.study
        return has_enough

    def finish(self, noun: str, lacking: str) -> None:
        if lines := [f"{place}: {'; '.join(faults)}" for place, faults in self._faults.items()]:
            remedies = dict.fromkeys(f"\n{each}" for own in self._faults.values() for each in own.values() if each)
            raise InputError(f"{count(len(lines), noun)} cannot be read:{bullets(lines)}{''.join(remedies)}")
        lacking_any = (study for study in self._without_data.values() if study and study not in self._reporting)
        if silent := dict.fromkeys(lacking_any):
            message = f"Left out {count(len(silent), 'study')} with no data on this outcome"
            self.reading.note("left-out", f"{message}: {quoted_list(silent, LISTED)}.")
        if places := [place for place, study in self._without_data.items() if study not in silent]:
            message = f"Left out {count(len(places), noun)} with no outcome data ({lacking})"
            self.reading.note("left-out", f"{message}: {join(places, LISTED)}.")

    def _place(self, entry: ArmEntry) -> str:
        names = [quoted(name) for name in (entry.study, entry.treatment) if name]
        return self.reading.place([entry]) + (f" ({', '.join(names)})" if names else "")


def _root(variance: Number) -> Number:
    root = math.sqrt(max(variance.value, 0))
    return Number(root, math.sqrt(root**2 + variance.rounding) - root)


def _explained(role: str, text: str, error: UnreadableError) -> tuple[str, str]:
    """A cell that holds several numbers has a likelier cause than that it is not one."""
    beside = numbers.two_parts(text)[1]
    if _DATE.fullmatch(text):
        return f"the cell for {ROLES[role]} holds a date", _DATES
    if role in ("mean", "sd") and not error.remedy and numbers.as_interval(beside or text):
        return f"{quoted(text)} has a range, as beside a median, where an SD is needed", MEDIANS
    if role in ("mean", "estimate") and beside and not numbers.SPREADSHEET_ERROR.fullmatch(text):
        return f"{role} {quoted(text)} is two numbers", "Give the second number a column of its own."
    return f"{ROLES[role].removeprefix('the ')} {error}", error.remedy
