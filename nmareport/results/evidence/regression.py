"""The tables `regression`, `covariates` and `slope_points`: whether effects change with the trials' size or traits."""

import math
from typing import Literal, NamedTuple

SIZE = "size"
LEAST_TRIALS = 10
FLAG_LEVEL = 0.05


class RegressionRow(NamedTuple):
    analysis: str
    covariate: str
    parameter: Literal["slope", "tau", "effect"]
    level: str  # the category, where the covariate has them
    treatment: str
    comparator: str
    median: float
    lower: float
    upper: float
    p: float = math.nan  # two-sided


class CovariateRow(NamedTuple):
    """What became of one covariate, under the primary prior."""

    analysis: str
    covariate: str
    kind: Literal["size", "se", "number", "category"]
    status: Literal["estimated", "few-trials", "not-estimable", "not-tested"]
    studies: int  # that have a value
    informing: int  # of those, the ones that compare the reference with another treatment
    centre: float = math.nan  # the value at which effects are given
    baseline: str = ""  # the category that the slopes are measured from
    p: float = math.nan
    flagged: bool = False


class SlopePointRow(NamedTuple):
    """One trial's effect against the reference, as a funnel plot or a bubble plot shows it."""

    covariate: str
    study: str
    treatment: str
    comparator: str
    value: float
    level: str
    estimate: float
    se: float
    centred: float  # the estimate less that treatment's effect, so that all treatments fit on one plot
