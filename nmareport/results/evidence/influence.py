"""The tables `influence`, `reliance` and `outliers`, which come from leaving out each trial in turn."""

import math
from typing import NamedTuple

OUTLIER_LEVEL = 0.01
LEAST_PROBABILITY = 0.95  # of lying on one side of a line, at which a 90% interval just shows that side


class InfluenceRow(NamedTuple):
    """A key comparison without one trial. The numbers are NaN if the other trials cannot estimate it."""

    analysis: str
    study: str
    treatment: str
    comparator: str
    median: float
    lower: float
    upper: float
    p_lowest: float  # over the main priors, of lying on the side of no effect where the estimate from all trials is


class RelianceRow(NamedTuple):
    """A result that is clearly on one side of a line with all the trials, and no longer without this one."""

    analysis: str
    treatment: str
    comparator: str
    line: float  # in the measure's own terms: no effect, a threshold or its mirror image
    side: str  # "below" or "above"
    study: str
    only_link: bool  # whether there is no estimate at all without the trial
    median: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan  # of still lying on that side


class OutlierRow(NamedTuple):
    """How well the other trials predict one. The effects are those of its most surprising pair of arms."""

    analysis: str
    study: str
    treatment: str
    comparator: str
    observed: float
    median: float  # with `lower` and `upper`, the true effect that the other trials predict for a new trial
    lower: float
    upper: float
    p: float
    p_adjusted: float
    flagged: bool
