"""Turns entries with counts or means into arms, with each treatment once in a study."""

import math
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from nmareport.errors import InputError
from nmareport.outcomes.binomial import CountArm
from nmareport.outcomes.kinds import AnyArm
from nmareport.outcomes.means import MeanArm
from nmareport.outcomes.rates import RateArm
from nmareport.reading import limits
from nmareport.reading.layout import BINARY, MEANS, MEDIANS, RATES, role_key
from nmareport.reading.numbers import number_in, two_parts
from nmareport.reading.sheet import giving
from nmareport.reading.strict.entries import ArmEntry, Reading
from nmareport.reading.strict.values import NumberReader, Numbers
from nmareport.sequences import grouped
from nmareport.words import LISTED, count, join, quoted, quoted_list

_SAME_SE = 0.25  # as a share; that of an adjusted mean is somewhat smaller than the SD implies
_SAME_HALVES = 0.1  # as a share of an interval's width, beyond rounding
_REMEDIES = {
    BINARY: "If a patient can have several events, they need person-time: name it with --column person_time=HEADER.",
    MEANS: "An SD of 0 would give an arm all the weight. Impute it from like trials, or leave the study out.",
}


class Placed(NamedTuple):
    entry: ArmEntry
    arm: AnyArm


def read_arms(reading: Reading, entries: list[ArmEntry]) -> list[Placed]:
    """Return the arms that have outcome data."""
    form, reader, arms = reading.layout.form, NumberReader(reading, entries), []
    for entry in entries:
        if (numbers := reader.numbers(entry)) is None or not reader.has_data(entry, form.is_complete(numbers)):
            continue
        values, names = {role: number.value for role, number in numbers.items()}, (entry.study, entry.treatment)
        total = int(values["total"]) if "total" in values else None
        if form is MEANS:
            arm: AnyArm = MeanArm(*names, values["mean"], _standard_error(reader, entry, numbers, total), total)
        elif form is RATES:
            arm = RateArm(*names, int(values["events"]), values["person_time"])
        else:
            arm = CountArm(*names, int(values["events"]), int(values["total"]))
            _check_bracket(reader, entry, arm)
        reader.refuse(entry, arm.fault, "" if total == 0 else _REMEDIES.get(form, ""))
        reader.check_names(entry)
        arms.append(Placed(entry, arm))
    reader.finish("arm", form.lacking)
    return arms


def _standard_error(reader: NumberReader, entry: ArmEntry, numbers: Numbers, total: int | None) -> float:
    """Each row may give its own kind of spread: an SD, an SE or a confidence interval."""
    reading, sd, se, root = reader.reading, numbers.get("sd"), numbers.get("se"), math.sqrt(total or 1)
    if sd and total is not None and not (se and reading.layout.preferred_spread == "se"):
        gap = (abs(sd.value / root - se.value) - sd.rounding / root - se.rounding - _SAME_SE * se.value) if se else 0
        if se and gap > 0 and not reading.layout.preferred_spread:
            own = next(arm.numbers for arm in reading.layout.arms if arm.key == entry.arm)
            spreads = (role for role in entry.cells if role in ("sd", "se"))
            answers = {f"{own[r].label}: {entry.cells[r]}": giving({role_key(r, entry.arm): own[r]}) for r in spreads}
            text = f"In {reading.place([entry])}, the SD means an SE of {sd.value / root:.3g}, not {se.value:g}."
            raise reading.ask(f"{text} Which should be used where a row has both?", answers, [entry])
        return sd.value / root
    if se:
        return se.value
    from scipy import stats  # slow to import, and seldom needed

    (mean, rounding), lower, upper = numbers["mean"], numbers["lower"].value, numbers["upper"].value
    if abs(mean - (lower + upper) / 2) > 2 * rounding + _SAME_HALVES * (upper - lower):
        reader.refuse(entry, "the mean is not in the middle of its interval", MEDIANS)
    # A mean's interval comes from Student's t (Cochrane Handbook, section 6.5.2.2).
    return float((upper - lower) / 2 / stats.t.ppf(0.5 + entry.level / 200, max(total - 1, 1) if total else math.inf))


def _check_bracket(reader: NumberReader, entry: ArmEntry, arm: CountArm) -> None:
    """`45 (21)` is a count and its percentage, but could be the reverse."""
    bracketed = number_in(two_parts(text := entry.cells["events"])[1])
    if bracketed is not None and "%" not in text and arm.total and abs(bracketed - 100 * arm.risk) > 1:
        cause = f"in the events {quoted(text)}, the second number is not the first as a percentage of the total"
        reader.refuse(entry, cause, "Give the number of patients with the event alone.")


def each_arm_once(arms: list[Placed], split: Collection[str]) -> list[Placed]:
    """Where rows hold several arms, a study's rows repeat its arms, unless its control was `split` between them."""
    distinct: list[Placed] = []
    kept: Counter[AnyArm] = Counter()
    for row in grouped(arms, lambda placed: placed.entry.record).values():
        seen: Counter[AnyArm] = Counter()
        for placed in row:
            seen[placed.arm] += 1
            if seen[placed.arm] > kept[placed.arm] or placed.arm.study in split:
                distinct.append(placed)
                kept[placed.arm] += 1
    return distinct


def each_treatment_once(reading: Reading, arms: list[Placed], split: Collection[str]) -> list[Placed]:
    for study, size in Counter(arm.study for _, arm in arms).most_common(1):
        limits.refuse_above(limits.ARMS_IN_A_STUDY, size, f"arms in one study ({quoted(study)})")
    groups = grouped(arms, lambda placed: (placed.arm.study, placed.arm.treatment)).values()
    if not (repeated := [[entry for entry, _ in own] for own in groups if own[1:]]):
        return arms
    places = [f"{quoted(own[0].treatment)} in {quoted(own[0].study)} ({reading.place(own)})" for own in repeated]
    if not reading.settings.merge_arms and any(own[0].study not in split for own in repeated):
        text = f"A treatment appears more than once in a study: {join(places, 10)}. Correct any slip in the file."
        answers = {"They are separate arms of one trial, such as two doses: add them up": {"merge_arms": True}}
        raise reading.ask(text, answers, (entry for own in repeated for entry in own))
    reading.note("merged", f"Arms were added up, as asked: {join(places, LISTED)}.")
    outcome = reading.layout.form.outcome(reading.layout.measure)
    return [Placed(own[0].entry, outcome.merged([arm for _, arm in own])) if own[1:] else own[0] for own in groups]


def turned_round(arm: AnyArm) -> AnyArm:
    """Return the arm as it would be on a scale that points the other way."""
    if isinstance(arm, RateArm):
        raise InputError("--reverse cannot be used with events in person-time, which have no opposite.")
    return replace(arm, events=arm.total - arm.events) if isinstance(arm, CountArm) else replace(arm, mean=0 - arm.mean)


def without_lone_arms(reading: Reading, arms: list[Placed], entries: list[ArmEntry]) -> list[Placed]:
    """Leave out the studies that have one arm, and name each treatment of `entries` that is then gone."""
    sizes = Counter(arm.study for _, arm in arms)
    if lone := [study for study, size in sizes.items() if size == 1]:
        message = f"Left out {count(len(lone), 'study')} with only one arm to analyse"
        reading.note("left-out", f"{message}: {quoted_list(lone, LISTED)}.")
    kept = [placed for placed in arms if sizes[placed.arm.study] > 1]
    remaining = {placed.arm.treatment for placed in kept} | {""}
    if lost := dict.fromkeys(entry.treatment for entry in entries if entry.treatment not in remaining):
        reading.note("left-out", f"No study is left of {quoted_list(lost, LISTED, 'or')}.")
    return kept
