"""An output folder that has one document and its tables."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from nmareport.publish.document import Document, publish
from nmareport.publish.drawing import Figure
from nmareport.publish.exports import table_csv


def write_with_tables(
    out: Path,
    template: str,
    context: Mapping[str, Any],
    figures: Mapping[str, Figure],
    tables: Mapping[str, pd.DataFrame],
    formats: Collection[str],
) -> list[Path]:
    attached = {f"{name}.csv": table_csv(table) for name, table in tables.items()}
    files = {f"tables/{name}": content for name, content in attached.items()}
    return publish(Document(template, context, figures, files, attached), out, formats)
