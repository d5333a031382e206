"""What is left out of the network, by request or because it cannot be analysed."""

from collections import Counter

from nmareport.network.names import find_name
from nmareport.network.trials import Note
from nmareport.reading.arms import LISTED, Placed, by_study
from nmareport.reading.body import TOTAL_LABEL
from nmareport.reading.entries import Entry
from nmareport.reading.phrases import counted, listing, quoted
from nmareport.reading.table import Table
from nmareport.settings import Settings


def without_excluded(entries: list[Entry], settings: Settings, notes: list[Note]) -> list[Entry]:
    all_studies = dict.fromkeys(entry.study for entry in entries if entry.study)
    all_treatments = dict.fromkeys(entry.treatment for entry in entries if entry.treatment)
    studies = dict.fromkeys(find_name(name, all_studies, "--exclude-study") for name in settings.exclude_study)
    treatments = dict.fromkeys(
        find_name(name, all_treatments, "--exclude-treatment") for name in settings.exclude_treatment
    )
    for names, one, many in ((studies, "study", "studies"), (treatments, "treatment", "treatments")):
        if names:
            listed = listing([quoted(name) for name in names], LISTED)
            notes.append(Note("left-out", f"Left out {counted(len(names), one, many)}, as asked: {listed}."))
    return [entry for entry in entries if entry.study not in studies and entry.treatment not in treatments]


def without_sums(arms: list[Placed], table: Table, notes: list[Note]) -> list[Placed]:
    """An arm or a study called Total is a sum only if it adds up: there is a trial of that name."""
    labelled = {p for p in arms if TOTAL_LABEL.fullmatch(p.arm.study) or TOTAL_LABEL.fullmatch(p.arm.treatment)}
    if not labelled:
        return arms
    patients: Counter[tuple[str | None, str | None]] = Counter()
    for _, arm in set(arms) - labelled:
        for key in ((arm.study, None), (None, arm.treatment), (None, None)):
            patients[key] += arm.total
    sums, doubtful = set(), []
    for placed in sorted(labelled, key=lambda placed: placed.number):
        study, treatment = (None if TOTAL_LABEL.fullmatch(n) else n for n in (placed.arm.study, placed.arm.treatment))
        if patients[study, treatment] == placed.arm.total:
            sums.add(placed)
        else:
            doubtful.append(placed.number)
    if sums:
        numbers = sorted(placed.number for placed in sums)
        notes.append(Note("left-out", f"Sums of other arms were left out: {table.place(numbers)}."))
    if doubtful:
        message = f"What is named like a total in {table.place(doubtful)} is not the sum of other arms"
        notes.append(Note("warning", f"{message}, and was read as data. Delete it if it is a total."))
    return [placed for placed in arms if placed not in sums]


def without_lone_arms(arms: list[Placed], entries: list[Entry], notes: list[Note]) -> list[Placed]:
    """Also names each treatment of `entries` that is no longer in the network."""
    studies = by_study(arms)
    lone = [quoted(name) for name, placed in studies.items() if len(placed) == 1]
    if lone:
        message = f"Left out {counted(len(lone), 'study', 'studies')} with only one arm to analyse"
        notes.append(Note("left-out", f"{message}: {listing(lone, LISTED)}."))
    kept = [placed for placed in arms if len(studies[placed.arm.study]) > 1]
    remaining = {placed.arm.treatment for placed in kept}
    lost = dict.fromkeys(entry.treatment for entry in entries if entry.treatment not in remaining)
    if names := [quoted(name) for name in lost if name and not TOTAL_LABEL.fullmatch(name)]:
        notes.append(Note("left-out", f"No study is left of {listing(names, LISTED, last='or')}."))
    return kept
