"""The graph of a network."""

import math
from collections import Counter
from itertools import combinations

import networkx as nx
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from nmareport.data.network import Network
from nmareport.report.figures.labels import wrap
from nmareport.report.figures.style import ACCENT, GREY, WIDTH, Sheet, house_style, segments

MOST_NAMED = 10


@house_style()
def network_graph(network: Network) -> list[Figure]:
    """Treatments on a circle, in treatment order. Beyond `MOST_NAMED`, they go by their numbers in that order."""
    names = network.treatments
    named = len(names) <= MOST_NAMED
    patients: Counter[str] = Counter()
    for arm in network.arms:
        patients[arm.treatment] += arm.total
    studies = Counter(
        pair for arms in network.studies.values() for pair in combinations(sorted(arm.treatment for arm in arms), 2)
    )
    radius = (17.0 if len(names) <= 4 else 24.0) if named else min(62.0, max(28.0, 0.95 * len(names)))
    largest = min(4.5, 0.9 * math.pi * radius / len(names) + 0.4)
    ring = nx.circular_layout(names)
    # Clockwise from half a step past the top, so that no two labels meet above or below the circle.
    angles = {name: math.atan2(y, x) + math.pi / len(names) for name, (x, y) in ring.items()}
    reach = radius * max(abs(math.cos(angle)) for angle in angles.values())
    sheet = Sheet(2 * (reach + largest + 4.5))

    def place(name: str, distance: float) -> tuple[float, float]:
        return WIDTH / 2 + distance * math.sin(angles[name]), sheet.height / 2 - distance * math.cos(angles[name])

    axes = sheet.canvas()
    most = max(studies.values())
    for number in sorted(set(studies.values())):
        edges = [(*place(a, radius), *place(b, radius)) for (a, b), n in studies.items() if n == number]
        segments(axes, edges, color="#8d96a1", lw=0.5 + min(0.55, 4.5 / most) * (number - 1), zorder=1)
    if len(studies) <= 15 and named:
        for (a, b), number in studies.items():
            # Off centre, where the diameters of the circle would all put their labels on one spot.
            x, y = (0.6 * p + 0.4 * q for p, q in zip(place(a, radius), place(b, radius), strict=True))
            box = {"boxstyle": "round,pad=0.15,rounding_size=0.5", "fc": "white", "lw": 0}
            axes.text(x, y, str(number), ha="center", va="center_baseline", size=6.5, color=GREY, bbox=box, zorder=2)
    for number, name in enumerate(names, 1):
        size = max(0.5, largest * math.sqrt(patients[name] / max(patients.values())))
        axes.add_patch(Circle(place(name, radius), size, fc=ACCENT, ec="white", lw=0.6, zorder=3))
        if named:
            x, y = place(name, radius)
            side = math.sin(angles[name])
            label = wrap(name, WIDTH / 2 - radius - largest - 4, 2, 8)
            if abs(side) < 0.01:
                axes.text(x, y + size + 0.8, wrap(name, 110, 1, 8), ha="center", va="top", size=8)
            else:
                x += math.copysign(size + 1.2, side)
                y -= 0.8 * size * math.cos(angles[name])
                axes.text(x, y, label, ha="left" if side > 0 else "right", va="center", size=8)
        else:
            size_of_type = 7 if len(names) <= 80 else 4.5
            axes.text(*place(name, radius + size + 2.4), str(number), ha="center", va="center", size=size_of_type)
    return [sheet.figure]
