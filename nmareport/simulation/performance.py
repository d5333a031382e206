"""Bias, coverage and width over replicates, with their Monte Carlo errors (Morris et al. 2019)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from nmareport.arrays import Floats
from nmareport.priors.matrix import Prior
from nmareport.sampling.model import EFFECT
from nmareport.simulation.replicate import FAILED, LOWER, MEAN, UPPER
from nmareport.simulation.scenario import Scenario

_CONTRAST_BASED_QUANTITIES = (EFFECT, "tau")


class Measures(NamedTuple):
    bias: float
    bias_mcse: float
    coverage: float
    coverage_mcse: float
    width: float
    width_mcse: float
    replicates: int


class EstimandResult(NamedTuple):
    treatment: str
    comparator: str
    truth: float
    measures: Measures


@dataclass(frozen=True)
class Performance:
    """How well one prior estimated one quantity in one scenario."""

    scenario: Scenario
    prior: Prior
    quantity: str
    failed: int
    estimands: list[EstimandResult]
    average: Measures  # taken within each replicate first, since its estimands share their data

    @property
    def absolute_bias(self) -> float:
        return float(pd.Series([abs(each.measures.bias) for each in self.estimands]).mean())


def performances(scenario: Scenario, results: Floats) -> Iterator[Performance]:
    """Measure each prior's performance. The results' axes are the replicate, prior, estimand and statistic."""
    estimands = scenario.estimands
    truth, quantities = np.array(list(estimands.values())), [estimand[0] for estimand in estimands]
    for prior, fits in zip(scenario.priors, results.swapaxes(0, 1), strict=True):
        mean, lower, upper = fits[..., MEAN], fits[..., LOWER], fits[..., UPPER]
        covered = np.where(np.isnan(mean), np.nan, (lower <= truth) & (truth <= upper))
        for quantity in dict.fromkeys(quantities):
            if prior.family == "cb" and quantity not in _CONTRAST_BASED_QUANTITIES:
                continue
            chosen = np.equal(quantities, quantity)
            scores = [pd.DataFrame(score[:, chosen]) for score in (mean - truth, covered, upper - lower)]
            each = [
                EstimandResult(treatment, comparator, estimands[quantity, treatment, comparator], measures)
                for (_, treatment, comparator), measures in zip(
                    compress(estimands, chosen), _measures(*scores), strict=True
                )
            ]
            (average,) = _measures(*(score.mean(axis="columns").to_frame() for score in scores))
            yield Performance(scenario, prior, quantity, int(fits[:, 0, FAILED].sum()), each, average)


def _measures(error: pd.DataFrame, covered: pd.DataFrame, width: pd.DataFrame) -> list[Measures]:
    """Summarise each column over the replicates that gave it a value."""
    columns = [error.mean(), error.sem(), covered.mean(), covered.sem(), width.mean(), width.sem(), error.count()]
    return [Measures(*values) for values in zip(*(column.tolist() for column in columns), strict=True)]


def performance_tables(found: list[Performance], measure: str) -> dict[str, pd.DataFrame]:
    """Make the exported tables, in which the effect goes by the name of its `measure`."""
    by_estimand, averages = [], []
    for each in found:
        quantity = measure if each.quantity == EFFECT else each.quantity
        setting = (each.scenario.missing, each.scenario.heterogeneity, each.prior.id, quantity)
        by_estimand += [(*setting, *named, *measures, each.failed) for *named, measures in each.estimands]
        if each.average.replicates or each.failed:
            averages.append((*setting, each.absolute_bias, *each.average, each.failed))
    first, last = ["missing", "heterogeneity", "analysis", "quantity"], [*Measures._fields, "failed"]
    return {
        "simulation": pd.DataFrame(by_estimand, columns=[*first, "treatment", "comparator", "truth", *last]),
        "averages": pd.DataFrame(averages, columns=[*first, "absolute_bias", *last]),
    }
