"""The graph of a network."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from nmareport.network.trials import Network
from nmareport.publish.drawing import Figure, Sheet, wrap
from nmareport.publish.drawing.style import ACCENT, GREY, SMALL_TYPE, WHITE, WIDTH

MOST_NAMED, MOST_COUNTED = 12, 18  # treatments, and lines

Point = tuple[float, float]


def network_graph(network: Network) -> Figure:
    """Treatments on a circle. Beyond `MOST_NAMED`, they go by their numbers in treatment order.

    A circle's area follows the first of the network's tallies, or without any, its number of studies.
    """
    names = network.treatments
    named = len(names) <= MOST_NAMED
    sizes, sized = dict.fromkeys(names, 0.0), bool(network.tallies)
    for arm in network.arms:
        sizes[arm.treatment] += arm.size if sized else 1
    studies = Counter(
        pair for arms in network.studies.values() for pair in combinations(sorted(arm.treatment for arm in arms), 2)
    )
    radius = (17.0 if len(names) <= 4 else 24.0) if named else min(62.0, max(30.0, 1.15 * len(names)))
    largest = min(4.5, 0.9 * math.pi * radius / len(names) + 0.4)
    ring = _untangled(names, list(studies)) if named else _by_branch(names, studies)
    # Clockwise from half a step past the top, so that no two labels meet above or below the circle.
    angles = {name: math.pi * (2 * step + 1) / len(names) for step, name in enumerate(ring)}
    reach = radius * max(abs(math.cos(angle)) for angle in angles.values())
    sheet = Sheet(2 * (reach + largest + 4.5))

    def place(name: str, distance: float) -> tuple[float, float]:
        return WIDTH / 2 + distance * math.sin(angles[name]), sheet.height / 2 - distance * math.cos(angles[name])

    most = max(studies.values())
    for number in sorted(set(studies.values())):
        edges = [(*place(a, radius), *place(b, radius)) for (a, b), n in studies.items() if n == number]
        sheet.lines(edges, "#8d96a1", 0.5 + min(0.55, 4.5 / most) * (number - 1))
    if len(studies) <= MOST_COUNTED and named:
        lines = [(place(a, radius), place(b, radius)) for a, b in studies]
        for (x, y), number in zip(_label_spots(lines), studies.values(), strict=True):
            sheet.points(x, y, WHITE, size=2 + 0.9 * len(str(number)))
            sheet.text(x, y, str(number), align="centre", size=SMALL_TYPE, colour=GREY)
    for number, name in enumerate(names, 1):
        size = max(0.5, largest * math.sqrt(sizes[name] / max(sizes.values())))
        sheet.points(*place(name, radius), ACCENT, size=2 * size, edge=WHITE)
        if named:
            x, y = place(name, radius)
            side = math.sin(angles[name])
            label = wrap(name, WIDTH / 2 - radius - largest - 4, 2, 8)
            if abs(side) < 0.01:
                sheet.text(x, y + size + 0.8, wrap(name, 110, 1, 8), align="centre", level="top", size=8)
            else:
                x += math.copysign(size + 1.2, side)
                y -= 0.8 * size * math.cos(angles[name])
                sheet.text(x, y, label, align="left" if side > 0 else "right", size=8)
        else:
            size_of_type = 7 if len(names) <= 80 else 4.5
            sheet.text(*place(name, radius + size + 2.4), str(number), align="centre", size=size_of_type)
    return [sheet]


def _by_branch(names: Sequence[str], studies: Mapping[tuple[str, str], int]) -> list[str]:
    """Each treatment after the one that it is most often compared with, which also keeps the large circles apart."""
    import networkx as nx  # slow to import, and only large networks need it

    graph = nx.Graph()
    graph.add_nodes_from(names)
    graph.add_weighted_edges_from((a, b, number) for (a, b), number in studies.items())
    return list(nx.dfs_preorder_nodes(nx.maximum_spanning_tree(graph)))


def _untangled(names: Sequence[str], edges: Sequence[tuple[str, ...]]) -> list[str]:
    """An order round the circle in which no move of one treatment makes fewer lines cross."""

    def crossings(order: list[str]) -> int:
        chords = [sorted(map(order.index, edge)) for edge in edges]
        return sum(a < c < b < d or c < a < d < b for (a, b), (c, d) in combinations(chords, 2))

    def moves(order: list[str]) -> Iterator[list[str]]:
        for name in order[1:]:
            rest = [other for other in order if other != name]
            yield from ([*rest[:index], name, *rest[index:]] for index in range(1, len(order)))

    order = list(names)
    while crossings(better := min(moves(order), key=crossings)) < crossings(order):
        order = better
    return order


def _label_spots(lines: Sequence[tuple[Point, Point]]) -> Iterator[Point]:
    """On each line, the point nearest its middle that is clear of the other lines, and so of their labels."""
    along = np.linspace(0, 1, 41)
    dots = np.array([np.linspace(start, end, len(along)) for start, end in lines])
    for index, own in enumerate(dots):
        others = np.delete(dots, index, axis=0).reshape(-1, 2)
        clearance = np.linalg.norm(own[:, None] - others, axis=2).min(axis=1, initial=3.5)
        off_centre = np.abs(along - 0.5)
        x, y = own[np.where(off_centre < 0.3, clearance - off_centre, -np.inf).argmax()]
        yield x, y
