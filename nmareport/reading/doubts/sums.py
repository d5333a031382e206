"""Finds rows that would count the same patients twice: sums, subgroups, and second reports of one trial."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations, groupby
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.outcomes.scales import WRITTEN_AS_RATIOS
from nmareport.reading.numbers import Number, decimal_in, number_in
from nmareport.reading.sheet import Record, SheetColumn
from nmareport.reading.strict.entries import ArmEntry, Reading, by_study, confirming, excluding
from nmareport.reading.survey.vocabulary import TOTAL_LABEL, YEAR, words_of
from nmareport.sequences import grouped
from nmareport.words import quoted, quoted_list

_FEWEST_ARMS_TO_SUM = 4  # with fewer, a real arm could equal their sum by chance
_EVENTS_BEYOND_CHANCE = 10
_LONGEST_SUBTOTAL, _MOST_SUBGROUPS, _MOST_NAMESAKES = 200, 6, 20  # studies
# Published networks have unrelated trials whose arms are of the same sizes, but seldom above these.
_LARGE_ARM, _VERY_LARGE_ARM = 100, 1000
_MOST_WORDS = 4  # in a subgroup's name


class Tally(NamedTuple):
    """An arm's likely numbers, before they are checked."""

    treatment: str
    size: float  # 0 if it is unknown
    events: float | None
    mean: Number | None


def tally_of(entry: ArmEntry) -> Tally:
    cells = entry.cells
    size, events = number_in(cells.get("total") or cells.get("person_time", "")), number_in(cells.get("events", ""))
    return Tally(entry.treatment, size or 0, events, decimal_in(cells["mean"]) if "mean" in cells else None)


class _Report:
    """The rows that stand together under one name."""

    def __init__(self, entries: list[ArmEntry]) -> None:
        self.entries, self.name = entries, entries[0].study
        self.arms = list(dict.fromkeys(map(tally_of, entries)))  # rows of comparisons repeat their arms
        self.sizes = {arm.treatment: arm.size for arm in self.arms}
        self.size, self.is_labelled = sum(arm.size for arm in self.arms), bool(TOTAL_LABEL.fullmatch(self.name))
        # A trial's name has a year, or is a number or an acronym, and a subgroup's is ordinary words.
        is_short = len(words_of(self.name)) <= _MOST_WORDS and not YEAR.search(self.name)
        self.is_in_words = is_short and bool(re.search(r"^[<>≤≥]|[a-z]{2}", self.name))

    def weight(self, reading: Reading) -> float:
        """Return its patients, or for a reported effect its precision, which adds up over subgroups in the same way."""
        cells = next((entry.cells for entry in self.entries if "estimate" in entry.cells), {})
        lower, upper, se = (number_in(cells.get(role, "")) for role in ("lower", "upper", "se"))
        if lower is not None and upper is not None and upper > lower:
            is_ratio = reading.layout.measure in WRITTEN_AS_RATIOS and lower > 0
            se = (math.log(upper / lower) if is_ratio else upper - lower) / 3.92
        return self.size or (se**-2 if se else 0.0)

    def is_sum_of(self, others: Sequence["_Report"], fewest: int = 2) -> bool:
        """Whether each arm is the sum of that treatment's in `others`, and some arm sums at least `fewest`."""
        parts = defaultdict(list, grouped((arm for each in others for arm in each.arms), lambda arm: arm.treatment))
        is_long_enough = len(self.arms) >= fewest and any(len(parts[name]) >= fewest for name in self.sizes)
        return is_long_enough and all(_is_sum(arm, parts[arm.treatment]) for arm in self.arms)

    def nearest(self, neighbours: Iterable["_Report"]) -> Iterator["_Report"]:
        """Yield the nearest reports that have only this one's treatments, until they are as large as it is."""
        left = self.size
        for other in neighbours:
            if left <= 0 or not other.sizes.keys() <= self.sizes.keys():
                return
            left -= other.size
            yield other

    def named_parts(self, below: Iterable["_Report"], words_stand_out: bool) -> Iterator["_Report"]:
        """Yield the reports just below that have its treatments, and whose names are those of subgroups."""
        for other in below:
            is_named = _extends(other.name, self.name) or (other.is_in_words > self.is_in_words and words_stand_out)
            if not (is_named and other.arms[1:] and other.sizes.keys() <= self.sizes.keys()):
                return
            yield other


def without_total_rows(reading: Reading, rows: list[Record], studies: Sequence[SheetColumn]) -> list[Record]:
    """Drop the totals that would pass for part of the study above, since they lack a study or a treatment."""
    layout, names = reading.layout, (*studies, *reading.layout.treatments)
    halves = [row for row in rows if row.has_any(studies) != row.has_any(layout.treatments) and layout.treatments]
    totals = [row for row in halves if all(TOTAL_LABEL.fullmatch(row[column]) for column in names if row[column])]
    *above, last = [row for row in rows if row not in totals] or rows
    # A spreadsheet's row of sums need have no label, and its sum of treatment codes looks like a new treatment.
    events = sum(number_in(last[column]) or 0 for column in layout.having("events"))
    is_new = not any(row[column] == last[column] for row in above for column in layout.treatments)
    is_confirmed = any(reading.is_confirmed("trial", last[column]) for column in studies)
    is_open = len(above) * len(layout.arms) >= _FEWEST_ARMS_TO_SUM and not is_confirmed
    if is_open and (events >= _EVENTS_BEYOND_CHANCE if layout.is_wide else events and is_new):
        counts = layout.having("events", "total", "person_time")
        sums = ((sum(number_in(row[column]) or 0 for row in above), last[column]) for column in counts)
        totals += [last] * all(math.isclose(total, number_in(cell) or 0) for total, cell in sums)
    if totals:
        reading.note("left-out", f"Totals are not arms, and were left out: {reading.sheet.place(totals)}.")
    return [row for row in rows if row not in totals]


def without_sums(reading: Reading, entries: list[ArmEntry], excluded: set[str], by_code: bool) -> list[ArmEntry]:
    """Leave out the sums that are beyond chance, and ask about the others unless they are excluded or confirmed."""
    entries = _without(reading, entries, _sums_of_arms(reading, entries, excluded), "Sums of other arms")
    # A name such as "Men" can come again under several trials, so each run of arms is a report of its own.
    runs = [list(run) for _, run in groupby(entries, lambda entry: entry.study)]
    joined = grouped(enumerate(runs), lambda run: run[0] if run[1][1:] else run[1][0].study).values()
    reports = [_Report([entry for _, run in own for entry in run]) for own in joined]
    sums = list(_sums_of_studies(reading, reports, excluded))
    entries = _without(reading, entries, (entry for each in sums for entry in each.entries), "Sums of other arms")
    subgroups = () if by_code else _subgroups(reading, [r for r in reports if r.name not in excluded and r not in sums])
    unwanted = (entry for each in subgroups for entry in each.entries)
    return _without(reading, entries, unwanted, "Subgroups of the trial above them")


def _without(reading: Reading, entries: list[ArmEntry], unwanted: Iterable[ArmEntry], what: str) -> list[ArmEntry]:
    if dropped := {(entry.record, entry.arm): entry for entry in unwanted}:
        names = quoted_list(by_study(dropped.values()))
        reading.note("left-out", f"{what} were left out: {reading.place(dropped.values())} ({names}).")
    return [entry for entry in entries if (entry.record, entry.arm) not in dropped]


def _ask_about_sum(reading: Reading, noun: str, entries: list[ArmEntry], finding: str) -> InputError:
    name = getattr(entries[0], noun)
    answers = {"It pools other rows: leave it out": {f"exclude_{noun}": [name]}}
    answers[f"It is a real {noun}"] = confirming("trial" if noun == "study" else "treatment", [name])
    return reading.ask(f"The {noun} {quoted(name)} ({reading.place(entries)}) {finding}. What is it?", answers, entries)


def _sums_of_arms(reading: Reading, entries: list[ArmEntry], excluded: set[str]) -> Iterator[ArmEntry]:
    """With 2:1:1 allocation a real arm can add up, so one that is not labelled as a sum must do so repeatedly."""
    studies = {study: list(dict.fromkeys(map(tally_of, own))) for study, own in by_study(entries).items()}
    for name, own in grouped(entries, lambda entry: entry.treatment).items():
        if name in excluded or reading.is_confirmed("treatment", name):
            continue
        arms, words = dict.fromkeys((entry.study, tally_of(entry)) for entry in own), set(words_of(name))
        beside = [(arm, [other for other in studies[study] if other != arm]) for study, arm in arms]
        is_labelled, compared = TOTAL_LABEL.fullmatch(name), [(arm, others) for arm, others in beside if others]
        adds_up = (is_labelled or compared[1:]) and all(_is_sum(arm, others, 2) for arm, others in compared)
        # The doses of a drug share a word with a row that combines them.
        doses = ((arm, [each for each in others if words & set(words_of(each.treatment))]) for arm, others in beside)
        sums_doses = (_is_sum(arm, others, 2) for arm, others in doses)
        sums_two = (any(_is_sum(arm, two, 2) for two in combinations(others, 2)) for arm, others in beside)
        has_many_events = _has_many_events(arm for _, arm in arms)
        if adds_up and (is_labelled or has_many_events):
            yield from own
        elif is_labelled:
            raise _ask_about_sum(reading, "treatment", own, "is named like a total, but does not add up")
        elif adds_up or all(sums_doses) or (has_many_events and all(sums_two)):
            raise _ask_about_sum(reading, "treatment", own, "is the sum of other arms of its study")


def _sums_of_studies(reading: Reading, reports: list[_Report], excluded: set[str]) -> Iterator[_Report]:
    """A sum is of all the other studies, or of those just above it."""
    real: list[_Report] = []
    for position, report in enumerate(reports):
        is_open = report.name not in excluded and not reading.is_confirmed("trial", report.name)
        could_sum_all = is_open and (report.is_labelled or position in (0, len(reports) - 1))
        others = real + [each for each in reports[position + 1 :] if not each.is_labelled] if could_sum_all else []
        sums_all = report.is_sum_of(others, 1 if report.is_labelled else 2)
        is_beyond_chance = is_open and (report.is_labelled or _has_many_events(report.arms))
        if is_beyond_chance and (sums_all or report.is_sum_of([*report.nearest(reversed(real[-_LONGEST_SUBTOTAL:]))])):
            yield report
        elif sums_all:
            raise _ask_about_sum(reading, "study", report.entries, "is the sum of the other studies")
        elif report.is_labelled and others and report.size >= min(each.size for each in others):  # one trial is TOTAL
            raise _ask_about_sum(reading, "study", report.entries, "is named like a total, but does not add up")
        else:
            real.append(report)


def _has_many_events(arms: Iterable[Tally]) -> bool:
    return sum(arm.events or 0 for arm in arms) >= _EVENTS_BEYOND_CHANCE


def _is_sum(arm: Tally, parts: Sequence[Tally], fewest: int = 1) -> bool:
    """The sum's size may or may not count the arms that did not report the outcome."""
    reported = [part for part in parts if part.events is not None or part.mean is not None]
    sizes = [sum(part.size for part in own) for own in (parts, reported)]
    if len(reported) < fewest or not all(sizes) or not any(math.isclose(arm.size, size) for size in sizes):
        return False
    if arm.mean is None:
        return arm.events == sum(part.events or 0 for part in reported)
    means = [(part.size / sizes[1], part.mean) for part in reported if part.mean]
    rounding = arm.mean.rounding + sum(share * mean.rounding for share, mean in means)
    return math.isclose(sum(share * mean.value for share, mean in means), arm.mean.value, abs_tol=rounding)


def _subgroups(reading: Reading, reports: list[_Report]) -> Iterator[_Report]:
    """Subgroups stand below their trial, have its treatments, and together are about as large as it is."""
    in_words = {each.name for each in reports if each.is_in_words}
    words_stand_out = len(in_words) <= max(_MOST_SUBGROUPS / 2, len(reports) / 4)
    for position, whole in enumerate(reports):
        below = reports[position + 1 : position + 1 + _MOST_SUBGROUPS]
        named, exact = list(whole.named_parts(below, words_stand_out)), list(whole.nearest(below))
        is_exact = whole.is_sum_of(exact) and (_has_many_events(whole.arms) or whole.arms[0].mean)
        shares = [each.weight(reading) / (whole.weight(reading) or math.inf) for each in named]
        is_about_as_large = max(shares, default=1) < 1 and any(0.75 <= s <= 1.25 for s in [*accumulate(shares)][1:])
        parts = exact if is_exact else named if is_about_as_large else []
        if all(reading.is_confirmed("trial", each.name) for each in parts):
            continue
        if is_exact and set(exact) <= set(named) and not whole.is_labelled:
            yield from parts
            continue
        names, entries = [each.name for each in parts], [entry for each in (whole, *parts) for entry in each.entries]
        answers = {f"Yes, they are subgroups: keep {quoted(whole.name)} alone": excluding(names)}
        answers[f"Yes, {quoted(whole.name)} is their sum: keep the parts alone"] = excluding([whole.name])
        answers["No, they are all separate trials"] = confirming("trial", names)
        text = f"{quoted_list(names)} together are about as large as {quoted(whole.name)} above them"
        raise reading.ask(f"{text} ({reading.place(entries)}). Are they its parts?", answers, entries)


def _extends(longer: str, shorter: str) -> bool:
    """Whether one name is another with more words. A letter or a number after it marks another trial, as in 2001b."""
    long, short = words_of(longer), words_of(shorter)
    rest = " ".join(long[len(short) :])
    return bool(short and long[: len(short)] == short and not re.fullmatch(r"|[\d ]+|[ivx]+|[a-z]\b.*", rest))


def ask_about_second_reports(reading: Reading, entries: list[ArmEntry], by_code: bool) -> None:
    def doubt(first: _Report, second: _Report, finding: str, only_warn: bool = False) -> None:
        names = [first.name, second.name]
        if any(reading.is_confirmed("trial", name) for name in names):
            return
        if not only_warn:
            answers = {f"Yes: keep {quoted(a)} alone": excluding([b]) for a, b in (names, names[::-1])}
            answers["No, they are different patients"] = confirming("trial", names[1:])
            text = f"{quoted_list(names)} {finding}. Are they the same patients?"
            raise reading.ask(text, answers, [*first.entries, *second.entries])
        reading.note("warning", f"{quoted_list(names)} {finding}. If they are the same patients, leave one out.")

    reports = [_Report(own) for own in by_study(entries).values() if own[1:]]
    for pair in () if by_code else _namesakes(reading, reports):
        doubt(*pair, "have nearly the same name, and the same treatments")
    for own in grouped(reports, lambda each: frozenset(each.sizes.items())).values():
        sizes = set(own[0].sizes.values())
        if own[1:] and len(sizes) > 1 and min(sizes) >= _LARGE_ARM and not _are_round(sizes):
            finding = "have the same treatments, in arms of exactly the same sizes"
            are_copies = set(own[0].arms) == set(own[1].arms)
            doubt(own[0], own[1], finding, only_warn=not are_copies and min(sizes) < _VERY_LARGE_ARM)


def _are_round(sizes: Iterable[float]) -> bool:
    return all(size and not size % 10 for size in sizes)


def _namesakes(reading: Reading, reports: list[_Report]) -> Iterator[tuple[_Report, _Report]]:
    """Yield the reports that share their treatments and a name, and could be one trial or a trial and its part."""
    for own in grouped(reports, lambda each: (str(words_of(each.name)[:1]), frozenset(each.sizes))).values():
        for pair in (pair for pair in combinations(own[:_MOST_NAMESAKES], 2) if _share_a_name(*pair)):
            smaller, larger = sorted(each.weight(reading) for each in pair)
            shorter, longer = sorted((each.name for each in pair), key=len)
            if smaller >= larger / 2 or _extends(longer, shorter):
                yield pair


def _share_a_name(*reports: _Report) -> bool:
    """Whether one name extends the other, or both extend one name, as `Ames 2001 (ITT)` and `Ames 2001 (PP)` do."""
    first, second = (each.name for each in reports)
    stem = found[0] if (found := re.match(rf".*?{YEAR.pattern}|.*(?= [-–(\[][^(\[]*$)", first)) else first
    (*a, last_a), (*b, last_b) = ["", *words_of(first)], ["", *words_of(second)]
    are_counted = a == b and re.fullmatch(r"(\d+|[ivx]+|\w) (\d+|[ivx]+|\w)", f"{last_a} {last_b}")  # Group A and B
    both_extend = _extends(first, stem) and _extends(second, stem) and not are_counted
    return _extends(first, second) or _extends(second, first) or both_extend
