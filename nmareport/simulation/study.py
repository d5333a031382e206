"""A simulation study: scenarios → replicates → performance."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from nmareport.arrays import Floats
from nmareport.network.trials import Network
from nmareport.priors.matrix import Matrix, family_of
from nmareport.runtime.progress import Progress, duration
from nmareport.runtime.tasks import Done, Task, completed
from nmareport.runtime.workers import Workers
from nmareport.settings import Settings
from nmareport.simulation.performance import average_table, performance_table
from nmareport.simulation.replicate import Replicate, fit_replicate, unpacked
from nmareport.simulation.scenario import Scenario
from nmareport.words import count

log = logging.getLogger("nmareport")


@dataclass(frozen=True)
class Study:
    scenarios: Sequence[Scenario]
    replicates: int
    matrix: Matrix
    settings: Settings
    like: Network | None = None


@dataclass(frozen=True)
class Simulation:
    study: Study
    performance: pd.DataFrame
    averages: pd.DataFrame


def simulate(study: Study, workers: Workers, quiet: bool = True) -> Simulation:
    results: dict[Scenario, dict[int, Floats]] = {scenario: {} for scenario in study.scenarios}

    def task(scenario: Scenario, number: int) -> Task:
        priors = tuple(study.matrix.by_id[name] for name in scenario.analyses)
        settings = study.settings
        model = (priors, settings.effect_prior_sd, settings.drop_zero_event_studies)
        return Task(fit_replicate, Replicate(scenario, *model, settings.seed, number))

    def keep(done: Done) -> Scenario:
        if isinstance(done.result, Exception):
            raise done.result
        replicate = done.task.argument
        results[replicate.scenario][replicate.number] = unpacked(done.result, replicate)
        return replicate.scenario

    pending: dict[Scenario, list[Task]] = {}
    for scenario in study.scenarios:
        for each in (task(scenario, number) for number in range(study.replicates)):
            if (found := each.cached()) is None:
                pending.setdefault(scenario, []).append(each)
            else:
                keep(Done(each, found))

    # One replicate of each scenario tells how long the rest will take.
    seconds = {
        keep(done): done.seconds for done in completed([left.pop() for left in pending.values()], workers.executor)
    }
    work = {scenario: seconds[scenario] * len(left) for scenario, left in pending.items()}
    if any(work.values()):
        log.info(_forecast(study, work, sum(map(len, pending.values())), workers.count))
        with Progress("Simulating", quiet) as progress:
            progress.expect("replicates", sum(work.values()))
            for done in completed([each for left in pending.values() for each in left], workers.executor):
                progress.spend("replicates", seconds[keep(done)])

    stacked = {scenario: np.array([each[n] for n in range(study.replicates)]) for scenario, each in results.items()}
    return Simulation(study, performance_table(stacked), average_table(stacked))


def _forecast(study: Study, work: dict[Scenario, float], left: int, cores: int) -> str:
    total = len(study.scenarios) * study.replicates
    text = f"{left:,} of {total:,} simulated networks are left to fit. On {count(cores, 'core')} "
    text += f"that will take about {duration(sum(work.values()) / cores)}"
    contrast_based = sum(each for scenario, each in work.items() if family_of(scenario.analyses[0]) == "cb")
    if study.like and 0 < contrast_based < sum(work.values()):
        text += f", or {duration(contrast_based / cores)} with --only cb"
    return f"{text}. If it is interrupted, the same command goes on from there."
