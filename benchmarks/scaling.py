"""How time and memory grow from 500 studies to 5,000, on simulated networks of 10 treatments.

python benchmarks/scaling.py [OPTION ...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import special
from whole_run import measure


def simulated(studies: int) -> pd.DataFrame:
    random, rows = np.random.default_rng(1), []
    effects = random.normal(0, 0.4, 10)
    for study in range(studies):
        baseline, total = random.normal(-1.5, 0.6), int(random.integers(40, 300))
        for treatment in random.choice(10, 3 if study % 10 == 0 else 2, replace=False):
            risk = special.expit(baseline + effects[treatment] + random.normal(0, 0.2))
            rows.append((f"S{study}", f"T{treatment}", random.binomial(total, risk), total))
    return pd.DataFrame(rows, columns=["study", "treatment", "events", "total"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for size in (500, 5000):
            simulated(size).to_csv(data := Path(folder) / f"{size}.csv", index=False)
            rows.append(measure(data, Path(folder) / str(size), sys.argv[1:]))
            print(rows[-1], flush=True)
    print({name: round(rows[1][name] / rows[0][name], 1) for name in ("seconds", "cpu", "mb")})
