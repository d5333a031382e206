"""Tables in xlsx workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import Element

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from nmareport.errors import InputError
from nmareport.reading import limits
from nmareport.reading.files.table import Row, Table, cell_text
from nmareport.reading.numbers import UNCALCULATED

_REFERS_TO_CELLS = re.compile(r"[A-Za-z]\$?\d|\[")
_RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_PERCENT_AS_SUFFIX = re.compile(r'"[^"]*%"|\\%')


def sheet_tables(content: bytes) -> list[Table]:
    with _as_input_error():
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > limits.UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to more than {limits.UNPACKED_BYTES >> 20} MB, which is the most that "
                "nmareport reads. Copy the data to a new workbook."
            )
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, keep_links=False, rich_text=True)
    return [Table(_rows(sheet), "row", sheet=sheet.title) for sheet in book.worksheets]


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's own. Its public row-by-row reading drops hidden rows' marks, and either formulas or their values."""

    def parse_cell(self, element: Element) -> Any:
        cell = super().parse_cell(element)
        if cell["value"] is None and cell["data_type"] != "str" and (formula := element.find(FORMULA_TAG)) is not None:
            # Some programs store any text that starts with = as a formula.
            is_text = formula.text and not _REFERS_TO_CELLS.search(formula.text)
            cell["value"] = f"={formula.text}" if is_text else UNCALCULATED
        return cell


def _rows(sheet: Any) -> Iterator[Row]:
    book = sheet.parent
    with _as_input_error(), sheet._get_source() as source:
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
    """Without warnings about formatting that openpyxl does not support."""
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
    value = cell.value
    if isinstance(value, CellRichText):
        return "".join(map(_as_shown, value))
    if type(value) in (int, float) and cell.has_style:
        if "%" in cell.number_format:
            return cell_text(value if _PERCENT_AS_SUFFIX.search(cell.number_format) else 100 * value) + "%"
        if type(value) is int and set(cell.number_format) == {"0"}:
            return str(value).zfill(len(cell.number_format))  # 7 shown as 007
    return cell_text(value)


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged file can make the zip, XML and workbook layers raise almost anything
        raise InputError("The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.") from error
