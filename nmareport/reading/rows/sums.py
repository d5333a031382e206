"""Rows of sums, which would count the same patients twice. They are known by adding up, whatever they are called."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.network.trials import Note
from nmareport.reading.headers.layout import Layout
from nmareport.reading.headers.vocabulary import words_of
from nmareport.reading.numbers import Number, decimal_in, number_in
from nmareport.reading.rows.entries import Entry
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.sequences import grouped
from nmareport.settings import option
from nmareport.words import quoted, quoted_list

_TOTAL_LABEL = re.compile(
    r"(?:(?:grand |sub-? ?)?totals?|sum|overall|all|all (?:studies|trials)|summary|pooled(?: \w+)?"
    r"|(?:random|fixed|common)[ -]effects?(?: model)?)(?: \(.*\))?:?",
    re.IGNORECASE,
)
_FEWEST_ARMS_TO_SUM = 4  # with fewer, a real arm could equal their sum by chance
_EVENTS_BEYOND_CHANCE = 10
_LONGEST_SUBTOTAL = 200  # studies


class _Tally(NamedTuple):
    study: str
    treatment: str
    size: float  # 0 if it is unknown
    events: float | None
    mean: Number | None


_Study = list[_Tally]


def without_total_rows(
    sheet: Sheet, layout: Layout, records: list[Record], vouched: Collection[str], notes: list[Note]
) -> list[Record]:
    """Those that would pass for part of the study above: they lack a name, or have one only for the whole row."""
    studies, treatments = sheet.headers.studies, layout.treatments

    def is_labelled(record: Record) -> bool:
        labels = [record[column] for column in (*studies, *treatments) if record[column]]
        is_whole = record.has_any(studies) and record.has_any(treatments)
        return bool(treatments and labels) and not is_whole and all(map(_TOTAL_LABEL.fullmatch, labels))

    totals = list(filter(is_labelled, records))
    kept = [record for record in records if record not in totals]
    is_open = kept and not any(name_key(kept[-1][column]) in vouched for column in studies)
    if is_open and _sums_the_columns(layout, kept[-1], kept[:-1]):
        totals.append(kept.pop())
    if totals:
        notes.append(Note("left-out", f"Totals are not arms, and were left out: {sheet.place(totals)}."))
    return kept


def _sums_the_columns(layout: Layout, last: Record, above: list[Record]) -> bool:
    """A spreadsheet's row of sums need have no label, and its sum of treatment codes looks like a new treatment."""
    counts = [column for arm in layout.arms for column in arm.columns("events", "total", "person_time")]
    own = [number_in(last[column]) or 0 for column in counts]
    events = sum(number_in(last[column]) or 0 for arm in layout.arms for column in arm.columns("events"))
    is_new_treatment = not any(record[column] == last[column] for record in above for column in layout.treatments)
    is_beyond_chance = events >= _EVENTS_BEYOND_CHANCE if layout.wide else events and is_new_treatment
    if not is_beyond_chance or len(above) * len(layout.arms) < _FEWEST_ARMS_TO_SUM:
        return False
    sums = (sum(number_in(record[column]) or 0 for record in above) for column in counts)
    return all(map(math.isclose, own, sums))


def without_sums(entries: list[Entry], sheet: Sheet, settled: Collection[str], notes: list[Note]) -> list[Entry]:
    """Where chance could explain a sum, the user is asked, unless its name is `settled` by an option."""
    tallies = list(map(_tally, entries))
    distinct = dict.fromkeys(tallies)  # rows of comparisons repeat their arms
    doubts: list[tuple[str, list[_Tally], str]] = []
    sums = _sums_of_arms(grouped(distinct, attrgetter("study")), settled, doubts)
    sums |= _sums_of_studies(
        grouped((each for each in distinct if each not in sums), attrgetter("study")), settled, doubts
    )

    def place(found: Collection[_Tally]) -> str:
        return sheet.place([entry.record for entry, tally in zip(entries, tallies, strict=True) if tally in found])

    for noun, rows, finding in doubts:
        name = getattr(rows[0], noun)
        raise InputError(
            f"The {noun} {quoted(name)} ({place(rows)}) {finding}. If it pools other rows, leave it out with "
            f"{option(f'--exclude-{noun}', name)}. If it is a real {noun}, say so with "
            f"{option('--rename', f'{name}={name}')}."
        )
    if sums:
        studies = quoted_list(dict.fromkeys(tally.study for tally in distinct if tally in sums))
        notes.append(Note("left-out", f"Sums of other arms were left out: {place(sums)} ({studies})."))
    return [entry for entry, tally in zip(entries, tallies, strict=True) if tally not in sums]


def _tally(entry: Entry) -> _Tally:
    cells = entry.cells
    size = number_in(cells.get("total") or cells.get("person_time", ""))
    events, mean = number_in(cells.get("events", "")), decimal_in(cells.get("mean", ""))
    return _Tally(entry.study, entry.treatment, size or 0, events, mean)


def _sums_of_arms(
    studies: dict[str, _Study], settled: Collection[str], doubts: list[tuple[str, list[_Tally], str]]
) -> set[_Tally]:
    """Within a study. With 2:1:1 allocation a real arm can add up, so an unlabelled one must do so repeatedly."""

    def beside(arm: _Tally) -> list[_Tally]:
        return [other for other in studies[arm.study] if other is not arm]

    def namesakes(arm: _Tally) -> list[_Tally]:
        """Such as the doses of a drug, beside a row that combines them."""
        return [other for other in beside(arm) if set(words_of(arm.treatment)) & set(words_of(other.treatment))]

    sums: set[_Tally] = set()
    for name, own in grouped((arm for study in studies.values() for arm in study), attrgetter("treatment")).items():
        compared = [arm for arm in own if studies[arm.study][1:]]
        is_labelled = bool(_TOTAL_LABEL.fullmatch(name))
        if name_key(name) in settled:
            continue
        adds_up = (is_labelled or compared[1:]) and all(_is_sum(arm, beside(arm), fewest=2) for arm in compared)
        if adds_up and (is_labelled or _has_many_events(own)):
            sums.update(own)
        elif is_labelled:
            doubts.append(("treatment", own, "is named like a total, but does not add up"))
        elif adds_up or all(studies[arm.study][2:] and _is_sum(arm, namesakes(arm), fewest=2) for arm in own):
            doubts.append(("treatment", own, "is the sum of other arms of its study"))
    return sums


def _sums_of_studies(
    studies: dict[str, _Study], settled: Collection[str], doubts: list[tuple[str, list[_Tally], str]]
) -> set[_Tally]:
    """Of all the others, or of those just above."""
    real: list[_Study] = []
    sums: set[_Tally] = set()
    for position, (name, study) in enumerate(studies.items()):
        is_labelled = bool(_TOTAL_LABEL.fullmatch(name))
        others = []
        if is_labelled or position in (0, len(studies) - 1):
            others = real + [each for each in [*studies.values()][position + 1 :] if not _is_labelled(each)]
        sums_all = _adds_up(study, others, fewest=1 if is_labelled else 2)
        is_beyond_chance = is_labelled or _has_many_events(study)
        is_open = name_key(name) not in settled
        if is_open and is_beyond_chance and (sums_all or _adds_up(study, _run_above(study, real), fewest=2)):
            sums.update(study)
            continue
        real.append(study)
        if is_open and sums_all:
            doubts.append(("study", study, "is the sum of the other studies"))
        elif is_open and is_labelled and others and _size(study) >= min(map(_size, others)):  # one trial is TOTAL
            doubts.append(("study", study, "is named like a total, but does not add up"))
    return sums


def _is_labelled(study: _Study) -> bool:
    return bool(_TOTAL_LABEL.fullmatch(study[0].study))


def _has_many_events(arms: Iterable[_Tally]) -> bool:
    return sum(arm.events or 0 for arm in arms) >= _EVENTS_BEYOND_CHANCE


def _size(arms: Iterable[_Tally]) -> float:
    return sum(arm.size for arm in arms)


def _run_above(study: _Study, above: list[_Study]) -> list[_Study]:
    """The studies just above that have only its treatments, until they are as large as it is."""
    treatments = {arm.treatment for arm in study}
    left, run = _size(study), []
    for other in reversed(above[-_LONGEST_SUBTOTAL:]):
        if left <= 0 or not treatments.issuperset(arm.treatment for arm in other):
            break
        run.append(other)
        left -= _size(other)
    return run


def _adds_up(study: _Study, others: list[_Study], fewest: int) -> bool:
    """Whether each of its arms is the sum of that treatment's in `others`, and some arm sums at least `fewest`."""
    parts = defaultdict(list, grouped((arm for each in others for arm in each), attrgetter("treatment")))
    is_long_enough = len(study) >= fewest and any(len(parts[arm.treatment]) >= fewest for arm in study)
    return is_long_enough and all(_is_sum(arm, parts[arm.treatment]) for arm in study)


def _is_sum(arm: _Tally, parts: Sequence[_Tally], fewest: int = 1) -> bool:
    """Its size may or may not count the arms that did not report the outcome."""
    reported = [part for part in parts if part.events is not None or part.mean is not None]
    sizes = (_size(parts), _size(reported))
    if len(reported) < fewest or not all(sizes) or not any(math.isclose(arm.size, size) for size in sizes):
        return False
    if arm.mean is None:
        return arm.events == sum(part.events or 0 for part in reported)
    means = [(part.size / _size(reported), part.mean) for part in reported if part.mean]
    pooled = sum(share * mean.value for share, mean in means)
    rounding = arm.mean.rounding + sum(share * mean.rounding for share, mean in means)
    return math.isclose(pooled, arm.mean.value, abs_tol=rounding)
