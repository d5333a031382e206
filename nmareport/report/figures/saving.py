"""Each figure as an SVG file and a 300 dpi PNG."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from nmareport.report.document import fonts
from nmareport.report.figures.style import house_style

DPI = 300


@dataclass(frozen=True)
class Picture:
    """A saved figure. `svg` relies on the fonts of the page; `standalone` carries its own."""

    svg: str
    standalone: str
    text: str
    width: float  # mm


@house_style()
def save_figures(figures: Mapping[str, Sequence[Figure]], directory: Path) -> dict[str, list[Picture]]:
    """Write NAME.svg and NAME.png, or NAME-1.svg and so on for a figure in parts. The names are never users' text."""
    directory.mkdir(parents=True, exist_ok=True)
    drawn = []
    for name, parts in figures.items():
        for number, figure in enumerate(parts, 1):
            stem = name if len(parts) == 1 else f"{name}-{number}"
            _write_png(figure, directory / f"{stem}.png")
            svg = _svg(figure)
            text = html.unescape(" ".join(re.findall(r"<text[^>]*>([^<]*)</text>", svg)))
            drawn.append((name, stem, svg, text, figure.get_figwidth() * 25.4))
    rules = fonts.font_face_rules("".join(text for _, _, _, text, _ in drawn), fonts.FIGURE_FACES) if drawn else ""
    pictures: dict[str, list[Picture]] = {}
    for name, stem, svg, text, width in drawn:
        standalone = svg.replace("<defs>", f"<defs><style>{rules}</style>", 1)
        (directory / f"{stem}.svg").write_bytes(standalone.encode())
        pictures.setdefault(name, []).append(Picture(svg, standalone, text, width))
    return pictures


def _write_png(figure: Figure, path: Path) -> None:
    figure.set_dpi(DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(physical=True), canvas.buffer_rgba(), "raw", "RGBA", 0, 1)
    image.convert("RGB").save(path, dpi=(DPI, DPI), compress_level=2)
    canvas.renderer = None  # some 20 MB, which the figure's texts would otherwise keep
    FigureCanvasAgg(figure)


def _svg(figure: Figure) -> str:
    stream = StringIO()
    figure.savefig(stream, format="svg", dpi=DPI, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    svg = stream.getvalue()
    svg = svg[svg.index("<svg") :]
    # Editors that ignore embedded fonts should fall back to a sans-serif one.
    svg = svg.replace(f"'{fonts.FALLBACKS[-1].family}'", f"'{fonts.FALLBACKS[-1].family}', sans-serif")
    return re.sub(r"\n +", "\n", svg)
