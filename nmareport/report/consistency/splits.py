"""The node splits, as a reader sees them."""

import math
from typing import NamedTuple

from nmareport.network.estimability import Pair
from nmareport.publish.numbers import Estimate
from nmareport.report.view import View, estimate_of, pair_of
from nmareport.results.node_splits import NodeSplitRow
from nmareport.sequences import grouped


class Split(NamedTuple):
    """One split comparison under one prior. An estimate that zero cells leave open is undefined."""

    pair: Pair
    direct: Estimate
    indirect: Estimate
    network: Estimate
    p: float
    p_adjusted: float
    flagged: bool

    @property
    def tested(self) -> bool:
        return math.isfinite(self.p)


def splits(view: View, analysis: str = "") -> list[Split]:
    """Returns the splits under the checks' prior, unless another is named. The smallest p-value comes first."""
    analysis = analysis or view.run.consistency_baseline
    by_pair = grouped((row for row in view.rows(NodeSplitRow) if row.analysis == analysis), pair_of)

    def split(stored: Pair) -> Split:
        rows, pair = {row.evidence: row for row in by_pair.get(stored, [])}, view.oriented(stored)
        found = {evidence: estimate_of(row) for evidence, row in rows.items()}
        sides = (found.get(evidence, Estimate()) for evidence in ("direct", "indirect"))
        direct, indirect = (side if pair == stored else side.flipped() for side in sides)
        test = rows.get("difference")
        result = (test.p, test.p_adjusted, test.flagged) if test else (math.nan, math.nan, False)
        return Split(pair, direct, indirect, view.effect(analysis, pair), *result)

    return sorted(map(split, view.run.splittable_pairs), key=lambda each: each.p if each.tested else math.inf)


def main_tests(view: View) -> dict[Pair, list[NodeSplitRow]]:
    """Returns each pair's test under every prior that gives one, apart from the extreme prior."""
    main = {fit.analysis for fit in view.matrix("cb") if not fit.stress_test} | {view.run.consistency_baseline}
    tests = (row for row in view.rows(NodeSplitRow) if row.evidence == "difference" and row.analysis in main)
    return grouped(tests, lambda row: view.oriented(pair_of(row)))
