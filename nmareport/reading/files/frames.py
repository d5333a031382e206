"""Tables in DataFrames and Stata files."""

import io
import warnings
from collections.abc import Iterable, Iterator
from functools import partial

import pandas as pd

from nmareport.errors import InputError
from nmareport.reading import limits
from nmareport.reading.files.table import RawTable, Row, cell_text


def frame_table(frame: pd.DataFrame) -> RawTable:
    """Rows are numbered as the frame prints them, or from 0 where its index is not a numbering."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"The data must be the path of a file or a pandas DataFrame, not {type(frame).__name__}.")
    numbered = frame.index.dtype.kind in "iu" and frame.index.is_unique and not frame.index.hasnans
    numbers = frame.index.tolist() if numbered else range(len(frame))
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return RawTable(partial(_rows, frame, numbers), "row")


def stata_table(content: bytes) -> RawTable:
    try:
        with warnings.catch_warnings(action="ignore"), pd.read_stata(io.BytesIO(content), iterator=True) as reader:
            frame = reader.read(nrows=limits.ROWS + 1, convert_dates=False)
    except Exception as error:  # a damaged file can make the reader raise almost anything
        raise InputError(
            "The Stata file is empty or damaged, or gives two values the same label. "
            "Save it as CSV with Stata's `export delimited`."
        ) from error
    return RawTable(partial(_rows, frame, range(1, len(frame) + 1)), "observation")


def _rows(frame: pd.DataFrame, numbers: Iterable[int]) -> Iterator[Row]:
    frame = frame.iloc[:, : limits.COLUMNS]
    yield Row(0, [cell_text(header) for header in frame.columns])
    for number, values, missing in zip(numbers, frame.itertuples(index=False), frame.isna().to_numpy(), strict=False):
        yield Row(number, ["" if absent else cell_text(value) for value, absent in zip(values, missing, strict=True)])
