"""The table `parameters`: tau, and the arm-based model's SDs, correlations and risks."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

import numpy as np

from nmareport.models.posterior import converged
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.matrix import Prior
from nmareport.results.fitted import Fitted
from nmareport.sampling.summary import COLUMNS, LEVELS

Parameter = Literal["tau", "sd", "correlation", "risk"]


class ParameterRow(NamedTuple):
    analysis: str
    parameter: Parameter
    treatment: str
    comparator: str
    mean: float
    median: float
    lower: float
    upper: float
    mcse_median: float
    mcse_lower: float
    mcse_upper: float
    prior_lower: float
    prior_upper: float


def parameter_rows(fitted: Fitted) -> Iterator[ParameterRow]:
    priors = fitted.plan.matrix.by_id | {check.id: check.prior for check in fitted.plan.checks if check.prior}
    for analysis, posterior in converged(fitted.posteriors, priors).items():
        for parameter in filter(posterior.labels, get_args(Parameter)):
            summary = posterior.summary(parameter)
            numbers = np.transpose([getattr(summary, name) for name in COLUMNS]).tolist()
            prior_interval = _prior_interval(priors[analysis], parameter, len(posterior.treatments))
            for label, values in zip(posterior.labels(parameter), numbers, strict=True):
                yield ParameterRow(analysis, parameter, *label, *values, *prior_interval)


def _prior_interval(prior: Prior, parameter: str, treatments: int) -> list[float]:
    ends = [LEVELS["lower"], LEVELS["upper"]]
    if isinstance(prior, CovariancePrior) and parameter == "correlation":
        return prior.correlation_quantile(ends, treatments).tolist()
    if parameter == "risk" or not prior.of_one_sd.has_usable_interval:
        return [math.nan, math.nan]
    return prior.of_one_sd.quantile(ends).tolist()
