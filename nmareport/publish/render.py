"""Writes any report: a template, its context, figures and attachments in; HTML, PDF and figure files out."""

import base64
import html
import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup
from matplotlib.figure import Figure

from nmareport import words as grammar
from nmareport.publish import fonts, numbers
from nmareport.publish.drawing.saving import Picture, save_bitmaps, save_vectors
from nmareport.publish.garbage import seldom_collected
from nmareport.publish.pdf import Attachment, PdfPress
from nmareport.resources import TEMPLATES
from nmareport.version import __version__

_PLAIN_TEXT = "".join(map(chr, range(32, 127)))


@seldom_collected()
def write_document(
    directory: Path,
    template: str,
    context: Mapping[str, Any],
    figures: Mapping[str, Sequence[Figure]],
    attachments: Sequence[Attachment] = (),
    formats: Collection[str] = ("html", "pdf"),
) -> list[Path]:
    """Write `report.html`, `report.pdf` and `figures/` into `directory`, and return the reports' paths.

    `template` extends base.html, and `context` has at least its `title`. A figure is a list of parts, which share a
    caption and may fall on different pages; the template places it by its key, with the macro `figure`.
    """
    with ExitStack() as stack:
        press = stack.enter_context(PdfPress()) if "pdf" in formats else None
        render = _renderer(template, context, save_vectors(figures, directory / "figures"))
        if press:
            press.submit(fonts.drawable(render("print")), attachments)
        save_bitmaps(figures, directory / "figures")
        files = {"report.html": render("screen").encode()} if "html" in formats else {}
        if press:
            files["report.pdf"] = press.collect()
    for name, content in files.items():
        (directory / name).write_bytes(content)
    return [directory / name for name in files]


def _renderer(
    template: str, context: Mapping[str, Any], pictures: Mapping[str, Sequence[Picture]]
) -> Callable[[str], str]:
    """A function from a medium, "screen" or "print", to the page."""
    numbering = _Numbering()

    def render(medium: str, font_rules: str = "", missing: Sequence[str] = ()) -> str:
        page = _environment(medium, pictures, numbering).get_template(template)
        return page.render(context, font_rules=Markup(font_rules), missing_glyphs=missing)

    # A draft gives the characters to embed, and the numbers of figures and tables that are cited before they appear.
    draft = html.unescape(render("draft"))
    missing = [fonts.code_point(character) for character in fonts.missing_characters(draft)]
    if missing:
        logging.getLogger("nmareport").warning(
            "None of the report's fonts has %s. The PDF and the figures show the code in square brackets instead.",
            grammar.join(missing, limit=10),
        )
        draft = html.unescape(render("draft", missing=missing))
    labels = "".join(part.text for parts in pictures.values() for part in parts)
    font_rules = fonts.font_face_rules(draft + labels + _PLAIN_TEXT, fonts.PAGE_FACES)
    return lambda medium: render(medium, font_rules, missing)


class _Numbering:
    """Numbers figures and tables in the order that a template places them."""

    def __init__(self) -> None:
        self._placed: dict[str, dict[str, int]] = {"Figure": {}, "Table": {}}

    def place(self, kind: str, name: str) -> int:
        return self._placed[kind].setdefault(name, len(self._placed[kind]) + 1)

    def find(self, kind: str, name: str) -> int | None:
        return self._placed[kind].get(name)


class _CompiledTemplates(jinja2.BytecodeCache):
    """Each medium has an environment of its own, but a template is compiled only once."""

    def __init__(self) -> None:
        self._code: dict[str, bytes] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key in self._code:
            bucket.bytecode_from_string(self._code[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key] = bucket.bytecode_to_string()


_COMPILED = _CompiledTemplates()


def _environment(medium: str, pictures: Mapping[str, Sequence[Picture]], numbering: _Numbering) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        bytecode_cache=_COMPILED,
    )
    environment.globals.update(
        medium=medium, pictures=pictures, numbering=numbering, numbers=numbers, version=__version__
    )
    environment.filters.update(
        counted=grammar.count,
        every=grammar.every,
        listed=grammar.join,
        sentence=grammar.capitalised,
        opening=grammar.opening,
        svg_uri=_svg_uri,
    )
    return environment


def _svg_uri(svg: str) -> Markup:
    return Markup(f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}")
