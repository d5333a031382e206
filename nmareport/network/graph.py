"""Which treatments the trials link."""

from collections.abc import Collection, Hashable, Iterable
from typing import TypeVar

import networkx as nx

Node = TypeVar("Node", bound=Hashable)


def connected_parts(groups: Iterable[Iterable[Node]]) -> list[set[Node]]:
    """Join each group's members, and return the sets that then hang together, the largest first."""
    graph: nx.Graph[Node] = nx.Graph()
    for group in groups:
        nx.add_path(graph, group)
    return sorted(nx.connected_components(graph), key=len, reverse=True)


def spare_contrasts(designs: Collection[Collection[Node]]) -> int:
    """Count the contrasts that the designs give beyond those that it takes to link their treatments."""
    return sum(len(design) - 1 for design in designs) - sum(len(part) - 1 for part in connected_parts(designs))
