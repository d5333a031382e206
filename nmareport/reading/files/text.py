"""Tables in CSV, TSV and plain text."""

import csv
import io
import re
from collections.abc import Iterator

import chardet

from nmareport.errors import InputError
from nmareport.network.trials import Note
from nmareport.reading import limits
from nmareport.reading.files.table import Row, Table

SEPARATORS = ("\t", ",", ";", "|", " ")
# With more to choose from, chardet takes a short file's one Western accent for a Chinese or Baltic letter.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp1253", "gb18030"),
)


def text_tables(content: bytes) -> list[Table]:
    """The file as split at each separator. The right one is that which gives headers."""
    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content), no_match_encoding=None)
    if (encoding := found["encoding"]) is None:
        raise InputError("The file is not text, an xlsx workbook or a Stata file. Save the data as xlsx or CSV UTF-8.")
    text = content.decode(encoding, errors="replace")
    notes: tuple[Note, ...] = ()
    if not (content.isascii() or encoding.lower().startswith("utf")):
        message = f"The file is not UTF-8 and was read as {encoding}. If names look wrong, save it as CSV UTF-8."
        notes = (Note("info", message),)
    return [Table(_rows(text, separator), "line", separator, notes=notes) for separator in SEPARATORS]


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
