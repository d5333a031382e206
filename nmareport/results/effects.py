"""The table `effects`: every pair's estimate in each measure, under each analysis."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nmareport.models.arm_based import RISK_MEASURES
from nmareport.models.checks import COMMON, REGULARISED
from nmareport.models.posterior import converged
from nmareport.results.fitted import Fitted
from nmareport.sampling.model import EFFECT, PREDICTED
from nmareport.sampling.summary import COLUMNS


class EffectRow(NamedTuple):
    analysis: str
    measure: str
    treatment: str
    comparator: str
    estimable: bool
    p_below_null: float = math.nan
    mean: float = math.nan
    median: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    mcse_median: float = math.nan
    mcse_lower: float = math.nan
    mcse_upper: float = math.nan

    def reversed(self) -> "EffectRow":
        """Return the row of the comparator against the treatment."""
        return self._replace(
            treatment=self.comparator,
            comparator=self.treatment,
            p_below_null=1 - self.p_below_null,
            mean=-self.mean,
            median=-self.median,
            lower=-self.upper,
            upper=-self.lower,
            mcse_lower=self.mcse_upper,
            mcse_upper=self.mcse_lower,
        )


def effect_rows(fitted: Fitted) -> Iterator[EffectRow]:
    scale = fitted.plan.scale
    measures = {EFFECT: scale.measure, PREDICTED: scale.predicted_measure} | {name: name for name in RISK_MEASURES}
    for analysis, posterior in (fitted.members | converged(fitted.posteriors, [COMMON, REGULARISED])).items():
        for quantity in filter(posterior.labels, measures):
            summary = posterior.summary(quantity)
            numbers = np.transpose([getattr(summary, name) for name in ("p_below_null", *COLUMNS)]).tolist()
            found = dict(zip(posterior.labels(quantity), numbers, strict=True))
            for pair, estimable in fitted.plan.is_estimable.items():
                yield EffectRow(analysis, measures[quantity], *pair, estimable, *found.get(pair, ()))
