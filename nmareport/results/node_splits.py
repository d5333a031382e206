"""The table `node_splits`: the direct against the indirect evidence on each comparison that has both."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from nmareport.models.node_splits import SplitEvidence
from nmareport.network.estimability import Pair
from nmareport.results.fitted import Fitted

FLAG_LEVEL = 0.10


class NodeSplitRow(NamedTuple):
    """The direct or the indirect estimate, or the first minus the second. Only that difference has p-values."""

    analysis: str
    treatment: str
    comparator: str
    evidence: SplitEvidence
    median: float
    lower: float
    upper: float
    p: float = math.nan
    p_adjusted: float = math.nan
    flagged: bool = False


def holm(p_values: Mapping[Pair, float]) -> dict[Pair, float]:
    adjusted, largest = {}, 0.0
    for rank, pair in enumerate(sorted(p_values, key=p_values.__getitem__)):
        adjusted[pair] = largest = max(largest, min((len(p_values) - rank) * p_values[pair], 1))
    return adjusted


def node_split_rows(fitted: Fitted) -> Iterator[NodeSplitRow]:
    for prior in fitted.plan.matrix.tau_priors:
        found = {split.pair: split.summaries.get(prior.id, {}) for split in fitted.splits}
        below = {
            pair: float(sides["difference"].p_below_null) for pair, sides in found.items() if "difference" in sides
        }
        p_values = {pair: 2 * min(p, 1 - p) for pair, p in below.items()}
        adjusted = holm(p_values)
        for pair, sides in found.items():
            for evidence, side in sides.items():
                row = NodeSplitRow(prior.id, *pair, evidence, float(side.median), float(side.lower), float(side.upper))
                if evidence == "difference":
                    row = row._replace(p=p_values[pair], p_adjusted=adjusted[pair], flagged=adjusted[pair] < FLAG_LEVEL)
                yield row
