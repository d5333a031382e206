"""Tables in xlsx workbooks."""

import io
import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from nmareport.network.names import tidy
from nmareport.reading import limits
from nmareport.reading.files.table import RawTable, Row, as_input_error, cell_text
from nmareport.reading.numbers import UNCALCULATED

_REFERS_TO_CELLS = re.compile(r"[A-Za-z]\$?\d|\[")
_RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def xlsx_tables(content: bytes) -> list[RawTable]:
    with as_input_error(), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, keep_links=False, rich_text=True)
    return [RawTable(partial(_rows, sheet), "row", sheet=tidy(sheet.title)) for sheet in book.worksheets]


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's public way to read row by row drops the marks of hidden rows, so its parser is used directly."""

    def parse_cell(self, element: Element) -> Any:
        cell = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] != "str" and (formula := element.find(FORMULA_TAG)) is not None:
            # Some programs store any text that starts with = as a formula.
            is_text = formula.text and not _REFERS_TO_CELLS.search(formula.text)
            cell["value"] = f"={formula.text}" if is_text else UNCALCULATED
        return cell


def _rows(sheet: Any) -> Iterator[Row]:
    book = sheet.parent
    with as_input_error(), sheet._get_source() as source:
        parser = _Parser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            rich_text=True,
        )
        for number, parsed in _quietly(parser.parse()):
            filled = (cell for cell in parsed if cell["value"] is not None and cell["column"] <= limits.COLUMNS)
            cells = {cell["column"] - 1: ReadOnlyCell(sheet, **cell) for cell in filled}
            texts = [_text(cells[index]) if index in cells else "" for index in range(max(cells, default=-1) + 1)]
            marks = parser.row_dimensions.pop(str(number), {})
            is_hidden = marks.get("hidden") in ("1", "true") or float(marks.get("ht", 1)) == 0
            yield Row(number, texts, is_hidden, frozenset(index for index in cells if _is_struck(cells[index])))


def _quietly(rows: Iterator[Any]) -> Iterator[Any]:
    """Yield the rows without warnings about formatting that openpyxl does not support."""
    while True:
        with warnings.catch_warnings(action="ignore"):
            row = next(rows, None)
        if row is None:
            return
        yield row


def _is_struck(cell: Any) -> bool:
    runs = cell.value if isinstance(cell.value, CellRichText) else []
    return bool(cell.font.strike) or any(isinstance(run, TextBlock) and run.font.strike for run in runs)


def _as_shown(run: str | TextBlock) -> str:
    """A raised footnote mark must not become part of a count or a name."""
    if not isinstance(run, TextBlock) or run.font.vertAlign != "superscript":
        return str(run)
    return run.text.translate(_RAISED_DIGITS) if run.text.isdigit() else f"^{run.text}"


def _text(cell: Any) -> str:
    if isinstance(cell.value, CellRichText):
        return "".join(map(_as_shown, cell.value))
    return cell_text(cell.value, cell.number_format if cell.has_style else "")
