"""Sections that are still templates, and figures that are still sheets, until the last of them is converted."""

import base64
import re
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2
from markupsafe import Markup

from nmareport import words
from nmareport.publish import numbers, sections
from nmareport.publish.text import Numbered, See
from nmareport.resources import TEMPLATES


@dataclass(frozen=True)
class Document:
    template: str
    context: Any
    figures: Any = field(default_factory=dict)
    files: Any = field(default_factory=dict)
    attached: Any = field(default_factory=dict)


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader([TEMPLATES, Path(__file__).parent.parent]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
_ENVIRONMENT.filters.update(
    counted=words.count, every=words.every, listed=words.join, sentence=words.capitalised, opening=words.opening
)
_KEPT: list[Any] = []
_FIGURES: dict[str, Any] = {}


def _keep(thing: Any) -> str:
    _KEPT.append(thing)
    return f"\x01{len(_KEPT) - 1}\x01"


def _parts(page: str) -> list[Any]:
    return [_KEPT[int(part)] if n % 2 else Markup(part) for n, part in enumerate(page.split("\x01"))]


def _chart(name: str, title: str, legend: str, alt: str) -> str:
    figure = _FIGURES.get(name)
    draw = figure if callable(figure) else lambda: figure
    return _keep(sections.Chart(name, draw, title, _parts(legend), alt=alt)) if figure else ""


_ENVIRONMENT.globals.update(
    numbers=numbers, keep=_keep, parts=_parts, chart=_chart, Numbered=Numbered, See=See, sections_=sections
)


def _blocks(page: str) -> list[Any]:
    blocks: list[Any] = [[]]
    for part in _parts(page):
        if isinstance(part, str | Numbered | See):
            blocks[-1].append(part)
        else:
            blocks += [part, []]
    return [sections.Paragraph(each, style="raw") if isinstance(each, list) else each for each in blocks]  # type: ignore[arg-type]


def _render(template: str, context: Any, figures: Any) -> str:
    _FIGURES.clear()
    _FIGURES.update(figures)
    return _ENVIRONMENT.get_template(template).render(context, medium="screen", missing_glyphs=[])


def from_template(id: str, title: str, template: str, context: Any, figures: Any, **more: Any) -> sections.Section:
    return sections.Section(id, title, _blocks(_render(template, context, figures)), **more)


def converted(old: Any) -> sections.Document:
    if not isinstance(old, Document):
        return old  # type: ignore[no-any-return]
    page, found = _render(old.template, old.context, old.figures), []
    for id, body in re.findall(r'<section id="(.*?)">(.*?)</section>', page, re.S):
        heading = re.match(r'\s*<h2><span class="label">(.*?)</span> (.*?)</h2>', body)
        body = re.sub("<header>.*</header>", "", body[heading.end() if heading else 0 :], flags=re.S)
        title, appendix = (heading[2], "Appendix" in heading[1]) if heading else ("Summary", False)
        found.append(sections.Section(id, title, _blocks(body), appendix=appendix))
    one_page = old.template.startswith("re")
    return sections.Document(old.context["title"], found, files=old.files, attached=old.attached, one_page=one_page)


class _SheetPicture:
    def __init__(self, picture: Any) -> None:
        self._picture, self.width, self.height = picture, picture.view.width, picture.view.height
        self.svg, self.png, self.pdf, self.tiff = picture.standalone, picture.png, b"", b""


def pictures_of(draw: Any) -> list[Any]:
    figures = draw() if callable(draw) else draw
    if figures and type(figures[0]).__name__ == "Sheet":
        from nmareport.publish.drawing.picture import pictures_of as old

        return [_SheetPicture(picture) for picture in old(figures)]
    if not figures:
        return []
    from nmareport.publish.figures.formats import pictures_of as new

    return new(figures)


def address(picture: Any, number: int) -> str:
    if isinstance(picture, _SheetPicture):
        return f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"
    from nmareport.publish.placing import placeholder

    return placeholder(number)


def strip(sheet: Any) -> Any:
    if hasattr(sheet, "intervals"):
        return sheet
    from nmareport.publish.drawing.picture import Picture

    return SimpleNamespace(svg=Picture.whole(sheet).inline, width=sheet.width, height=sheet.height)
