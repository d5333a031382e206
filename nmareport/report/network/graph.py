"""The graph of a network."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from nmareport.arrays import Floats
from nmareport.network.trials import Network
from nmareport.publish.figures.labels import label_width, wrap
from nmareport.publish.figures.plotting import add_axes, add_legend, line_key, new_figure, styled
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import ACCENT, GREY, SMALL_TYPE, WHITE, WIDTH
from nmareport.publish.fonts import MM_PER_POINT

MOST_NAMED, MOST_COUNTED = 12, 18  # the most treatments that are named, and the most lines that show their count
_LINE_COLOUR = "#8d96a1"

Point = tuple[float, float]


@styled()
def network_graph(
    network: Network,
    order: Sequence[str] = (),
    width: float = WIDTH,
    colours: Mapping[str, str] | None = None,
    legend: Mapping[str, str] | None = None,
) -> list[Figure]:
    """The treatments on a circle, at most `width` mm wide. Beyond `MOST_NAMED`, they go by their numbers in `order`.

    A circle's area follows the first of the network's tallies, or without any, its number of trials. If `colours` has
    one for each trial, a line is shared among its trials' colours, and `legend` gives the colours' names and order.
    """
    names = order or network.treatments
    named = len(names) <= MOST_NAMED
    sizes, sized = dict.fromkeys(names, 0.0), bool(network.tallies)
    for arm in network.arms:
        sizes[arm.treatment] += arm.size if sized else 1
    trials: dict[tuple[str, str], list[str]] = {}
    for study, arms in network.studies.items():
        for pair in combinations(sorted(arm.treatment for arm in arms), 2):
            trials.setdefault(pair, []).append(study)
    counts = {pair: len(studies) for pair, studies in trials.items()}

    radius = (17.0 if len(names) <= 4 else 24.0) if named else min(62.0, max(30.0, 1.15 * len(names)))
    radius = min(radius, width / 2 - (26 if named else 9))
    largest = min(4.5, 0.9 * math.pi * radius / len(names) + 0.4)
    ring = _untangled(names, list(counts)) if named else _by_branch(names, counts)
    # Clockwise from half a step past the top, so that no two labels meet above or below the circle.
    angles = {name: math.pi * (2 * step + 1) / len(names) for step, name in enumerate(ring)}
    outward = {name: np.array([math.sin(angle), math.cos(angle)]) for name, angle in angles.items()}
    room = width / 2 - radius - largest - 2
    labels = {name: wrap(name, room, 2, 8) if named else str(number) for number, name in enumerate(names, 1)}
    half_width = max(radius + largest + 2 + label_width(labels.values(), 8), 45 if legend else 0)
    half_height = radius * max(abs(y) for _, y in outward.values()) + largest + 4.5 + 2 * named
    figure = new_figure(2 * half_height + (4 if legend else 0), 2 * half_width)
    box = (0, 0, 2 * half_width, 2 * half_height)
    axes = add_axes(figure, box, Span(-half_width, half_width), Span(-half_height, half_height), hide="xy")

    lines = {(a, b): radius * np.array([outward[a], outward[b]]) for a, b in counts}
    pieces, ranked = [], list((legend or {}).values())
    for pair, (start, end) in lines.items():
        weight = (1.2 if colours else 0.5) + min(0.55, 4.5 / max(counts.values())) * (counts[pair] - 1)
        painted = Counter(
            sorted((colours[study] for study in trials[pair]), key=ranked.index) if colours else [_LINE_COLOUR]
        )
        stops = start + np.outer(np.cumsum([0, *painted.values()]) / painted.total(), end - start)
        pieces += [(stops[step : step + 2], colour, weight) for step, colour in enumerate(painted)]
    ends, paints, weights = zip(*pieces, strict=True)
    axes.add_collection(LineCollection(ends, colors=paints, linewidths=weights, zorder=1))
    if len(counts) <= MOST_COUNTED and named:
        backing = {"boxstyle": "circle,pad=0.15", "facecolor": WHITE}
        for (x, y), count in zip(_label_spots(list(lines.values())), counts.values(), strict=True):
            axes.text(x, y, str(count), ha="center", va="center", size=SMALL_TYPE, color=GREY, bbox=backing)

    radii = np.array([max(0.5, largest * math.sqrt(sizes[name] / max(sizes.values()))) for name in names])
    x, y = radius * np.transpose([outward[name] for name in names])
    axes.scatter(x, y, (2 * radii / MM_PER_POINT) ** 2, ACCENT, edgecolors=WHITE, linewidths=0.5, zorder=2)
    for name, size in zip(names, radii, strict=True):
        (side, up), (x, y) = outward[name], radius * outward[name]
        if not named:
            x, y = (radius + size + 2.4) * outward[name]
            axes.text(x, y, labels[name], ha="center", va="center", size=7 if len(names) <= 80 else 4.5)
        elif abs(side) < 0.01:
            axes.text(x, y - size - 1, labels[name], ha="center", va="top", size=8)
        else:
            x, y = x + math.copysign(size + 1.2, side), y + 0.8 * size * up
            axes.text(x, y, labels[name], ha="left" if side > 0 else "right", va="center", size=8)
    if legend:
        add_legend(figure, [line_key(name, colour, linewidth=2) for name, colour in legend.items()], 2 * half_height)
    return [figure]


def _by_branch(names: Sequence[str], studies: Mapping[tuple[str, str], int]) -> list[str]:
    """An order in which each treatment follows the one that it is most often compared with."""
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


def _label_spots(lines: Sequence[Floats]) -> Iterator[Point]:
    """The point of each line that is nearest its middle and clear of the other lines, and so of their labels."""
    along = np.linspace(0, 1, 41)
    dots = np.array([np.linspace(start, end, len(along)) for start, end in lines])
    for index, own in enumerate(dots):
        others = np.delete(dots, index, axis=0).reshape(-1, 2)
        clearance = np.linalg.norm(own[:, None] - others, axis=2).min(axis=1, initial=3.5)
        off_centre = np.abs(along - 0.5)
        x, y = own[np.where(off_centre < 0.3, clearance - off_centre, -np.inf).argmax()]
        yield x, y
