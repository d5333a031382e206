"""The table `restricted`: the analysis repeated on some of the trials."""

import math
from typing import Literal, NamedTuple


class RestrictedRow(NamedTuple):
    analysis: str
    without: Literal["high-risk", "no-value"]
    column: str  # the header of the risk of bias, or of the covariate
    parameter: Literal["tau", "effect"]
    treatment: str
    comparator: str
    median: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    p: float = math.nan  # two-sided
