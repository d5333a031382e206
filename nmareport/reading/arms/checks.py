"""Checks on the network as a whole."""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import groupby
from statistics import median

from msgspec.structs import astuple

from nmareport.errors import InputError
from nmareport.network.graph import connected_parts
from nmareport.network.names import name_key
from nmareport.network.trials import Network, Note
from nmareport.outcomes.binomial import CountArm
from nmareport.outcomes.means import MeanArm
from nmareport.outcomes.normal import NormalArm, pooled_sd
from nmareport.reading import limits
from nmareport.reading.arms.placed import Placed
from nmareport.reading.files.table import Table
from nmareport.reading.numbers import is_missing
from nmareport.reading.rows.entries import Entry
from nmareport.settings import option
from nmareport.words import bullets, count, join, quoted, quoted_list

# Below these sizes, published networks have equal arms in unrelated trials.
_LARGE_ARM, _SOME_EVENTS, _VERY_LARGE_ARM = 200, 20, 500
_EVENTS_OF_A_COPIED_STUDY = 10
_ODD_SD = 4.0  # times larger or smaller than the usual one; an SE is that much smaller than the SD of 16 patients
_ODD_SE = 10.0  # where sizes are unknown, and so explain much
_IMPLAUSIBLE_DIFFERENCE = 3.0  # in SDs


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
        studies = [name for name, arms in network.studies.items() if arms[0].treatment in part]
        examples = f"{count(len(studies), 'study')} ({quoted_list(studies, 3)})"
        described.append(f"part {position}: {quoted_list(treatments, 30)}, in {examples}")
        if position > 1:
            options += [option("--exclude-treatment", name) for name in treatments]
    raise InputError(
        f"The network is disconnected: no study links its {len(parts)} parts, so they cannot be compared."
        f"{bullets(described)}\nIf one treatment is spelt in two ways, join them with --rename OLD=NEW. Otherwise "
        f"leave parts out with --exclude-treatment or --exclude-study. To keep part 1 alone, add:\n  "
        f"{' '.join(options)}"
    )


def refuse_scattered(entries: list[Entry], table: Table, settled: Collection[str]) -> None:
    """In a file that is grouped by study, a name that comes back with two more arms may be another trial's."""
    runs = defaultdict(list)
    for study, run in groupby(entries, key=lambda entry: entry.study):
        runs[study].append([entry.number for entry in run])
    if 2 * sum(len(each) > 1 for each in runs.values()) > max(len(runs), 2):
        return
    for study, each in runs.items():
        if study and name_key(study) not in settled and sum(len(run) > 1 for run in each) > 1:
            raise InputError(
                f"The rows of {quoted(study)} start in {table.place([run[0] for run in each])}, apart, in a file "
                "otherwise grouped by study. If two trials share this name, give each its own. If it is one trial, "
                f"put its rows together, or say so with {option('--rename', f'{study}={study}')}."
            )


def refuse_study_totals(network: Network, columns: dict[str, str]) -> None:
    """Columns of each trial's own totals repeat on all its arms, and would show no effect anywhere."""
    numbers = [{astuple(arm)[2:] for arm in arms} for arms in network.studies.values()]
    is_beyond_chance = network.tallies.get("event", _SOME_EVENTS) >= _SOME_EVENTS
    if all(len(each) == 1 for each in numbers) and len(set.union(*numbers)) > 1 and is_beyond_chance:
        headers = [header for role, header in columns.items() if role not in ("study", "treatment")]
        raise InputError(
            f"Every study’s arms have the same counts or values under {quoted_list(headers)}, so these seem to be the "
            "whole trial’s. Name each arm’s own columns with --column."
        )


def doubts(network: Network) -> list[Note]:
    notes = [*_double_counts(network), *_odd_spreads(network)]
    if gaps := [name for name in network.treatments if is_missing(name)]:
        notes.append(Note("info", f"A treatment called {quoted_list(gaps, word='or')} was read as one, not as a gap."))
    return notes


def _double_counts(network: Network) -> list[Note]:
    """They are read as typed, since published networks do enter a trial once for each dose."""
    with_arm, with_all_arms = defaultdict(list), defaultdict(list)
    for study, arms in network.studies.items():
        if sum(arm.tallies.get("event", _EVENTS_OF_A_COPIED_STUDY) for arm in arms) >= _EVENTS_OF_A_COPIED_STUDY:
            with_all_arms[frozenset(astuple(arm)[1:] for arm in arms)].append(study)
        for arm in arms:
            if isinstance(arm, CountArm) and _is_distinctive(arm):
                with_arm[f"{quoted(arm.treatment)} at {arm.events}/{arm.total}"].append(study)
            elif isinstance(arm, MeanArm) and arm.total and arm.mean != round(arm.mean):
                with_arm[f"{quoted(arm.treatment)} at {arm.mean:g} (SD {arm.sd:.4g}; {arm.total} patients)"].append(
                    study
                )
    copies = [studies for studies in with_all_arms.values() if len(studies) > 1]
    found = [f"every arm of {quoted_list(studies, 5)}" for studies in copies]
    found += [
        f"{arm} in {quoted_list(each, 5)}" for arm, each in with_arm.items() if len(each) > 1 and each not in copies
    ]
    if not found:
        return []
    message = (
        f"The same numbers are in more than one study, which may be a double count: {join(found, 10)}. "
        "If these are the same patients, enter their trial once, under one name, with all its arms."
    )
    return [Note("warning", message)]


def _is_distinctive(arm: CountArm) -> bool:
    rarer = min(arm.events, arm.total - arm.events)
    return arm.total >= _VERY_LARGE_ARM or (arm.total >= _LARGE_ARM and rarer >= _SOME_EVENTS)


def _odd_spreads(network: Network) -> list[Note]:
    """An SE under the header SD is the commonest slip in a review, and gives its trial nearly all the weight."""
    arms = [arm for arm in network.arms if isinstance(arm, NormalArm)]
    if not arms:
        return []
    has_sds = all(isinstance(arm, MeanArm) and arm.total for arm in arms)
    limit, noun = (_ODD_SD, "SD") if has_sds else (_ODD_SE, "SE")
    spreads = {arm: (arm.sd or 0) if has_sds else arm.se for arm in arms}
    usual = median(spreads.values())
    found = []
    for study, own in network.studies.items():
        normal = [arm for arm in own if isinstance(arm, NormalArm)]
        values = [spreads[arm] for arm in normal]
        is_own_scale = has_sds and network.measure == "smd"
        typical = values if has_sds else [median(values)]
        if has_sds and max(values) > limit * min(values):
            found.append(f"{quoted(study)} (from {min(values):.3g} to {max(values):.3g} between its arms)")
        elif not is_own_scale and (odd := [value for value in typical if not usual / limit <= value <= usual * limit]):
            found.append(f"{quoted(study)} ({odd[0] / usual:.2g} times the usual one)")
        elif has_sds and (gap := _largest_difference(normal)) > _IMPLAUSIBLE_DIFFERENCE:
            found.append(f"{quoted(study)} (its means are {gap:.1f} SDs apart)")
    if not found:
        return []
    message = (
        f"The {noun} is far out of line in {join(found, 20)}. Check for an SE given as an SD or the reverse, "
        "and for another unit."
    )
    return [Note("warning", message)]


def _largest_difference(study: list[NormalArm]) -> float:
    sd = pooled_sd(study)
    return (max(arm.mean for arm in study) - min(arm.mean for arm in study)) / sd if sd else 0.0
