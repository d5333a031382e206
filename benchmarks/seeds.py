"""Whether verdicts hold from seed to seed, and whether estimates vary as much as their MCSEs say.

python benchmarks/seeds.py [SEEDS]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import EXAMPLES, corpus, without_fit_cache

import nmareport

PAIR = ["treatment", "comparator"]


def report(data: Path, seeds: int, **settings: str) -> pd.DataFrame:
    runs = [nmareport.analyze(data, seed=seed, quiet=True, **settings) for seed in range(1, seeds + 1)]
    verdicts = pd.concat(run.verdicts for run in runs)
    seen = verdicts.groupby(["family", *PAIR]).verdict.agg(set)
    flips = sum("sensitive" in each and bool(each & {"robust", "inconclusive"}) for each in seen)
    print(f"{data.stem}: {flips} of {len(seen)} comparisons are sensitive under one seed and settled under another")
    effects = pd.concat(run.effects.query("measure == 'log_or'") for run in runs).groupby(["analysis", *PAIR])
    ratios = pd.DataFrame(
        {end: effects[end].std() / effects[f"mcse_{end}"].mean() for end in ("median", "lower", "upper")}
    )
    print("Spread over MCSE, root mean square over comparisons:")
    print(np.sqrt((ratios**2).groupby("analysis").mean()).round(2))
    print(f"{((ratios > 1 / 1.5) & (ratios < 1.5)).mean(axis=None):.1%} of single ratios are within a factor of 1.5")
    return verdicts


if __name__ == "__main__":
    without_fit_cache()
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    price = report(corpus() / "price2014.csv", count, outcome_type="mortality", only="cb-turner,cb-u-2,cb-u-5,cb-u-10")
    print(price.query("treatment == 'Chlorhexidine' and comparator == 'Control'").verdict.value_counts())
    stroke = report(EXAMPLES / "stroke.csv", count, outcome_type="semi-objective")
    print(stroke.query("family == 'cb'").groupby(PAIR).verdict.value_counts().loc[lambda counts: counts < count])
