"""Rows of sums, which would count the same patients twice."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.network.trials import Note, tallies_of
from nmareport.outcomes.base import Arm, Outcome
from nmareport.outcomes.means import MeanArm
from nmareport.reading.arms.placed import Placed, by_study
from nmareport.reading.files.table import Table
from nmareport.reading.headers.layout import Layout
from nmareport.reading.numbers import NumberStyle, UnreadableError, is_missing, parse_count
from nmareport.reading.sheets.body import Record
from nmareport.reading.sheets.sheet import Sheet
from nmareport.settings import option
from nmareport.words import quoted, quoted_list

TOTAL_LABEL = re.compile(
    r"(?:(?:grand |sub-? ?)?totals?|sum|overall|all|all (?:studies|trials)|summary|pooled(?: \w+)?"
    r"|(?:random|fixed|common)[ -]effects?(?: model)?)(?: \(.*\))?:?",
    re.IGNORECASE,
)
_FEWEST_ROWS_TO_SUM = 4  # with fewer, a real arm could equal their sum by chance
_EVENTS_BEYOND_CHANCE = 10
_LONGEST_SUBTOTAL = 200  # studies
_SAME_MEAN = 0.1  # in standard errors


def without_total_rows(sheet: Sheet, layout: Layout, records: list[Record], notes: list[Note]) -> list[Record]:
    """Those that are not whole arms: they lack a study or a treatment."""
    studies, treatments = sheet.found.headers.studies, layout.treatments

    def is_labelled(record: Record) -> bool:
        labels = [record[column] for column in (*studies, *treatments) if record[column]]
        is_whole = record.has_any(studies) and record.has_any(treatments)
        return bool(treatments and labels) and not is_whole and all(map(TOTAL_LABEL.fullmatch, labels))

    totals = list(filter(is_labelled, records))
    kept = [record for record in records if record not in totals]
    if _ends_in_sums(layout, kept, NumberStyle(sheet.found.table.separator)):
        totals.append(kept.pop())
    if totals:
        notes.append(Note("left-out", f"Totals are not arms, and were left out: {sheet.place(totals)}."))
    return kept


def _ends_in_sums(layout: Layout, records: list[Record], style: NumberStyle) -> bool:
    """A spreadsheet's row of sums need have no label, and its sum of treatment codes looks like a new treatment."""
    treatments = layout.treatments
    if len(records) <= _FEWEST_ROWS_TO_SUM or not treatments:
        return False
    *above, last = records
    known = {record[column] for record in above for column in treatments}
    if any(last[column] in known and not is_missing(last[column]) for column in treatments):
        return False
    counts = [column for arm in layout.arms for column in (*arm.columns("events"), *arm.columns("total"))]

    def row(record: Record) -> list[int]:
        return [0 if is_missing(record[column]) else parse_count(record[column], style) for column in counts]

    try:
        return any(row(last)) and row(last) == [sum(column) for column in zip(*map(row, above), strict=True)]
    except UnreadableError:
        return False


def without_sums(
    arms: list[Placed], outcome: Outcome[Any], table: Table, settled: Collection[str], notes: list[Note]
) -> list[Placed]:
    """A sum is known by adding up, whatever it is called. Where chance could explain it, the user is asked."""
    sums = _sums_of_arms(arms, outcome, table, settled)
    sums |= _sums_of_studies([placed for placed in arms if placed not in sums], outcome, table, settled)
    if sums:
        ordered = sorted(sums, key=lambda placed: placed.number)
        labels = quoted_list(dict.fromkeys(placed.arm.study for placed in ordered))
        place = table.place([placed.number for placed in ordered])
        notes.append(Note("left-out", f"Sums of other arms were left out: {place} ({labels})."))
    return [placed for placed in arms if placed not in sums]


def _sums_of_arms(arms: list[Placed], outcome: Outcome[Any], table: Table, settled: Collection[str]) -> set[Placed]:
    """Within a study. With 2:1:1 allocation a real arm can add up, so an unlabelled one must do so repeatedly."""
    studies = by_study(arms)
    by_treatment = defaultdict(list)
    for placed in arms:
        by_treatment[placed.arm.treatment].append(placed)

    def adds_up(placed: Placed) -> bool:
        others = [other.arm for other in studies[placed.arm.study] if other is not placed]
        return _is_sum(placed.arm, others if others[1:] else [], outcome)

    sums: set[Placed] = set()
    for name, own in by_treatment.items():
        compared = [placed for placed in own if studies[placed.arm.study][1:]]
        is_labelled = bool(TOTAL_LABEL.fullmatch(name))
        if name_key(name) in settled:
            continue
        if all(map(adds_up, compared)) and (is_labelled or compared[1:]):
            sums.update(own)
        elif is_labelled:
            raise _question("treatment", own, "is named like a total, but does not add up", table)
    return sums


def _sums_of_studies(arms: list[Placed], outcome: Outcome[Any], table: Table, settled: Collection[str]) -> set[Placed]:
    """Of all the others, or of those just above."""
    studies = by_study(arms)
    ends = [*studies][:1] + [*studies][-1:]
    real: list[list[Placed]] = []
    sums: set[Placed] = set()
    for position, (name, study) in enumerate(studies.items()):
        is_labelled = bool(TOTAL_LABEL.fullmatch(name))
        others = []
        if is_labelled or name in ends:
            below = [each for other, each in [*studies.items()][position + 1 :] if not TOTAL_LABEL.fullmatch(other)]
            others = real + below
        is_sum = _adds_up(study, others, outcome, 2 - is_labelled) or _adds_up(study, _run(study, real), outcome, 2)
        events = sum(placed.arm.tallies.get("event", 0) for placed in study)
        if name_key(name) in settled:
            real.append(study)
        elif is_sum and (is_labelled or events >= _EVENTS_BEYOND_CHANCE):
            sums.update(study)
        elif is_sum and others and _adds_up(study, others, outcome, 2):
            raise _question("study", study, "is the sum of the other studies", table)
        elif is_labelled and _is_large(study, others):
            raise _question("study", study, "is named like a total, but does not add up", table)
        else:
            real.append(study)
    return sums


def _run(study: list[Placed], above: list[list[Placed]]) -> list[list[Placed]]:
    """The studies just above that have only its treatments, until they are as large as it is."""
    treatments = {placed.arm.treatment for placed in study}
    left = sum(placed.arm.size for placed in study)
    run = []
    for other in reversed(above[-_LONGEST_SUBTOTAL:]):
        if left <= 0 or not treatments.issuperset(placed.arm.treatment for placed in other):
            break
        run.append(other)
        left -= sum(placed.arm.size for placed in other)
    return run


def _adds_up(study: list[Placed], others: list[list[Placed]], outcome: Outcome[Any], fewest: int) -> bool:
    """Whether each of its arms is the sum of that treatment's in `others`, and some arm sums at least `fewest`."""
    parts = [[arm for each in others for _, arm in each if arm.treatment == own.treatment] for _, own in study]
    is_long_enough = max(map(len, parts)) >= fewest and (len(study) > 1 or fewest == 1)
    return is_long_enough and all(_is_sum(own, arms, outcome) for (_, own), arms in zip(study, parts, strict=True))


def _is_sum(arm: Arm, parts: Sequence[Arm], outcome: Outcome[Any]) -> bool:
    if not parts or not arm.tallies or tallies_of(parts).keys() != arm.tallies.keys():
        return False
    if not all(math.isclose(value, arm.tallies[noun]) for noun, value in tallies_of(parts).items()):
        return False
    if not isinstance(arm, MeanArm):
        return "event" in arm.tallies
    return abs(outcome.merged(parts).mean - arm.mean) < _SAME_MEAN * arm.se


def _is_large(study: list[Placed], others: list[list[Placed]]) -> bool:
    """As a sum must be, beside the smallest study. There is a trial called TOTAL, and sizes may be unknown."""
    sizes = [sum(placed.arm.size for placed in each) for each in others]
    return bool(sizes) and sum(placed.arm.size for placed in study) >= min(sizes)


def _question(noun: str, rows: list[Placed], finding: str, table: Table) -> InputError:
    name = getattr(rows[0].arm, noun)
    return InputError(
        f"The {noun} {quoted(name)} ({table.place([placed.number for placed in rows])}) {finding}. If it pools other "
        f"rows, leave it out with {option(f'--exclude-{noun}', name)}. If it is a real {noun}, say so with "
        f"{option('--rename', f'{name}={name}')}."
    )
