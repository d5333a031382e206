"""A finished part of a figure, in each of the forms that it is published in."""

import base64
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from nmareport.publish import fonts
from nmareport.publish.drawing.marks import Box, Label, Shape
from nmareport.publish.drawing.operators import drawing
from nmareport.publish.drawing.sheet import Figure, Sheet
from nmareport.publish.drawing.svg import svg
from nmareport.publish.typesetter.job import Drawing

# Beyond this many corners, the data are a bitmap under the vector rules and text, or the file would be slow to show.
_DENSE = 40_000
_MARGIN = 0.5


@dataclass(frozen=True)
class Picture:
    """The `view` of a sheet."""

    sheet: Sheet
    view: Box

    @classmethod
    def whole(cls, sheet: Sheet) -> Self:
        return cls(sheet, Box(0, 0, sheet.width, sheet.height))

    @property
    def text(self) -> str:
        return " ".join(label.text for label in self.sheet.labels)

    @cached_property
    def backdrop(self) -> str:
        """The address of the bitmap that a dense picture's data are, and otherwise nothing."""
        if not self._is_dense:
            return ""
        bitmap = self._png([shape for shape in self.sheet.shapes if not shape.is_rule], [])
        return f"data:image/png;base64,{base64.b64encode(bitmap).decode()}"

    @cached_property
    def standalone(self) -> str:
        """SVG that carries its fonts."""
        rules = fonts.font_face_rules(self.text, fonts.FIGURE_FACES)
        return svg(self._vectors, self.sheet.labels, self.view, self.backdrop, rules)

    @property
    def inline(self) -> str:
        """SVG that relies on the fonts of the page."""
        return svg(self._vectors, self.sheet.labels, self.view, self.backdrop)

    @property
    def printed(self) -> Drawing:
        """All but the backdrop."""
        return drawing(self._vectors, self.sheet.labels, self.view)

    @property
    def png(self) -> bytes:
        return self._png(self.sheet.shapes, self.sheet.labels)

    @cached_property
    def _is_dense(self) -> bool:
        return sum(shape.corners for shape in self.sheet.shapes) > _DENSE

    @property
    def _vectors(self) -> list[Shape]:
        return [shape for shape in self.sheet.shapes if shape.is_rule or not self._is_dense]

    def _png(self, shapes: list[Shape], labels: list[Label]) -> bytes:
        from nmareport.publish.drawing.png import png  # Matplotlib loads slowly, and the PDF need not wait for it

        return png(shapes, labels, self.view)


def pictures_of(figure: Figure) -> list[Picture]:
    """Its parts, without the blank paper at the sides of them all."""
    edges = [edge for sheet in figure for shape in sheet.shapes for edge in shape.sides]
    edges += [edge for sheet in figure for label in sheet.labels for edge in label.sides]
    left, right = min(edges, default=0) - _MARGIN, max(edges, default=0) + _MARGIN
    return [Picture(sheet, Box(left, 0, right - left, sheet.height)) for sheet in figure]
