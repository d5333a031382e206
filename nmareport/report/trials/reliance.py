"""Look-ups into what became of each key result when the trials were left out one at a time."""

import math
from dataclasses import dataclass
from functools import lru_cache

from nmareport.network.estimability import Pair
from nmareport.publish.numbers import Estimate
from nmareport.report.view import View, pair_of
from nmareport.results.evidence.contributions import ContributionRow
from nmareport.results.evidence.influence import RelianceRow
from nmareport.sequences import grouped


@dataclass(frozen=True)
class Reliance:
    """One key comparison. `lost` has, for each line, the trials without which its side of that line is not clear."""

    pair: Pair
    estimate: Estimate
    lost: dict[float, list[RelianceRow]]
    shares: dict[str, float]  # each trial's contribution in percent, the largest first

    def is_only_source(self, study: str) -> bool:
        return math.isclose(self.shares[study], 100, abs_tol=0.05)


def baseline_effect(view: View, pair: Pair) -> Estimate:
    """The estimate from all the trials, under the prior on τ that the checks of the trials use."""
    return view.effect(view.run.consistency_baseline, pair)


@lru_cache(maxsize=4)
def reliances(view: View) -> dict[Pair, Reliance]:
    """The key comparisons that were checked, which are those that the trials can estimate."""
    lost, shares = grouped(view.rows(RelianceRow), pair_of), grouped(view.rows(ContributionRow), pair_of)
    return {
        pair: Reliance(
            pair,
            baseline_effect(view, pair),
            grouped(lost.get(pair, []), lambda row: row.line),
            {row.study: row.percent for row in sorted(shares[pair], key=lambda row: -round(row.percent, 6))},
        )
        for pair in view.key_pairs
        if pair in shares and baseline_effect(view, pair).defined
    }
