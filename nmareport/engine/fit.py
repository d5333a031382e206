"""Fits a model unattended: it lengthens a run that is short, and retunes one that misbehaves.

Every decision is made from the draws and every budget is counted in iterations, so a seed always gives the same result.
"""

import logging
import zlib
from dataclasses import dataclass

import numpy as np

from nmareport.engine.chains import Chain, Request, combined, lengthened
from nmareport.engine.convergence import Diagnosis, diagnose
from nmareport.engine.pool import Pool
from nmareport.models.base import Label, Model, Quantity, Sample
from nmareport.posterior.summary import Summary, batches, summarise

log = logging.getLogger("nmareport")

CHAINS = 4
_SCREENED = 24  # of each kind of quantity, to decide cheaply whether to sample on


@dataclass(frozen=True)
class _Stage:
    acceptance: float
    warmup: int
    depth: int
    budget: int  # times the model's first guess at the draws


_PILOT = _Stage(0.8, 50, 7, 1)
_PILOT_DRAWS = 120
_STAGES = (_Stage(0.8, 50, 8, 4), _Stage(0.95, 100, 9, 4), _Stage(0.99, 150, 10, 6), _Stage(0.999, 200, 11, 6))
_AIM_BUDGET = 3  # beyond this, only the limits are worth more draws


@dataclass(frozen=True)
class Fit:
    model: Model
    sample: Sample
    quantities: dict[str, Quantity]
    labels: dict[str, list[Label]]  # those that are summarised
    summaries: dict[str, Summary]
    diagnoses: list[Diagnosis]  # one for each of the model's analyses
    run: "_Run"

    @property
    def converged(self) -> bool:
        return all(diagnosis.converged for diagnosis in self.diagnoses)


@dataclass(frozen=True)
class _Run:
    model: Model
    stage: int
    requests: list[Request]
    chains: list[Chain]

    @property
    def draws(self) -> int:
        return self.chains[0]["weights"].shape[1]

    def longer(self, pool: Pool, draws: int) -> "_Run":
        seed = _seed(pool, self.model, self.stage, self.draws)
        requests = [r.continuing(chain, seed, draws) for r, chain in zip(self.requests, self.chains, strict=True)]
        more = pool.sample(self.model, requests)
        return _Run(self.model, self.stage, self.requests, list(map(lengthened, self.chains, more)))


def expected_work(model: Model) -> float:
    """With half as much again, for the lengthening that many fits need."""
    return model.iteration_cost * CHAINS * (_STAGES[0].warmup + 1.5 * model.draws_per_chain)


def fit(model: Model, pool: Pool) -> Fit:
    """The result may still have failed; its diagnoses say."""
    if model.needs_pilot:
        request = Request(_seed(pool, model), 1, _PILOT.warmup, _PILOT_DRAWS, _PILOT.acceptance, _PILOT.depth)
        model = model.retuned(combined(model, pool.sample(model, [request])))
    return _from_stage(model, pool, 0)


def extend(previous: Fit, pool: Pool) -> Fit:
    """Add as many draws as the fit began with."""
    return _settle(previous.run.longer(pool, previous.model.draws_per_chain), pool, spare=1)


def _seed(pool: Pool, model: Model, *step: int) -> int:
    sequence = np.random.SeedSequence(pool.seed, spawn_key=(zlib.crc32(model.name.encode()), *step))
    return int(sequence.generate_state(1)[0] >> 1)


def _from_stage(model: Model, pool: Pool, number: int) -> Fit:
    stage, seed = _STAGES[number], _seed(pool, model, number)
    requests = [
        Request(seed, chain + 1, stage.warmup, model.draws_per_chain, stage.acceptance, stage.depth)
        for chain in range(CHAINS)
    ]
    return _settle(_Run(model, number, requests, pool.sample(model, requests)), pool)


def _settle(run: _Run, pool: Pool, spare: int = 0) -> Fit:
    model, base = run.model, run.model.draws_per_chain
    budget = base * (_STAGES[run.stage].budget + spare)
    last_stage = run.stage == len(_STAGES) - 1
    while True:
        result = _assess(run, pool, _SCREENED)
        diverged = any(diagnosis.diverged for diagnosis in result.diagnoses)
        shortfall = model.ess_aim / max(min(diagnosis.ess for diagnosis in result.diagnoses), 1)
        log.debug("%s, stage %d, %d draws: ESS at %.2f of its aim", model.name, run.stage, run.draws, 1 / shortfall)
        if diverged and not last_stage:
            break
        if shortfall > 1 and run.draws < _AIM_BUDGET * base:
            wanted = min(1.1 * shortfall * run.draws, _AIM_BUDGET * base) - run.draws
            run = run.longer(pool, 50 * int(np.ceil(max(wanted, base / 4) / 50)))
            continue
        if result.converged or run.draws >= budget:
            complete = all(len(labels) < _SCREENED for labels in result.labels.values())
            result = result if complete else _assess(run, pool, None)
            if result.converged or (last_stage and run.draws >= budget):
                return result
        if run.draws >= budget:
            break
        run = run.longer(pool, min(base, budget - run.draws))
    log.debug("Retuning %s: %s", model.name, [diagnosis.faults for diagnosis in result.diagnoses])
    return _from_stage(model.retuned(result.sample), pool, run.stage + 1)


def _assess(run: _Run, pool: Pool, most: int | None) -> Fit:
    """Summarise the first `most` of each kind of quantity."""
    sample = combined(run.model, run.chains)
    weights = sample.weights
    quantities = pool.run(lambda: run.model.quantities(sample))
    labels = {quantity.name: list(quantity.labels[:most]) for quantity in quantities}

    def summary(quantity: Quantity) -> Summary:
        count = len(labels[quantity.name])
        parts = [slice(batch.start, min(batch.stop, count)) for batch in batches(count, sample.divergent.size)]
        return Summary.join([summarise(quantity.values(part).astype(float), weights) for part in parts])

    summaries = dict(zip(labels, pool.map(summary, quantities), strict=True))
    by_name = {quantity.name: quantity for quantity in quantities}
    return Fit(run.model, sample, by_name, labels, summaries, diagnose(sample, summaries), run)
