"""The tables `comparisons`, `effects` and `parameters`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nmareport.models.base import MEASURES
from nmareport.models.posterior import Posterior, converged
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.matrix import COMMON, REGULARISED, UNRELATED, Prior
from nmareport.sampling.summary import COLUMNS
from nmareport.tables.fitted import Fitted
from nmareport.tables.frames import frame, numbers, pair_columns, schema

_SUMMARY = numbers(" ".join(COLUMNS))
_COUNTS = "direct_studies treatment_events treatment_total comparator_events comparator_total"
_PARAMETERS = ("tau", "sd", "correlation", "risk")


def comparisons_table(fitted: Fitted) -> pd.DataFrame:
    columns = schema("treatment comparator evidence direction", estimable=bool) | dict.fromkeys(_COUNTS.split(), int)
    values = {name: [getattr(each, name) for each in fitted.comparisons] for name in columns if name != "estimable"}
    return frame(columns, [values | {"estimable": fitted.is_estimable}])


def effects_table(fitted: Fitted) -> pd.DataFrame:
    columns = schema("analysis measure treatment comparator", estimable=bool, p_below_null=float) | _SUMMARY
    position = {pair: index for index, pair in enumerate(fitted.pairs)}
    names = pair_columns(fitted.pairs)

    def block(posterior: Posterior, measure: str) -> dict[str, Any]:
        summary, rows = posterior.summary(measure), [position[label] for label in posterior.labels(measure)]
        values = {name: np.full(len(position), np.nan) for name in ("p_below_null", *COLUMNS)}
        for name, column in values.items():
            column[rows] = getattr(summary, name)
        return {"analysis": posterior.analysis, "measure": measure, **names, "estimable": fitted.is_estimable, **values}

    posteriors = fitted.members | converged(fitted.outcomes, [COMMON, REGULARISED])
    return frame(columns, (block(each, m) for each in posteriors.values() for m in MEASURES if each.labels(m)))


def parameters_table(fitted: Fitted) -> pd.DataFrame:
    columns = schema("analysis parameter treatment comparator") | _SUMMARY | numbers("prior_lower prior_upper")
    priors = fitted.matrix.by_id | dict.fromkeys((UNRELATED, REGULARISED), fitted.matrix.check_prior)

    def blocks() -> Iterator[dict[str, Any]]:
        for analysis, posterior in converged(fitted.outcomes, list(priors)).items():
            for parameter in filter(posterior.labels, _PARAMETERS):
                summary = posterior.summary(parameter)
                lower, upper = _prior_interval(priors[analysis], parameter, len(posterior.fit.model.treatments))
                yield {
                    "analysis": analysis,
                    "parameter": parameter,
                    **pair_columns(posterior.labels(parameter)),
                    **{name: getattr(summary, name) for name in COLUMNS},
                    "prior_lower": lower,
                    "prior_upper": upper,
                }

    return frame(columns, blocks())


def _prior_interval(prior: Prior, parameter: str, treatments: int) -> list[float]:
    ends = [0.025, 0.975]
    if isinstance(prior, CovariancePrior) and parameter == "correlation":
        return prior.correlation(treatments).ppf(ends).tolist()
    if parameter == "risk" or not (isinstance(prior, CovariancePrior) or prior.has_usable_interval):
        return [np.nan, np.nan]
    return prior.quantile(ends).tolist()
