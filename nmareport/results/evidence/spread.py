"""The table `covariate_spread`: whether the trials of different comparisons are alike, as transitivity requires."""

import math
from typing import NamedTuple


class SpreadRow(NamedTuple):
    """The trials of one comparison that have a value, or else those that are in one category."""

    covariate: str
    treatment: str
    comparator: str
    level: str
    studies: int
    mean: float = math.nan
    lowest: float = math.nan
    highest: float = math.nan
