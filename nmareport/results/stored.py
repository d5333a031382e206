"""`results.json`: a record in its stored form, and the migrations from every earlier one."""

from typing import Any, TypeVar, get_type_hints

import msgspec
import pandas as pd

from nmareport.network.trials import Network
from nmareport.outcomes.scales import Scale
from nmareport.plan import plan_for
from nmareport.results.assemble import run_facts
from nmareport.results.fits import FitRow, planned_fits
from nmareport.results.frames import frame
from nmareport.results.record import TABLES, AnalysisRecord, RunFacts
from nmareport.settings import Settings

SCHEMA_VERSION = 2
ARecord = TypeVar("ARecord", bound=AnalysisRecord)
_TYPES = {"b": "bool", "i": "int64", "f": "float64"}


def to_json(record: AnalysisRecord) -> bytes:
    """Tables are stored by column, with their types; what is undefined is null."""
    head = {"settings": record.settings, "network": record.network, "scale": record.scale, "run": record.run}
    tables = {name: _stored_table(table) for name, table in record.tables.items()}
    return msgspec.json.encode({"schema_version": SCHEMA_VERSION, **head, "tables": tables})


def from_json(content: bytes, kind: type[ARecord]) -> ARecord:
    stored = msgspec.json.decode(content)
    if stored["schema_version"] > SCHEMA_VERSION:
        raise ValueError("a newer nmareport wrote it")
    if stored["schema_version"] == 1:
        _upgrade_version_1(stored)
    return kind(
        settings=msgspec.convert(stored["settings"], Settings),
        network=msgspec.convert(stored["network"], Network),
        scale=msgspec.convert(stored["scale"], Scale),
        run=msgspec.convert(stored["run"], RunFacts),
        tables={name: _table(stored["tables"][name]) for name in TABLES.values()},
    )


def _stored_table(table: pd.DataFrame) -> dict[str, Any]:
    return {
        "types": {name: _TYPES.get(column.dtype.kind, "text") for name, column in table.items()},
        "columns": {name: column.tolist() for name, column in table.items()},
    }


def _table(stored: dict[str, Any]) -> pd.DataFrame:
    types = {name: str if kind == "text" else kind for name, kind in stored["types"].items()}
    return pd.DataFrame({name: pd.Series(values, dtype=types[name]) for name, values in stored["columns"].items()})


def _upgrade_version_1(stored: dict[str, Any]) -> None:
    """It had counts and odds ratios only. What it stored stays as it is; what needs the draws stays undefined."""
    for arm in stored["network"]["arms"]:
        arm["kind"] = "counts"
    plan = plan_for(msgspec.convert(stored["network"], Network), msgspec.convert(stored["settings"], Settings))
    stored["scale"] = msgspec.to_builtins(plan.scale)
    stored["run"] = msgspec.to_builtins(run_facts(plan, [], {})) | stored["run"] | {"graded": False}

    planned = {fit.analysis: fit for fit in planned_fits(plan)}
    for row_type, name in TABLES.items():
        old = stored["tables"].get(name, {"columns": {}})["columns"]
        rows = [row_type(**dict(zip(old, values, strict=True))) for values in zip(*old.values(), strict=True)]
        if row_type is FitRow:
            added = get_type_hints(FitRow).keys() - old.keys()
            rows = [
                row._replace(**{key: getattr(planned.get(row.analysis, row), key) for key in added}) for row in rows
            ]
        stored["tables"][name] = _stored_table(frame(row_type, rows))
