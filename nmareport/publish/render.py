"""A template as the page for the screen, and as the page for the typesetter."""

import base64
import html
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import jinja2
from markupsafe import Markup

from nmareport import words
from nmareport.publish import fonts, numbers
from nmareport.publish.direction import confined
from nmareport.publish.drawing.picture import Picture
from nmareport.publish.typesetter.job import FIRST_PAGE, Job
from nmareport.resources import TEMPLATES
from nmareport.version import __version__

Medium = Literal["draft", "print", "screen"]

# A template is in templates/, or beside its code, as in "report/network/section.html".
TEMPLATE_FOLDERS = [TEMPLATES, Path(__file__).parent.parent]
_PLAIN_TEXT = "".join(map(chr, range(32, 127)))
_SCRIPT_TEXT = "“”↕↑↓"
_FONTS = "/* fonts */"
_FIRST_PAGE_ROWS = (24, 16, 12, 9, 6, 4, 2)


@dataclass
class _Page:
    """What the macros know of the page that is being made."""

    medium: Medium = "draft"
    first_pages: list[str] = field(default_factory=list)
    drawn: dict[Picture, str] = field(default_factory=dict)

    def address(self, picture: Picture) -> str:
        """By which the typesetter finds it."""
        return self.drawn.setdefault(picture, f"drawing:{len(self.drawn)}")

    def offer(self, first_page: Callable[[int], str]) -> Markup:
        """Leaves page one to the typesetter, in versions from the longest to the shortest."""
        self.first_pages = list(dict.fromkeys(fonts.drawable(str(first_page(rows))) for rows in _FIRST_PAGE_ROWS))
        return Markup(FIRST_PAGE)


class _Numbering:
    """Numbers figures and tables in the order that a template places them."""

    def __init__(self) -> None:
        self._placed: dict[str, dict[str, int]] = {"Figure": {}, "Table": {}}

    def place(self, kind: str, name: str) -> int:
        return self._placed[kind].setdefault(name, len(self._placed[kind]) + 1)

    def find(self, kind: str, name: str) -> int | None:
        return self._placed[kind].get(name)


class Renderer:
    def __init__(self, template: str, context: Mapping[str, Any], pictures: Mapping[str, Sequence[Picture]]) -> None:
        self._page, self._context = _Page(), context
        self._environment = _environment(page=self._page, pictures=pictures, numbering=_Numbering())
        self._template = self._environment.get_template(template)
        # A draft gives the numbers of figures and tables that are cited before they appear, and the missing glyphs.
        self._missing: list[str] = []
        self._missing = [fonts.code_point(character) for character in fonts.missing_characters(self._render("draft"))]
        if self._missing:
            logging.getLogger("nmareport").warning(
                "None of the report's fonts has %s. The PDF and the figures show the code in square brackets instead.",
                words.join(self._missing, limit=10),
            )

    def for_screen(self) -> str:
        page = confined(self._render("screen"))
        return page.replace(f"<style>{_FONTS}", f"<style>{self._font_rules(page + _SCRIPT_TEXT)}", 1)

    def for_print(self, attached: Mapping[str, bytes]) -> Job:
        page = fonts.drawable(self._render("print"))
        style = "".join(self._environment.get_template(name).render() for name in ("report.css", "print.css"))
        first_pages, drawn = self._page.first_pages, self._page.drawn
        font_rules = self._font_rules("".join([page, style, *first_pages, *(picture.text for picture in drawn)]))
        drawings = {address: picture.printed for picture, address in drawn.items()}
        return Job(page, font_rules + style, drawings, first_pages, dict(attached))

    def _render(self, medium: Medium) -> str:
        self._page.medium = medium
        return self._template.render(self._context, medium=medium, missing_glyphs=self._missing, fonts=Markup(_FONTS))

    @staticmethod
    def _font_rules(text: str) -> str:
        return fonts.font_face_rules(html.unescape(text) + _PLAIN_TEXT, fonts.PAGE_FACES)


def _environment(**shared: object) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE_FOLDERS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )
    environment.globals.update(shared, numbers=numbers, version=__version__, picture_of=Picture.whole)
    environment.filters.update(
        counted=words.count,
        every=words.every,
        listed=words.join,
        sentence=words.capitalised,
        opening=words.opening,
        svg_uri=_svg_uri,
    )
    return environment


def _svg_uri(svg: str) -> Markup:
    return Markup(f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}")
