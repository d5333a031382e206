"""The tables `trial_effects` and `direct`: what each trial found, and what the trials of each comparison found."""

from typing import NamedTuple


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
