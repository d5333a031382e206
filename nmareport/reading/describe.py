"""The data as read, for `nmareport check`."""

from collections import Counter

from nmareport.network.estimability import Comparison, comparisons
from nmareport.network.trials import Network, tallies_of
from nmareport.reading.phrases import bullets, counted
from nmareport.safe_csv import csv_text

_LISTED = 30
_NOTE_HEADINGS = {"warning": "Warnings", "left-out": "Left out", "merged": "Merged", "info": "Notes"}


def arms_csv(network: Network) -> str:
    rows = ((arm.study, arm.treatment, arm.events, arm.total) for arm in network.arms)
    return csv_text([("study", "treatment", "events", "total"), *rows])


def describe(network: Network) -> str:
    """Plain text: print it without interpreting markup, since it holds the user's names."""
    return "\n\n".join([_columns(network), _treatments(network), *_zero_cells(network), *_notes(network)])


def _columns(network: Network) -> str:
    source = network.source
    sheet = f", sheet {source.sheet}" if source.sheet else ""
    roles = [f"{role + ':':<11}{headers}" for role, headers in source.columns.items()]
    return f"Read {source.name}{sheet} as {source.layout}, from these columns:{bullets(roles)}"


def _treatments(network: Network) -> str:
    studies, events, patients = Counter[str](), Counter[str](), Counter[str]()
    for arm in network.arms:
        studies[arm.treatment] += 1
        events[arm.treatment] += arm.events
        patients[arm.treatment] += arm.total
    multi_arm = sum(len(arms) > 2 for arms in network.studies.values())
    summary = (
        f"{counted(len(network.studies), 'study', 'studies')} ({multi_arm or 'none'} with more than two arms), "
        f"{counted(len(network.arms), 'arm')}, {counted(len(network.treatments), 'treatment')}, "
        f"{counted(int(network.tallies['event']), 'event')} in {counted(int(network.tallies['patient']), 'patient')}. The network is connected."
    )
    rows = [f"{studies[name]:>7,} {events[name]:>10,} {patients[name]:>11,}  {name}" for name in network.treatments]
    return summary + bullets([f"{'studies':>7} {'events':>10} {'patients':>11}  treatment", *rows])


def _zero_cells(network: Network) -> list[str]:
    extreme = [
        f"{arm.study}: {arm.treatment}, {arm.events}/{arm.total}"
        for arm in network.arms
        if arm.events in (0, arm.total)
    ]
    if not extreme:
        return ["No zero cells: every arm has patients with and without the event."]
    pairs = comparisons(network)
    sections = {
        f"Zero cells: {counted(len(extreme), 'arm')} with no events, or only events": extreme,
        "No information on odds ratios, having no events or only events in every arm": network.uninformative_studies,
        "One-sided comparisons, where the data give a direction but bound only one end of the odds ratio": [
            f"{pair.treatment} has {pair.open_side} events than {pair.comparator}{_direct(pair)}"
            for pair in pairs
            if pair.evidence == "one-sided"
        ],
        "Comparisons with no information": [
            f"{pair.treatment} against {pair.comparator}{_direct(pair)}"
            for pair in pairs
            if pair.evidence == "no-information"
        ],
    }
    text = [f"{heading}:{bullets(items, _LISTED)}" for heading, items in sections.items() if items]
    if all(pair.evidence == "estimable" for pair in pairs):
        text.append("Every comparison can still be estimated.")
    return text


def _direct(pair: Comparison) -> str:
    if not pair.direct:
        return " (no direct study)"
    sides = [tallies_of(arms) for arms in zip(*pair.direct, strict=True)]
    return " ({})".format(" against ".join(f"{side['event']}/{side['patient']}" for side in sides))


def _notes(network: Network) -> list[str]:
    sections = {
        heading: [note.message for note in network.notes if note.kind == kind]
        for kind, heading in _NOTE_HEADINGS.items()
    }
    text = [f"{heading}:{bullets(messages)}" for heading, messages in sections.items() if messages]
    return text or ["Nothing was left out or merged."]
