"""Checks on the network as a whole."""

from collections import defaultdict
from dataclasses import replace
from statistics import median

from msgspec.structs import astuple

from nmareport.errors import InputError
from nmareport.network.graph import connected_parts
from nmareport.network.names import name_key
from nmareport.network.trials import Network, Note
from nmareport.outcomes.binomial import CountArm
from nmareport.outcomes.means import MeanArm
from nmareport.outcomes.normal import NormalArm, pooled_sd
from nmareport.questions import asking_about_file
from nmareport.words import LISTED, count, join, quoted, quoted_list

# Below these sizes, published networks have equal arms in unrelated trials.
_LARGE_ARM, _SOME_EVENTS, _VERY_LARGE_ARM = 200, 20, 500
_EVENTS_OF_A_COPIED_STUDY = 10
_LIKE_A_GAP = ("na", "n/a", "nr", "nan", "null", "missing", "-", "?", ".")
_ODD_SD = 4.0  # times larger or smaller than the usual one; an SE is that much smaller than the SD of 16 patients
_ODD_SE = 10.0  # where sizes are unknown, and so explain much
_IMPLAUSIBLE_DIFFERENCE = 3.0  # in SDs


def connected(network: Network, treatment: str | None = None) -> Network:
    """Return the network, or the part of it that has `treatment`. Without one, several parts are asked about."""
    if treatment is not None:
        return _part_connected_to(network, treatment)
    if len(parts := _parts(network)) == 1:
        return network
    answers = {}
    for part in parts:
        studies = [name for name, arms in network.studies.items() if arms[0].treatment in part]
        treatments = quoted_list([name for name in network.treatments if name in part], 30)
        label = f"{treatments}, in {count(len(studies), 'study')} ({quoted_list(studies, 3)})"
        answers[label] = {"exclude_treatment": [name for name in network.treatments if name not in part]}
    text = (
        f"The network is disconnected: no study links its {len(parts)} parts, so they cannot be compared. If one "
        "treatment is spelt in two ways, give it one name. Otherwise, which part should be analysed?"
    )
    raise asking_about_file(text, answers)


def _part_connected_to(network: Network, treatment: str) -> Network:
    found = next((name for name in network.treatments if name_key(name) == name_key(treatment)), None)
    if found is None:
        raise InputError(f"No study of {quoted(treatment)} is left, so nothing can be compared with it.")
    part = next(part for part in _parts(network) if found in part)
    lost = [name for name in network.treatments if name not in part]
    if not lost:
        return network
    studies = [study for study, arms in network.studies.items() if arms[0].treatment not in part]
    message = (
        f"No study links {quoted_list(lost, LISTED, 'or')} to {quoted(found)}, so they were left out, "
        f"with {count(len(studies), 'study')}: {quoted_list(studies, LISTED)}."
    )
    arms = tuple(arm for arm in network.arms if arm.treatment in part)
    return replace(network, arms=arms, notes=(*network.notes, Note("left-out", message)))


def _parts(network: Network) -> list[set[str]]:
    return connected_parts([arm.treatment for arm in arms] for arms in network.studies.values())


def refuse_study_totals(network: Network) -> None:
    """Columns of each trial's own totals repeat on all its arms, and would show no effect anywhere."""
    numbers = [{astuple(arm)[2:] for arm in arms} for arms in network.studies.values()]
    is_beyond_chance = network.tallies.get("event", _SOME_EVENTS) >= _SOME_EVENTS
    if all(len(each) == 1 for each in numbers) and len(set.union(*numbers)) > 1 and is_beyond_chance:
        headers = [header for role, header in network.source.columns.items() if role not in ("study", "treatment")]
        raise InputError(
            f"Every study’s arms have the same counts or values under {quoted_list(headers)}, so these seem to be the "
            "whole trial’s. Name each arm’s own columns with --column."
        )


def warnings_about(network: Network) -> list[Note]:
    notes = [*_double_counts(network), *_odd_spreads(network)]
    if gaps := [name for name in network.treatments if name_key(name) in _LIKE_A_GAP]:
        notes.append(Note("info", f"A treatment called {quoted_list(gaps, word='or')} was read as one, not as a gap."))
    return notes


def _double_counts(network: Network) -> list[Note]:
    """Equal arms are read as typed, since published networks do enter a trial once for each dose."""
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
    studies = {name: [arm for arm in arms if isinstance(arm, NormalArm)] for name, arms in network.studies.items()}
    arms = [arm for study in studies.values() for arm in study]
    if not arms:
        return []
    if all(isinstance(arm, MeanArm) and arm.total for arm in arms):
        usual = median(arm.sd or 0 for arm in arms)
        comparable = _on_the_usual_scale(studies, usual) if network.measure == "smd" else studies
        findings = {name: _odd_sd(study, usual if name in comparable else None) for name, study in studies.items()}
        noun = "SD"
    else:
        usual = median(arm.se for arm in arms)
        ratios = {name: median(arm.se for arm in study) / usual for name, study in studies.items()}
        noun, findings = "SE", {name: _out_of_line(ratio, _ODD_SE) for name, ratio in ratios.items()}
    found = [f"{quoted(name)} ({finding})" for name, finding in findings.items() if finding]
    advice = "Check for an SE given as an SD or the reverse, and for another unit."
    return [Note("warning", f"The {noun} is far out of line in {join(found, 20)}. {advice}")] if found else []


def _on_the_usual_scale(studies: dict[str, list[NormalArm]], usual_sd: float) -> set[str]:
    """Return the trials whose means are of the usual size, provided that most trials seem to share one scale."""
    odd = sum(bool(_out_of_line((study[0].sd or 0) / usual_sd, _ODD_SD)) for study in studies.values())
    sizes = {name: median(abs(arm.mean) for arm in study) for name, study in studies.items()}
    usual = median(sizes.values())
    return {name for name, size in sizes.items() if 3 * odd <= len(studies) and usual / 2 < size < usual * 2}


def _odd_sd(study: list[NormalArm], usual_sd: float | None) -> str:
    sds, means = [arm.sd or 0 for arm in study], [arm.mean for arm in study]
    if max(sds) > _ODD_SD * min(sds):
        return f"from {min(sds):.3g} to {max(sds):.3g} between its arms"
    if usual_sd and (finding := _out_of_line(median(sds) / usual_sd, _ODD_SD)):
        return finding
    gap = (max(means) - min(means)) / (pooled_sd(study) or max(sds))
    return f"its means are {gap:.1f} SDs apart" if gap > _IMPLAUSIBLE_DIFFERENCE else ""


def _out_of_line(ratio: float, limit: float) -> str:
    return "" if 1 / limit <= ratio <= limit else f"{float(f'{ratio:.2g}'):g} times the usual one"
