"""Each figure as an SVG file and a 300 dpi PNG: NAME.svg, or NAME-1.svg and so on for a figure in parts."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from nmareport.publish import fonts
from nmareport.publish.drawing.style import house_style
from nmareport.publish.drawing.svg import figure_svg

DPI = 300

Figures = Mapping[str, Sequence[Figure]]  # the names are never users' text


@dataclass(frozen=True)
class Picture:
    """A saved figure. `svg` relies on the fonts of the page; `standalone` carries its own."""

    svg: str
    standalone: str
    text: str
    width: float  # mm


@house_style()
def save_vectors(figures: Figures, directory: Path) -> dict[str, list[Picture]]:
    pictures: dict[str, list[Picture]] = {}
    for name, path, figure in _files(figures, directory, "svg"):
        svg = figure_svg(figure, DPI)
        text = html.unescape(" ".join(re.findall(r"<text[^>]*>([^<]*)</text>", svg)))
        rules = fonts.font_face_rules(text, fonts.FIGURE_FACES)
        standalone = svg.replace("<defs>", f"<defs><style>{rules}</style>", 1)
        path.write_bytes(standalone.encode())
        pictures.setdefault(name, []).append(Picture(svg, standalone, text, figure.get_figwidth() * 25.4))
    return pictures


@house_style()
def save_bitmaps(figures: Figures, directory: Path) -> None:
    for _, path, figure in _files(figures, directory, "png"):
        figure.set_dpi(DPI)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        size = canvas.get_width_height(physical=True)
        image = Image.frombuffer("RGBA", size, canvas.buffer_rgba(), "raw", "RGBA", 0, 1)
        image.convert("RGB").save(path, dpi=(DPI, DPI), compress_level=2)
        canvas.renderer = None  # some 20 MB, which the figure's texts would otherwise keep
        FigureCanvasAgg(figure)


def _files(figures: Figures, directory: Path, suffix: str) -> Iterator[tuple[str, Path, Figure]]:
    directory.mkdir(parents=True, exist_ok=True)
    for name, parts in figures.items():
        for number, figure in enumerate(parts, 1):
            yield name, directory / f"{name if len(parts) == 1 else f'{name}-{number}'}.{suffix}", figure
