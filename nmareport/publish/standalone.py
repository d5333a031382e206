"""An output folder that has one document and its tables."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from nmareport.publish.exports import table_csv
from nmareport.publish.folder import staged
from nmareport.publish.pdf import Attachment
from nmareport.publish.render import write_document


def write_with_tables(
    out: Path,
    template: str,
    context: Mapping[str, Any],
    figures: Mapping[str, Sequence[Figure]],
    tables: Mapping[str, pd.DataFrame],
    formats: Collection[str],
) -> list[Path]:
    files = [Attachment(f"{name}.csv", table_csv(table), f"The table {name}") for name, table in tables.items()]
    with staged(out) as stage:
        (stage / "tables").mkdir()
        for file in files:
            (stage / "tables" / file.name).write_bytes(file.content)
        return [out / path.name for path in write_document(stage, template, context, figures, files, formats)]
