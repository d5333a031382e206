"""Describes the data as read, for `nmareport check`. The text has the user's names, so it is printed as it is."""

from collections.abc import Sequence

from nmareport.network.estimability import Comparison, comparisons
from nmareport.network.trials import Network, tallies_of
from nmareport.outcomes.base import Arm
from nmareport.reading.overview import FoundOutcome
from nmareport.sequences import grouped
from nmareport.words import bullets, count, join

_LISTED = 30
_NOTE_HEADINGS = {
    "warning": "Warnings",
    "left-out": "Left out",
    "merged": "Merged",
    "assumed": "Assumed",
    "info": "Notes",
}


def describe(network: Network) -> str:
    return "\n\n".join([_columns(network), _treatments(network), *_zero_cells(network), *_notes(network)])


def describe_outcomes(outcomes: Sequence[FoundOutcome]) -> str:
    def line(found: FoundOutcome) -> str:
        facts = [found.data if found.headed else f"perhaps {found.data}"] * bool(found.data)
        if found.studies:
            facts += [f"{count(found.studies, 'study')} of {count(found.treatments, 'treatment')}"]
        if found.measures and not found.measure:
            facts += ["needs --measure"]
        if found.problem:
            state = "has a question" if found.questions else "cannot be read as it stands"
            facts += [f"{state}: {found.problem.splitlines()[0].rstrip(':')}"]
        return f"{found.name}: {'; '.join(facts)}"

    return f"Outcomes in the file, for --outcome:{bullets([line(found) for found in outcomes])}"


def _columns(network: Network) -> str:
    source = network.source
    sheet = f", sheet {source.sheet}," if source.sheet else ""
    outcome = f"{source.outcome} in " if source.outcome and source.outcome != source.sheet else ""
    roles = [f"{role + ':':<13}{headers}" for role, headers in source.columns.items()]
    measure = f"The measure is the {network.outcome.scale.name} (--measure {network.measure})."
    measure += f"\n{source.example}" * bool(source.example)
    return f"Read {outcome}{source.name}{sheet} as {source.layout}, from these columns:{bullets(roles)}\n{measure}"


def _treatments(network: Network) -> str:
    multi_arm = sum(len(arms) > 2 for arms in network.studies.values())
    nouns = list(reversed(network.tallies))
    sizes = [
        f"{count(len(network.studies), 'study')} ({multi_arm or 'none'} with more than two arms)",
        count(len(network.arms), "arm"),
        count(len(network.treatments), "treatment"),
        " in ".join(f"{_amount(network.tallies[noun])} {noun}{'s' * (network.tallies[noun] != 1)}" for noun in nouns),
    ]
    by_treatment = grouped(network.arms, lambda arm: arm.treatment)
    headings = ["studies", *(f"{noun}s".rjust(10) for noun in nouns)]
    rows = [" ".join(headings) + "  treatment"]
    for name in network.treatments:
        arms = by_treatment[name]
        cells = [_amount(len(arms)), *(_amount(tallies_of(arms)[noun]) for noun in nouns)]
        rows.append(" ".join(cell.rjust(len(head)) for cell, head in zip(cells, headings, strict=True)) + f"  {name}")
    return f"{', '.join(filter(None, sizes))}. The network is connected.{bullets(rows)}"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def _zero_cells(network: Network) -> list[str]:
    outcome = network.outcome
    if outcome.exact:
        return []
    extreme = [f"{arm.study}: {arm.treatment}, {_share([arm])}" for arm in network.arms if not all(outcome.bounds(arm))]
    if not extreme:
        return [f"No zero cells: every study has a finite {outcome.scale.name}."]
    pairs = comparisons(network)
    sections = {
        f"Zero cells: {count(len(extreme), 'arm')}": extreme,
        f"No information on {outcome.scale.name}s, with a zero cell in every arm": network.uninformative_studies,
        f"One-sided comparisons, where the data bound only one end of the {outcome.scale.name}": [
            f"{pair.treatment} against {pair.comparator} has no {'lower' if pair.open_side == 'fewer' else 'upper'} "
            f"limit{_direct(pair)}"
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


def _share(arms: Sequence[Arm]) -> str:
    return "/".join(f"{value:.10g}" for value in reversed(tallies_of(arms).values()))


def _direct(pair: Comparison) -> str:
    if not pair.direct:
        return " (no direct study)"
    return f" ({join(map(_share, zip(*pair.direct, strict=True)), word='against')})"


def _notes(network: Network) -> list[str]:
    sections = {
        heading: [note.message for note in network.notes if note.kind == kind]
        for kind, heading in _NOTE_HEADINGS.items()
    }
    text = [f"{heading}:{bullets(messages)}" for heading, messages in sections.items() if messages]
    return text or ["Nothing was left out or merged."]
