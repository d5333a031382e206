"""Marks as a PNG, by Matplotlib's rasteriser."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO

import numpy as np
import uharfbuzz as harfbuzz
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from nmareport.publish.drawing.marks import Box, Label, Shape
from nmareport.publish.fonts import MM_PER_POINT, shaped

DPI = 300
_PIXELS_PER_MM = DPI / 25.4


def png(shapes: Sequence[Shape], labels: Sequence[Label], view: Box) -> bytes:
    size = round(view.width * _PIXELS_PER_MM), round(view.height * _PIXELS_PER_MM)
    renderer = RendererAgg(*size, DPI)
    np.asarray(renderer.buffer_rgba()).fill(255)
    to_pixels = Affine2D().translate(-view.left, -view.top).scale(_PIXELS_PER_MM, -_PIXELS_PER_MM).translate(0, size[1])
    for shape in shapes:
        fill = to_rgba(shape.fill, shape.opacity) if shape.fill else None
        renderer.draw_path(_pen(shape, to_pixels), _path(shape), to_pixels, fill)
    no_pen = GraphicsContextBase()
    no_pen.set_linewidth(0)
    no_pen.set_snap(False)
    for label in labels:
        renderer.draw_path(no_pen, _lettering(label), to_pixels, to_rgba(label.colour))
    image = Image.frombuffer("RGBA", size, renderer.buffer_rgba(), "raw", "RGBA", 0, 1)
    image.convert("RGB").save(file := BytesIO(), "png", dpi=(DPI, DPI), compress_level=2)
    return file.getvalue()


def _pen(shape: Shape, to_pixels: Affine2D) -> GraphicsContextBase:
    pen = GraphicsContextBase()
    pen.set_snap(False)
    pen.set_linewidth(shape.weight if shape.stroke else 0)
    if shape.stroke:
        pen.set_foreground(to_rgba(shape.stroke, shape.opacity), isRGBA=True)
        pen.set_dashes(0, [length * shape.weight for length in shape.dashes] or None)
    if shape.clip:
        corners = Bbox.from_bounds(*shape.clip).transformed(to_pixels).get_points()
        pen.set_clip_rectangle(Bbox(np.sort(corners, axis=0)))
    return pen


def _path(shape: Shape) -> Path:
    outlines = shape.outlines
    if shape.fill:
        outlines = np.concatenate([outlines, outlines[:, :1]], axis=1)
    codes = np.full(outlines.shape[:2], Path.LINETO)
    codes[:, -1] = Path.CLOSEPOLY if shape.fill else Path.LINETO
    codes[:, 0] = Path.MOVETO
    return Path(outlines.reshape(-1, 2), codes.ravel())


def _lettering(label: Label) -> Path:
    glyphs, _ = shaped(label.text, label.bold)
    outlines = [_outline(glyph.font, glyph.number) for glyph in glyphs]
    points = np.concatenate([pen.points + complex(g.x, g.y) for g, pen in zip(glyphs, outlines, strict=True)])
    points = points.conjugate() * label.size * MM_PER_POINT + complex(-label.lead, label.rise)
    points = points * np.exp(1j * np.radians(label.angle)) + complex(label.x, label.y)
    return Path(np.column_stack([points.real, points.imag]), [code for pen in outlines for code in pen.codes])


class _Outline:
    """A pen of the kind that HarfBuzz draws a glyph with. Its points are complex numbers, in em."""

    def __init__(self, font: harfbuzz.Font, glyph: int) -> None:
        self._corners: list[tuple[float, float]] = []
        self.codes: list[np.uint8] = []
        font.draw_glyph_with_pen(glyph, self)
        self.points = np.array([complex(*corner) for corner in self._corners]) / font.face.upem

    def _add(self, code: np.uint8, *corners: tuple[float, float]) -> None:
        self._corners += corners
        self.codes += [code] * len(corners)

    def moveTo(self, corner: tuple[float, float]) -> None:
        self._add(Path.MOVETO, corner)

    def lineTo(self, corner: tuple[float, float]) -> None:
        self._add(Path.LINETO, corner)

    def qCurveTo(self, *corners: tuple[float, float]) -> None:
        self._add(Path.CURVE3, *corners)

    def curveTo(self, *corners: tuple[float, float]) -> None:
        self._add(Path.CURVE4, *corners)

    def closePath(self) -> None:
        self._add(Path.CLOSEPOLY, (0, 0))


_outline = cache(_Outline)
