"""Runs one analysis from start to end: file → network → plan → posteriors → tables."""

import os
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from nmareport.models.matrix_fits import finish_fits, fit_matrix
from nmareport.models.node_splits import NodeSplit, split_node
from nmareport.models.posterior import Posteriors
from nmareport.plan import Plan, plan_for
from nmareport.reading.read import read_network
from nmareport.results.assemble import assemble
from nmareport.results.fitted import Fitted
from nmareport.results.record import AnalysisRecord
from nmareport.results.stored import from_json, to_json
from nmareport.results.verdicts import analyses_to_extend
from nmareport.runtime import cache
from nmareport.runtime.progress import Progress
from nmareport.sampling.pool import Pool
from nmareport.settings import DESCRIPTIONS, Settings
from nmareport.words import count

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame
_SPLITS, _EVIDENCE = "node splits", "evidence"  # steps whose progress is counted
_REFITS_IN_EVIDENCE = 10  # about what the tables of results/evidence/ cost


def make_plan(data: Data, settings: Settings) -> Plan:
    return plan_for(read_network(data, settings), settings)


def carry_out(plan: Plan, jobs: int | None = None, quiet: bool = True) -> AnalysisRecord:
    if record := cached_record(plan):
        return record
    progress = Progress(f"Fitting {count(len(plan.matrix.priors), 'prior')} to {plan.network.source.name}", quiet)
    with Pool(jobs, plan.settings.seed, progress) as pool, progress:
        record = assemble(fit_plan(plan, pool))
        keep_record(plan, record)
    return record


def keep_record(plan: Plan, record: AnalysisRecord) -> None:
    cache.store(_cache_key(plan), {"results": np.frombuffer(to_json(record), np.uint8)})


def cached_record(plan: Plan) -> AnalysisRecord | None:
    found = cache.fetch(_cache_key(plan))
    if not found:
        return None
    return replace(from_json(found["results"].tobytes(), AnalysisRecord), settings=plan.settings, network=plan.network)


def fit_plan(plan: Plan, pool: Pool) -> Fitted:
    progress, refit_work = pool.progress, _refit_work(plan)
    evidence_work = refit_work * (_REFITS_IN_EVIDENCE + 2 * len(plan.network.covariates)) * plan.weighs_evidence
    progress.expect(_EVIDENCE, evidence_work)

    def fit_models() -> Posteriors:
        first = fit_matrix(plan.network, plan.matrix, plan.checks, plan.effect_prior, pool)
        return finish_fits(first, pool, analyses_to_extend(Fitted(plan, first)))

    def split_nodes() -> tuple[NodeSplit, ...]:
        """The pairs are split one at a time, so that the samplers are never kept waiting."""
        one = partial(split_node, plan.network, priors=plan.matrix.tau_priors, effect_prior=plan.effect_prior)
        progress.expect(_SPLITS, refit_work * len(plan.splittable_pairs))
        splits = []
        for pair in plan.splittable_pairs:
            splits.append(pool.run(partial(one, pair)))
            progress.spend(_SPLITS, refit_work)
        progress.expect(_SPLITS, 0)
        return tuple(splits)

    both: list[Any] = pool.side_by_side([fit_models, split_nodes])
    return Fitted(plan, both[0], both[1], lambda share: progress.spend(_EVIDENCE, share * evidence_work))


def _refit_work(plan: Plan) -> float:
    """Estimate what it costs to solve one more design, in the unit in which the samplers count their work."""
    return 90 * (150 + len(plan.network.arms) + len(plan.network.treatments) ** 2 / 8)


def _cache_key(plan: Plan) -> str:
    """Settings that only choose what is read are left out, because what was read is in the key."""
    decisive = {name: getattr(plan.settings, name) for name, each in DESCRIPTIONS.items() if each.about.changes_numbers}
    network = plan.network
    about_trials = network.covariates, network.risk_of_bias, network.indirectness
    return cache.key_of("results", network.arms, network.measure, about_trials, decisive, plan.weighs_evidence)
