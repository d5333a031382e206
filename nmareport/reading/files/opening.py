"""Opening a data file by what it holds, which its extension may not say."""

from pathlib import Path

from nmareport.errors import InputError
from nmareport.reading import limits
from nmareport.reading.files.table import Table

_ZIP = b"PK\x03\x04"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_STATA = b"<stata_dta>"
_OLD_STATA = tuple(bytes([release, order, 1]) for release in range(102, 116) for order in (1, 2))
_OTHER_FORMATS = (".ods", ".numbers", ".xlsb", ".sav", ".sas7bdat", ".rds", ".rda", ".rdata", ".docx", ".pdf", ".rm5")


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give the data file in it.")
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"The file is over {limits.FILE_BYTES >> 20} MB, which is the most that nmareport reads.")
    return content


def file_tables(content: bytes, suffix: str) -> list[Table]:
    """Each table that could be the data. The libraries are slow to import, so only the one needed is."""
    if not content:
        raise InputError("The file is empty.")
    if suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"nmareport does not read {suffix} files. Save the data as xlsx or CSV.")
    if content.startswith(_OLD_OFFICE):
        raise InputError(
            "The file is an old Excel workbook (.xls), or has a password. Save it as xlsx or CSV, without a password."
        )
    if content.startswith(_ZIP):
        from nmareport.reading.files.workbook import sheet_tables

        return sheet_tables(content)
    if content.startswith((_STATA, *_OLD_STATA)):
        from nmareport.reading.files.frames import stata_table

        return [stata_table(content)]
    from nmareport.reading.files.text import text_tables

    return text_tables(content)
