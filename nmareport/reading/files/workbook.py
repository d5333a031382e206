"""Tables in xlsx workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from xml.etree.ElementTree import iterparse

import openpyxl

from nmareport.errors import InputError
from nmareport.reading import limits
from nmareport.reading.files.table import Row, Table, cell_text
from nmareport.reading.numbers import UNCALCULATED

_REFERS_TO_CELLS = re.compile(r"[A-Za-z]\$?\d|\[")
_MAY_HIDE = re.compile(rb"""hidden=["'][1t]|ht=["']0""")


def sheet_tables(content: bytes) -> list[Table]:
    with _as_input_error():
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > limits.UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to more than {limits.UNPACKED_BYTES >> 20} MB, which is the most that "
                "nmareport reads. Copy the data to a new workbook."
            )
        sheets = _open(content, saved_values=False).worksheets
    return [Table(_rows(sheet, content), "row", sheet=sheet.title) for sheet in sheets]


def _open(content: bytes, saved_values: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=saved_values, keep_links=False)


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # the declared size can be far too large, or too small and hide rows
    rows = sheet.iter_rows()
    while True:
        with warnings.catch_warnings(action="ignore"):  # about formatting that openpyxl does not support
            row = next(rows, None)
        if row is None:
            return
        yield row[: limits.COLUMNS]


def _rows(sheet: Any, content: bytes) -> Iterator[Row]:
    """openpyxl gives formulas or their saved values. Only both tell an empty cell from one never calculated."""
    saved_rows = None
    with _as_input_error():
        hidden = _hidden_rows(sheet)
        for number, cells in enumerate(_cells(sheet), start=1):
            if saved_rows is None and any(cell.data_type == "f" for cell in cells):
                saved_rows = islice(_cells(_open(content, saved_values=True)[sheet.title]), number - 1, None)
            saved = cells if saved_rows is None else next(saved_rows)
            texts = ["" if cell.value is None else _text(cell, saved[i]) for i, cell in enumerate(cells)]
            struck = frozenset(i for i, cell in enumerate(cells) if texts[i] and cell.font.strike)
            yield Row(number, texts, number in hidden, struck)


def _hidden_rows(sheet: Any) -> set[int]:
    """By hand or by a filter. openpyxl tells this only of a workbook that it loads whole, which a large one is not."""
    with sheet._get_source() as source:
        if not _MAY_HIDE.search(source.read()):
            return set()
    hidden, number = set(), 0
    with sheet._get_source() as source:
        for _, element in iterparse(source):
            if element.tag.endswith("}row"):
                number = int(element.get("r", number + 1))
                if element.get("hidden") in ("1", "true") or float(element.get("ht", 1)) == 0:
                    hidden.add(number)
                element.clear()
    return hidden


def _text(cell: Any, saved: Any) -> str:
    if saved.value is None and saved.data_type != "str":
        # Some programs store any text that starts with = as a formula.
        is_text = isinstance(cell.value, str) and not _REFERS_TO_CELLS.search(cell.value)
        return cell.value if is_text else UNCALCULATED
    if type(saved.value) is int and saved.has_style and set(saved.number_format) == {"0"}:
        return str(saved.value).zfill(len(saved.number_format))  # 7 shown as 007
    return cell_text(saved.value)


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # a damaged file can make the zip, XML and workbook layers raise almost anything
        raise InputError("The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.") from error
