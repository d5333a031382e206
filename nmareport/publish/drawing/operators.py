"""Marks as the operators of a PDF."""

import math
from collections.abc import Sequence

from nmareport.publish.drawing.marks import Box, Label, Shape
from nmareport.publish.fonts import FIGURE_FAMILIES, MM_PER_POINT
from nmareport.publish.typesetter.job import Drawing, Lettering

_ROUND_JOINS = "1 j"


def drawing(shapes: Sequence[Shape], labels: Sequence[Label], view: Box) -> Drawing:
    start = f"1 0 0 1 {-view.left:.3f} {-view.top:.3f} cm {_ROUND_JOINS}"
    painted = [(1.0, start), *((shape.opacity, _operators(shape)) for shape in shapes)]
    return Drawing(view.width, view.height, painted, list(map(_lettering, labels)), FIGURE_FAMILIES)


def _levels(colour: str) -> tuple[float, float, float]:
    red, green, blue = (round(level / 255, 4) for level in bytes.fromhex(colour[1:]))
    return red, green, blue


def _operators(shape: Shape) -> str:
    state = ["{:.2f} {:.2f} {:.2f} {:.2f} re W n".format(*shape.clip)] if shape.clip else []
    if shape.fill:
        state.append("{} {} {} rg".format(*_levels(shape.fill)))
    if shape.stroke:
        state.append("{} {} {} RG".format(*_levels(shape.stroke)))
        state.append(f"{shape.thickness:.3f} w [{shape.dash_lengths}] 0 d")
    path = shape.written("%.2f %.2f m ", "%.2f %.2f l ", "h ")
    return f"q {' '.join(state)} {path}{'B' if shape.fill and shape.stroke else 'f' if shape.fill else 'S'} Q"


def _lettering(label: Label) -> Lettering:
    cos, sin = math.cos(math.radians(label.angle)), math.sin(math.radians(label.angle))
    em, lead = label.size * MM_PER_POINT, label.lead
    x, y = label.x - lead * cos - label.rise * sin, label.y - lead * sin + label.rise * cos
    return Lettering(label.text, label.bold, _levels(label.colour), (em * cos, em * sin, em * sin, -em * cos, x, y))
