"""Which comparisons the counts can estimate.

An arrow runs from treatment i to j when some study has events on i and non-events on j: it bounds the odds ratio of
i against j from below. A comparison needs a path each way.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import Literal

import networkx as nx

from nmareport.errors import InputError
from nmareport.network.trials import Arm, Network, Note, has_both_outcomes


@dataclass(frozen=True)
class Comparison:
    treatment: str
    comparator: str
    evidence: Literal["estimable", "one-sided", "no-information"]
    direction: Literal["fewer", "more", ""]
    direct_studies: int
    treatment_events: int
    treatment_total: int
    comparator_events: int
    comparator_total: int


def arrows(studies: Iterable[Sequence[tuple[Hashable, Arm]]]) -> nx.DiGraph:
    """The arrows between the nodes with which the arms are labelled."""
    graph = nx.DiGraph()
    for study in studies:
        graph.add_nodes_from(node for node, _ in study)
        graph.add_edges_from(
            (tail, head) for (tail, a), (head, b) in permutations(study, 2) if a.events > 0 and b.events < b.total
        )
    return graph


def _treatment_arrows(network: Network) -> nx.DiGraph:
    return arrows([(arm.treatment, arm) for arm in arms] for arms in network.studies.values())


def comparisons(network: Network) -> list[Comparison]:
    """Every pair once, with the earlier in treatment order as the comparator."""
    graph = _treatment_arrows(network)
    reaches = {name: nx.descendants(graph, name) for name in network.treatments}
    direct: dict[tuple[str, str], list[tuple[Arm, Arm]]] = {}
    for arms in network.studies.values():
        for a, b in permutations(arms, 2):
            direct.setdefault((a.treatment, b.treatment), []).append((a, b))

    def compare(comparator: str, treatment: str) -> Comparison:
        bounded_below, bounded_above = comparator in reaches[treatment], treatment in reaches[comparator]
        one_sided = bounded_below != bounded_above
        trials = direct.get((treatment, comparator), [])
        return Comparison(
            treatment,
            comparator,
            evidence="one-sided" if one_sided else "estimable" if bounded_below else "no-information",
            direction="" if not one_sided else "more" if bounded_below else "fewer",
            direct_studies=len(trials),
            treatment_events=sum(a.events for a, _ in trials),
            treatment_total=sum(a.total for a, _ in trials),
            comparator_events=sum(b.events for _, b in trials),
            comparator_total=sum(b.total for _, b in trials),
        )

    return [compare(*pair) for pair in combinations(network.treatments, 2)]


def largest_estimable_set(network: Network) -> tuple[str, ...]:
    """The most treatments that can all be compared with each other; a tie goes by treatment order."""
    position = {name: index for index, name in enumerate(network.treatments)}
    groups = nx.strongly_connected_components(_treatment_arrows(network))
    largest = max(groups, key=lambda group: (len(group), -min(position[name] for name in group)))
    return tuple(name for name in network.treatments if name in largest)


def _informative_designs(network: Network, all_estimated: bool) -> list[frozenset[str]]:
    """The sets of treatments that each study compares. An arm whose effect runs off to infinity compares nothing."""
    graph = _treatment_arrows(network)
    groups = [set(graph)] if all_estimated else nx.strongly_connected_components(graph)
    group_of = {name: number for number, group in enumerate(groups) for name in group}
    parts: dict[tuple[str, int], list[Arm]] = {}
    for arm in network.arms:
        parts.setdefault((arm.study, group_of[arm.treatment]), []).append(arm)
    return [frozenset(arm.treatment for arm in arms) for arms in parts.values() if has_both_outcomes(arms)]


def _cycles(designs: Iterable[frozenset[str]]) -> int:
    """Independent cycles of the graph that joins each design to its treatments."""
    graph = nx.Graph((index, name) for index, design in enumerate(designs) for name in design)
    return graph.number_of_edges() - graph.number_of_nodes() + nx.number_connected_components(graph)


def informs_tau(network: Network, all_estimated: bool) -> bool:
    """Whether some estimated comparison is repeated or lies in a loop."""
    return _cycles(_informative_designs(network, all_estimated)) > 0


def closed_loops(network: Network, all_estimated: bool) -> int:
    """The constraints that consistency puts on the unrelated mean effects; a multi-arm study alone closes no loop."""
    position = {name: index for index, name in enumerate(network.treatments)}
    pairs = set()
    for design in _informative_designs(network, all_estimated):
        first = min(design, key=position.__getitem__)
        pairs |= {frozenset((first, other)) for other in design - {first}}
    return _cycles(pairs)


def without_uninformative_studies(network: Network) -> Network:
    dropped = network.uninformative_studies
    if not dropped:
        return network
    if len(dropped) == len(network.studies):
        raise InputError("No study has both events and non-events, so --drop-zero-event-studies leaves nothing.")
    gone = set(dropped)
    kept = replace(network, arms=tuple(arm for arm in network.arms if arm.study not in gone))
    message = f"Left out of both models, having no events or only events: {'; '.join(dropped)}."
    if lost := [name for name in network.treatments if name not in kept.treatments]:
        message += f" That leaves no study of {', '.join(lost)}."
    return replace(kept, notes=(*network.notes, Note("left-out", message)))
