"""The table `covariate_spread`: whether the trials of different comparisons are alike, as transitivity requires."""

import math
from collections.abc import Iterable, Iterator
from itertools import product
from statistics import fmean
from typing import NamedTuple

from nmareport.network.trials import Network
from nmareport.results.evidence.direct import TrialEffectRow, by_comparison
from nmareport.results.evidence.regression import covariate_name


class SpreadRow(NamedTuple):
    """A covariate among the trials of one comparison. A covariate of categories has a row for each category."""

    covariate: str
    treatment: str
    comparator: str
    level: str
    studies: int
    mean: float = math.nan
    lowest: float = math.nan
    highest: float = math.nan


def spread_rows(network: Network, trials: Iterable[TrialEffectRow]) -> Iterator[SpreadRow]:
    for covariate, (pair, rows) in product(network.covariates, by_comparison(network, trials).items()):
        name, values = covariate_name(covariate), [covariate.values.get(row.study) for row in rows]
        if numbers := [value for value in values if isinstance(value, int | float)]:
            yield SpreadRow(name, *pair, "", len(numbers), fmean(numbers), min(numbers), max(numbers))
        elif levels := sorted({value for value in values if isinstance(value, str)}, key=str.casefold):
            yield from (SpreadRow(name, *pair, level, values.count(level)) for level in levels)
        else:
            yield SpreadRow(name, *pair, "", 0)
