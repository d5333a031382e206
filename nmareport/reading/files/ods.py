"""Tables in OpenDocument spreadsheets, as LibreOffice saves them."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from odf import opendocument, style, table, teletype

from nmareport.network.names import tidy
from nmareport.reading import limits
from nmareport.reading.files.table import RawTable, Row, as_input_error, cell_text


def ods_tables(content: bytes) -> list[RawTable]:
    with as_input_error():
        book = opendocument.load(io.BytesIO(content))
        struck_styles = {
            each.parentNode.getAttribute("name")
            for each in book.automaticstyles.getElementsByType(style.TextProperties)
            if each.getAttribute("textlinethroughstyle") not in (None, "none")
        }
        sheets = book.spreadsheet.getElementsByType(table.Table)
    return [
        RawTable(partial(_rows, sheet, struck_styles), "row", sheet=tidy(sheet.getAttribute("name") or ""))
        for sheet in sheets
    ]


def _rows(sheet: Any, struck_styles: set[str]) -> Iterator[Row]:
    """The format stores a run of equal rows or cells once, with the length of the run."""
    number = 1
    with as_input_error():
        for row in sheet.getElementsByType(table.TableRow):
            cells: list[str] = []
            struck: set[int] = set()
            for cell in row.childNodes:
                marks = _attributes(cell)
                run = min(int(marks.get("number-columns-repeated", 1)), limits.COLUMNS - len(cells))
                if marks.get("style-name") in struck_styles:
                    struck.update(range(len(cells), len(cells) + run))
                cells += [_text(cell, marks)] * run
            while cells and not cells[-1]:
                cells.pop()
            marks = _attributes(row)
            run, is_hidden = int(marks.get("number-rows-repeated", 1)), marks.get("visibility", "visible") != "visible"
            for offset in range(run if cells else 1):
                yield Row(number + offset, cells, is_hidden, frozenset(struck))
            number += run


def _attributes(element: Any) -> dict[str, str]:
    return {name: value for (_, name), value in element.attributes.items()}


def _text(cell: Any, marks: dict[str, str]) -> str:
    """A number is read by its stored value, which its format may show rounded or with a decimal comma."""
    shown = " ".join(teletype.extractText(child) for child in cell.childNodes if child.tagName == "text:p")
    if "value" not in marks or (shown.isdigit() and int(shown) == float(marks["value"])):
        return marks.get("date-value", shown)
    return cell_text(float(marks["value"]), "%" if marks.get("value-type") == "percentage" else "")
