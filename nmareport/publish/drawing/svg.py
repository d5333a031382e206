"""A figure as SVG with few elements: each one costs the PDF about a third of a millisecond."""

import re
from io import StringIO

from matplotlib.figure import Figure

from nmareport.publish import fonts

_MARKER = re.compile(r'<defs>\s*<path id="(m\w+)" d="([^"]*)"[^>]*/>\s*</defs>')
_USE = re.compile(r'<use xlink:href="#(m\w+)" x="([^"]+)" y="([^"]+)"')
_POINT = re.compile(r"(-?[\d.]+) (-?[\d.]+)")
_UNPAINTED = re.compile(r'<path d="[^"]*" style="fill: none"/>')


def figure_svg(figure: Figure, dpi: int) -> str:
    """`dpi` is that of its dense layers, which are bitmaps."""
    stream = StringIO()
    figure.savefig(stream, format="svg", dpi=dpi, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    svg = stream.getvalue()
    svg = _without_bare_groups(_with_markers_drawn(_UNPAINTED.sub("", svg[svg.index("<svg") :])))
    # Under the default, WeasyPrint asks for bitmaps to be interpolated, which PDF/A forbids.
    svg = svg.replace("<image ", '<image image-rendering="optimizeQuality" ')
    # Editors that ignore embedded fonts should fall back to a sans-serif one.
    svg = svg.replace(f"'{fonts.FALLBACKS[-1].family}'", f"'{fonts.FALLBACKS[-1].family}', sans-serif")
    return re.sub(r">\s+<", "><", re.sub(r" ?\n *", " ", svg))


def _with_markers_drawn(svg: str) -> str:
    """Matplotlib defines a marker once, in absolute coordinates, and refers to it at each point."""
    outlines = dict(_MARKER.findall(svg))

    def drawn(use: re.Match[str]) -> str:
        x, y = float(use[2]), float(use[3])
        outline = _POINT.sub(lambda point: f"{float(point[1]) + x:.2f} {float(point[2]) + y:.2f}", outlines[use[1]])
        return f'<path d="{outline}"'

    return _USE.sub(drawn, _MARKER.sub("", svg))


def _without_bare_groups(svg: str) -> str:
    open_groups: list[bool] = []

    def kept(tag: re.Match[str]) -> str:
        if tag[0] == "</g>":
            return tag[0] if open_groups.pop() else ""
        open_groups.append(not re.fullmatch(r'<g( id="[^"]*")?>', tag[0]))
        return tag[0] if open_groups[-1] else ""

    return re.sub(r"<g( [^>]*[^/>])?>|</g>", kept, svg)
