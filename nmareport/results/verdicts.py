"""The table `verdicts`: whether the priors' calls agree, and by how much they do not."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress, product
from typing import Literal, NamedTuple

import numpy as np

from nmareport.arrays import Bools, Floats
from nmareport.network.estimability import Pair
from nmareport.priors.tau import Family
from nmareport.results.calls import ABOVE, BELOW, BETWEEN, CALLS, FIRM_MCSES, SPANNING, Calls, make_calls
from nmareport.results.fitted import Fitted

Verdict = Literal["not-estimable", "sensitive", "incomplete", "too-close", "inconclusive", "robust"]
Degree = Literal["material", "marginal", "stress-only", ""]
MATERIAL_TAIL = 0.05  # what a 90% interval leaves on each side


class VerdictRow(NamedTuple):
    family: Family
    threshold: float
    treatment: str
    comparator: str
    verdict: Verdict
    changed_by: str = ""  # analyses, joined by ";"
    tipping_tau: float = math.nan
    degree: Degree = ""
    p_lowest: float = math.nan
    p_highest: float = math.nan
    least_favourable: str = ""  # the main prior whose interval reaches furthest against the reference's side, or call

    @property
    def changers(self) -> list[str]:
        return self.changed_by.split(";") if self.changed_by else []


@dataclass(frozen=True)
class Judgement:
    verdict: list[Verdict]  # of each pair
    changed_by: Bools  # (analysis, pair)
    left_open_by: Bools  # the calls that more draws might settle, where that could change the verdict


def judge(calls: Calls, reference: int | None, complete: bool) -> Judgement:
    """`reference` is the row of the family's reference; `complete` is false if an analysis failed or was skipped."""
    analyses, pairs = calls.call.shape
    made = calls.call == np.arange(len(CALLS))[:, None, None]
    firm_votes = (made & calls.firm).sum(axis=1)
    sensitive = (firm_votes > 0).sum(axis=0) > 1
    incomplete = np.full(pairs, not complete or analyses < 2)
    too_close = calls.possible.any(axis=1).sum(axis=0) > 1
    verdict = np.select(
        [sensitive, incomplete, too_close, made[SPANNING].all(axis=0)],
        ["sensitive", "incomplete", "too-close", "inconclusive"],
        "robust",
    )
    # Where the reference failed, the commonest firm call stands in for its call.
    standard = firm_votes.argmax(axis=0) if reference is None else calls.call[reference]
    left_open = ~calls.firm & too_close & ~sensitive & (analyses > 1)
    return Judgement(verdict.tolist(), (calls.call != standard) & sensitive, left_open)


@dataclass(frozen=True)
class Tails:
    """One pair's probabilities of lying below the lower threshold and above the upper, under each main prior."""

    below: Floats
    above: Floats
    below_error: Floats
    above_error: Floats


def degree_of(made: set[int], possible: set[int], tails: Tails) -> Degree:
    """From the calls that the main priors' 95% intervals make and could make. A tie with the 90% line is material."""
    below_slack, above_slack = FIRM_MCSES * tails.below_error, FIRM_MCSES * tails.above_error
    fails_at_90 = {
        BELOW: tails.below - below_slack < 1 - MATERIAL_TAIL,
        ABOVE: tails.above - above_slack < 1 - MATERIAL_TAIL,
        BETWEEN: np.maximum(tails.below + below_slack, tails.above + above_slack) > MATERIAL_TAIL,
    }
    if any(fails_at_90[call].any() for call in made - {SPANNING}):
        return "material"
    return "marginal" if len(possible) > 1 else "stress-only"


class _Family:
    """One model's analyses, judged at one threshold."""

    def __init__(self, fitted: Fitted, family: Family, threshold: float) -> None:
        self.fitted, self.family, self.threshold = fitted, family, threshold
        matrix, self.edge = fitted.plan.matrix, fitted.plan.scale.edge(threshold)
        self.analyses = list(fitted.family(family))
        self.intervals = fitted.intervals(self.analyses)
        self.calls = make_calls(self.intervals, self.edge)
        reference = matrix.references[family]
        self.reference = self.analyses.index(reference) if reference in self.analyses else None
        self.judgement = judge(self.calls, self.reference, complete=self.analyses == matrix.ids(family))
        self.is_main = np.array([not matrix.is_stress_test(name) for name in self.analyses], dtype=bool)
        self.main = list(compress(self.analyses, self.is_main))

    def rows(self, tipping_taus: Mapping[tuple[float, Pair], float]) -> Iterator[VerdictRow]:
        column = {pair: index for index, pair in enumerate(self.fitted.plan.estimable)}
        below, above = self._below(-self.edge), 1 - self._below(self.edge)
        for pair in self.fitted.plan.is_estimable:
            row = VerdictRow(self.family, self.threshold, *pair, "not-estimable")
            if (index := column.get(pair)) is not None:
                row = row._replace(
                    verdict=self.judgement.verdict[index],
                    changed_by=";".join(compress(self.analyses, self.judgement.changed_by[:, index])),
                    tipping_tau=tipping_taus.get((self.threshold, pair), math.nan),
                )
                row = self._graded(row, index, below[:, index], above[:, index]) if self.main else row
            yield row

    def _graded(self, row: VerdictRow, index: int, below: Floats, above: Floats) -> VerdictRow:
        standard = int(self.is_main.argmax()) if self.reference is None else self.reference
        lower, upper = self.intervals.lower[self.is_main, index], self.intervals.upper[self.is_main, index]
        beyond, reach = (below, upper) if self.intervals.median[standard, index] < 0 else (above, -lower)
        least = np.argmax(np.maximum(-lower, upper) if self.calls.call[standard, index] == BETWEEN else reach)
        row = row._replace(p_lowest=beyond.min(), p_highest=beyond.max(), least_favourable=self.main[least])
        if row.verdict not in ("sensitive", "too-close"):
            return row
        made = set(self.calls.call[self.is_main, index].tolist())
        possible = set(np.flatnonzero(self.calls.possible[:, self.is_main, index].any(axis=1)).tolist())
        tails = Tails(below, above, self._errors(-self.edge, index), self._errors(self.edge, index))
        return row._replace(degree=degree_of(made, possible, tails))

    def _below(self, edge: float) -> Floats:
        """(main prior, pair)"""
        members, positions = self.fitted.members, self.fitted.positions
        found = [members[name].effects_below(edge)[positions[name]] for name in self.main]
        return np.reshape(found, (len(self.main), len(self.fitted.plan.estimable)))

    def _errors(self, edge: float, index: int) -> Floats:
        members, positions = self.fitted.members, self.fitted.positions
        return np.array([members[name].error_below(edge, positions[name][index]) for name in self.main])


def _families(fitted: Fitted) -> Iterator[_Family]:
    return (_Family(fitted, *each) for each in product(fitted.plan.matrix.references, fitted.plan.thresholds))


def analyses_to_extend(fitted: Fitted) -> set[str]:
    """Those with a call so near a threshold that it leaves a verdict open."""
    return {
        analysis
        for each in _families(fitted)
        for analysis in compress(each.analyses, map(np.any, each.judgement.left_open_by))
    }


def verdict_rows(fitted: Fitted, tipping_taus: Mapping[tuple[float, Pair], float]) -> Iterator[VerdictRow]:
    for each in _families(fitted):
        yield from each.rows(tipping_taus if each.family == "cb" else {})
