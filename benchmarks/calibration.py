"""Simulation-based calibration (Talts et al. 2018) on a sparse design with rare events.

python benchmarks/calibration.py [REPLICATES]

True values come from the priors, with a prior SD of 1 on every log odds ratio. The vague prior on baselines almost
never gives rare events, so data are drawn until they have few. Selecting on the data leaves ranks uniform.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
from nmareport.priors.turner import turner_priors
from scipy import special, stats

from nmareport.models.arm_based import ArmBased
from nmareport.models.matrix_fits import finish_fits, fit_model, fit_tau_priors
from nmareport.models.posterior import Posterior
from nmareport.network.trials import Arm, Network
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.tau import VAGUE_PRIORS
from nmareport.runtime.toolchain import programs
from nmareport.sampling.pool import Pool

NAMES = "ABCD"
DESIGN = [[0, 1], [0, 1], [0, 1], [0, 2], [0, 2], [1, 2], [0, 1, 3], [0, 3]]
PATIENTS, EFFECT_SD, ESS = 150, 1.0, 500
BASELINES = (-30, 5)  # the vague prior is flat over this range, and rare events need a baseline within it


def network_of(events: list[np.ndarray]) -> Network:
    studies = enumerate(zip(DESIGN, events, strict=True))
    return Network(
        tuple(Arm(str(k), NAMES[t], int(r), PATIENTS) for k, study in studies for t, r in zip(*study, strict=True))
    )


def rank(posterior: Posterior, quantity: str, truth: float, treatment: str = "") -> float:
    row = [label[0] for label in posterior.labels(quantity)].index(treatment)
    return float(((posterior.quantity(quantity).values(slice(row, row + 1)) < truth) * posterior.weights).mean())


def effect_ranks(posterior: Posterior, truth: np.ndarray) -> dict[str, float]:
    fit = posterior.fit
    draws = fit.model.effects(fit.sample)[[fit.model.treatments.index(name) for name in NAMES]]
    below = (draws - draws[0] < (truth - truth[0])[:, None, None]) * posterior.weights
    return {f"{name} vs A": float(below[t].mean()) for t, name in enumerate(NAMES) if t}


def contrast_based(seed: int) -> dict[str, float]:
    random = np.random.default_rng([1, seed])
    effects, tau = random.normal(0, EFFECT_SD / 2**0.5, 4), random.lognormal(-2.56, 1.74) ** 0.5

    def study(arms: list[int]) -> np.ndarray:
        # A flat baseline gives few events about equally often whatever the contrasts, so each study is drawn alone.
        contrasts = effects[arms] + random.normal(0, tau / 2**0.5, len(arms))
        while True:
            events = random.binomial(PATIENTS, special.expit(random.uniform(*BASELINES) + contrasts))
            if 1 <= events.sum() <= 8:
                return events

    network, priors = network_of([study(arms) for arms in DESIGN]), [*VAGUE_PRIORS, *turner_priors(None, None)]
    with Pool(1, seed, use_cache=False) as pool:
        outcomes = fit_tau_priors("cb", priors, network, EFFECT_SD, pool, ESS, predictions=False)
        posterior = finish_fits(outcomes, pool)["cb-turner"]
    if not isinstance(posterior, Posterior):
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
    model = replace(ArmBased.under(CovariancePrior("eq"), network_of(events), EFFECT_SD), ess_aim=ESS)
    with Pool(1, seed, use_cache=False) as pool:
        posterior = finish_fits(fit_model(model, pool), pool)["ab-eq"]
    if not isinstance(posterior, Posterior):
        return {}
    sds = {f"SD of {name}": rank(posterior, "sd", value, name) for name, value in zip(NAMES, sd, strict=True)}
    return effect_ranks(posterior, mu) | sds | {"correlation": rank(posterior, "correlation", rho)}


if __name__ == "__main__":
    programs()
    replicates = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    with ProcessPoolExecutor() as workers:
        for replicate in (contrast_based, arm_based):
            ranks = pd.DataFrame(workers.map(replicate, range(replicates))).dropna()
            print(f"{replicate.__name__}: {len(ranks)} of {replicates} fits converged")
            for name, values in ranks.items():
                p, covered = stats.kstest(values, "uniform").pvalue, values.between(0.025, 0.975).mean()
                print(f"  {name:12} Kolmogorov-Smirnov p = {p:.3f}; 95% intervals cover {covered:.1%}", flush=True)
