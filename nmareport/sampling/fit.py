"""Fits a model unattended: it lengthens a run that is short, and retunes one that misbehaves.

Every decision is made from the draws and every budget is counted in iterations, so a seed always gives the same result.
"""

import logging
from dataclasses import dataclass

import numpy as np

from nmareport.sampling.convergence import Diagnosis, diagnose
from nmareport.sampling.model import EFFECT, Model, Quantity, Sample
from nmareport.sampling.pool import Pool
from nmareport.sampling.runs import CHAINS, STAGES, Run, piloted
from nmareport.sampling.summary import Summary, summarise

log = logging.getLogger("nmareport")

_SCREENED = 16  # only so many of each kind of quantity are summarised to decide whether to sample on
# A run grows to this many times its first guess to meet the ESS aim. Beyond that, it grows only to meet the limits.
_AIM_BUDGET = 3
_VALUES_PER_TASK = 4_000_000
_SUMMARY_COST = 0.012  # the cost of summarising one value under one weighting, in the unit of `Model.iteration_cost`


@dataclass(frozen=True)
class Fit:
    run: Run
    sample: Sample
    quantities: dict[str, Quantity]
    summaries: dict[str, Summary]
    diagnoses: list[Diagnosis]  # one for each of the model's analyses

    @property
    def model(self) -> Model:
        return self.run.model

    @property
    def converged(self) -> bool:
        return all(diagnosis.converged for diagnosis in self.diagnoses)


def expected_work(model: Model) -> float:
    """Estimate a fit's work, including the lengthening that most fits need and the summaries."""
    draws = CHAINS * (1.3 * model.draws_per_chain + model.extension)
    quantities = len(model.treatments) ** 2 * (2.5 if model.needs_pilot else 1.3)
    return draws * (model.iteration_cost + _SUMMARY_COST * quantities * (1 + len(model.analyses)))


def fit(model: Model, pool: Pool) -> Fit:
    """Sample until the effects, and a few of each other quantity, converge. `finish` completes the job.

    Summaries of everything cost as much as the sampling on a large network, so they wait until it is known whether the
    fit is to be extended.
    """
    return _settle(_assess(Run.start(*piloted(model, pool), pool), pool), pool, whole=(EFFECT,))


def finish(previous: Fit, pool: Pool, extend: bool = False) -> Fit:
    """Summarise and judge every quantity. The fit may still have failed, which its diagnoses will show."""
    if extend:
        previous = _assess(previous.run.extended(pool), pool)
    return _settle(previous, pool, whole=tuple(previous.quantities))


def _settle(current: Fit, pool: Pool, whole: tuple[str, ...]) -> Fit:
    while True:
        run, base = current.run, current.model.draws_per_chain
        last_stage = run.stage == len(STAGES) - 1
        shortfall = current.model.ess_aim / max(min(diagnosis.ess for diagnosis in current.diagnoses), 1)
        log.debug("%s, stage %d, %d draws: ESS at %.2f of its aim", run.model.name, run.stage, run.draws, 1 / shortfall)
        retune = not last_stage and any(diagnosis.diverged for diagnosis in current.diagnoses)
        if not retune and shortfall > 1 and run.draws < _AIM_BUDGET * base:
            wanted = min(1.05 * shortfall * run.draws, _AIM_BUDGET * base) - run.draws
            current = _assess(run.longer(pool, 50 * int(np.ceil(max(wanted, base / 4) / 50))), pool)
            continue
        exhausted = last_stage and run.draws >= run.budget
        if current.converged or exhausted:
            current = _assess(run, pool, whole, current)
            if current.converged or exhausted:
                return current
        if retune or run.draws >= run.budget:
            log.debug("Retuning %s: %s", run.model.name, [diagnosis.faults for diagnosis in current.diagnoses])
            current = _assess(run.retuned(current.sample, pool), pool)
        else:
            current = _assess(run.longer(pool, min(max(base, run.draws) // 2, run.budget - run.draws)), pool)


def _assess(run: Run, pool: Pool, whole: tuple[str, ...] = (), known: Fit | None = None) -> Fit:
    """Summarise all of the quantities named in `whole` and the first few of the others, beyond what is `known`."""
    sample = known.sample if known else run.sample()
    quantities = known.quantities if known else pool.run(lambda: {q.name: q for q in run.model.quantities(sample)})
    parts: dict[str, list[Summary]] = {name: [known.summaries[name]] if known else [] for name in quantities}
    step = max(_VALUES_PER_TASK // sample.weights.size, 1)
    tasks = []
    for name, quantity in quantities.items():
        count = len(quantity.labels) if name in whole else min(len(quantity.labels), _SCREENED)
        done = sum(part.mean.shape[1] for part in parts[name])
        tasks += [(quantity, slice(start, min(start + step, count))) for start in range(done, count, step)]

    def summary(task: tuple[Quantity, slice]) -> Summary:
        values = task[0].values(task[1]).astype(float)
        result = summarise(values, sample.weights)
        pool.progress.spend(run.model.name, _SUMMARY_COST * values.size * (1 + len(sample.weights)))
        return result

    for (quantity, _), part in zip(tasks, pool.map(summary, tasks), strict=True):
        parts[quantity.name].append(part)
    summaries = {name: Summary.join(each) for name, each in parts.items()}
    return Fit(run, sample, quantities, summaries, diagnose(sample, summaries))
