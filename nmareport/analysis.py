"""The whole job: file → network → prior matrix → posteriors → tables."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import pandas as pd

from nmareport.errors import InputError
from nmareport.models.matrix_fits import finish_fits, fit_matrix
from nmareport.network.estimability import without_uninformative_studies
from nmareport.network.names import find_name
from nmareport.network.trials import Network
from nmareport.priors.matrix import Matrix, build_matrix
from nmareport.reading.phrases import counted
from nmareport.reading.read import read_network
from nmareport.results.record import Results
from nmareport.runtime.progress import Progress
from nmareport.sampling.pool import Pool
from nmareport.settings import Settings, make_settings, read_config
from nmareport.tables.assemble import assemble
from nmareport.tables.fitted import Fitted
from nmareport.tables.verdicts import analyses_to_extend

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True)
class Plan:
    """Checked input: from here on, nothing is the user's fault."""

    settings: Settings
    network: Network
    matrix: Matrix


def analyze(
    data: Data,
    *,
    config: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    quiet: bool = False,
    **settings: Any,
) -> Results:
    """Fit the prior matrix to a file or a DataFrame.

    The keywords are the options of `nmareport analyze`, as in `outcome_type="mortality"` or `threshold=[0.8]`.
    The result has the tables as DataFrames, and `write(folder)` for the report.
    """
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError("jobs is a whole number, 1 or more.")
    stored = read_config(Path(config)) if config else {}
    given = {key: value for key, value in settings.items() if value is not None}
    plan = make_plan(data, make_settings(stored | given))
    plan.network.log_notes()
    return carry_out(plan, jobs, quiet)


def make_plan(data: Data, settings: Settings) -> Plan:
    network = read_network(data, settings)
    if len(network.uninformative_studies) == len(network.studies):
        raise InputError("No study has both events and non-events, so the data say nothing about any odds ratio.")
    if settings.drop_zero_event_studies:
        network = without_uninformative_studies(network)
    if settings.reference is not None:
        reference = find_name(settings.reference, network.treatments, "--reference")
        settings = msgspec.structs.replace(settings, reference=reference)
    return Plan(settings, network, build_matrix(settings, len(network.treatments)))


def carry_out(plan: Plan, jobs: int | None = None, quiet: bool = True) -> Results:
    settings = plan.settings
    progress = Progress(f"Fitting {counted(len(plan.matrix.priors), 'prior')} to {plan.network.source.name}", quiet)
    with Pool(jobs, settings.seed, progress) as pool, progress:
        outcomes = fit_matrix(plan.network, plan.matrix, settings.effect_prior_sd, pool)
        fitted = Fitted(settings, plan.network, plan.matrix, outcomes)
        return assemble(replace(fitted, outcomes=finish_fits(outcomes, pool, analyses_to_extend(fitted))))
