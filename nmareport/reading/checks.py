"""Checks on the network as a whole."""

import re
from collections import Counter, defaultdict
from itertools import groupby

from nmareport.errors import InputError
from nmareport.network.graph import connected_parts
from nmareport.network.trials import Network, Note
from nmareport.reading import limits
from nmareport.reading.arms import Placed, by_study
from nmareport.reading.counts import is_missing
from nmareport.reading.entries import Entry
from nmareport.reading.phrases import bullets, counted, listing, option, quoted
from nmareport.reading.table import Table

# Below these sizes, published networks have equal arms in unrelated trials.
_LARGE_ARM, _SOME_EVENTS, _VERY_LARGE_ARM = 200, 20, 500
_EVENTS_OF_A_COPIED_STUDY = 10
_LOOSE_PUNCTUATION = re.compile(r" |(?<=\w)[_‐–-](?=[^\W\d])|[.,;*]$")


def refuse_oversized(arms: list[Placed]) -> None:
    sizes = Counter(arm.study for _, arm in arms)
    limits.refuse_above(limits.STUDIES, len(sizes), "studies")
    limits.refuse_above(limits.TREATMENTS, len({arm.treatment for _, arm in arms}), "treatments")
    for study, size in sizes.most_common(1):
        limits.refuse_above(limits.ARMS_IN_A_STUDY, size, f"arms in one study ({quoted(study)})")


def refuse_disconnected(network: Network) -> None:
    parts = connected_parts([arm.treatment for arm in arms] for arms in network.studies.values())
    if len(parts) == 1:
        return
    described, options = [], []
    for position, part in enumerate(parts, start=1):
        treatments = [name for name in network.treatments if name in part]
        studies = [quoted(name) for name, arms in network.studies.items() if arms[0].treatment in part]
        described.append(
            f"part {position}: {listing([quoted(name) for name in treatments], 30)}, "
            f"in {counted(len(studies), 'study', 'studies')} ({listing(studies, 3)})"
        )
        if position > 1:
            options += [option("--exclude-treatment", name) for name in treatments]
    raise InputError(
        f"The network is disconnected: no study links its {len(parts)} parts, so they cannot be compared."
        f"{bullets(described)}\nCheck whether one treatment is spelt in two ways. Otherwise leave parts out with "
        f"--exclude-treatment or --exclude-study. To keep part 1 alone, add:\n  {' '.join(options)}"
    )


def scattered_studies(entries: list[Entry], table: Table) -> list[Note]:
    """In a file that is grouped by study, a name that comes back later may be another trial's."""
    starts = defaultdict(list)
    for study, run in groupby(entries, key=lambda entry: entry.study):
        starts[study].append(next(run).number)
    scattered = [f"{quoted(study)} ({table.place(rows)})" for study, rows in starts.items() if study and len(rows) > 1]
    if not scattered or 2 * len(scattered) > len(starts):
        return []
    message = (
        f"The rows of {listing(scattered, separator='; ')} are far apart in a file otherwise grouped by study. "
        "Rows with one name were read as one trial: if two trials share a name, give each its own."
    )
    return [Note("warning", message)]


def doubtful_treatments(network: Network) -> list[Note]:
    """Names that are kept as typed, though they may be slips."""
    alike = defaultdict(list)
    for name in network.treatments:
        alike[_LOOSE_PUNCTUATION.sub("", name.casefold())].append(quoted(name))
    notes = []
    if groups := [listing(names, 5) for names in alike.values() if len(names) > 1]:
        message = "These names are nearly the same, and were read as different treatments"
        notes.append(Note("warning", f"{message}: {listing(groups, separator='; ')}."))
    if names := [quoted(name) for name in network.treatments if is_missing(name)]:
        notes.append(Note("info", f"A treatment called {listing(names, last='or')} was read as one, not as a gap."))
    words = [name for name in network.treatments if not name.isdigit()]
    if len(words) == 1 and len(network.treatments) > 2 and sum(a.treatment == words[0] for a in network.arms) == 1:
        message = f"Every treatment is a number except {quoted(words[0])}, which was read as a treatment of its own."
        notes.append(Note("warning", message))
    return notes


def double_counts(arms: list[Placed]) -> list[Note]:
    with_arm, with_all_arms = defaultdict(list), defaultdict(list)
    for study, placed in by_study(arms).items():
        counts = [(arm.treatment, arm.events, arm.total) for _, arm in placed]
        if sum(events for _, events, _ in counts) >= _EVENTS_OF_A_COPIED_STUDY:
            with_all_arms[frozenset(counts)].append(quoted(study))
        for treatment, events, total in counts:
            if total >= _VERY_LARGE_ARM or (total >= _LARGE_ARM and min(events, total - events) >= _SOME_EVENTS):
                with_arm[treatment, events, total].append(quoted(study))
    copies = [studies for studies in with_all_arms.values() if len(studies) > 1]
    copied = set(map(tuple, copies))
    found = [f"every arm of {listing(studies, 5)}" for studies in copies] + [
        f"{quoted(treatment)}, {events}/{total}, in {listing(studies, 5)}"
        for (treatment, events, total), studies in with_arm.items()
        if len(studies) > 1 and tuple(studies) not in copied
    ]
    if not found:
        return []
    message = (
        f"The same counts are in more than one study, which may be a double count: {listing(found, separator='; ')}. "
        "If these are the same patients, enter their trial once, under one name, with all its arms."
    )
    return [Note("warning", message)]
