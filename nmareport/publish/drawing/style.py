"""The one style of all figures. Lengths are in mm; type sizes and the weights of lines are in points."""

from collections.abc import Sequence
from dataclasses import dataclass

from nmareport.publish.drawing.marks import Dashes, Marker

WIDTH = 174.0  # of the page's text
TYPE_SIZE, SMALL_TYPE = 7.0, 6.5
LINE_HEIGHT = 2.9
INK, GREY, RULE, FAINT, WASH, WHITE = "#1b1f24", "#5b636e", "#b9bfc7", "#dde1e6", "#eef0f3", "#ffffff"
ACCENT, HIGHLIGHT, AMBER, RED = "#1f4e79", "#fbe3b5", "#b86e00", "#b3261e"
DASHED: Dashes = (3, 2)


@dataclass(frozen=True)
class Look:
    """How a family of priors is drawn. Colours are Okabe and Ito's, and Tol's, and never the only signal."""

    name: str
    colour: str
    marker: Marker
    dashes: Dashes = ()


LOOKS = {
    "inverse-gamma": Look("Inverse-gamma", "#d55e00", "up"),
    "uniform": Look("Uniform", "#0072b2", "square"),
    "half-normal": Look("Half-normal", "#009e73", "diamond"),
    "turner": Look("Turner", INK, "circle"),
    "rhodes": Look("Rhodes", INK, "circle"),
    "own": Look("Own prior", "#cc79a7", "plus"),
    "iw": Look("IW", "#e69f00", "down", (5, 1.2, 1, 1.2)),
    "rw": Look("RW", "#56b4e9", "lozenge", (4, 1.5)),
    "riw": Look("RIW", "#882255", "pentagon", (1, 1.2)),
    "eq": Look("EQ", "#332288", "cross"),
    "check": Look("Check", GREY, "circle"),
}


@dataclass(frozen=True)
class PlottedPrior:
    """An analysis, as a figure names and draws it. `model` sets groups of rows apart."""

    id: str
    label: str
    family: str
    model: str = "cb"
    is_reference: bool = False

    @property
    def look(self) -> Look:
        return LOOKS.get(self.family) or Look(self.family.capitalize(), GREY, "pentagon")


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
