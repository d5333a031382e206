"""What hangs together."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import networkx as nx

Node = TypeVar("Node", bound=Hashable)


def connected_parts(groups: Iterable[Sequence[Node]]) -> list[set[Node]]:
    """The parts of the graph in which each group's members are joined, largest first."""
    graph = nx.Graph((group[0], member) for group in groups for member in group)
    return sorted(nx.connected_components(graph), key=len, reverse=True)
