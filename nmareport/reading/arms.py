"""From entries to arms: whole counts, and each treatment once in a study."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.network.graph import connected_parts
from nmareport.network.trials import Note
from nmareport.outcomes.binomial import CountArm as Arm
from nmareport.reading import limits
from nmareport.reading.counts import SPREADSHEET_ERROR, NumberStyle, is_missing, parse_count
from nmareport.reading.entries import Entry
from nmareport.reading.phrases import bullets, counted, listing, quoted
from nmareport.reading.table import Table

LISTED = 50  # studies or arms named in one note


class Placed(NamedTuple):
    number: int  # of its row
    arm: Arm


def by_study(arms: Iterable[Placed]) -> dict[str, list[Placed]]:
    grouped = defaultdict(list)
    for placed in arms:
        grouped[placed.arm.study].append(placed)
    return grouped


def counted_arms(entries: list[Entry], table: Table, style: NumberStyle, notes: list[Note]) -> list[Placed]:
    """The arms that have outcome data. All faulty rows are refused together."""
    arms, problems = [], []
    without_data: dict[str, None] = {}
    for entry in entries:
        counts, faults = {}, []
        for role, text in (("events", entry.events), ("total", entry.total)):
            try:
                if not is_missing(text):
                    counts[role] = parse_count(text, style)
            except ValueError as error:
                faults.append(f"{role} {error}")
        if len(counts) == 2:
            faults += _impossible_counts(counts["events"], counts["total"]) + _unusable_names(entry)
        if faults:
            problems.append(f"{table.place([entry.number])}{_label(entry)}: {'; '.join(faults)}")
        elif len(counts) == 2:
            arms.append(Placed(entry.number, Arm(entry.study, entry.treatment, counts["events"], counts["total"])))
        else:
            without_data[f"{table.place([entry.number])}{_label(entry)}"] = None
    if problems:
        raise InputError(f"{counted(len(problems), 'arm')} cannot be read:{bullets(problems)}")
    if without_data:
        message = (
            f"Left out {counted(len(without_data), 'arm')} with no outcome data (the events or the total is missing; "
            f"no events must be written as 0): {listing(list(without_data), LISTED, separator='; ')}."
        )
        notes.append(Note("left-out", message))
    return arms


def _label(entry: Entry) -> str:
    names = [quoted(name) for name in (entry.study, entry.treatment) if name]
    return f" ({', '.join(names)})" if names else ""


def _impossible_counts(events: int, total: int) -> list[str]:
    if total == 0:
        return ["the total is 0"]
    return [f"events ({events}) exceed the total ({total})"] if events > total else []


def _unusable_names(entry: Entry) -> list[str]:
    faults = []
    for role, name in (("study", entry.study), ("treatment", entry.treatment)):
        if not name:
            faults.append(f"the {role} has no name")
        elif len(name) > limits.NAME_LENGTH:
            faults.append(f"the {role}'s name is longer than {limits.NAME_LENGTH} characters")
        elif SPREADSHEET_ERROR.fullmatch(name):
            faults.append(f"the {role}'s name is a formula that failed or has no saved value")
    return faults


def each_arm_once(arms: list[Placed], entries: list[Entry], table: Table, notes: list[Note]) -> list[Placed]:
    """Where rows hold several arms, the rows of one study are its comparisons, and repeat its arms.

    `entries` include the arms that were left out, since one of those may be what links a study's rows.
    """
    typed: dict[int, list[tuple[str, ...]]] = defaultdict(list)
    for entry in entries:
        typed[entry.number].append(entry[2:])
    distinct, incomplete = [], []
    for study, placed in by_study(arms).items():
        rows = defaultdict(list)
        for number, arm in placed:
            rows[number].append(arm)
        if len(rows) > 1:
            _refuse_unrelated_rows(study, rows, typed, table)
        kept: Counter[Arm] = Counter()
        for number, row in rows.items():
            new = Counter(row) - kept
            kept += new
            distinct += [Placed(number, arm) for arm in new.elements()]
        if 1 < len(rows) < math.comb(kept.total(), 2):
            incomplete.append(quoted(study))
    if incomplete:
        message = (
            f"An arm that is repeated in the rows of {listing(incomplete)} was counted once. "
            "If it was split between the rows, give its whole counts in each."
        )
        notes.append(Note("info", message))
    return distinct


def _refuse_unrelated_rows(
    study: str, rows: dict[int, list[Arm]], typed: dict[int, list[tuple[str, ...]]], table: Table
) -> None:
    first_seen: dict[frozenset[Arm], int] = {}
    for number, row in rows.items():
        if len(row) > 1 and (first := first_seen.setdefault(frozenset(row), number)) != number:
            raise InputError(
                f"The study {quoted(study)} has the same comparison twice, in {table.place([first, number])}. "
                "Delete one, or give different arms different names."
            )
    if len(connected_parts([*row, *typed[number]] for number, row in rows.items())) > 1:
        raise InputError(
            f"The study {quoted(study)} is in {table.place(list(rows))}, but they do not repeat an arm with the same "
            "counts, as the comparisons of one trial do. Do two trials share this name? Then give each its own. "
            "If it is one trial, give each arm its whole counts in every row; --merge-arms then adds up any arms "
            "of the same treatment."
        )


def each_treatment_once(arms: list[Placed], table: Table, merge: bool, notes: list[Note]) -> list[Placed]:
    grouped = defaultdict(list)
    for placed in arms:
        grouped[placed.arm.study, placed.arm.treatment].append(placed)
    repeated = [
        f"{quoted(treatment)} in {quoted(study)} ({table.place([placed.number for placed in group])})"
        for (study, treatment), group in grouped.items()
        if len(group) > 1
    ]
    if not repeated:
        return arms
    if not merge:
        raise InputError(
            f"A treatment appears more than once in a study:{bullets(repeated)}\n"
            "Do two trials share a name? Then give each its own. If a row is a copy, or is for another outcome or "
            "time, delete it. If they are separate arms of one trial, such as two doses, --merge-arms adds them up."
        )
    notes.append(Note("merged", f"Arms were added up, as asked: {listing(repeated, LISTED, separator='; ')}."))
    return [_added_up(group) for group in grouped.values()]


def _added_up(group: list[Placed]) -> Placed:
    events, total = sum(arm.events for _, arm in group), sum(arm.total for _, arm in group)
    return Placed(group[0].number, replace(group[0].arm, events=events, total=total))
