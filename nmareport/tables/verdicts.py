"""The tables `verdicts`, `calls`, `across_families` and `agreement`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from nmareport.priors.matrix import SAME_STRUCTURE
from nmareport.sensitivity.agreement import agreement
from nmareport.sensitivity.verdicts import CALLS, Calls, Verdicts, judge, make_calls
from nmareport.tables.fitted import Fitted
from nmareport.tables.frames import frame, numbers, pair_columns, schema

_PAIR = schema(threshold=float, treatment=str, comparator=str)
AGREEMENT = (
    schema("analysis reference", pairs=int)
    | numbers("r_median r_width median_difference median_limit_lower median_limit_upper")
    | numbers("width_difference width_limit_lower width_limit_upper width_ratio_median width_ratio_max")
    | schema(both_exclude=int, only_analysis_excludes=int, only_reference_excludes=int, neither_excludes=int)
    | schema(kappa=float, kappa_band=str)
)


@dataclass(frozen=True)
class _Judgement:
    family: str
    threshold: float
    analyses: list[str]
    calls: Calls
    verdicts: Verdicts


def _judgements(fitted: Fitted) -> Iterator[_Judgement]:
    for family, reference in fitted.matrix.references.items():
        analyses = list(fitted.family(family))
        intervals = fitted.intervals(analyses)
        for threshold in fitted.thresholds:
            calls = make_calls(intervals, threshold)
            row = analyses.index(reference) if reference in analyses else None
            verdicts = judge(calls, row, complete=analyses == fitted.matrix.ids(family))
            yield _Judgement(family, threshold, analyses, calls, verdicts)


def analyses_to_extend(fitted: Fitted) -> set[str]:
    """Those with a call so near a threshold that it leaves a verdict open."""
    return {
        analysis
        for each in _judgements(fitted)
        for analysis in compress(each.analyses, map(np.any, each.verdicts.left_open_by))
    }


def verdicts_table(fitted: Fitted, tipping_tau: dict[tuple[float, str, str], float]) -> pd.DataFrame:
    def block(each: _Judgement) -> dict[str, Any]:
        verdict = dict(zip(fitted.estimable, each.verdicts.verdict.tolist(), strict=True))
        changers = (";".join(compress(each.analyses, column)) for column in each.verdicts.changed_by.T)
        changed_by = dict(zip(fitted.estimable, changers, strict=True))
        tips = tipping_tau if each.family == "cb" else {}
        return {
            "family": each.family,
            "threshold": each.threshold,
            **pair_columns(fitted.pairs),
            "verdict": [verdict.get(pair, "not-estimable") for pair in fitted.pairs],
            "changed_by": [changed_by.get(pair, "") for pair in fitted.pairs],
            "tipping_tau": [tips.get((each.threshold, *pair), np.nan) for pair in fitted.pairs],
        }

    columns = schema("family") | _PAIR | schema("verdict changed_by", tipping_tau=float)
    return frame(columns, map(block, _judgements(fitted)))


def calls_table(fitted: Fitted) -> pd.DataFrame:
    names = pair_columns(fitted.estimable)
    return frame(
        schema("analysis family") | _PAIR | schema("call", firm=bool),
        (
            {"analysis": analysis, "family": each.family, "threshold": each.threshold, **names}
            | {"call": CALLS[each.calls.call[row]].tolist(), "firm": each.calls.firm[row]}
            for each in _judgements(fitted)
            for row, analysis in enumerate(each.analyses)
        ),
    )


def _across(fitted: Fitted) -> tuple[str, str] | None:
    """The arm-based analysis and the contrast-based one that have the same covariance structure."""
    both = (SAME_STRUCTURE, fitted.matrix.references.get("cb", ""))
    return both if all(analysis in fitted.members for analysis in both) else None


def across_families_table(fitted: Fitted) -> pd.DataFrame:
    both, blocks = _across(fitted), []
    for threshold in fitted.thresholds if both else ():
        calls = make_calls(fitted.intervals(list(both or ())), threshold)
        ab_call, cb_call = CALLS[calls.call]
        blocks.append(
            {"threshold": threshold, **pair_columns(fitted.estimable), "cb_call": cb_call.tolist()}
            | {"ab_call": ab_call.tolist(), "differs": (ab_call != cb_call) & calls.firm.all(axis=0)}
        )
    return frame(_PAIR | schema("cb_call ab_call", differs=bool), blocks)


def agreement_table(fitted: Fitted) -> pd.DataFrame:
    compared = [
        (analysis, reference)
        for family, reference in fitted.matrix.references.items()
        for analysis in fitted.family(family)
        if reference in fitted.members and analysis != reference
    ]
    blocks = []
    for analysis, reference in filter(None, [*compared, _across(fitted)]) if fitted.estimable else ():
        both = fitted.intervals([analysis, reference])
        ends = zip(both.median, both.lower, both.upper, strict=True)
        blocks.append({"analysis": analysis, "reference": reference, **agreement(next(ends), next(ends))})
    return frame(AGREEMENT, blocks)
