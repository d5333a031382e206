"""Sets the output of `nmareport simulate` beside Table 1 of Wang et al. 2020 (Stat Med 39:2883; 1,000 replicates).

python benchmarks/against_wang.py simulation-report
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

KEYS = ["missing", "analysis", "quantity", "treatment", "comparator"]
PAPERS_REPLICATES, ROUNDING = 1000, 0.0005

ours = pd.read_csv(Path(sys.argv[1]) / "tables" / "simulation.csv")
both = ours.merge(pd.read_csv(Path(__file__).with_name("wang2020-table1.csv")), on=KEYS, suffixes=("", "_paper"))
pooled = (both.coverage * both.replicates + both.coverage_paper * PAPERS_REPLICATES) / (
    both.replicates + PAPERS_REPLICATES
)
errors = {
    "bias": both.bias_mcse * np.sqrt(1 + both.replicates / PAPERS_REPLICATES),
    "coverage": np.sqrt(pooled * (1 - pooled) * (1 / both.replicates + 1 / PAPERS_REPLICATES)),
}
for name, error in errors.items():
    both["z"] = (both[name] - both[f"{name}_paper"]) / np.hypot(error, ROUNDING)
    two, three = ((both.z.abs() < limit).sum() for limit in (2, 3))
    print(f"{name}: of {len(both)} values, {two} are within 2 standard errors and {three} within 3")
    print(both.loc[both.z.abs().nlargest(4).index, [*KEYS, name, f"{name}_paper", "z"]].round(3).to_string(index=False))
print(f"{ours.groupby(KEYS[:2]).failed.first().sum()} fits failed")
print(
    both.query("missing == 'mar' and quantity == 'log_or' and treatment == 1 and comparator == 3")[
        ["analysis", "bias", "bias_mcse", "bias_paper"]
    ]
)
