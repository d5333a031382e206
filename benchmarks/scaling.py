"""How the cost of a fit grows from 500 studies to 5,000, on simulated networks of 10 treatments.

python benchmarks/scaling.py [exact|sampled]

An exact analysis is timed whole, from the file to the tables. Sampling 5,000 studies takes hours, so a short, tuned
chain is timed. Memory is this process's peak plus a sampler's.
"""

import resource
import sys

import numpy as np
import pandas as pd
from common import corpus, cpu_seconds, without_fit_cache
from scipy import special

import nmareport
from nmareport.analysis import Data
from nmareport.models.approximation import approximate
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.design import build_design
from nmareport.models.effect_prior import EffectPrior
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


def megabytes() -> float:
    return sum(resource.getrusage(whose).ru_maxrss for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)) / 1000


def exact(data: Data, measure: str) -> dict[str, float]:
    start = cpu_seconds()
    nmareport.analyze(data, measure=measure, quiet=True)
    return {"analysis (s)": cpu_seconds() - start, "memory (MB)": megabytes()}


def as_means(counts: pd.DataFrame) -> pd.DataFrame:
    log_odds = special.logit((counts.events + 0.5) / (counts.total + 1))
    return counts.assign(mean=log_odds, sd=2.5).drop(columns="events")


def sampled(studies: int) -> dict[str, float]:
    with Pool(1, 1, use_cache=False) as pool:
        start = cpu_seconds()
        network = read_network(simulated(studies), Settings())
        model = ContrastBased.under("cb", VAGUE_PRIORS, approximate(build_design(network, EffectPrior())))
        setup = cpu_seconds() - start
        requests = [Request(1, 1, STAGES[0].warmup, 2, STAGES[0].acceptance, 5)]
        run = Run(model, 0, requests, pool.sample(model, requests))
        start = cpu_seconds()
        run.longer(pool, DRAWS)
        per_draw = (cpu_seconds() - start) / DRAWS
    return {
        "setup (s)": setup,
        "draw (ms)": 1000 * per_draw,
        "step size": float(run.chains[0]["step_size"]),
        "memory (MB)": megabytes(),
    }


if __name__ == "__main__":
    without_fit_cache()
    if sys.argv[1:] == ["sampled"]:
        table = pd.DataFrame({studies: sampled(studies) for studies in (500, 5000)})
    else:
        print("social-anxiety:", exact(corpus().parent / "outcomes" / "social-anxiety.csv", "smd"))
        table = pd.DataFrame({studies: exact(as_means(simulated(studies)), "md") for studies in (500, 5000)})
    print(table.assign(ratio=table[5000] / table[500]).round(2))
