"""Simulation-based calibration (Talts et al. 2018) on a sparse design with rare events.

python benchmarks/calibration.py [REPLICATES [or|rr|hr|irr|ab-eq ...]]

True values come from the priors, with a prior SD of 1 on every log ratio. The vague prior on baselines almost
never gives rare events, so data are drawn until they have few. Selecting on the data leaves ranks uniform.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats

from nmareport.models.arm_based import ArmBased
from nmareport.models.design import build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.models.matrix_fits import finish_fits, fit_contrast_based, fit_model
from nmareport.models.sampled import Sampled
from nmareport.network.trials import Network
from nmareport.outcomes.binomial import CountArm
from nmareport.outcomes.rates import RateArm
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.empirical import TURNER
from nmareport.priors.tau import VAGUE_PRIORS
from nmareport.runtime.toolchain import programs
from nmareport.sampling.pool import Pool

NAMES = "ABCD"
DESIGN = [[0, 1], [0, 1], [0, 1], [0, 2], [0, 2], [1, 2], [0, 1, 3], [0, 3]]
PATIENTS, EFFECT_SD, ESS = 150, 1.0, 500
BASELINES = (-30, 5)  # the vague prior is flat over this range, and rare events need a baseline within it
EFFECT_PRIOR = EffectPrior(EFFECT_SD)
EVENTS = {
    "or": lambda random, eta: random.binomial(PATIENTS, special.expit(eta)),
    "rr": lambda random, eta: random.binomial(PATIENTS, np.exp(np.minimum(eta, 0))),
    "hr": lambda random, eta: random.binomial(PATIENTS, -np.expm1(-np.exp(eta))),
    "irr": lambda random, eta: random.poisson(PATIENTS * np.exp(eta)),
}


def network_of(events: list[np.ndarray], measure: str = "or") -> Network:
    arm = RateArm if measure == "irr" else CountArm
    studies = enumerate(zip(DESIGN, events, strict=True))
    return Network(
        tuple(arm(str(k), NAMES[t], int(r), PATIENTS) for k, study in studies for t, r in zip(*study, strict=True)),
        measure=measure,
    )


def rank(posterior: Sampled, quantity: str, truth: float, treatment: str = "") -> float:
    row = [label[0] for label in posterior.labels(quantity)].index(treatment)
    return float(((posterior.values(quantity, row) < truth) * posterior.weights).mean())


def effect_ranks(posterior: Sampled, truth: np.ndarray) -> dict[str, float]:
    draws = posterior.effect_draws()[[posterior.treatments.index(name) for name in NAMES]]
    below = (draws - draws[0] < (truth - truth[0])[:, None, None]) * posterior.weights
    return {f"{name} vs A": float(below[t].mean()) for t, name in enumerate(NAMES) if t}


def contrast_based(measure: str, seed: int) -> dict[str, float]:
    random = np.random.default_rng([1, seed])
    effects, tau = random.normal(0, EFFECT_SD / 2**0.5, 4), random.lognormal(-2.56, 1.74) ** 0.5

    def study(arms: list[int]) -> np.ndarray:
        # A flat baseline gives few events about equally often whatever the contrasts, so each study is drawn alone.
        contrasts = effects[arms] + random.normal(0, tau / 2**0.5, len(arms))
        while True:
            events = EVENTS[measure](random, random.uniform(*BASELINES) + contrasts)
            if 1 <= events.sum() <= 8:
                return events

    design = build_design(network_of([study(arms) for arms in DESIGN], measure), EFFECT_PRIOR)
    priors = [*VAGUE_PRIORS, *TURNER.priors(None, None)]
    with Pool(1, seed, use_cache=False) as pool:
        outcomes = fit_contrast_based("cb", design, priors, pool, ESS, predictions=False)
        posterior = finish_fits(outcomes, pool)["cb-turner"]
    if not isinstance(posterior, Sampled):
        return {}
    return effect_ranks(posterior, effects) | {"tau": rank(posterior, "tau", tau)}


def arm_based(seed: int) -> dict[str, float]:
    random, events = np.random.default_rng([2, seed]), []
    while not 10 <= sum(map(sum, events)) <= 60:
        mu = random.uniform(*BASELINES) + random.normal(0, EFFECT_SD / 2**0.5, 4)
        sd, rho = random.uniform(0, 5, 4), random.uniform(-1 / 3, 1)
        log_odds = random.multivariate_normal(mu, (rho + (1 - rho) * np.eye(4)) * np.outer(sd, sd), len(DESIGN))
        events = [
            random.binomial(PATIENTS, special.expit(row[arms])) for row, arms in zip(log_odds, DESIGN, strict=True)
        ]
    model = replace(ArmBased.under(CovariancePrior("eq"), network_of(events), EFFECT_PRIOR), ess_aim=ESS)
    with Pool(1, seed, use_cache=False) as pool:
        posterior = finish_fits(fit_model(model, pool), pool)["ab-eq"]
    if not isinstance(posterior, Sampled):
        return {}
    sds = {f"SD of {name}": rank(posterior, "sd", value, name) for name, value in zip(NAMES, sd, strict=True)}
    return effect_ranks(posterior, mu) | sds | {"correlation": rank(posterior, "correlation", rho)}


if __name__ == "__main__":
    programs()
    replicates = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    with ProcessPoolExecutor() as workers:
        for model in sys.argv[2:] or (*EVENTS, "ab-eq"):
            replicate = arm_based if model == "ab-eq" else partial(contrast_based, model)
            ranks = pd.DataFrame(workers.map(replicate, range(replicates))).dropna()
            print(f"{model}: {len(ranks)} of {replicates} fits converged")
            for name, values in ranks.items():
                p, covered = stats.kstest(values, "uniform").pvalue, values.between(0.025, 0.975).mean()
                print(f"  {name:12} Kolmogorov-Smirnov p = {p:.3f}; 95% intervals cover {covered:.1%}", flush=True)
