"""The node splits' approximation beside Stan where a side rests on zero cells, and how often they flag in vain.

python benchmarks/node_splits.py stan [NETWORK ...]
python benchmarks/node_splits.py alarms [REPLICATES]
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from common import EXAMPLES, corpus

from nmareport.analysis import make_plan
from nmareport.models.design import build_design
from nmareport.models.matrix_fits import finish_fits, fit_contrast_based
from nmareport.models.node_splits import split_node
from nmareport.models.posterior import converged
from nmareport.network.estimability import Pair
from nmareport.network.loops import split, splittable_pairs
from nmareport.plan import Plan
from nmareport.results.node_splits import FLAG_LEVEL, holm
from nmareport.sampling.pool import Pool
from nmareport.sampling.summary import summarise
from nmareport.settings import Settings

SPARSE = ("bow2015", "playford2006", "ibrahim2011", "castellucci2013", "biondizoccai2013", "woo2010", "dumville2013")
PRIORS = ("cb-turner", "cb-hn-1", "cb-u-5")


def beside_stan(plan: Plan, pair: Pair, pool: Pool) -> Iterator[dict[str, object]]:
    priors = [prior for prior in plan.matrix.tau_priors if prior.id in PRIORS]
    relabelled, direct = split(plan.network, pair)
    sides = {"direct": (direct, pair[1]), "indirect": pair, "difference": (direct, pair[0])}
    ours = split_node(plan.network, pair, priors, plan.effect_prior).summaries
    design = build_design(relabelled, plan.effect_prior)
    fits = finish_fits(fit_contrast_based("split", design, priors, pool, 3000, predictions=False), pool)
    for analysis, posterior in converged(fits, ours).items():
        draws = dict(zip(posterior.treatments, posterior.effect_draws(), strict=True))
        for evidence, found in ours[analysis].items():
            treatment, comparator = sides[evidence]
            sampled = summarise((draws[treatment] - draws[comparator])[None], posterior.weights[None]).under(0).under(0)
            gap = max(abs(getattr(found, end) - getattr(sampled, end)) for end in ("lower", "median", "upper"))
            p_ours, p_stan = (2 * min(each.p_below_null, 1 - each.p_below_null) for each in (found, sampled))
            row = {"pair": " v ".join(pair), "analysis": analysis, "evidence": evidence}
            yield row | {"gap": gap / (sampled.upper - sampled.lower), "p": p_ours, "p_stan": p_stan}


def against_stan(names: list[str]) -> None:
    rows = []
    with Pool(None, 1) as pool:
        for name in names or SPARSE:
            plan = make_plan(corpus() / f"{name}.csv" if "." not in name else name, Settings())
            touched = {arm.treatment for arm in plan.network.arms if not all(plan.network.outcome.bounds(arm))}
            for pair in splittable_pairs(plan.network):
                if touched & set(pair):
                    rows += [{"network": name} | row for row in beside_stan(plan, pair, pool)]
    table = pd.DataFrame(rows)
    print(f"{len(table.groupby(['network', 'pair']))} splits. The quantiles' largest gap, over the interval's width:")
    print(table.groupby(["analysis", "evidence"]).gap.describe(percentiles=[0.5, 0.9]).round(3))
    print(table.nlargest(8, "gap").round(3).to_string(index=False))
    differences = table[table.evidence == "difference"].assign(p_gap=lambda rows: (rows.p - rows.p_stan).abs())
    print(differences.nlargest(8, "p_gap").round(3).to_string(index=False))


def is_flagged(plan: Plan, tau: float, random: np.random.Generator) -> bool:
    """New data for the same trials, from the consistency model."""
    network, prior = plan.network, plan.matrix.check_prior
    effects = dict(zip(network.treatments, random.normal(0, 0.3, len(network.treatments)), strict=True))
    arms = []
    for study in network.modelled.studies.values():
        baseline = network.outcome.likelihood(study).sites.y.mean()
        etas = [baseline + effects[arm.treatment] + random.normal(0, tau / 2**0.5) for arm in study]
        arms += [network.outcome.redrawn(arm, eta, random) for arm, eta in zip(study, etas, strict=True)]
    simulated, p_values = replace(network, arms=tuple(arms)), {}
    for pair in splittable_pairs(simulated):
        sides = split_node(simulated, pair, [prior], plan.effect_prior).summaries.get(prior.id, {})
        if "difference" in sides:
            p_values[pair] = 2 * min(sides["difference"].p_below_null, 1 - sides["difference"].p_below_null)
    return any(p < FLAG_LEVEL for p in holm(p_values).values())


def false_alarms(replicates: int) -> None:
    random = np.random.default_rng(1)
    for file in (EXAMPLES / "smoking.csv", EXAMPLES / "stroke.csv", corpus() / "castellucci2013.csv"):
        plan = make_plan(file, Settings())
        taus = {"0": np.zeros(replicates), "0.5": np.full(replicates, 0.5)}
        taus["from the prior"] = plan.matrix.check_prior.quantile(random.random(replicates))
        for name, values in taus.items():
            flagged = sum(is_flagged(plan, tau, random) for tau in values)
            print(f"{file.stem}, tau {name}: {flagged} of {replicates} flagged", flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "stan":
        against_stan(sys.argv[2:])
    else:
        false_alarms(int(sys.argv[2]) if len(sys.argv) > 2 else 200)
