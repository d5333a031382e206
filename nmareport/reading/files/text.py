"""Tables in CSV, TSV and plain text."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial

import chardet

from nmareport.errors import InputError, UnknownName
from nmareport.reading import limits
from nmareport.reading.files.table import RawTable, Row
from nmareport.words import quoted

_SEPARATORS = ("\t", ",", ";", "|", " ")
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)


def text_tables(content: bytes, encoding: str | None) -> list[RawTable]:
    """Split the text at each separator in turn. The survey picks the table that has headers."""
    found = chardet.detect_all(
        content, ignore_threshold=True, include_encodings=_ENCODINGS, max_bytes=len(content), no_match_encoding=None
    )
    # In a short file one Western accent scores about as well in several alphabets, and that one is the commonest.
    found.sort(key=lambda each: -each["confidence"] - 0.03 * (each["encoding"] == "Windows-1252"))
    likely = tuple(name for each in found if (name := each["encoding"]))
    if not likely:
        raise InputError("The file is not text, a workbook or a Stata file. Save the data as xlsx or CSV UTF-8.")
    is_unicode = content.isascii() or likely[0].lower().startswith("utf")
    try:
        text = content.decode(likely[0] if is_unicode else encoding or likely[0], errors="replace")
    except (LookupError, ValueError):
        raise UnknownName(f"There is no encoding {quoted(encoding or '')}.", "--encoding", encoding or "") from None
    in_doubt = () if is_unicode or encoding else likely
    return [RawTable(partial(_rows, text, each), "line", each, encodings=in_doubt) for each in _SEPARATORS]


def _rows(text: str, separator: str) -> Iterator[Row]:
    lines: Iterator[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    # A quotation mark that is never closed turns the rows below it into the text of one cell.
    swallowed_row = re.compile(rf"\n.*{re.escape(separator)} *\d+ *{re.escape(separator)} *\d")
    number = 1
    try:
        for cells in reader:
            if reader.line_num > number and any(swallowed_row.search(cell) for cell in cells):
                raise csv.Error
            yield Row(number, cells[: limits.COLUMNS])
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f'Line {number} has a quotation mark (") that is not closed, or a cell too long to read.'
        ) from None
