"""`results.json`, which holds a whole record and opens in every later release."""

from typing import Any, TypeVar

import msgspec
import pandas as pd

from nmareport.network.trials import Network
from nmareport.outcomes.scales import Scale
from nmareport.results.frames import frame
from nmareport.results.migrations import from_version_1, from_version_2
from nmareport.results.record import TABLES, AnalysisRecord, RunFacts
from nmareport.settings import Settings

SCHEMA_VERSION = 3
ARecord = TypeVar("ARecord", bound=AnalysisRecord)
_MIGRATIONS = (from_version_1, from_version_2)
_TYPES = {"b": "bool", "i": "int64", "f": "float64"}


def to_json(record: AnalysisRecord) -> bytes:
    """Stores each table by column, with its types. What is undefined is stored as null."""
    head = {"settings": record.settings, "network": record.network, "scale": record.scale, "run": record.run}
    tables = {name: _stored_table(table) for name, table in record.tables.items()}
    return msgspec.json.encode({"schema_version": SCHEMA_VERSION, **head, "tables": tables})


def from_json(content: bytes, kind: type[ARecord]) -> ARecord:
    stored = msgspec.json.decode(content)
    if stored["schema_version"] > SCHEMA_VERSION:
        raise ValueError("a newer nmareport wrote it")
    tables = {name: _table(table) for name, table in stored["tables"].items()}
    for migrate in _MIGRATIONS[stored["schema_version"] - 1 :]:
        migrate(stored, tables)
    return kind(
        settings=msgspec.convert(stored["settings"], Settings),
        network=msgspec.convert(stored["network"], Network),
        scale=msgspec.convert(stored["scale"], Scale),
        run=msgspec.convert(stored["run"], RunFacts),
        tables={name: _completed(row_type, tables.get(name, pd.DataFrame())) for row_type, name in TABLES.items()},
    )


def _stored_table(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "types": {name: _TYPES.get(column.dtype.kind, "text") for name, column in table.items()},
        "columns": {name: column.tolist() for name, column in table.items()},
    }


def _table(stored: dict[str, Any]) -> pd.DataFrame:
    types = {name: str if kind == "text" else kind for name, kind in stored["types"].items()}
    return pd.DataFrame({name: pd.Series(values, dtype=types[name]) for name, values in stored["columns"].items()})


def _completed(row_type: type[Any], table: pd.DataFrame) -> pd.DataFrame:
    """Gives a table today's columns. A column that was not stored gets its default, and a missing table is empty."""
    if tuple(table.columns) == row_type._fields and len(table):
        return table
    return frame(row_type, (row_type(**row) for row in table.to_dict("records")))
