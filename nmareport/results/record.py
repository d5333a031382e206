"""Everything a run found, as tables, and its stored form `results.json`. docs/output.md describes each column."""

import json
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from nmareport.errors import InputError
from nmareport.network.trials import Network
from nmareport.settings import Settings

SCHEMA_VERSION = 1


@dataclass(frozen=True)
class Run:
    """What leads the report, and what it was computed with."""

    primary: str
    references: dict[str, str]  # family -> its reference analysis, for the families in the matrix
    consistency_baseline: str  # the contrast-based analysis that the checks are set beside
    reference_treatment: str
    thresholds: tuple[float, ...]  # odds ratios; the first is 1
    closed_loops: int  # independent loops of evidence that more than one study forms
    informs_tau: bool  # false where no comparison is repeated and there is no loop
    versions: dict[str, str]


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    settings: Settings
    network: Network
    run: Run
    fits: pd.DataFrame
    comparisons: pd.DataFrame
    effects: pd.DataFrame
    parameters: pd.DataFrame
    verdicts: pd.DataFrame
    calls: pd.DataFrame
    across_families: pd.DataFrame
    tipping_points: pd.DataFrame
    tau_curves: pd.DataFrame
    agreement: pd.DataFrame
    findings: pd.DataFrame
    ranks: pd.DataFrame
    rank_probabilities: pd.DataFrame
    leaders: pd.DataFrame
    deviances: pd.DataFrame
    densities: pd.DataFrame
    traces: pd.DataFrame

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pd.DataFrame)}

    @property
    def primary_failed(self) -> bool:
        """Whether the primary analysis was tried and did not converge."""
        return bool(self.fits.set_index("analysis").status[self.run.primary] == "failed")

    def write(self, out: str | PathLike[str]) -> list[Path]:
        """Write the report and its tables into the folder `out`, and return the paths of the report's files."""
        from nmareport.report.write import write_report

        return write_report(self, Path(out))

    def to_json(self) -> bytes:
        """Tables are stored by column, with their types; what is undefined is null."""
        tables = {
            name: {
                "types": {column: _stored_type(table[column]) for column in table},
                "columns": {
                    column: table[column].astype(object).where(table[column].notna(), None).tolist() for column in table
                },
            }
            for name, table in self.tables.items()
        }
        head = {"schema_version": SCHEMA_VERSION, "settings": self.settings, "network": self.network, "run": self.run}
        return msgspec.json.encode({**head, "tables": tables})

    @staticmethod
    def from_json(content: bytes) -> "Results":
        stored = json.loads(content)
        if stored["schema_version"] > SCHEMA_VERSION:
            raise ValueError("a newer nmareport wrote it")
        return Results(
            settings=msgspec.convert(stored["settings"], Settings),
            network=msgspec.convert(stored["network"], Network),
            run=msgspec.convert(stored["run"], Run),
            **{name: _table(table) for name, table in stored["tables"].items()},
        )

    def __repr__(self) -> str:
        return f"<nmareport.Results for {self.network.source.name}, with the tables {', '.join(self.tables)}>"


def load(path: str | PathLike[str]) -> Results:
    """Open a `results.json`, or the output folder that holds one."""
    file = Path(path) / "results.json" if Path(path).is_dir() else Path(path)
    try:
        return Results.from_json(file.read_bytes())
    except (OSError, ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise InputError(f"Cannot open {file} as nmareport's results: {error}") from error


_TYPES = {"b": "bool", "i": "int64", "f": "float64"}


def _stored_type(column: pd.Series) -> str:
    return _TYPES.get(column.dtype.kind, "text")


def _table(stored: dict[str, Any]) -> pd.DataFrame:
    types = {name: str if kind == "text" else kind for name, kind in stored["types"].items()}
    return pd.DataFrame({name: pd.Series(values, dtype=types[name]) for name, values in stored["columns"].items()})
