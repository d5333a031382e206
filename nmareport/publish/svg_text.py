"""WeasyPrint sets the text of an SVG one letter at a time, which is slow, and neither kerns nor joins letters.

Our labels are plain lines, so they are set whole. This uses WeasyPrint's internals, hence the cap on its version.
"""

from math import inf
from typing import Any

from weasyprint import svg
from weasyprint.css.properties import INITIAL_VALUES
from weasyprint.draw.text import draw_first_line
from weasyprint.matrix import Matrix
from weasyprint.svg.text import Style, TextBox
from weasyprint.text.line_break import split_first_line

_SIZE = 100  # Pango rounds its positions, so text is laid out large and then scaled


def set_labels_whole() -> None:
    svg.TAGS["text"] = _draw_label


def _draw_label(picture: Any, node: Any, font_size: float) -> None:
    style = Style(
        INITIAL_VALUES,
        font_family=[family.strip(" '") for family in node.get("font-family").split(",")],
        font_weight=int(node.get("font-weight", 400)),
        font_size=_SIZE,
        font_variant_numeric=("tabular-nums",),
        white_space="pre",
    )
    style.font_config = picture.font_config
    layout, *_, baseline = split_first_line(node.text, style, picture.context, inf, 0)
    layout.reactivate(style)
    line = TextBox(layout, style)
    line.baseline = baseline
    scale = font_size / _SIZE
    picture.stream.set_color(svg.color(node.get("fill")))
    picture.stream.begin_text()
    position = Matrix(a=scale, d=-scale, e=float(node.get("x")), f=float(node.get("y")))
    draw_first_line(picture.stream, line, "none", "none", position)
    picture.stream.end_text()
