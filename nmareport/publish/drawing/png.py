"""Marks as a PNG, by Matplotlib's rasteriser."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox
from PIL import Image

from nmareport.publish.drawing.marks import Box, Label, Shape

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
