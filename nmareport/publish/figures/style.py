"""The sizes, colours and markers of all figures. Lengths are in mm; type sizes and line widths are in points."""

from dataclasses import dataclass

WIDTH = 174.0  # the width of the page's text
TYPE_SIZE, SMALL_TYPE = 7.0, 6.5
LINE_HEIGHT = 3.25  # the distance between lines of text, which the font sets
NORMAL, BOLD = 400, 600  # the weights of the two faces of type
INK, GREY, RULE, FAINT, WASH, WHITE = "#1b1f24", "#5b636e", "#b9bfc7", "#dde1e6", "#eef0f3", "#ffffff"
ACCENT, HIGHLIGHT, AMBER, RED = "#1f4e79", "#fbe3b5", "#b86e00", "#b3261e"

Dashes = tuple[float, tuple[float, ...]]  # a line style of Matplotlib's: an offset, and the dashes and gaps
SOLID: Dashes = (0, ())
DASHED: Dashes = (0, (3, 2))


@dataclass(frozen=True)
class Look:
    """How a family of priors is drawn. The colours are Okabe and Ito's, and Tol's, and are never the only signal."""

    name: str
    colour: str
    marker: str
    dashes: Dashes = SOLID


LOOKS = {
    "inverse-gamma": Look("Inverse-gamma", "#d55e00", "^"),
    "uniform": Look("Uniform", "#0072b2", "s"),
    "half-normal": Look("Half-normal", "#009e73", "D"),
    "turner": Look("Turner", INK, "o"),
    "rhodes": Look("Rhodes", INK, "o"),
    "own": Look("Own prior", "#cc79a7", "P"),
    "iw": Look("IW", "#e69f00", "v", (0, (5, 1.2, 1, 1.2))),
    "rw": Look("RW", "#56b4e9", "d", (0, (4, 1.5))),
    "riw": Look("RIW", "#882255", "p", (0, (1, 1.2))),
    "eq": Look("EQ", "#332288", "X"),
    "check": Look("Check", GREY, "o"),
}


@dataclass(frozen=True)
class PlottedPrior:
    """An analysis, as a figure names and draws it. The rows of each `model` are set apart from the other's."""

    id: str
    label: str
    family: str
    model: str = "cb"
    is_reference: bool = False

    @property
    def look(self) -> Look:
        return LOOKS.get(self.family) or Look(self.family.capitalize(), GREY, "p")


def tint(colour: str, strength: float) -> str:
    """A colour between white, at a `strength` of 0, and `colour`, at 1."""
    return "#" + bytes(round(255 - strength * (255 - level)) for level in bytes.fromhex(colour[1:])).hex()
