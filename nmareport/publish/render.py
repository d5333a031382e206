"""A document as the page for the screen, and as the page for the typesetter."""

import base64
import html
import json
import logging
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache

import jinja2
from markupsafe import Markup

from nmareport import words
from nmareport.publish import fonts
from nmareport.publish.audience import AUTHORS, READERS, SCREEN, Audience
from nmareport.publish.direction import confined
from nmareport.publish.figures.formats import Picture
from nmareport.publish.outline import Outline
from nmareport.publish.placing import placeholder
from nmareport.publish.sections import Document
from nmareport.publish.text import spans
from nmareport.publish.typesetter.job import FIRST_PAGE, Job
from nmareport.resources import TEMPLATES
from nmareport.version import __version__

_ALWAYS_IN_FONTS = "".join(map(chr, range(32, 127))) + "“”↕↑↓"  # the script and the style sheets write these
_FONTS, _GLYPH_NOTE = Markup("/* fonts */"), Markup("<!-- missing glyphs -->")
_FIRST_PAGE_ROWS = (24, 16, 12, 9, 6, 4, 2)


class Renderer:
    """`pictures` has the parts of each figure, by its name."""

    def __init__(self, document: Document, pictures: Mapping[str, Sequence[Picture]]) -> None:
        self._document, self._pictures, self._outline = document, pictures, Outline(document)
        self._warned = False

    def for_screen(self) -> str:
        page = _environment().get_template("report.html").render(self._context(SCREEN))
        page = confined(page.replace(_GLYPH_NOTE, self._glyph_note(page)))
        return page.replace(_FONTS, _font_rules(page), 1)

    def for_print(self, attached: Mapping[str, bytes]) -> Job:
        context = self._context(READERS)
        page, first_pages = _environment().get_template("report.html").render(context), []
        if self._document.one_page:
            opening = vars(_environment().get_template("blocks.html").make_module(context))["opening"]
            first_pages = list(dict.fromkeys(str(opening(rows)) for rows in _FIRST_PAGE_ROWS))
        note = self._glyph_note("".join([page, *first_pages]))
        page, *first_pages = (fonts.drawable(each.replace(_GLYPH_NOTE, note)) for each in (page, *first_pages))
        style = "".join((TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.css", "print.css"))
        return Job(page, _font_rules("".join([page, style, *first_pages])) + style, first_pages, dict(attached))

    def _context(self, audience: Audience) -> dict[str, object]:
        parts = [part for parts in self._pictures.values() for part in parts]
        return {
            "document": self._document,
            "outline": self._outline,
            "anchors": self._outline.anchors(audience),
            "audience": audience,
            "screen": audience == SCREEN,
            "pictures": self._pictures,
            "placeholder": lambda part: placeholder(parts.index(part)),
        }

    def _glyph_note(self, page: str) -> str:
        missing = [fonts.code_point(character) for character in fonts.missing_characters(page)]
        if not missing:
            return ""
        note = f"None of the report’s fonts has {words.join(missing, limit=10)}."
        shown = "The PDF and the figures show the code in square brackets instead."
        if not self._warned:
            logging.getLogger("nmareport").warning("%s %s", note.replace("’", "'"), shown)
        self._warned = True
        return f'<p class="note" id="missing-glyphs">{note} {shown} The other files have the names as typed.</p>'


def _font_rules(text: str) -> str:
    return fonts.font_face_rules(html.unescape(text) + _ALWAYS_IN_FONTS, fonts.PAGE_FACES)


def _short_json(values: Mapping[str, float | str]) -> Markup:
    """A cell's values as pairs, to six digits, for an attribute in single quotes. JSON has no infinite numbers."""
    short = [
        (label, value if isinstance(value, str) else float(f"{value:.6g}") if math.isfinite(value) else str(value))
        for label, value in values.items()
    ]
    text = json.dumps(short, ensure_ascii=False, separators=(",", ":"))
    return Markup(html.escape(text, quote=False).replace("'", "&#39;"))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.globals.update(version=__version__, AUTHORS=AUTHORS)
    environment.globals.update(FONTS=_FONTS, GLYPH_NOTE=_GLYPH_NOTE, FIRST_PAGE=Markup(FIRST_PAGE))
    environment.filters.update(
        spans=spans,
        kind=lambda block: type(block).__name__,
        data_uri=lambda svg: Markup(f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"),
        file_name=lambda name: re.sub(r"\W+", "-", name).strip("-")[:60],
        short_json=_short_json,
    )
    return environment
