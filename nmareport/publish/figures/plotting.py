"""Helpers that make ordinary Matplotlib figures in the report's style.

Everything has a fixed position, in mm from the figure's top left, because automatic layout would take longer than the
drawing itself. Many lines or markers go into one artist for the same reason.
"""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, Locator, NullLocator
from numpy.typing import ArrayLike

from nmareport.publish import fonts
from nmareport.publish.figures.spans import Span, round_ticks, tick_label
from nmareport.publish.figures.style import BOLD, GREY, INK, NORMAL, SMALL_TYPE, TYPE_SIZE, WIDTH, PlottedPrior

MM_PER_INCH = 25.4
_SCREEN_DPI = 130

_SETTINGS: dict[str, Any] = {
    "font.family": fonts.FIGURE_FAMILIES,
    "font.size": TYPE_SIZE,
    "text.parse_math": False,  # a treatment's name may have dollar signs
    "text.hinting": "none",
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": TYPE_SIZE,
    "axes.titleweight": BOLD,
    "axes.titley": 1.0,
    "axes.titlepad": 4.5,
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {
            "color": GREY,
            "labelcolor": INK,
            "labelsize": SMALL_TYPE,
            "major.size": 2,
            "major.width": 0.5,
            "major.pad": 2,
        }.items()
    },
    "xtick.major.pad": 1.2,
    "ytick.alignment": "center",
    "lines.linewidth": 0.9,
    "lines.solid_capstyle": "butt",
    "lines.markeredgewidth": 0,
    "patch.linewidth": 0,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.columnspacing": 1.3,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.3,
    "svg.fonttype": "none",  # the text stays text
    "svg.hashsalt": "nmareport",  # otherwise the ids in an SVG are random
}
# Matplotlib draws some markers larger than others of the same size, and these factors even them out.
_MARKER_SCALES = {"s": 0.92, "D": 0.92, "p": 1.15, "P": 1.15, "X": 1.15}
_ARROW_HEAD = np.array([(-1, 0.6), (0, 0), (-1, -0.6)])
_STYLE_LOCK = threading.RLock()

# The fallbacks have no bold, so each is also entered as its own bold.
fontManager.ttflist += [
    FontEntry(fname=str(face.path), name=face.family, weight=weight, size="scalable")
    for face in (*fonts.FIGURE_FACES, *fonts.FALLBACKS)
    for weight in ([face.weight] if face in fonts.FIGURE_FACES else [NORMAL, BOLD])
]


@contextmanager
def styled(more: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Puts the report's style in force for a while, and then restores the user's. Each figure's function has it."""
    with _STYLE_LOCK, matplotlib.style.context(["default", _SETTINGS | dict(more or {})]):
        yield


class ReportFigure(Figure):
    """An ordinary figure, which a notebook shows even though pyplot does not know of it."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(file := BytesIO(), format="png", dpi=2 * _SCREEN_DPI)
        return file.getvalue(), {"width": round(self.get_figwidth() * _SCREEN_DPI)}


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return ReportFigure((width / MM_PER_INCH, height / MM_PER_INCH))


def size_of(figure: Figure) -> tuple[float, float]:
    """Its width and height in mm."""
    return figure.get_figwidth() * MM_PER_INCH, figure.get_figheight() * MM_PER_INCH


def write(figure: Figure, x: float, y: float, text: str, ha: str = "center", **options: Any) -> None:
    """Text outside any axes, whose middle is at the height `y`."""
    width, height = size_of(figure)
    figure.text(x / width, 1 - y / height, text, ha=ha, va="center", **options)


def add_axes(
    figure: Figure, box: tuple[float, float, float, float], x: Span, y: Span, title: str = "", hide: str = ""
) -> Axes:
    """`box` is their left, top, width and height. `hide` names those of "x" and "y" that have no line and no ticks."""
    (left, top, width, height), (full_width, full_height) = box, size_of(figure)
    axes = figure.add_axes(
        (left / full_width, 1 - (top + height) / full_height, width / full_width, height / full_height)
    )
    axes.patch.set_visible(False)
    for name, axis, span, spine in (("x", axes.xaxis, x, "bottom"), ("y", axes.yaxis, y, "left")):
        if span.logarithmic:
            getattr(axes, f"set_{name}scale")("log")
            axis.set_minor_locator(NullLocator())
        getattr(axes, f"set_{name}lim")(span.shown([span.low, span.high]))
        axis.set_major_locator(NullLocator() if name in hide else _RoundTicks())
        axis.set_major_formatter(FuncFormatter(_label))
        axis.set_label_text(span.title)
        axis.set_visible(name not in hide)
        axes.spines[spine].set_visible(name not in hide)
    axes.xaxis.set_label_coords(0.5, -4.6 / height)
    if not y.title:
        axes.yaxis.set_label_coords(-8 / width, 0.5)
    axes.set_title(title)
    return axes


def name_rows(axes: Axes, rows: Iterable[float], labels: Sequence[str], bold: Iterable[bool] = ()) -> None:
    """Labels the rows of axes whose y axis was hidden."""
    axes.yaxis.set_visible(True)
    axes.tick_params(axis="y", left=False, length=0, pad=4.5)
    axes.set_yticks(list(rows), labels)
    for label, is_bold in zip(axes.get_yticklabels(), bold, strict=False):
        label.set_fontweight(BOLD if is_bold else NORMAL)


def marker_style(colour: str, marker: str = "o", size: float = 1.1) -> dict[str, Any]:
    """The options that make a Matplotlib line into bare markers, `size` mm wide."""
    points = size * _MARKER_SCALES.get(marker, 1) / fonts.MM_PER_POINT
    return {"linestyle": "none", "color": colour, "marker": marker, "markersize": points}


def points(
    axes: Axes, x: ArrayLike, y: ArrayLike, colour: str, marker: str = "o", size: float = 1.1, **more: Any
) -> None:
    axes.add_line(Line2D(*np.broadcast_arrays(np.ravel(x), np.ravel(y)), **marker_style(colour, marker, size) | more))


def segments(axes: Axes, ends: ArrayLike, colour: str = GREY, width: float = 0.5, **more: Any) -> None:
    """Straight lines, each given as (x0, y0, x1, y1)."""
    if len(ends := np.reshape(ends, (-1, 4))):
        x, y = (np.column_stack([ends[:, first::2], np.full(len(ends), np.nan)]).ravel() for first in (0, 1))
        axes.add_line(Line2D(x, y, color=colour, linewidth=width, **more))


def verticals(axes: Axes, values: ArrayLike, **more: Any) -> None:
    """Lines from the bottom of the axes to the top, behind the data."""
    segments(axes, [(x, 0, x, 1) for x in np.ravel(values)], transform=axes.get_xaxis_transform(), zorder=1.5, **more)


def horizontals(axes: Axes, values: ArrayLike, **more: Any) -> None:
    segments(axes, [(0, y, 1, y) for y in np.ravel(values)], transform=axes.get_yaxis_transform(), zorder=1.5, **more)


def boxes(axes: Axes, corners: Iterable[tuple[float, float, float, float]], colour: str, **more: Any) -> None:
    """Rectangles behind the data, each given by two opposite corners."""
    if outlines := [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, y0, x1, y1 in corners]:
        axes.add_collection(PolyCollection(outlines, facecolors=colour, **more), autolim=False)


def intervals(
    axes: Axes, span: Span, rows: ArrayLike, colour: str, marker: str = "o", size: float = 1.2, width: float = 0.8
) -> None:
    """Each row is (y, median, lower, upper), in the units of `span`. One that runs off the axes ends in an arrow."""
    y, median, lower, upper = np.reshape(rows, (-1, 4)).T
    left, right = span.shown(np.clip([lower, upper], 2 * span.low - span.high, 2 * span.high - span.low))
    segments(axes, np.column_stack([left, y, right, y]), colour, width)
    for end, beyond, way in ((span.low, lower < span.low, -1), (span.high, upper > span.high, 1)):
        if beyond.any():
            head = {"marker": way * _ARROW_HEAD, "markeredgewidth": min(width, 0.8), "fillstyle": "none"}
            style = marker_style(colour, size=1.7 + 0.6 * width) | head
            axes.add_line(Line2D(span.shown(np.full(beyond.sum(), end)), y[beyond], clip_on=False, **style))
    if marker:
        points(axes, span.shown(median), y, colour, marker, size)


def stacked_shares(axes: Axes, amounts: ArrayLike, names: Sequence[str], colours: Sequence[str]) -> list[Artist]:
    """Draws each row of `amounts` as a bar of percentages, and returns the keys for its legend."""
    ends = np.cumsum(np.pad(np.asarray(amounts, dtype=float), ((0, 0), (1, 0))), axis=1)
    ends *= 100 / ends[:, -1:]
    for column, colour in enumerate(colours[: len(names)]):
        boxes(axes, ((row[column], y - 0.38, row[column + 1], y + 0.38) for y, row in enumerate(ends)), colour)
    return [swatch_key(name, colour) for name, colour in zip(names, colours, strict=False)]


def marker_key(label: str, colour: str = INK, marker: str = "o", size: float = 1.4) -> Artist:
    return Line2D([], [], label=label, **marker_style(colour, marker, size))


def line_key(label: str, colour: str = INK, **more: Any) -> Artist:
    return Line2D([], [], label=label, color=colour, **more)


def swatch_key(label: str, colour: str) -> Artist:
    return Patch(label=label, facecolor=colour)


def family_keys(priors: Iterable[PlottedPrior]) -> list[Artist]:
    return [marker_key(look.name, look.colour, look.marker) for look in dict.fromkeys(prior.look for prior in priors)]


def add_legend(figure: Figure, keys: Sequence[Artist], top: float = 0.6, rows: int = 1, **more: Any) -> None:
    """A centred legend, whose rows are about 3.3 mm high."""
    has_lines = any(isinstance(key, Line2D) and key.get_linestyle() != "None" for key in keys)
    place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 1 - top / size_of(figure)[1])}
    figure.legend(handles=keys, ncols=-(-len(keys) // rows), handlelength=2.4 if has_lines else 1.1, **place | more)


class _RoundTicks(Locator):
    """Ticks that follow the axis, also after a user has changed its limits, its scale or its size."""

    axis: Axis

    def __call__(self) -> Sequence[float]:
        axes = self.axis.axes
        upright = self.axis is axes.yaxis
        length = axes.bbox.size[int(upright)] / axes.figure.dpi * MM_PER_INCH
        low, high = self.axis.get_view_interval()
        return round_ticks(low, high, self.axis.get_scale() == "log", round(length, 1), upright)


def _label(value: float, _: int) -> str:
    return tick_label(value)
