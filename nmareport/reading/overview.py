"""What `plan` and the page show of a file before one outcome is read."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from nmareport.errors import Choice
from nmareport.reading.catalogue import FoundOutcome as FoundOutcome
from nmareport.reading.files.opening import file_tables, read_bytes
from nmareport.reading.read import Data, OpenedData
from nmareport.reading.read import find_outcomes as find_outcomes
from nmareport.settings import Settings

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods", ".dta")


@dataclass(frozen=True)
class GridColumn:
    number: int
    header: str
    role: str
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class Grid:
    sheet: str | None
    rows: dict[int, list[str]]
    header_rows: tuple[int, ...]
    columns: tuple[GridColumn, ...]


@dataclass(frozen=True)
class TrialColumn:
    name: str
    values: tuple[str, ...]
    uses: tuple[str, ...]


def check_upload(content: bytes, name: str) -> None:
    file_tables(content, Path(name).suffix)


def grids(data: Path, settings: Settings) -> list[Grid]:
    tables = file_tables(read_bytes(data), data.suffix)
    found = []
    for table in tables[1:2] if tables[0].separator else tables:
        rows = {row.number: row.cells for row in islice(table.rows, 5000)}
        first = min(rows, default=1)
        columns = (GridColumn(n, text, "", ()) for n, text in enumerate(rows.get(first, []), start=1))
        found.append(Grid(table.sheet, rows, (first,), tuple(columns)))
    return found


def trial_columns(data: Data, settings: Settings) -> list[TrialColumn]:
    filters = OpenedData(data, settings).outcomes()[0].filters
    return [TrialColumn(name, values, ("where", "covariate")) for name, values in filters.items()]
