"""A simulation study, which fits the replicates of each scenario and measures how the priors performed."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import msgspec
import numpy as np

from nmareport.arrays import Floats
from nmareport.models.effect_prior import EffectPrior
from nmareport.outcomes.scales import ODDS_RATIO, Scale
from nmareport.plan import Plan
from nmareport.priors.matrix import build_matrix
from nmareport.runtime import cache
from nmareport.runtime.progress import Progress, duration
from nmareport.runtime.tasks import completed
from nmareport.runtime.workers import Workers
from nmareport.sampling.pool import Pool
from nmareport.settings import Settings
from nmareport.simulation.likeness import scenarios_like
from nmareport.simulation.performance import Performance, performances
from nmareport.simulation.replicate import Replicate, fit_replicate
from nmareport.simulation.scenario import Missing, Scenario, TrueValues
from nmareport.words import count

log = logging.getLogger("nmareport")
_WANGS_PRIORS = ("ab-iw", "ab-rw", "ab-riw", "ab-eq")


@dataclass(frozen=True)
class Study:
    scenarios: Sequence[Scenario]
    replicates: int
    settings: Settings
    like: Plan | None = None

    @property
    def scale(self) -> Scale:
        return self.like.scale if self.like else ODDS_RATIO


def study_like(plan: Plan, replicates: int, jobs: int | None) -> Study:
    log.info("Fitting the network, for the true values")
    with Pool(jobs, plan.settings.seed) as pool:
        return Study(scenarios_like(plan, pool), replicates, plan.settings, plan)


def stated_study(values: TrueValues, missing: Sequence[Missing], replicates: int, settings: Settings) -> Study:
    usual: Sequence[Missing] = ("none", "mar", "mnar") if len(values.mu) > 2 else ("none",)
    scenarios = [values.scenario(kind) for kind in dict.fromkeys(missing or usual)]
    chosen = msgspec.structs.replace(settings, only=settings.only or _WANGS_PRIORS)
    priors = build_matrix(chosen, scenarios[0].template, ODDS_RATIO).priors
    return Study([replace(scenario, priors=priors) for scenario in scenarios], replicates, settings)


def simulate(study: Study, workers: Workers, quiet: bool = True) -> list[Performance]:
    """Fit every replicate and measure the priors. Each replicate is cached, so an interrupted run can resume."""
    results: dict[Scenario, dict[int, Floats]] = {scenario: {} for scenario in study.scenarios}
    pending: dict[Scenario, list[Replicate]] = {}
    for replicate in _replicates(study):
        if found := cache.fetch(cache.key_of(replicate)):
            results[replicate.scenario][replicate.number] = found["estimates"]
        else:
            pending.setdefault(replicate.scenario, []).append(replicate)

    def fitted(replicates: list[Replicate]) -> Iterator[tuple[Scenario, float]]:
        for done in completed(fit_replicate, replicates, workers.executor):
            if isinstance(done.result, Exception):
                raise done.result
            results[done.task.scenario][done.task.number] = estimates = done.task.unpacked(done.result)
            cache.store(cache.key_of(done.task), {"estimates": estimates})
            yield done.task.scenario, done.seconds

    # One replicate of each scenario tells how long the rest will take.
    seconds = dict(fitted([left.pop() for left in pending.values()]))
    if rest := [replicate for left in pending.values() for replicate in left]:
        work = {scenario: seconds[scenario] * len(left) for scenario, left in pending.items()}
        log.info(_forecast(study, work, len(rest), workers.count))
        with Progress("Simulating", quiet) as progress:
            progress.expect("replicates", sum(work.values()))
            for scenario, _ in fitted(rest):
                progress.spend("replicates", seconds[scenario])
    cache.trim()
    return [
        performance
        for scenario, estimates in results.items()
        for performance in performances(scenario, np.array([estimates[n] for n in range(study.replicates)]))
    ]


def _replicates(study: Study) -> Iterator[Replicate]:
    settings = study.settings
    effect_prior = EffectPrior(settings.effect_prior_sd, study.scale.unit)
    for scenario in study.scenarios:
        for number in range(study.replicates):
            yield Replicate(scenario, effect_prior, settings.drop_zero_event_studies, settings.seed, number)


def _forecast(study: Study, work: dict[Scenario, float], left: int, cores: int) -> str:
    total = len(study.scenarios) * study.replicates
    text = f"{left:,} of {total:,} simulated networks are left to fit. On {count(cores, 'core')} "
    text += f"that will take about {duration(sum(work.values()) / cores)}"
    contrast_based = sum(each for scenario, each in work.items() if scenario.priors[0].family == "cb")
    if study.like and 0 < contrast_based < sum(work.values()):
        text += f", or {duration(contrast_based / cores)} with --only cb"
    return f"{text}. If it is interrupted, the same command goes on from there."
