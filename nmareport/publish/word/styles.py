"""An empty Word file with the manuscript's page and styles, and the few things that python-docx has no call for."""

from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

PAPER, MARGIN = (210, 297), 18  # in mm, which leaves the figures' own width for the text
_FONT = "Arial"
# Each style's size, space before and space after, in points.
_SIZES = {
    "Normal": (10, 0, 8),
    "Title": (18, 0, 6),
    "Subtitle": (11, 0, 12),
    "Heading 1": (14, 18, 6),
    "Heading 2": (11, 12, 4),
    "Caption": (9.5, 12, 4),
    "List Bullet": (10, 0, 4),
    "Note": (8.5, 4, 10),
    "Reference": (9, 0, 3),
    "Table Text": (8.5, 2, 2),
    "Table Number": (8.5, 2, 2),
}


def element(parent: Any, tag: str, **attributes: str) -> Any:
    """Add an element of Word's XML at the end of `parent`."""
    parent.append(child := OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()}))
    return child


def add_field(paragraph: Any, instruction: str, shown: str) -> None:
    """Add a number that Word keeps up to date, as that of a page or a caption."""
    run = paragraph.add_run(shown).element
    element(run.getparent(), "fldSimple", instr=instruction).append(run)


def empty_manuscript(title: str) -> Any:
    file = docx.Document()
    file.core_properties.title, file.core_properties.author, file.core_properties.comments = title[:255], "", ""
    for mode in file.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")  # or Word would open the file as one from an old version
    page = file.sections[0]
    page.page_width, page.page_height = map(Mm, PAPER)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(MARGIN)
    page.footer_distance = Mm(MARGIN / 2)
    page.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
    add_field(page.footer.paragraphs[0], "PAGE", "1")

    styles = file.styles
    for name, (size, before, after) in _SIZES.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        font, layout = styles[name].font, styles[name].paragraph_format
        font.size, font.italic, font.color.rgb = Pt(size), False, RGBColor(0, 0, 0)
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.15 if size >= 10 else 1
        # The template gives some styles a font of their own, wide letters, or no space between their paragraphs.
        for setting in styles[name].element.xpath("w:rPr/w:rFonts | w:rPr/w:spacing | w:pPr/w:contextualSpacing"):
            setting.getparent().remove(setting)
    styles["Normal"].font.name = _FONT
    styles["Caption"].paragraph_format.keep_with_next = True
    styles["Table Number"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    hanging = styles["Reference"].paragraph_format
    hanging.left_indent, hanging.first_line_indent = Mm(8), Mm(-8)
    _add_table_style(styles)
    return file


def _add_table_style(styles: Any) -> None:
    """As in most journals: rules above and below the table, and faint ones between its rows."""
    style = styles.add_style("Report Table", WD_STYLE_TYPE.TABLE)
    style.base_style = styles["Normal Table"]
    borders = element(element(style.element, "tblPr"), "tblBorders")
    for side, eighths, colour in (("top", "8", "000000"), ("bottom", "8", "000000"), ("insideH", "4", "BFBFBF")):
        element(borders, side, val="single", sz=eighths, color=colour)
    first_row = element(element(style.element, "tblStylePr", type="firstRow"), "tcPr")
    element(element(first_row, "tcBorders"), "bottom", val="single", sz="6", color="000000")
