"""The table `restricted`: the analysis repeated on some of the trials."""

import math
from collections.abc import Iterator, Set
from typing import Literal, NamedTuple

from nmareport.models.design import build_design
from nmareport.models.refit import Refit
from nmareport.network.estimability import Pair
from nmareport.results.evidence.basis import Basis, Quantiles, two_sided
from nmareport.results.evidence.contributions import LEVEL_NAMES
from nmareport.results.evidence.regression import covariate_name
from nmareport.sampling.summary import Summary

Omission = Literal["high-risk", "no-value"]


class RestrictedRow(NamedTuple):
    analysis: str
    without: Omission
    column: str  # the header of the risk of bias, or of the covariate
    parameter: Literal["tau", "effect"]
    treatment: str
    comparator: str
    median: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan  # two-sided


def restricted_rows(basis: Basis) -> Iterator[RestrictedRow]:
    studies, rating = basis.network.studies, basis.network.risk_of_bias
    if rating:
        high = {study for study in studies if rating.levels[study] == len(LEVEL_NAMES)}
        yield from _without(basis, high, "high-risk", rating.name)
    for covariate in basis.network.covariates:
        yield from _without(basis, studies.keys() - covariate.values, "no-value", covariate_name(covariate))


def _without(basis: Basis, studies: Set[str], why: Omission, column: str) -> Iterator[RestrictedRow]:
    if not studies:
        return
    effects: dict[str, Summary] = {}
    taus: dict[str, Summary] = {}
    row_of: dict[Pair, int] = {}
    if design := build_design(basis.network, basis.plan.effect_prior, without=studies):
        row_of = {pair: row for row, pair in enumerate(filter(design.estimates, basis.pairs))}
        refit = Refit.of(design, basis.priors)
        effects, taus = refit.summaries(design.contrasts(design.positions(list(row_of)))), refit.tau_summaries()
    for analysis in (prior.id for prior in basis.priors):
        tau = Quantiles.of(taus[analysis]) if analysis in taus else Quantiles()
        yield RestrictedRow(analysis, why, column, "tau", "", "", *tau)
        for pair in basis.pairs:
            summary, row = effects.get(analysis), row_of.get(pair)
            numbers = (*Quantiles.of(summary, row), two_sided(summary, row)) if summary and row is not None else ()
            yield RestrictedRow(analysis, why, column, "effect", *pair, *numbers)
