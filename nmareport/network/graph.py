"""What hangs together. These few lines spare every run the import of a graph library."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def reachable(arrows: Mapping[Node, Set[Node]], start: Node) -> set[Node]:
    """With `start` itself."""
    found, newest = {start}, {start}
    while newest := set().union(*(arrows.get(node, ()) for node in newest)) - found:
        found |= newest
    return found


def mutually_reachable(arrows: Mapping[Node, Set[Node]]) -> list[set[Node]]:
    """The strongly connected parts of a graph that has every node as a key."""
    backwards: dict[Node, set[Node]] = {}
    for tail, heads in arrows.items():
        for head in heads:
            backwards.setdefault(head, set()).add(tail)
    parts: list[set[Node]] = []
    placed: set[Node] = set()
    for node in arrows:
        if node not in placed:
            parts.append(reachable(arrows, node) & reachable(backwards, node))
            placed |= parts[-1]
    return parts


def links(groups: Iterable[Iterable[Node]]) -> dict[Node, set[Node]]:
    """The graph in which each group's members are joined."""
    joined: dict[Node, set[Node]] = {}
    for group in map(tuple, groups):
        for member in group:
            joined.setdefault(member, set()).update(group)
    return joined


def connected_parts(groups: Iterable[Iterable[Node]]) -> list[set[Node]]:
    """Of the graph in which each group's members are joined, largest first."""
    return sorted(mutually_reachable(links(groups)), key=len, reverse=True)
