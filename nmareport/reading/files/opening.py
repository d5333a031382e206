"""Opens a data file by what it holds, which its extension may not say."""

import io
import zipfile
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from nmareport.errors import InputError
from nmareport.network.names import tidy
from nmareport.reading import limits
from nmareport.reading.files.table import RawTable, Row, as_input_error, cell_text

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".dta")
_OTHER_FORMATS = (".numbers", ".xlsb", ".sav", ".sas7bdat", ".rds", ".rda", ".rdata", ".docx", ".pdf", ".rm5")
_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_STATA = (b"<stata_dta>", *(bytes([release, order, 1]) for release in range(102, 116) for order in (1, 2)))
_SLOW_TO_READ = 3 * 2**20  # unpacked bytes


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the data file in it.")
        with path.open("rb") as file:
            return file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


@lru_cache(maxsize=4)
def file_tables(content: bytes, suffix: str, encoding: str | None = None) -> list[RawTable]:
    """Return each table that could be the data. The libraries are slow to import, so only the one needed is."""
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"The file is over {limits.FILE_BYTES >> 20} MB, which is the most that nmareport reads.")
    if not content:
        raise InputError("The file is empty.")
    if suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"nmareport does not read {suffix} files. Save the data as xlsx or CSV.")
    if content.startswith(_OLD_OFFICE):
        from nmareport.reading.files.xls import xls_tables

        return xls_tables(content)
    if content.startswith(_ZIP) and "content.xml" in _members(content):
        from nmareport.reading.files.ods import ods_tables

        return ods_tables(content)
    if content.startswith(_ZIP):
        from nmareport.reading.files.xlsx import xlsx_tables

        return xlsx_tables(content)
    if content.startswith(_STATA):
        from nmareport.reading.files.frames import stata_table

        return [stata_table(content)]
    from nmareport.reading.files.text import text_tables

    return text_tables(content, encoding)


def _members(content: bytes) -> dict[str, int]:
    """Return the unpacked size of each part of a zipped workbook, and refuse one that is too large."""
    with as_input_error(), zipfile.ZipFile(io.BytesIO(content)) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    if sum(sizes.values()) > limits.UNPACKED_BYTES:
        raise InputError(
            f"The workbook unpacks to more than {limits.UNPACKED_BYTES >> 20} MB, which is the most that "
            "nmareport reads. Copy the data to a new workbook."
        )
    return sizes


@lru_cache(maxsize=2)
def quick_tables(content: bytes) -> list[RawTable]:
    """Return a large workbook's bare values, which come ten times faster, so that its size can be checked first."""
    if not content.startswith(_ZIP) or sum(_members(content).values()) < _SLOW_TO_READ:
        return []
    from python_calamine import CalamineWorkbook

    with as_input_error():
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    parsed = lru_cache(book.get_sheet_by_name)
    return [RawTable(partial(_quick_rows, parsed, name), "row", sheet=tidy(name)) for name in book.sheet_names]


def _quick_rows(parsed: Any, name: str) -> Iterator[Row]:
    with as_input_error():
        for number, values in enumerate(parsed(name).iter_rows(), start=1):
            yield Row(number, [cell_text(value) for value in values[: limits.COLUMNS]])
