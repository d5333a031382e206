"""The table `densities`: each heterogeneity parameter's prior and posterior, to be drawn."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.posterior import Posterior
from nmareport.models.sampled import Sampled
from nmareport.priors import catalogue
from nmareport.priors.covariance import SD_UPPER, CovariancePrior
from nmareport.priors.tau import TauPrior
from nmareport.results.fitted import Fitted
from nmareport.results.parameters import Parameter
from nmareport.sampling.density import smoothed_density

_POINTS = 70


class DensityRow(NamedTuple):
    analysis: str
    parameter: Parameter
    treatment: str
    value: float
    prior: float
    posterior: float


def density_rows(fitted: Fitted) -> Iterator[DensityRow]:
    taus = [posterior.summary("tau").upper[0] for posterior in fitted.family("cb").values()]
    for analysis, posterior in fitted.members.items():
        prior = fitted.plan.matrix.by_id[analysis]
        parameter: Parameter = "sd" if prior.family == "ab" else "tau"
        reach = SD_UPPER if prior.family == "ab" else max(taus)
        for row, (treatment, _) in enumerate(posterior.labels(parameter)):
            points = _of_scale(posterior, prior.of_one_sd, parameter, row, reach)
            yield from (DensityRow(analysis, parameter, treatment, *point) for point in points.tolist())
        if isinstance(prior, CovariancePrior) and isinstance(posterior, Sampled) and prior.prior_family == "eq":
            points = _of_common_correlation(posterior, prior)
            yield from (DensityRow(analysis, "correlation", "", *point) for point in points.tolist())


def _of_scale(posterior: Posterior, prior: TauPrior, parameter: Parameter, row: int, reach: float) -> Floats:
    own, limit = 1.4 * posterior.summary(parameter).upper[row], prior.upper_limit or np.inf
    # Points crowd towards 0, where an inverse-gamma posterior has its peak, and straddle a uniform prior's limit.
    value = np.r_[own * np.linspace(0.01, 1, _POINTS) ** 1.7, np.linspace(own, 1.4 * max(reach, own), 12)]
    value = np.unique(np.r_[value, limit * (1 - 1e-9), limit * (1 + 1e-9)])
    value = value[value <= 1.4 * max(reach, own)]
    return np.c_[value, catalogue.density(prior, value), posterior.density(parameter, row, value, prior)]


def _of_common_correlation(posterior: Sampled, prior: CovariancePrior) -> Floats:
    low, high = prior.correlation_quantile([0, 1], len(posterior.treatments))
    value = high - (high - low) * np.linspace(1, 0, _POINTS) ** 1.7
    density = smoothed_density(posterior.values("correlation", 0), posterior.weights, value.clip(low, high), low, high)
    return np.c_[value, np.full(_POINTS, 1 / (high - low)), density]
