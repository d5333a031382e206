"""The tables on single trials, slopes and certainty: their cost, their accuracy, and how often they flag in vain.

python benchmarks/evidence.py corpus            the share of published networks under each finding
python benchmarks/evidence.py alarms [NETWORK ...]
python benchmarks/evidence.py cost
python benchmarks/evidence.py share [NETWORK ...]   their part of a whole run
python benchmarks/evidence.py stan [NETWORK ...]    results without a trial, beside a run with --exclude-study

Only the last two need Stan. The others take the main estimates from expectation propagation too.
"""

import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import EXAMPLES, corpus, cpu_seconds
from scaling import simulated

from nmareport.analysis import make_plan
from nmareport.models.design import build_design
from nmareport.models.matrix_fits import finish_fits, fit_contrast_based
from nmareport.models.mixture import NormalMixture
from nmareport.models.posterior import converged
from nmareport.models.refit import Refit
from nmareport.plan import Plan
from nmareport.results.effects import EffectRow
from nmareport.results.evidence.basis import Basis
from nmareport.results.evidence.certainty import CertaintyRow
from nmareport.results.evidence.direct import trial_effect_rows
from nmareport.results.evidence.influence import Influence, InfluenceRow, OutlierRow, RelianceRow
from nmareport.results.evidence.regression import CovariateRow, Regressions
from nmareport.results.evidence.tables import evidence_tables
from nmareport.results.frames import frame
from nmareport.sampling.pool import Pool
from nmareport.sampling.summary import summarise
from nmareport.settings import Settings

SPARSE = ("stroke", "transplant", "copd", "playford2006", "dumville2013", "woo2010", "hartling2011")
REPLICATES = 200
TRIALS_BESIDE_STAN = 4
DISCONNECTED = "lam2007"


def file_of(name: str) -> Path:
    example = EXAMPLES / f"{name}.csv"
    return example if example.exists() else corpus() / f"{name}.csv"


def against_reference(plan: Plan) -> list[tuple[str, str]]:
    return [(name, plan.reference_treatment) for name in plan.network.treatments if name != plan.reference_treatment]


def approximate_effects(plan: Plan) -> list[EffectRow]:
    design, priors = build_design(plan.network.modelled, plan.effect_prior), plan.matrix.tau_priors
    pairs, refit = list(filter(design.estimates, against_reference(plan))), Refit.of(design, priors)
    effects = refit.mixture(design.contrasts(design.positions(pairs)))
    predicted = NormalMixture(effects.mean, np.hypot(effects.sd, np.exp(refit.approximation.log_tau)), effects.weights)
    return [
        EffectRow(prior.id, measure, *pair, True, median=median, lower=lower, upper=upper)
        for measure, mixture in ((plan.scale.measure, effects), (plan.scale.predicted_measure, predicted))
        for row, prior in enumerate(priors)
        for pair, (lower, median, upper) in zip(pairs, mixture.quantiles(row).T, strict=True)
    ]


def basis_of(plan: Plan, effects: list[EffectRow]) -> Basis:
    design = build_design(plan.network.modelled, plan.effect_prior)
    return Basis(plan, design, against_reference(plan), effects, [])


def tables_of(plan: Plan, effects: list[EffectRow]) -> dict[Any, pd.DataFrame]:
    return {row_type: frame(row_type, rows) for row_type, rows in evidence_tables(basis_of(plan, effects)).items()}


def findings(file: Path) -> dict[str, Any]:
    plan = make_plan(file, Settings(threshold=(1.25,)))
    effects = approximate_effects(plan)
    tables, primary = tables_of(plan, effects), (plan.matrix.check_prior.id, plan.scale.measure)
    resting = tables[RelianceRow].query("line == 1").groupby("treatment").only_link.any()
    size, outliers = tables[CovariateRow].iloc[0], tables[OutlierRow].query("flagged")
    concerns = tables[CertaintyRow].query("domain != 'incoherence'").groupby(["treatment", "domain"]).concern.nunique()
    return {
        "network": file.stem,
        "clear": sum(row[:2] == primary and row.lower * row.upper > 0 for row in effects),
        "only link": resting.sum(),
        "lost": (~resting).sum(),
        "outliers": len(outliers),
        "size tested": size.status == "estimated",
        "small trials": size.flagged,
        "concern changes": (concerns > 1).groupby("treatment").any().sum(),
        "p of size": size.p,
        "which": "; ".join(outliers.study),
    }


def over_corpus() -> None:
    table = pd.DataFrame(map(findings, (file for file in sorted(corpus().glob("*.csv")) if file.stem != DISCONNECTED)))
    counted = table.drop(columns=["network", "p of size", "which"])
    print(table.round(3).to_string(index=False))
    print(pd.DataFrame({"total": counted.sum(), f"of {len(table)} networks": (counted > 0).sum()}))


def flags(plan: Plan, tau: float, random: np.random.Generator) -> tuple[float, bool]:
    """Draw new data for the same trials, with no slope and no outlier. The first flag is NaN if size is not tested."""
    network, arms = plan.network, []
    effects = dict(zip(network.treatments, random.normal(0, 0.3, len(network.treatments)), strict=True))
    for study in network.modelled.studies.values():
        baseline = network.outcome.likelihood(study).sites.y.mean()
        etas = [baseline + effects[arm.treatment] + random.normal(0, tau / 2**0.5) for arm in study]
        arms += [network.outcome.redrawn(arm, eta, random) for arm, eta in zip(study, etas, strict=True)]
    plan = replace(plan, network=replace(network, arms=tuple(arms)))
    basis = Basis(plan, build_design(plan.network, plan.effect_prior), [], [], [])
    trials = list(trial_effect_rows(basis.network, basis.reference))
    size, outliers = Regressions(basis, trials).covariate_rows[0], Influence(basis, trials).outlier_rows()
    return size.flagged if size.status == "estimated" else np.nan, any(row.flagged for row in outliers)


def false_alarms(names: list[str]) -> None:
    for name in names or ("carlin1992", "stroke", "greco2015"):  # the last has rare events
        random = np.random.default_rng(1)
        plan = make_plan(file_of(name), Settings(only=("cb-turner",)))
        taus = {
            "0": np.zeros(REPLICATES),
            "from the prior": plan.matrix.check_prior.quantile(random.random(REPLICATES)),
        }
        for words, values in taus.items():
            size, outlier = pd.DataFrame(flags(plan, tau, random) for tau in values).astype(float).T.to_numpy()
            small = f"small trials in {np.nansum(size):.0f} of {np.isfinite(size).sum()}"
            print(f"{name}, tau {words}: {small}, an outlier in {outlier.sum():.0f} of {REPLICATES}", flush=True)


def seconds_of(plan: Plan) -> float:
    effects = approximate_effects(plan)
    start = time.process_time()
    tables_of(plan, effects)
    return time.process_time() - start


def cost() -> None:
    for name in ("thijs2008", "stroke", "cipriani2018"):
        print(f"{name}: {seconds_of(make_plan(file_of(name), Settings())):.2f} CPU seconds")
    for studies in (50, 500, 5000):
        plan = make_plan(simulated(studies), Settings())
        seconds, effects = seconds_of(plan), approximate_effects(plan)
        tracemalloc.start()
        tables_of(plan, effects)
        print(f"{studies} trials: {seconds:.2f} CPU seconds, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at most")
        tracemalloc.stop()


def share_of_run(names: list[str]) -> None:
    """Set NMAREPORT_FIT_CACHE_MB=0, so that the run takes nothing from the cache."""
    for name in names or ("stroke", "cipriani2018"):
        start = cpu_seconds()
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, "-m", "nmareport", "analyze", file_of(name), "--out", folder], check=True)
        whole, own = cpu_seconds() - start, seconds_of(make_plan(file_of(name), Settings()))
        print(f"{name}: {own:.2f} of {whole:.1f} CPU seconds, which adds {own / (whole - own):.1%}")


def beside_stan(name: str, pool: Pool) -> Iterator[dict[str, Any]]:
    """Only the trials that move some estimate most are left out, since the approximation is worst there."""
    plan = make_plan(file_of(name), Settings())
    effects, prior = approximate_effects(plan), plan.matrix.check_prior
    ours, basis = tables_of(plan, effects)[InfluenceRow].dropna(), basis_of(plan, effects)
    whole = np.array([basis.interval(pair) for pair in zip(ours.treatment, ours.comparator, strict=True)])
    moved = np.abs(ours[["median", "lower", "upper"]] - whole).max(axis=1) / (whole[:, 2] - whole[:, 1])
    for study in moved.groupby(ours.study).max().nlargest(TRIALS_BESIDE_STAN).index:
        design = build_design(plan.network.modelled, plan.effect_prior, without={study})
        fits = finish_fits(fit_contrast_based("cb", design, [prior], pool, 6000, predictions=False), pool)
        for posterior in converged(fits, [prior.id]).values():
            draws = dict(zip(posterior.treatments, posterior.effect_draws(), strict=True))
            for row in ours[ours.study == study].itertuples():
                values = (draws[row.treatment] - draws[row.comparator])[None]
                stan = summarise(values, posterior.weights[None]).under(0).under(0)
                gaps = {end: abs(getattr(row, end) - getattr(stan, end)) for end in ("median", "lower", "upper")}
                gaps["simulation error"] = max(stan.mcse_lower, stan.mcse_upper)
                shares = {end: gap / (stan.upper - stan.lower) for end, gap in gaps.items()}
                yield {"network": name, "study": study, "treatment": row.treatment} | shares


def against_stan(names: list[str]) -> None:
    with Pool(None, 1) as pool:
        table = pd.DataFrame(row for name in names or SPARSE for row in beside_stan(name, pool))
    table["worst"] = table[["median", "lower", "upper"]].max(axis=1)
    print(f"{len(table.groupby(['network', 'study']))} trials left out. The gaps, over the interval's width:")
    print(table.describe(percentiles=[0.5, 0.9]).round(3))
    print(table.nlargest(8, "worst").round(3).to_string(index=False))


if __name__ == "__main__":
    task, *arguments = sys.argv[1:]
    {
        "corpus": over_corpus,
        "alarms": lambda: false_alarms(arguments),
        "cost": cost,
        "share": lambda: share_of_run(arguments),
        "stan": lambda: against_stan(arguments),
    }[task]()
