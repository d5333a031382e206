"""CPU seconds to a smallest bulk ESS of 1,000, beside JAGS, in one run.

python benchmarks/against_jags.py [NETWORK ...]

Each side's time is what it spends before its first draw, plus its sampling time scaled to that ESS; summaries count
for neither. The ESS is the smallest over all log odds ratios and tau or the SDs. JAGS has its glm module, a single
chain with 500 iterations of warm-up, and for each tau prior the faster of two forms. We have four chains, as always.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from common import corpus, cpu_seconds
from jags_runs import model_text, run_jags
from nmareport.priors.turner import turner_priors

from nmareport.models.approximation import approximate
from nmareport.models.arm_based import ArmBased
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.design import build_design
from nmareport.network.estimability import without_uninformative_studies
from nmareport.network.trials import Network
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.tau import VAGUE_PRIORS, TauPrior
from nmareport.reading.read import read_network
from nmareport.sampling.pool import Pool
from nmareport.sampling.runs import Run, piloted
from nmareport.sampling.summary import summarise
from nmareport.settings import Settings

TARGET, JAGS_DRAWS, OUR_DRAWS = 1000, 4000, 1500
PRIORS = [*VAGUE_PRIORS, *turner_priors(None, None)]


def in_jags(prior: TauPrior) -> str:
    a, *b = prior.parameters
    on_precision = "; tau <- 1 / sqrt(precision)"
    on_tau = "; precision <- 1 / tau^2"
    return {
        "inverse-gamma": f"precision ~ dgamma({a}, {a}){on_precision}",
        "uniform": f"tau ~ dunif(0, {a}){on_tau}",
        "half-normal": f"tau ~ dnorm(0, {a**-2}) T(0,){on_tau}",
        "log-normal": f"precision ~ dlnorm({-a}, {b[0] ** -2 if b else ''}){on_precision}",
    }[prior.distribution]


def jags_seconds(model: str, network: Network, heterogeneity: str, draws: int = JAGS_DRAWS) -> float:
    table, starting, sampling = run_jags(model, network, draws, "d", heterogeneity)
    effects, others = table.filter(regex=r"^d\["), table.filter(regex=f"^{heterogeneity}")
    series = [effects[a] - effects[b] for a, b in combinations(effects, 2)] + [others[name] for name in others]
    return starting + sampling * TARGET / array_stats.ess(np.array(series)[:, None], method="bulk").min()


def our_seconds(build: Callable[[], ContrastBased | ArmBased]) -> float:
    with Pool(1, 1, use_cache=False) as pool:
        start = cpu_seconds()
        model, step_size = piloted(build(), pool)
        run = Run.start(replace(model, ess_aim=8), step_size, pool)
        started = cpu_seconds()
        longer = run.longer(pool, OUR_DRAWS)
        per_draw = (cpu_seconds() - started) / OUR_DRAWS
    sample = longer.sample()
    wanted = [each for each in model.quantities(sample) if each.name in ("log_or", "tau", "sd")]
    ess = min(summarise(each.values(slice(None)).astype(float), sample.weights).ess_bulk.min() for each in wanted)
    return started - start + per_draw * (longer.draws * TARGET / ess - run.draws)


def compare(name: str) -> list[tuple[str, str, float, float]]:
    network = read_network(corpus() / f"{name}.csv", Settings())
    informative = without_uninformative_studies(network)
    contrast_based = sum(
        min(jags_seconds(model_text(form, in_jags(prior)), informative, "tau") for form in ("centred", "non-centred"))
        for prior in PRIORS
    )
    ours = our_seconds(
        lambda: ContrastBased.under("cb", PRIORS, network.treatments, approximate(build_design(network, None)))
    )
    arm_based = jags_seconds(model_text("inverse-wishart"), network, "sd", 3 * JAGS_DRAWS)
    our_arm_based = our_seconds(lambda: ArmBased.under(CovariancePrior("iw"), network, None))
    return [(name, "ten tau priors", contrast_based, ours), (name, "ab-iw", arm_based, our_arm_based)]


if __name__ == "__main__":
    rows = [row for name in sys.argv[1:] or ("thijs2008", "cipriani2009") for row in compare(name)]
    table = pd.DataFrame(rows, columns=["network", "work", "jags", "nmareport"])
    print(table.assign(ratio=table.jags / table.nmareport).round(2).to_string(index=False))
