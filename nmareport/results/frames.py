"""Turns typed rows into a DataFrame, and back. A row's fields are its table's columns."""

from collections.abc import Iterable
from typing import Any, TypeVar, get_type_hints

import pandas as pd

ARow = TypeVar("ARow", bound=tuple[Any, ...])
Number = int | float  # a whole number where the data have whole numbers, and NaN where they have none


def frame(row_type: type[ARow], rows: Iterable[ARow]) -> pd.DataFrame:
    """Make a table of the rows. It has the same columns and types whether there are many rows or none."""
    kinds = {name: _column_type(hint) for name, hint in get_type_hints(row_type).items()}
    columns = list(zip(*rows, strict=True)) or [()] * len(kinds)
    return pd.DataFrame(
        {name: pd.Series(values, dtype=kind) for (name, kind), values in zip(kinds.items(), columns, strict=True)}
    )


def rows_of(row_type: type[ARow], table: pd.DataFrame) -> list[ARow]:
    columns = (table[name].tolist() for name in get_type_hints(row_type))
    return [row_type(*values) for values in zip(*columns, strict=True)]


def _column_type(hint: Any) -> type | None:
    return hint if hint in (bool, int, float) else None if hint == Number else str
