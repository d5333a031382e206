"""Figures float, as in a journal: where one would leave much of a page empty, the text after it goes first.

A short table, which is otherwise kept whole, is broken instead.

CSS has no such rule in WeasyPrint. Doing it as each page is made spares laying out the whole report again.
"""

from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from weasyprint.formatting_structure import boxes
from weasyprint.layout import page as paging

# The share of a page that each may leave empty. Any less for figures, and they stray from their sections.
_LEFT_BY_A_TABLE, _LEFT_BY_A_FIGURE = 0.2, 0.31
_CONTAINERS, _HEADINGS = ("html", "body", "main", "section"), ("h2", "h3")

Box = Any
_make_page = paging.remake_page


def let_figures_float() -> None:
    paging.remake_page = _make_full_page


def _make_full_page(index: int, context: Any, root: Box, html: Any) -> tuple[Box, Any]:
    is_new = index == len(context.page_maker) - 1  # a page is made again when its page numbers become known
    # No report prints its number of pages. Were that to change, each page with a link would be made a third time.
    for *_, (_, counters, *_), _ in context.page_maker:
        counters["pages"] = [0]
    page, resume_at = _make_page(index, context, root, html)
    while is_new and resume_at and (empty := _empty_share(page)) > _LEFT_BY_A_TABLE:
        is_forced = context.page_maker[index + 1][1]["break"] != "any"
        coming = _blocks_from(root, _next_block(root, resume_at))
        if is_forced or not (_let_table_break(coming) or (empty > _LEFT_BY_A_FIGURE and _postpone_figures(coming))):
            break
        page, resume_at = _make_page(index, context, root, html)
    return page, resume_at


def _empty_share(page: Box) -> float:
    inked = (box for box in page.descendants() if isinstance(box, boxes.LineBox | boxes.ReplacedBox))
    bottom = max((box.position_y + box.height for box in inked), default=0)
    return 1 - (bottom - page.content_box_y()) / page.height


def _is_container(box: Box) -> bool:
    return box.element_tag in _CONTAINERS and any(isinstance(child, boxes.BlockBox) for child in box.children)


def _blocks(container: Box) -> Iterator[tuple[Box, Box]]:
    """Each paragraph, heading, table and figure in turn, after its container."""
    for child in container.children:
        yield from _blocks(child) if _is_container(child) else [(container, child)]


def _next_block(box: Box, resume_at: Any) -> Box | None:
    """The block that the next page starts with, unless part of it is on this one."""
    while _is_container(box):
        ((position, resume_at),) = (resume_at or {0: None}).items()
        box = box.children[position]
    return None if resume_at else box


def _blocks_from(root: Box, start: Box | None) -> list[tuple[Box, Box]]:
    return list(dropwhile(lambda pair: pair[1] is not start, _blocks(root)))


def _let_table_break(coming: list[tuple[Box, Box]]) -> bool:
    """False unless a table that is kept whole is next, headings apart."""
    block = next((block for _, block in coming if block.element_tag not in _HEADINGS), None)
    if block is None or block.element_tag != "div" or block.style["break_inside"] == "auto":
        return False
    block.style = block.style.copy()  # like elements share one
    block.style["break_inside"] = "auto"
    return True


def _postpone_figures(coming: list[tuple[Box, Box]]) -> bool:
    """Moves the figures that are next, headings apart, to after the first other block. False if there are none."""
    figures: list[tuple[Box, Box]] = []
    for container, block in coming:
        if block.element_tag == "figure":
            figures.append((container, block))
        elif block.element_tag not in _HEADINGS:
            break
    else:
        return False
    for home, figure in figures:
        home.children = [child for child in home.children if child is not figure]
    after = container.children.index(block) + 1
    container.children = [*container.children[:after], *(figure for _, figure in figures), *container.children[after:]]
    return bool(figures)
