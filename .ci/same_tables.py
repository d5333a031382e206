"""Fails unless two output folders have the same tables: the same words, and numbers that differ only by rounding."""

import sys
from pathlib import Path

import pandas as pd

first, second = ({file.name: file for file in Path(folder, "tables").iterdir()} for folder in sys.argv[1:])
assert "effects.csv" in first
assert first.keys() == second.keys()
for name in first:
    pd.testing.assert_frame_equal(pd.read_csv(first[name]), pd.read_csv(second[name]), rtol=1e-9, atol=1e-9, obj=name)
print(f"All {len(first)} tables are equal.")
