"""Which comparisons the data can estimate. Only zero cells can leave one that they cannot.

An arrow runs from treatment i to j when some study bounds i from below and j from above, as with events on i and
non-events on j: it bounds the effect of i against j from below. A comparison needs a path each way.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from typing import Any, Literal, TypeVar

import networkx as nx

from nmareport.errors import InputError
from nmareport.network.trials import Network, Note
from nmareport.outcomes.base import Arm, Outcome

Evidence = Literal["estimable", "one-sided", "no-information"]
Pair = tuple[str, str]  # treatment, comparator
Node = TypeVar("Node", str, tuple[int, int])


@dataclass(frozen=True)
class Comparison:
    treatment: str
    comparator: str
    evidence: Evidence
    open_side: Literal["fewer", "more", ""]  # for a one-sided pair, the side on which the data set no limit
    direct: tuple[tuple[Arm, Arm], ...]  # the two arms in each study that has both


def arrows(outcome: Outcome[Any], studies: Iterable[Sequence[tuple[Node, Arm]]]) -> set[tuple[Node, Node]]:
    """Find the studies' arrows, between the nodes with which their arms are labelled."""
    return {
        (tail, head)
        for study in studies
        for (tail, one), (head, other) in permutations(study, 2)
        if outcome.bounds(one)[0] and outcome.bounds(other)[1]
    }


def directed_graph(nodes: Iterable[Node], edges: Iterable[tuple[Node, Node]]) -> "nx.DiGraph[Node]":
    graph: nx.DiGraph[Node] = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(sorted(edges))
    return graph


def _treatment_arrows(network: Network) -> "nx.DiGraph[str]":
    labelled = ([(arm.treatment, arm) for arm in arms] for arms in network.studies.values())
    return directed_graph(network.treatments, arrows(network.outcome, labelled))


def comparisons(network: Network) -> list[Comparison]:
    """List every pair once, with the earlier in treatment order as the comparator."""
    graph = _treatment_arrows(network)
    reaches = {name: nx.descendants(graph, name) for name in network.treatments}
    direct: dict[Pair, list[tuple[Arm, Arm]]] = {}
    for arms in network.studies.values():
        for a, b in permutations(arms, 2):
            direct.setdefault((a.treatment, b.treatment), []).append((a, b))

    def compare(comparator: str, treatment: str) -> Comparison:
        bounded_below, bounded_above = comparator in reaches[treatment], treatment in reaches[comparator]
        one_sided = bounded_below != bounded_above
        return Comparison(
            treatment,
            comparator,
            evidence="one-sided" if one_sided else "estimable" if bounded_below else "no-information",
            open_side="" if not one_sided else "more" if bounded_below else "fewer",
            direct=tuple(direct.get((treatment, comparator), ())),
        )

    return [compare(*pair) for pair in combinations(network.treatments, 2)]


def estimable_sets(network: Network) -> list[set[str]]:
    """Find the sets within which every treatment can be compared with every other."""
    return list(nx.strongly_connected_components(_treatment_arrows(network)))


def largest_estimable_set(network: Network) -> tuple[str, ...]:
    """Return the largest set of treatments that can all be compared. A tie goes to the earliest treatment."""
    position = {name: index for index, name in enumerate(network.treatments)}
    largest = max(estimable_sets(network), key=lambda group: (len(group), -min(position[name] for name in group)))
    return tuple(name for name in network.treatments if name in largest)


def without_uninformative_studies(network: Network) -> Network:
    dropped = network.uninformative_studies
    if not dropped:
        return network
    if len(dropped) == len(network.studies):
        raise InputError("No study has both events and non-events, so --drop-zero-event-studies leaves nothing.")
    gone = set(dropped)
    kept = replace(network, arms=tuple(arm for arm in network.arms if arm.study not in gone))
    message = f"Left out of every model, having no events or only events: {'; '.join(dropped)}."
    if lost := [name for name in network.treatments if name not in kept.treatments]:
        message += f" That leaves no study of {', '.join(lost)}."
    return replace(kept, notes=(*network.notes, Note("left-out", message)))
