"""The files of a report that hold its numbers and settings."""

import numpy as np
import pandas as pd

from nmareport.results.record import BEHIND_THE_FIGURES, TABLES, AnalysisRecord
from nmareport.results.stored import to_json
from nmareport.safe_csv import csv_text
from nmareport.settings import to_toml

_RESULT_TABLES = [name for name in TABLES.values() if name not in BEHIND_THE_FIGURES]
TABLE_FILES = tuple(f"tables/{name}.csv" for name in (*_RESULT_TABLES, "cinema", "data"))


def table_csv(table: pd.DataFrame) -> bytes:
    columns = [_plain_values(column) for _, column in table.items()]
    text = csv_text([table.columns, *zip(*columns, strict=True)])
    # Excel needs a byte-order mark to read UTF-8; other programs are better off without one.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _plain_values(column: pd.Series) -> list[object]:
    values = column.to_numpy(object, na_value=None).tolist()
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def exported_files(results: AnalysisRecord) -> dict[str, bytes]:
    """Return each file's content, by its path inside the output folder."""
    tables = {name: results.tables[name] for name in _RESULT_TABLES}
    tables["cinema"] = results.cinema
    headers, *rows = results.network.plain_form()
    tables["data"] = pd.DataFrame(rows, columns=headers)
    return {
        **{f"tables/{name}.csv": table_csv(table) for name, table in tables.items()},
        "results.json": to_json(results),
        "settings.toml": to_toml(results.settings).encode(),
    }
