"""From entries to arms, with each treatment once in a study."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from nmareport.errors import InputError
from nmareport.network.graph import connected_parts
from nmareport.network.trials import Note
from nmareport.outcomes.base import Outcome
from nmareport.outcomes.binomial import CountArm
from nmareport.outcomes.kinds import AnyArm
from nmareport.outcomes.means import MeanArm
from nmareport.outcomes.rates import RateArm
from nmareport.reading.arms.values import Fault, Reader, Values
from nmareport.reading.files.table import Table
from nmareport.reading.headers.layout import BINARY, MEANS, RATES, Form
from nmareport.reading.numbers import number_in, two_parts
from nmareport.reading.rows.entries import Entry
from nmareport.sequences import grouped
from nmareport.words import LISTED, bullets, count, join, quoted, quoted_list

_SAME_SE = 0.25  # as a share; that of an adjusted mean is somewhat smaller than the SD implies


class Placed(NamedTuple):
    number: int  # of its row
    arm: AnyArm


def _count_arm(entry: Entry, values: Values) -> CountArm:
    return CountArm(entry.study, entry.treatment, int(values["events"].value), int(values["total"].value))


def _rate_arm(entry: Entry, values: Values) -> RateArm:
    return RateArm(entry.study, entry.treatment, int(values["events"].value), values["person_time"].value)


def _mean_arm(entry: Entry, values: Values) -> MeanArm:
    total = int(values["total"].value) if "total" in values else None
    se = values["sd"].value / math.sqrt(total or 1) if "sd" in values and total is not None else values["se"].value
    return MeanArm(entry.study, entry.treatment, values["mean"].value, se, total)


class _Making(NamedTuple):
    arm: Callable[[Entry, Values], AnyArm]
    lacking: str
    remedy: str = ""


_MAKING = {
    BINARY: _Making(
        _count_arm,
        "the events or the total is missing; no events must be written as 0",
        "If a patient can have several events, they need person-time: name it with --column person_time=HEADER.",
    ),
    RATES: _Making(_rate_arm, "the events or the person-time is missing; no events must be written as 0"),
    MEANS: _Making(
        _mean_arm,
        "the mean, its SD or SE, or the total is missing",
        "An SD of 0 would give an arm all the weight. Impute it from like trials, or leave the study out.",
    ),
}


def read_arms(form: Form, entries: list[Entry], reader: Reader, notes: list[Note]) -> list[Placed]:
    """Those that have outcome data."""
    making, arms = _MAKING[form], []
    for entry in entries:
        if (values := reader.values(entry)) is None:
            continue
        if not any(values.keys() >= {form.lead, *roles} for roles in form.needs):
            reader.lacks_data(entry)
            continue
        arm = making.arm(entry, values)
        is_empty = "total" in values and not values["total"].value
        faults = [
            Fault(arm.fault, "" if is_empty else making.remedy),
            _two_spreads(values),
            _odd_bracket(entry, values),
        ]
        if reader.accepts(entry, faults) & reader.has_names(entry):
            arms.append(Placed(entry.number, arm))
    reader.finish("arm", making.lacking, notes)
    return arms


def _two_spreads(values: Values) -> Fault:
    if not values.keys() >= {"sd", "se", "total"}:
        return Fault("")
    sd, se, root = values["sd"], values["se"], math.sqrt(values["total"].value or 1)
    gap = abs(sd.value / root - se.value) - sd.rounding / root - se.rounding
    cause = f"its SD of {sd.value:g} means an SE of {sd.value / root:.3g}, not {se.value:g}"
    remedy = "Correct the SD or the SE, or say which to use with --column sd=HEADER or --column se=HEADER."
    return Fault(cause if gap > _SAME_SE * se.value else "", remedy)


def _odd_bracket(entry: Entry, values: Values) -> Fault:
    """`45 (21)` is a count and its percentage, but could be the reverse."""
    text = entry.cells.get("events", "")
    bracketed = number_in(two_parts(text)[1])
    if bracketed is None or "%" in text or not ("total" in values and values["total"].value):
        return Fault("")
    is_percentage = abs(bracketed - 100 * values["events"].value / values["total"].value) <= 1
    cause = f"in the events {quoted(text)}, the second number is not the first as a percentage of the total"
    return Fault("" if is_percentage else cause, "Give the number of patients with the event alone.")


def each_arm_once(arms: list[Placed], entries: list[Entry], table: Table, notes: list[Note]) -> list[Placed]:
    """Where rows hold several arms, the rows of one study are its comparisons, and repeat its arms.

    `entries` include the arms that were left out, since one of those may be what links a study's rows.
    """
    typed = grouped(entries, lambda entry: entry.number)
    distinct, incomplete = [], []
    for study, placed in grouped(arms, lambda placed: placed.arm.study).items():
        rows = defaultdict(list)
        for number, arm in placed:
            rows[number].append(arm)
        if len(rows) > 1:
            _refuse_unrelated_rows(study, rows, typed, table)
        kept: Counter[AnyArm] = Counter()
        for number, row in rows.items():
            new = Counter(row) - kept
            kept += new
            distinct += [Placed(number, arm) for arm in new.elements()]
        if 1 < len(rows) < math.comb(kept.total(), 2):
            incomplete.append(study)
    if incomplete:
        message = (
            f"An arm that is repeated in the rows of {quoted_list(incomplete)} was counted once. "
            "If it was split between the rows, give its whole numbers in each."
        )
        notes.append(Note("info", message))
    return distinct


def _refuse_unrelated_rows(
    study: str, rows: dict[int, list[AnyArm]], typed: dict[int, list[Entry]], table: Table
) -> None:
    first_seen: dict[frozenset[AnyArm], int] = {}
    for number, row in rows.items():
        if len(row) > 1 and (first := first_seen.setdefault(frozenset(row), number)) != number:
            raise InputError(
                f"The study {quoted(study)} has the same comparison twice, in {table.place([first, number])}. "
                "Delete one, or give different arms different names."
            )
    links = ([*row, *(entry.as_typed for entry in typed[number])] for number, row in rows.items())
    if len(connected_parts(links)) > 1:
        raise InputError(
            f"The study {quoted(study)} is in {table.place(list(rows))}, but they do not repeat an arm with the same "
            "numbers, as the comparisons of one trial do. Do two trials share this name? Then give each its own. "
            "If it is one trial, give each arm its whole numbers in every row; --merge-arms then adds up any arms "
            "of the same treatment."
        )


def each_treatment_once(
    arms: list[Placed], outcome: Outcome[Any], table: Table, merge: bool, notes: list[Note]
) -> list[Placed]:
    groups = grouped(arms, lambda placed: (placed.arm.study, placed.arm.treatment))
    repeated = [
        f"{quoted(treatment)} in {quoted(study)} ({table.place([placed.number for placed in group])})"
        for (study, treatment), group in groups.items()
        if len(group) > 1
    ]
    if not repeated:
        return arms
    if not merge:
        raise InputError(
            f"A treatment appears more than once in a study:{bullets(repeated)}\n"
            "Do two trials share a name? Then give each its own. If a row is a copy, delete it. If a column tells "
            "outcomes or times apart, name it with --column outcome=HEADER. If they are separate arms of one trial, "
            "such as two doses, --merge-arms adds them up."
        )
    notes.append(Note("merged", f"Arms were added up, as asked: {join(repeated, LISTED)}."))
    return [
        Placed(group[0].number, outcome.merged([arm for _, arm in group])) if group[1:] else group[0]
        for group in groups.values()
    ]


def without_lone_arms(arms: list[Placed], entries: list[Entry], notes: list[Note]) -> list[Placed]:
    """Also names each treatment of `entries` that is no longer in the network."""
    sizes = Counter(arm.study for _, arm in arms)
    note_lone_arms([study for study, size in sizes.items() if size == 1], notes)
    kept = [placed for placed in arms if sizes[placed.arm.study] > 1]
    remaining = {placed.arm.treatment for placed in kept} | {""}
    if lost := dict.fromkeys(entry.treatment for entry in entries if entry.treatment not in remaining):
        notes.append(Note("left-out", f"No study is left of {quoted_list(lost, LISTED, 'or')}."))
    return kept


def note_lone_arms(studies: list[str], notes: list[Note]) -> None:
    if studies:
        message = f"Left out {count(len(studies), 'study')} with only one arm to analyse"
        notes.append(Note("left-out", f"{message}: {quoted_list(studies, LISTED)}."))
