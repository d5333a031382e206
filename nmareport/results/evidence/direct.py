"""The tables `trial_effects` and `direct`: what each trial found, and what the trials of each comparison found."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import msgspec
import numpy as np

from nmareport.models.approximation import approximate_at
from nmareport.models.design import build_design
from nmareport.models.mixture import NormalMixture
from nmareport.network.estimability import Pair
from nmareport.network.own_results import own_sites
from nmareport.network.trials import Network
from nmareport.results.evidence.basis import Basis, Quantiles
from nmareport.results.evidence.contributions import LEVEL_NAMES, rounded_level
from nmareport.sequences import grouped

_SES_TO_AN_END = 1.959964
_LEAST_WEIGHT = 1e-6  # a value of tau with less posterior weight than this is ignored


class TrialEffectRow(NamedTuple):
    """One pair of a trial's arms, with a 95% confidence interval. The numbers are NaN if they compare nothing."""

    study: str
    treatment: str
    comparator: str
    estimate: float
    se: float
    lower: float
    upper: float
    corrected: bool  # whether a zero cell made it necessary to add half an event to each cell


class DirectRow(NamedTuple):
    """The trials that compare two treatments directly."""

    analysis: str
    treatment: str
    comparator: str
    studies: int
    median: float
    lower: float
    upper: float
    i2: float  # in percent
    risk_of_bias: str  # the trials' mean level, or empty
    indirectness: str


def trial_effect_rows(network: Network, reference: str = "") -> Iterator[TrialEffectRow]:
    """Yield every pair of each trial's arms. The comparator is the reference, or else first in treatment order."""
    position = {name: -1 if name == reference else index for index, name in enumerate(network.treatments)}
    for study, arms in network.modelled.studies.items():
        for comparator, arm in combinations(sorted(arms, key=lambda arm: position[arm.treatment]), 2):
            sites, corrected = own_sites(network.outcome, (comparator, arm))
            estimate, se = float(sites.y[1] - sites.y[0]), math.sqrt((1 / sites.w).sum())
            if not network.outcome.informs((comparator, arm)):
                estimate, se, corrected = math.nan, math.nan, False
            ends = estimate - _SES_TO_AN_END * se, estimate + _SES_TO_AN_END * se
            yield TrialEffectRow(study, arm.treatment, comparator.treatment, estimate, se, *ends, corrected)


def by_comparison(network: Network, trials: Iterable[TrialEffectRow]) -> dict[Pair, list[TrialEffectRow]]:
    """Group the trials' effects, with the comparisons in treatment order."""
    position = {name: index for index, name in enumerate(network.treatments)}
    ordered = sorted(trials, key=lambda row: (position[row.comparator], position[row.treatment]))
    return grouped(ordered, lambda row: (row.treatment, row.comparator))


def direct_rows(basis: Basis, trials: Iterable[TrialEffectRow]) -> Iterator[DirectRow]:
    network = basis.network
    compared = by_comparison(network, trials)
    estimates = {pair: basis.interval(pair, quantity="direct") for pair in compared}
    estimates |= _pooled(basis, {pair: rows for pair, rows in compared.items() if not estimates[pair].defined})
    for pair, rows in compared.items():
        levels = (
            LEVEL_NAMES[rounded_level(fmean(rating.levels[row.study] for row in rows)) - 1] if rating else ""
            for rating in (network.risk_of_bias, network.indirectness)
        )
        yield DirectRow(basis.primary, *pair, len(rows), *estimates[pair], _i_squared(rows), *levels)


def _i_squared(trials: Iterable[TrialEffectRow]) -> float:
    """Return I² in percent, from Cochran's Q with inverse-variance weights. It needs two trials."""
    # They are sorted, so that the order of the file's rows cannot change the last digit of a sum.
    estimate, se = np.reshape(sorted((row.estimate, row.se) for row in trials if not math.isnan(row.se)), (-1, 2)).T
    if len(estimate) < 2:
        return math.nan
    q = float((((estimate - np.average(estimate, weights=se**-2)) / se) ** 2).sum())
    return 100 * (1 - (len(estimate) - 1) / max(q, len(estimate) - 1))


def _pooled(basis: Basis, compared: Mapping[Pair, Sequence[TrialEffectRow]]) -> dict[Pair, Quantiles]:
    """Pool each comparison's own trials, with the network's tau.

    The treatments get new names in each comparison, so that all are solved at once as separate parts of one network.
    """
    arms = tuple(
        msgspec.structs.replace(arm, study=f"{number} {arm.study}", treatment=f"{number} {arm.treatment}")
        for number, (pair, rows) in enumerate(compared.items())
        for row in rows
        for arm in basis.network.studies[row.study]
        if arm.treatment in pair and not math.isnan(row.se)
    )
    design = build_design(replace(basis.network, arms=arms), basis.plan.effect_prior) if arms else None
    if design is None:
        return {}
    names = {pair: (f"{number} {pair[0]}", f"{number} {pair[1]}") for number, pair in enumerate(compared)}
    names = {pair: name for pair, name in names.items() if design.estimates(name)}
    rows, weights = design.contrasts(design.positions(list(names.values()))), basis.primary_tau.weights
    used = np.abs(weights[0]) > _LEAST_WEIGHT
    approximation = approximate_at(design, basis.whole.log_tau[used])
    weights = weights[:, used] / weights[:, used].sum()
    summary = NormalMixture(*approximation.moments(rows), weights, approximation.skewness(rows)).summary().under(0)
    return {pair: Quantiles.of(summary, row) for row, pair in enumerate(names)}
