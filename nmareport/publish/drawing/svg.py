"""A sheet as SVG."""

import base64
from dataclasses import dataclass
from functools import cached_property
from html import escape

from nmareport.publish import fonts
from nmareport.publish.drawing.marks import Box, Label, Shape
from nmareport.publish.drawing.sheet import Figure, Sheet

# Beyond this many corners, the data are a bitmap under the vector rules and text, or the PDF would be slow and large.
_DENSE = 25_000
_MARGIN = 0.5
_FAMILIES = ", ".join(f"'{face.family}'" for face in (fonts.SANS, *fonts.FALLBACKS))
_ANCHORS = {"left": "", "centre": ' text-anchor="middle"', "right": ' text-anchor="end"'}


@dataclass(frozen=True)
class Picture:
    """The `view` of a sheet."""

    sheet: Sheet
    view: Box

    @classmethod
    def whole(cls, sheet: Sheet) -> "Picture":
        return cls(sheet, Box(0, 0, sheet.width, sheet.height))

    def png(self) -> bytes:
        from nmareport.publish.drawing.png import png

        return png(self.sheet.marks, self.view)

    @cached_property
    def text(self) -> str:
        return " ".join(label.text for label in self._labels)

    @cached_property
    def standalone(self) -> str:
        """With its fonts. An editor that ignores them takes another sans-serif, and the anchors keep that aligned."""
        rules = f"<style>{fonts.font_face_rules(self.text, fonts.FIGURE_FACES)}</style>" if self.text else ""
        return self._svg(rules + self._shapes + "".join(_text(label, anchored=True) for label in self._labels))

    @cached_property
    def bare(self) -> str:
        """It relies on the fonts of the page."""
        return self._svg(self._shapes + "".join(_text(label, anchored=False) for label in self._labels))

    @property
    def _labels(self) -> list[Label]:
        return [mark for mark in self.sheet.marks if isinstance(mark, Label)]

    @cached_property
    def _shapes(self) -> str:
        shapes = [mark for mark in self.sheet.marks if isinstance(mark, Shape)]
        image = ""
        if sum(shape.corners for shape in shapes) > _DENSE:
            image = self._image([shape for shape in shapes if not shape.is_rule])
            shapes = [shape for shape in shapes if shape.is_rule]
        clips = list(dict.fromkeys(shape.clip for shape in shapes if shape.clip))
        definitions = "".join(f'<clipPath id="c{n}"><rect {_box(clip)}/></clipPath>' for n, clip in enumerate(clips))
        return image + f"<defs>{definitions}</defs>" * bool(clips) + "".join(_path(shape, clips) for shape in shapes)

    def _image(self, shapes: list[Shape]) -> str:
        from nmareport.publish.drawing.png import png

        address = f"data:image/png;base64,{base64.b64encode(png(shapes, self.view)).decode()}"
        # Under the default rendering, WeasyPrint asks for bitmaps to be interpolated, which PDF/A forbids.
        return f'<image {_box(self.view)} image-rendering="optimizeQuality" xlink:href="{address}"/>'

    def _svg(self, content: str) -> str:
        left, top, width, height = (f"{length:.2f}" for length in self.view)
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{width}mm" height="{height}mm" viewBox="{left} {top} {width} {height}" xml:space="preserve" '
            f'font-family="{_FAMILIES}, sans-serif" text-rendering="geometricPrecision" stroke-linejoin="round">'
            f"{content}</svg>"
        )


def pictures_of(figure: Figure) -> list[Picture]:
    """Its parts, without the blank paper at the sides of them all."""
    edges = [edge for sheet in figure for mark in sheet.marks for edge in mark.sides]
    left, right = min(edges, default=0) - _MARGIN, max(edges, default=0) + _MARGIN
    return [Picture(sheet, Box(left, 0, right - left, sheet.height)) for sheet in figure]


def _box(box: Box) -> str:
    return 'x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"'.format(*box)


def _path(shape: Shape, clips: list[Box]) -> str:
    outlines = ("L".join(f"{x:.2f} {y:.2f}" for x, y in outline.tolist()) for outline in shape.outlines)
    data = "".join(f"M{outline}{'Z' if shape.fill else ''}" for outline in outlines)
    paint = f'fill="{shape.fill or "none"}"'
    if shape.stroke:
        paint += f' stroke="{shape.stroke}" stroke-width="{shape.thickness:.3f}"'
    if shape.dashes:
        paint += f' stroke-dasharray="{" ".join(f"{length * shape.thickness:.2f}" for length in shape.dashes)}"'
    if shape.opacity < 1:
        paint += f' {"fill" if shape.fill else "stroke"}-opacity="{shape.opacity:.2f}"'
    if shape.clip:
        paint += f' clip-path="url(#c{clips.index(shape.clip)})"'
    return f'<path d="{data}" {paint}/>'


def _text(label: Label, anchored: bool) -> str:
    x, anchor = (label.x, _ANCHORS[label.align]) if anchored else (label.x - label.lead, "")
    style = f'font-size="{label.size * fonts.MM_PER_POINT:.3f}" fill="{label.colour}"'
    if label.bold:
        style += f' font-weight="{fonts.SANS_BOLD.weight}"'
    if label.angle:
        style += f' transform="rotate({label.angle:g} {label.x:.2f} {label.y:.2f})"'
    return f'<text x="{x:.2f}" y="{label.y + label.rise:.2f}" {style}{anchor}>{escape(label.text)}</text>'
