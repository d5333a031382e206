"""The one style of all figures. Lengths are in mm; type sizes and the weights of lines are in points."""

from collections.abc import Sequence
from dataclasses import dataclass

from nmareport.publish.drawing.marks import Dashes, Marker
from nmareport.publish.figures.style import LOOKS, Look, PlottedPrior  # noqa: F401

WIDTH = 174.0  # of the page's text
TYPE_SIZE, SMALL_TYPE = 7.0, 6.5
LINE_HEIGHT = 2.9
INK, GREY, RULE, FAINT, WASH, WHITE = "#1b1f24", "#5b636e", "#b9bfc7", "#dde1e6", "#eef0f3", "#ffffff"
ACCENT, HIGHLIGHT, AMBER, RED = "#1f4e79", "#fbe3b5", "#b86e00", "#b3261e"
DASHED: Dashes = (3, 2)


@dataclass(frozen=True)
class Key:
    """An entry of a legend: a marker if it has one, and otherwise a line, which a large `weight` makes a swatch."""

    label: str
    colour: str = INK
    marker: Marker | None = None
    size: float = 1.4
    hollow: bool = False
    weight: float = 0.9
    dashes: Dashes = ()


def family_keys(priors: Sequence[PlottedPrior]) -> list[Key]:
    return [Key(look.name, look.colour, look.marker) for look in dict.fromkeys(prior.look for prior in priors)]


def tint(colour: str, strength: float) -> str:
    """From white at 0 to `colour` at 1."""
    return "#" + bytes(round(255 - strength * (255 - level)) for level in bytes.fromhex(colour[1:])).hex()
