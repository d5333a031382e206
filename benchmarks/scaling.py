"""How the cost of a fit grows from 500 studies to 5,000, on simulated networks of 10 treatments.

python benchmarks/scaling.py

A whole run on 5,000 studies takes hours, so this times a short, tuned chain. Memory is this process's peak plus a
sampler's.
"""

import resource

import numpy as np
import pandas as pd
from common import cpu_seconds
from scipy import special

from nmareport.models.approximation import approximate
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.design import build_design
from nmareport.priors.tau import VAGUE_PRIORS
from nmareport.reading.read import read_network
from nmareport.sampling.chains import Request
from nmareport.sampling.pool import Pool
from nmareport.sampling.runs import STAGES, Run
from nmareport.settings import Settings

DRAWS = 60


def simulated(studies: int) -> pd.DataFrame:
    random, rows = np.random.default_rng(1), []
    effects = random.normal(0, 0.4, 10)
    for study in range(studies):
        baseline, total = random.normal(-1.5, 0.6), int(random.integers(40, 300))
        for treatment in random.choice(10, 3 if study % 10 == 0 else 2, replace=False):
            risk = special.expit(baseline + effects[treatment] + random.normal(0, 0.2))
            rows.append((f"S{study}", f"T{treatment}", random.binomial(total, risk), total))
    return pd.DataFrame(rows, columns=["study", "treatment", "events", "total"])


def measure(studies: int) -> dict[str, float]:
    with Pool(1, 1, use_cache=False) as pool:
        start = cpu_seconds()
        network = read_network(simulated(studies), Settings())
        model = ContrastBased.under("cb", VAGUE_PRIORS, network.treatments, approximate(build_design(network, None)))
        setup = cpu_seconds() - start
        requests = [Request(1, 1, STAGES[0].warmup, 2, STAGES[0].acceptance, 5)]
        run = Run(model, 0, requests, pool.sample(model, requests))
        start = cpu_seconds()
        run.longer(pool, DRAWS)
        per_draw = (cpu_seconds() - start) / DRAWS
    peak = sum(resource.getrusage(whose).ru_maxrss for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return {
        "setup (s)": setup,
        "draw (ms)": 1000 * per_draw,
        "step size": float(run.chains[0]["step_size"]),
        "memory (MB)": peak / 1000,
    }


if __name__ == "__main__":
    table = pd.DataFrame({studies: measure(studies) for studies in (500, 5000)})
    print(table.assign(ratio=table[5000] / table[500]).round(2))
