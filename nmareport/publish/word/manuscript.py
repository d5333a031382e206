"""Chooses the authors' blocks, and writes each into the Word file."""

import re
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm

from nmareport.publish.audience import AUTHORS
from nmareport.publish.direction import phrases
from nmareport.publish.figures.formats import Picture
from nmareport.publish.fonts import code_point
from nmareport.publish.outline import Outline, exhibit_labels
from nmareport.publish.sections import (
    Block,
    Bullets,
    Callout,
    Cautions,
    Chart,
    Document,
    Exhibits,
    Facts,
    Gallery,
    Heading,
    Paragraph,
    References,
    Section,
    exhibits_of,
)
from nmareport.publish.tables import Cell, Table
from nmareport.publish.text import Numbered, Strong, Text, plain, spans
from nmareport.publish.word.styles import MARGIN, PAPER, add_field, element, empty_manuscript

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MEASURED_TYPE = 9.5  # points: the report's own font is as wide at this size as the type of a Word table
_ROOM_FOR_CAPTION = 40  # mm


def manuscript(document: Document, pictures: Mapping[str, Sequence[Picture]]) -> bytes:
    """The Word file, or nothing if no part of the document is for the authors."""
    sections = authors_sections(document)
    if not sections:
        return b""
    writer = _WordWriter(document, sections, pictures)
    writer.paragraph(document.title, "Title")
    writer.paragraph(document.subtitle, "Subtitle")
    for section in sections:
        writer.section(section)
    writer.file.save(file := BytesIO())
    return file.getvalue()


def authors_sections(document: Document) -> list[Section]:
    """The authors' own sections, with what the readers' sections hold for them.

    Text from those joins the first section. Their tables and figures follow the section that has `Exhibits`.
    """
    own = [section for section in document.sections if AUTHORS in section.audience]
    shared = [block for each in document.sections if each not in own for block in each.blocks_for(AUTHORS)]
    prose = [block for block in shared if not isinstance(block, Table | Chart | Gallery)]
    gathered = [
        Section(title, title, [each for each in exhibits_of(shared) if isinstance(each, kind)])
        for title, kind in (("Tables", Table), ("Figures", Chart))
    ]
    sections = [Section(each.id, each.title, each.blocks_for(AUTHORS), each is own[0] and prose) for each in own]
    marked = (n for n, each in enumerate(sections, 1) if any(isinstance(block, Exhibits) for block in each.blocks))
    place = next(marked, len(sections))
    return [each for each in (*sections[:place], *gathered, *sections[place:]) if each.blocks]


class _WordWriter:
    def __init__(self, document: Document, sections: list[Section], pictures: Mapping[str, Sequence[Picture]]) -> None:
        self.file, self._pictures = empty_manuscript(_writable(document.title)), pictures
        self._styles = {style.name: style for style in self.file.styles}
        self._outline = Outline(document)
        self._labels = exhibit_labels(block for section in sections for block in section.blocks)
        self._is_landscape = False

    def section(self, section: Section) -> None:
        """A section with tables or figures starts a page, which lies across if any of its tables needs that."""
        tables = [block for block in section.blocks if isinstance(block, Table)]
        turned = self._turn_page(any(_comfortable_width(table) > self._width(False) for table in tables))
        heading = self.paragraph(section.title, "Heading 1")
        heading.paragraph_format.page_break_before = any(exhibits_of(section.blocks)) and not turned
        for block in section.blocks:
            self._block(block)

    def paragraph(self, text: Text, style: str = "Normal") -> Any:
        if spans(text):
            return self._write(self.file.add_paragraph(style=self._styles[style]), text)

    def _block(self, block: Block) -> None:
        match block:
            case Paragraph():
                self.paragraph(block.text, "Note" if block.style else "Normal")
            case Heading():
                self.paragraph(block.text, "Heading 2")
            case Bullets():
                for item in block.items:
                    self.paragraph(item, "List Bullet")
            case Cautions():
                for caution in block.items:
                    self.paragraph([Strong(caution.title), caution.facts, caution.advice], "List Bullet")
            case Facts():
                for label, fact in block.items.items():
                    self.paragraph(spans(fact) and [Strong(f"{label}."), fact])
            case Callout():
                self.paragraph(Strong(block.headline))
                for each in block.paragraphs:
                    self.paragraph((each.audience is None or AUTHORS in each.audience) and each.text)
            case References():
                for number, entry in enumerate(block.entries, 1):
                    self.paragraph(f"{number}.\t{entry}", "Reference")
            case Table():
                self._table(block)
            case Chart() | Gallery():
                for chart in block.charts if isinstance(block, Gallery) else [block]:
                    self._figure(chart)

    def _write(self, paragraph: Any, text: Text, bold: bool = False) -> Any:
        for span in spans(text):
            for phrase, right_to_left in phrases(_writable(plain(span, self._label))):
                run = paragraph.add_run(phrase)
                if bold or isinstance(span, Strong):
                    run.bold = True
                if right_to_left:
                    run.font.rtl = True
                    paragraph.add_run("\u200e")
        return paragraph

    def _label(self, cited: Numbered) -> str:
        return self._labels.get(cited.anchor) or self._outline.label_from_outside(cited)

    def _caption(self, exhibit: Table | Chart, continued: bool) -> None:
        if continued:
            self.paragraph(f"{self._labels[exhibit.anchor]}, continued.", "Caption")
            return
        kind, number = self._labels[exhibit.anchor].split()
        caption = self.paragraph(f"{kind}\u00a0", "Caption")
        add_field(caption, f"SEQ {kind} \\* ARABIC", number)
        self._write(caption, f". {exhibit.title}")

    def _figure(self, chart: Chart) -> None:
        for number, part in enumerate(self._pictures[chart.name]):
            self._caption(chart, continued=number > 0)
            tallest = PAPER[not self._is_landscape] - 2 * MARGIN - _ROOM_FOR_CAPTION
            paragraph = self.file.add_paragraph()
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            paragraph.paragraph_format.keep_with_next = number == 0 and bool(chart.legend)
            run = paragraph.add_run()
            run.add_picture(BytesIO(part.png), height=Mm(min(part.height, tallest)))
            run.element.xpath(".//wp:docPr")[0].set("descr", _writable(chart.alt))
            self.paragraph(number == 0 and chart.legend, "Note")

    def _table(self, table: Table) -> None:
        shown = table.first(table.print_rows)
        parts = shown.blocks(self._width(self._is_landscape), _MEASURED_TYPE) if table.league else [shown]
        for number, part in enumerate(parts):
            self._caption(table, continued=bool(number or table.continues))
            self._grid(part)
        chosen = [f"{picker.label}: {picker.options[picker.chosen]}." for picker in table.pickers]
        # Even an empty note is written, because Word joins two tables that have nothing between them.
        self.paragraph([table.legend, chosen, table.rows_left_out(len(shown.rows)), " "], "Note")

    def _grid(self, table: Table) -> None:
        kept = [position for position, column in enumerate(table.columns) if column.kind != "picture"]
        columns = [table.columns[position] for position in kept]
        grid = self.file.add_table(0, len(kept), self._styles["Report Table"])
        grid.autofit = False
        for column, width in zip(grid.columns, _shared_out(table, self._width(self._is_landscape)), strict=True):
            column.width = Mm(width)

        def add_row(cells: Sequence[Cell], is_heading: bool = False, keep_with_next: bool = False) -> None:
            row = grid.add_row()
            for column, cell, target in zip(columns, cells, row.cells, strict=True):
                paragraph = target.paragraphs[0]
                paragraph.style = self._styles["Table Number" if column.kind == "number" else "Table Text"]
                paragraph.paragraph_format.keep_with_next = keep_with_next or None
                self._write(paragraph, cell.first_line, bold=is_heading or cell.strong)
                self._write(paragraph, cell.below and f"\n{cell.below}")
            properties = row._tr.get_or_add_trPr()  # python-docx has no call that keeps a row whole or repeats it
            for flag in ("cantSplit", "tblHeader")[: 1 + is_heading]:
                element(properties, flag)

        add_row([Cell(": ".join(filter(None, [each.group, each.heading]))) for each in columns], True, True)
        for number, row in enumerate(table.rows, 1):
            cells = [*row.cells, *[Cell("")] * len(table.columns)]
            # A short table stays on one page, and the last row of any stays with the legend.
            add_row([cells[each] for each in kept], keep_with_next=len(table.rows) <= 8 or number == len(table.rows))

    def _turn_page(self, landscape: bool) -> bool:
        """Start a page that lies the other way, if this one does not lie as is wanted. Say whether one was started."""
        if landscape == self._is_landscape:
            return False
        page, self._is_landscape = self.file.add_section(), landscape
        page.orientation = WD_ORIENT.LANDSCAPE if landscape else WD_ORIENT.PORTRAIT
        page.page_width, page.page_height = page.page_height, page.page_width
        return True

    @staticmethod
    def _width(landscape: bool) -> float:
        return PAPER[landscape] - 2 * MARGIN


def _column_widths(table: Table) -> list[float]:
    """The least width in mm of each column that the Word file has."""
    pairs = zip(table.columns, table.least_widths(_MEASURED_TYPE), strict=True)
    return [width for column, width in pairs if column.kind != "picture"]


def _comfortable_width(table: Table) -> float:
    """The width in mm at which the table's columns of words have room for more than a word or two on a line."""
    return sum(_column_widths(table)) + 10 * sum(column.kind in ("text", "name") for column in table.columns)


def _shared_out(table: Table, room: float) -> list[float]:
    """The columns' widths. Most of the spare room goes to the columns of words."""
    least = _column_widths(table)
    claims = [4 if column.kind in ("text", "name") else 1 for column in table.columns if column.kind != "picture"]
    if sum(least) > room:
        return [width * room / sum(least) for width in least]
    return [width + (room - sum(least)) * claim / sum(claims) for width, claim in zip(least, claims, strict=True)]


def _writable(text: str) -> str:
    """The text with each control character, which a Word file cannot hold, spelled out as its code."""
    return _NOT_IN_XML.sub(lambda found: f"[{code_point(found[0])}]", text)
