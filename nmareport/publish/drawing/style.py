"""The one style of all figures. Lengths are in mm, so that type has the same size in every figure."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from nmareport.publish import fonts

WIDTH = 174.0  # of the page's text
TYPE_SIZE = 7.0
LINE_HEIGHT = 2.9
INK, GREY, RULE, WASH, ACCENT, HIGHLIGHT = "#1b1f24", "#5b636e", "#b9bfc7", "#eef0f3", "#1f4e79", "#fbe3b5"
# Beyond this many points, a layer is a bitmap even in a vector file: each costs the PDF about a millisecond.
DENSE = 150


@dataclass(frozen=True)
class Look:
    """How a family of priors is drawn. Colours are Okabe and Ito's, and Tol's, and never the only signal."""

    name: str
    colour: str
    marker: str
    dashes: Any = "-"


LOOKS = {
    "inverse-gamma": Look("Inverse-gamma", "#d55e00", "^"),
    "uniform": Look("Uniform", "#0072b2", "s"),
    "half-normal": Look("Half-normal", "#009e73", "D"),
    "turner": Look("Turner", INK, "o"),
    "own": Look("Own prior", "#cc79a7", "P"),
    "iw": Look("IW", "#e69f00", "v", (0, (5, 1.2, 1, 1.2))),
    "rw": Look("RW", "#56b4e9", "d", (0, (4, 1.5))),
    "riw": Look("RIW", "#882255", "p", (0, (1, 1.2))),
    "eq": Look("EQ", "#332288", "X"),
    "check": Look("Check", GREY, "o"),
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
        return LOOKS[self.family]


_SETTINGS: dict[str, Any] = {
    "font.family": [fonts.SANS.family, *(face.family for face in fonts.FALLBACKS)],
    "font.size": TYPE_SIZE,
    "text.parse_math": False,
    "text.hinting": "none",
    "svg.fonttype": "none",
    "svg.hashsalt": "nmareport",
    "axes.linewidth": 0.5,
    "axes.facecolor": "none",
    "axes.labelpad": 2.5,
    "axes.titlesize": TYPE_SIZE,
    "axes.titleweight": 600,
    "axes.titlepad": 3,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 0.9,
    "lines.markersize": 3,
    "lines.markeredgewidth": 0,
    "lines.solid_capstyle": "butt",
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.3,
    "legend.borderaxespad": 0,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], GREY),
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize"], 6.5),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"], 2),
    **dict.fromkeys(["xtick.major.width", "ytick.major.width"], 0.5),
}


@contextmanager
def house_style() -> Iterator[None]:
    """Wraps the drawing and the saving of a figure, also as a decorator. The user's own settings have no effect."""
    _register_fonts()
    with matplotlib.style.context(_SETTINGS, after_reset=True):
        yield


@cache
def _register_fonts() -> None:
    fallbacks = [(face, weight) for face in fonts.FALLBACKS for weight in (400, 600)]
    for face, weight in [*((face, face.weight) for face in fonts.FIGURE_FACES), *fallbacks]:
        fontManager.ttflist.append(FontEntry(fname=str(face.path), name=face.family, weight=weight, size="scalable"))


class Sheet:
    """A figure on which things are placed in mm from the top left. Automatic layout would draw everything twice."""

    def __init__(self, height: float, width: float = WIDTH) -> None:
        self.width, self.height = width, height
        self.figure = Figure(figsize=(width / 25.4, height / 25.4))

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        bottom = self.height - top - height
        return self.figure.add_axes((left / self.width, bottom / self.height, width / self.width, height / self.height))

    def canvas(self) -> Axes:
        """Invisible axes over the whole sheet, whose coordinates are the sheet's."""
        axes = self.axes(0, 0, self.width, self.height)
        axes.set(xlim=(0, self.width), ylim=(self.height, 0))
        axes.set_axis_off()
        return axes

    def text(self, x: float, y: float, text: str, **options: Any) -> None:
        self.figure.text(x / self.width, 1 - y / self.height, text, **{"va": "center_baseline", **options})

    def legend(self, handles: Sequence[Any], top: float, **options: Any) -> None:
        anchor = (0.5, 1 - top / self.height)
        self.figure.legend(handles=handles, loc="upper center", bbox_to_anchor=anchor, ncols=len(handles), **options)


def family_keys(priors: Sequence[PlottedPrior]) -> list[Line2D]:
    """A legend entry for each family among `priors`."""
    looks = dict.fromkeys(prior.look for prior in priors)
    return [Line2D([], [], ls="", marker=look.marker, ms=4, color=look.colour, label=look.name) for look in looks]


def points(axes: Axes, x: ArrayLike, y: ArrayLike, look: Look, **options: Any) -> None:
    axes.plot(x, y, **{"ls": "", "marker": look.marker, "color": look.colour, **options})


def segments(axes: Axes, ends: Sequence[tuple[float, float, float, float]], **options: Any) -> None:
    """Straight lines (x0, y0, x1, y1), as one path."""
    xs = [x for x0, _, x1, _ in ends for x in (x0, x1, math.nan)]
    ys = [y for _, y0, _, y1 in ends for y in (y0, y1, math.nan)]
    axes.plot(xs, ys, **options)
