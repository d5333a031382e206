"""CPU seconds to a smallest bulk ESS of 1,000, beside JAGS, in one run.

python benchmarks/against_jags.py [NETWORK ...]

Each side's time is what it spends before its first draw, plus its sampling time scaled to that ESS; summaries count
for neither. The ESS is the smallest over all effects and tau or the SDs. JAGS has its glm module, a single
chain with 500 iterations of warm-up, and for each tau prior the faster of two forms. We have four chains, as always.
Where the posterior is exact, our time is that of every estimate and prediction interval under the ten priors.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from statistics import median

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats
from common import corpus, cpu_seconds
from jags_runs import BINOMIAL, NORMAL, model_text, run_jags

from nmareport.analysis import make_plan
from nmareport.models.approximation import approximate
from nmareport.models.arm_based import ArmBased
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.design import build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.models.exact import solve
from nmareport.network.estimability import without_uninformative_studies
from nmareport.network.trials import Network
from nmareport.plan import Plan
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.tau import TauPrior
from nmareport.runtime.readiness import get_ready
from nmareport.sampling.model import EFFECT
from nmareport.sampling.pool import Pool
from nmareport.sampling.runs import Run, piloted
from nmareport.sampling.summary import summarise
from nmareport.settings import Settings

TARGET, JAGS_DRAWS, OUR_DRAWS = 1000, 4000, 1500
VAGUE = EffectPrior()


def in_jags(prior: TauPrior) -> str:
    a, b = (*prior.parameters, 1.0)[:2]
    on_precision = "; tau <- 1 / sqrt(precision)"
    on_tau = "; precision <- 1 / tau^2"
    return {
        "inverse-gamma": f"precision ~ dgamma({a}, {b}){on_precision}",
        "uniform": f"tau ~ dunif(0, {a}){on_tau}",
        "half-normal": f"tau ~ dnorm(0, {a**-2}) T(0,){on_tau}",
        "log-normal": f"precision ~ dlnorm({-a}, {b**-2}){on_precision}",
        "log-t": f"v ~ dt({a}, {b**-2}, {prior.parameters[-1]}); precision <- exp(-v){on_precision}",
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
    wanted = [each for each in model.quantities(sample) if each.name in (EFFECT, "tau", "sd")]
    ess = min(summarise(each.values(slice(None)).astype(float), sample.weights).ess_bulk.min() for each in wanted)
    return started - start + per_draw * (longer.draws * TARGET / ess - run.draws)


def exact_seconds(plan: Plan) -> float:
    with Pool(1, 1, use_cache=False) as pool:
        start = cpu_seconds()
        design = build_design(plan.network.modelled, plan.effect_prior)
        pool.run(lambda: [each.summary(EFFECT) for each in solve("cb", design, plan.matrix.tau_priors, 1).values()])
        return cpu_seconds() - start


def ten_priors_in_jags(plan: Plan, likelihood: str) -> float:
    network, forms = without_uninformative_studies(plan.network), ("centred", "non-centred")
    return sum(
        min(jags_seconds(model_text(form, in_jags(prior), likelihood), network, "tau") for form in forms)
        for prior in plan.matrix.tau_priors
    )


def compare(name: str) -> list[tuple[str, str, float, float]]:
    if name == "senn2013":
        plan = make_plan(corpus().parent / "outcomes" / f"{name}.csv", Settings(measure="md"))
        ours = median(exact_seconds(plan) for _ in range(9))  # one run is too short to time well
        return [(name, "ten tau priors", ten_priors_in_jags(plan, NORMAL), ours)]
    plan = make_plan(corpus() / f"{name}.csv", Settings())
    network, priors = plan.network, plan.matrix.tau_priors
    ours = our_seconds(lambda: ContrastBased.under("cb", priors, approximate(build_design(network, VAGUE))))
    arm_based = jags_seconds(model_text("inverse-wishart"), network, "sd", 3 * JAGS_DRAWS)
    our_arm_based = our_seconds(lambda: ArmBased.under(CovariancePrior("iw"), network, VAGUE))
    return [
        (name, "ten tau priors", ten_priors_in_jags(plan, BINOMIAL), ours),
        (name, "ab-iw", arm_based, our_arm_based),
    ]


if __name__ == "__main__":
    get_ready(sampler=True, formats=[])  # loading the libraries counts for neither side
    rows = [row for name in sys.argv[1:] or ("thijs2008", "cipriani2009", "senn2013") for row in compare(name)]
    table = pd.DataFrame(rows, columns=["network", "work", "jags", "nmareport"])
    print(table.assign(ratio=table.jags / table.nmareport).round(3).to_string(index=False))
