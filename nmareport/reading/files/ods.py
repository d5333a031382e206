"""Tables in OpenDocument spreadsheets, as LibreOffice saves them."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from odfdo import Document

from nmareport.network.names import tidy
from nmareport.reading import limits
from nmareport.reading.files.table import RawTable, Row, as_input_error, cell_text

_STRUCK_STYLES = '//style:style[style:text-properties/@style:text-line-through-style != "none"]'


def ods_tables(content: bytes) -> list[RawTable]:
    with as_input_error():
        book: Any = Document(io.BytesIO(content))
        struck = {style.get_attribute("style:name") for style in book.content.get_elements(_STRUCK_STYLES)}
        return [RawTable(partial(_rows, sheet, struck), "row", sheet=tidy(sheet.name)) for sheet in book.body.tables]


def _rows(sheet: Any, struck_styles: set[str]) -> Iterator[Row]:
    """The format stores a run of equal rows or cells once, with the length of the run."""
    number = 1
    with as_input_error():
        for row in sheet.get_elements("descendant::table:table-row"):
            cells: list[tuple[str, bool]] = []
            for cell in row.get_elements("table:table-cell|table:covered-table-cell"):
                repeats = min(cell.repeated or 1, limits.COLUMNS - len(cells))
                cells += [(_text(cell), cell.style in struck_styles)] * repeats
            while cells and not cells[-1][0]:
                cells.pop()
            texts, struck = [text for text, _ in cells], frozenset(n for n, cell in enumerate(cells) if cell[1])
            is_hidden, run = row.get_attribute("table:visibility") in ("collapse", "filter"), row.repeated or 1
            yield from (Row(number + offset, texts, is_hidden, struck) for offset in range(run if cells else 1))
            number += run


def _text(cell: Any) -> str:
    """A number is read by its stored value, which its format may show rounded or with a decimal comma."""
    shown = " ".join(paragraph.inner_text for paragraph in cell.get_elements("text:p"))
    if (value := cell.get_attribute("office:value")) is None or (shown.isdigit() and int(shown) == float(value)):
        return cell.get_attribute("office:date-value") or shown
    return cell_text(float(value), "%" if cell.type == "percentage" else "")
