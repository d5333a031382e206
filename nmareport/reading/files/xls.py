"""Tables in the workbooks of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import xlrd

from nmareport.network.names import tidy
from nmareport.reading.files.table import RawTable, Row, as_input_error, cell_text


def xls_tables(content: bytes) -> list[RawTable]:
    with as_input_error():
        book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    return [RawTable(partial(_rows, sheet), "row", sheet=tidy(sheet.name)) for sheet in book.sheets()]


def _rows(sheet: Any) -> Iterator[Row]:
    book = sheet.book
    with as_input_error():
        for index, cells in enumerate(sheet.get_rows()):
            fonts = (book.font_list[book.xf_list[cell.xf_index].font_index] for cell in cells)
            struck = frozenset(place for place, font in enumerate(fonts) if font.struck_out)
            marks = sheet.rowinfo_map.get(index)
            yield Row(index + 1, [_text(book, cell) for cell in cells], bool(marks and marks.hidden), struck)


def _text(book: Any, cell: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    if cell.ctype == xlrd.XL_CELL_DATE:
        return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
    return cell_text(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)
