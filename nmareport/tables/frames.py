"""Builds a table with the same columns and types whether it has many rows or none."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

Schema = Mapping[str, type]


def schema(text: str = "", **others: type) -> dict[str, type]:
    """`text` names the leading text columns."""
    return dict.fromkeys(text.split(), str) | others


def numbers(names: str) -> dict[str, type]:
    return dict.fromkeys(names.split(), float)


def frame(columns: Schema, blocks: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """A block holds arrays of one length and single values, which are repeated. What it lacks is undefined."""
    parts: dict[str, list[Any]] = {name: [] for name in columns}
    for block in blocks:
        length = next((len(value) for value in block.values() if isinstance(value, list | tuple | np.ndarray)), 1)
        for name, kind in columns.items():
            value = block.get(name, "" if kind is str else np.nan)
            parts[name].append(np.broadcast_to(np.asarray(value, dtype=object if kind is str else kind), length))
    return pd.DataFrame(
        {
            name: pd.Series(np.concatenate(parts[name]) if parts[name] else [], dtype=kind)
            for name, kind in columns.items()
        }
    )


def pair_columns(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    listed = list(pairs)
    return {"treatment": [pair[0] for pair in listed], "comparator": [pair[1] for pair in listed]}
