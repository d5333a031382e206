"""A drawing as one of WeasyPrint's images.

It would take SVG, but it spends a third of a report's time on that, and sets the text one letter at a time, neither
kerned nor joined.
"""

from functools import cache
from typing import Any

from weasyprint.css.properties import INITIAL_VALUES
from weasyprint.draw.text import draw_first_line
from weasyprint.matrix import Matrix
from weasyprint.svg.text import Style, TextBox
from weasyprint.text.line_break import create_layout

from nmareport.publish.typesetter.job import Drawing

PIXELS_PER_MM = 96 / 25.4
_SIZE = 100  # Pango rounds its positions, so text is laid out large and then scaled


class DrawnImage:
    def __init__(self, drawing: Drawing, font_configuration: Any) -> None:
        self._drawing, self._font_configuration = drawing, font_configuration

    def get_intrinsic_size(self, *_: object) -> tuple[float, float, float]:
        width, height = self._drawing.width, self._drawing.height
        return width * PIXELS_PER_MM, height * PIXELS_PER_MM, width / height

    def draw(self, stream: Any, width: float, height: float, _: object) -> None:
        stream.transform(a=width / self._drawing.width, d=height / self._drawing.height)
        for opacity, operators in self._drawing.shapes:
            stream.set_alpha(opacity, stroke=True, fill=True)
            stream.stream.append(operators.encode())
        stream.set_alpha(1)
        stream.begin_text()
        for label in self._drawing.labels:
            stream.set_color_rgb(*label.colour)
            line = _line(label.text, label.bold, tuple(self._drawing.fonts), self._font_configuration)
            draw_first_line(stream, line, "none", "none", Matrix(a=1 / _SIZE, d=1 / _SIZE) @ Matrix(*label.matrix))
        stream.end_text()


@cache
def _line(text: str, bold: bool, fonts: tuple[str, ...], font_configuration: Any) -> Any:
    style = Style(INITIAL_VALUES, font_family=fonts, font_weight=600 if bold else 400, font_size=_SIZE)
    style.font_config = font_configuration
    return TextBox(create_layout(text, style, None, None, 0), style)
