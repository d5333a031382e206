"""The tables `densities` and `traces`, which exist to be drawn."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nmareport.arrays import Floats
from nmareport.models.posterior import Posterior
from nmareport.priors.covariance import SD_UPPER, CovariancePrior
from nmareport.priors.matrix import Prior
from nmareport.sampling.density import smoothed_density
from nmareport.tables.fitted import Fitted
from nmareport.tables.frames import frame, numbers, schema

_POINTS = 70
_TRACE_POINTS = 250


def densities_table(fitted: Fitted) -> pd.DataFrame:
    taus = [posterior.summary("tau").upper[0] for posterior in fitted.family("cb").values()]

    def blocks() -> Iterator[dict[str, Any]]:
        for analysis, posterior in fitted.members.items():
            prior = fitted.matrix.by_id[analysis]
            parameter, reach = ("sd", SD_UPPER) if isinstance(prior, CovariancePrior) else ("tau", max(taus))
            for row, (treatment, _) in enumerate(posterior.labels(parameter)):
                curves = _scale_density(posterior, prior, parameter, row, reach)
                yield {"analysis": analysis, "parameter": parameter, "treatment": treatment, **curves}
            if isinstance(prior, CovariancePrior) and prior.prior_family == "eq":
                yield {"analysis": analysis, "parameter": "correlation", **_correlation_density(posterior, prior)}

    return frame(schema("analysis parameter treatment") | numbers("value prior posterior"), blocks())


def _scale_density(posterior: Posterior, prior: Prior, parameter: str, row: int, reach: float) -> dict[str, Floats]:
    draws, summary = (
        posterior.quantity(parameter).values(slice(row, row + 1)).astype(float),
        posterior.summary(parameter),
    )
    own, limit = 1.4 * summary.upper[row], prior.upper_limit or np.inf
    # Points crowd towards 0, where an inverse-gamma posterior has its peak, and straddle a uniform prior's limit.
    value = np.r_[own * np.linspace(0.01, 1, _POINTS) ** 1.7, np.linspace(own, 1.4 * max(reach, own), 12)]
    value = np.unique(np.r_[value, limit * (1 - 1e-9), limit * (1 + 1e-9)])
    value = value[value <= 1.4 * max(reach, own)]
    prior_density = np.exp(prior.log_density(np.log(value))) / value
    quartile = np.log(max(float(prior.quantile(0.25)), 1e-300))
    nearly_zero = np.log(1e-4 * summary.median[row])
    if np.isfinite(limit) or prior.log_density(nearly_zero) - nearly_zero > prior.log_density(quartile) - quartile:
        density = smoothed_density(draws, posterior.weights, value, 0, limit)
    else:  # the prior vanishes at 0, which a kernel on the parameter's own scale would smear over
        density = smoothed_density(np.log(draws), posterior.weights, np.log(value)) / value
    return {"value": value, "prior": prior_density, "posterior": density}


def _correlation_density(posterior: Posterior, prior: CovariancePrior) -> dict[str, Floats]:
    distribution = prior.correlation(len(posterior.fit.model.treatments))
    low, high = distribution.support()
    value = high - (high - low) * np.linspace(1, 0, _POINTS) ** 1.7
    draws = posterior.quantity("correlation").values(slice(1)).astype(float)
    density = smoothed_density(draws, posterior.weights, np.clip(value, low, high), low, high)
    return {"value": value, "prior": np.full(_POINTS, 1 / (high - low)), "posterior": density}


def traces_table(fitted: Fitted) -> pd.DataFrame:
    """For each fit, its slowest heterogeneity parameter and its slowest log odds ratio."""

    def blocks() -> Iterator[dict[str, Any]]:
        for fit in {id(posterior.fit): posterior.fit for posterior in fitted.members.values()}.values():
            for name in ("tau" if "tau" in fit.quantities else "sd", "log_or"):
                row = int(fit.summaries[name].ess_bulk.min(axis=0).argmin())
                values = fit.quantities[name].values(slice(row, row + 1))[0]
                kept = np.unique(np.linspace(0, values.shape[1] - 1, _TRACE_POINTS).astype(int))
                whose = " vs ".join(filter(None, fit.labels(name)[row]))
                title = {"tau": "log τ", "sd": f"SD of {whose}" if whose else "SD", "log_or": f"log OR, {whose}"}[name]
                for chain, series in enumerate(np.log(values) if name == "tau" else values, start=1):
                    yield {
                        "fit": fit.model.name,
                        "quantity": title,
                        "chain": chain,
                        "iteration": kept + 1,
                        "value": series[kept],
                    }

    return frame(schema("fit quantity", chain=int, iteration=int, value=float), blocks())
