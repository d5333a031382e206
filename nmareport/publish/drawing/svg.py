"""Marks as SVG."""

from collections.abc import Sequence
from html import escape

from nmareport.publish.drawing.marks import Box, Label, Shape
from nmareport.publish.fonts import FIGURE_FAMILIES, MM_PER_POINT, SANS_BOLD

# An editor that ignores embedded fonts takes another sans-serif one, and the anchors keep that aligned.
_FAMILIES = ", ".join([*(f"'{family}'" for family in FIGURE_FAMILIES), "sans-serif"])
_ANCHORS = {"left": "start", "centre": "middle", "right": "end"}


def svg(shapes: Sequence[Shape], labels: Sequence[Label], view: Box, backdrop: str = "", css: str = "") -> str:
    clips = list(dict.fromkeys(shape.clip for shape in shapes if shape.clip))
    definitions = [f"<style>{css}</style>"] if css else []
    definitions += [f'<clipPath id="c{number}"><rect {_box(clip)}/></clipPath>' for number, clip in enumerate(clips)]
    left, top, width, height = (f"{length:.2f}" for length in view)
    return "".join(
        [
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" ',
            f'width="{width}mm" height="{height}mm" viewBox="{left} {top} {width} {height}" xml:space="preserve" ',
            f'font-family="{_FAMILIES}" text-rendering="geometricPrecision" stroke-linejoin="round">',
            f"<defs>{''.join(definitions)}</defs>" if definitions else "",
            f'<image {_box(view)} preserveAspectRatio="none" xlink:href="{backdrop}"/>' if backdrop else "",
            *(_path(shape, clips) for shape in shapes),
            *map(_text, labels),
            "</svg>",
        ]
    )


def _box(box: Box) -> str:
    return 'x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}"'.format(*box)


def _path(shape: Shape, clips: list[Box]) -> str:
    paint = f'fill="{shape.fill or "none"}"'
    if shape.stroke:
        paint += f' stroke="{shape.stroke}" stroke-width="{shape.thickness:.3f}"'
    if shape.dashes:
        paint += f' stroke-dasharray="{shape.dash_lengths}"'
    if shape.opacity < 1:
        paint += f' {"fill" if shape.fill else "stroke"}-opacity="{shape.opacity:.2f}"'
    if shape.clip:
        paint += f' clip-path="url(#c{clips.index(shape.clip)})"'
    return f'<path d="{shape.written("M%.2f %.2f", " %.2f %.2f", "Z")}" {paint}/>'


def _text(label: Label) -> str:
    style = f'font-size="{label.size * MM_PER_POINT:.3f}" fill="{label.colour}" text-anchor="{_ANCHORS[label.align]}"'
    if label.bold:
        style += f' font-weight="{SANS_BOLD.weight}"'
    if label.angle:
        style += f' transform="rotate({label.angle:g} {label.x:.2f} {label.y:.2f})"'
    return f'<text x="{label.x:.2f}" y="{label.y + label.rise:.2f}" {style}>{escape(label.text)}</text>'
