"""The table `findings`: each rule of sensitivity/dominance.py applied, with a sentence for each hit."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nmareport.models.posterior import Absent
from nmareport.priors.matrix import FLAT_COVARIANCE, FLAT_TAU, NARROW_FLAT_TAU
from nmareport.sensitivity import dominance
from nmareport.tables.fitted import Fitted
from nmareport.tables.frames import frame, schema
from nmareport.tables.messages import Messages

Finding = dict[str, Any]
_KEYS = ["analysis", "parameter", "treatment", "comparator"]


def findings_table(fitted: Fitted, parameters: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    network = fitted.network
    messages = Messages(
        labels=dict(zip(fits["analysis"], fits["label"], strict=True)),
        informative={prior.id for prior in fitted.matrix.priors if prior.prior_family in ("turner", "own")},
        trials=Counter(arm.treatment for arm in network.arms) + Counter({"": len(network.studies)}),
    )
    findings = [
        *_not_converged(fitted, messages),
        *_not_estimable(fitted, messages),
        *_about_parameters(fitted, parameters, messages),
        *_width_sensitive(fitted, messages),
    ]
    return frame(schema(f"code {' '.join(_KEYS)}", value=float, message=str), findings)


def _not_converged(fitted: Fitted, messages: Messages) -> Iterator[Finding]:
    for analysis in messages.labels:
        if isinstance(outcome := fitted.outcomes[analysis], Absent):
            yield {"code": "not-converged", "analysis": analysis, "message": messages.absent(analysis, outcome)}


def _not_estimable(fitted: Fitted, messages: Messages) -> Iterator[Finding]:
    for pair, estimable in zip(fitted.comparisons, fitted.is_estimable, strict=True):
        if not estimable:
            where = {"parameter": pair.evidence, "treatment": pair.treatment, "comparator": pair.comparator}
            yield {"code": "not-estimable", **where, "message": messages.not_estimable(pair)}


def _about_parameters(fitted: Fitted, parameters: pd.DataFrame, messages: Messages) -> Iterator[Finding]:
    table = parameters[parameters["parameter"] != "risk"]
    rows = list(table.itertuples(index=False))
    position = {tuple(key): index for index, key in enumerate(table[_KEYS].to_numpy().tolist())}

    def column(name: str) -> Any:
        """With a last value, undefined, for a benchmark that failed."""
        return np.append(table[name].to_numpy(), np.nan)

    def flat_benchmark(row: Any) -> int:
        if row.analysis == "ab-iw":
            whose = (row.treatment, "") if row.parameter == "sd" else ("", "")
            return position.get((FLAT_COVARIANCE, row.parameter, *whose), -1)
        return position.get((FLAT_TAU, row.parameter, "", ""), -1)

    lower, upper, median = column("lower"), column("upper"), column("median")
    share = dominance.width_share(lower, upper, column("prior_lower"), column("prior_upper"))
    stand_in = position.get((NARROW_FLAT_TAU, "tau", "", ""), -1)
    judged = np.array([stand_in if np.isnan(row.prior_upper) else i for i, row in enumerate(rows)], dtype=int)
    is_scale = (table["parameter"] != "correlation").to_numpy()
    dominated = dominance.dominated(share[judged], lower[judged], upper[judged], is_scale)
    limits = {name: prior.upper_limit for name, prior in fitted.matrix.by_id.items()}
    limit = np.array([limits.get(row.analysis) for row in rows], dtype=float)
    bound = dominance.bound(upper[:-1], limit) & is_scale
    flat = np.array([flat_benchmark(row) for row in rows], dtype=int)
    conflicting = dominance.conflicting(median[:-1], lower[flat], upper[flat])

    for i, row in enumerate(rows):
        if row.analysis not in fitted.members:
            continue
        where = {key: getattr(row, key) for key in _KEYS}
        if dominated[i]:
            message = messages.dominated(row, rows[judged[i]], share[judged[i]])
            yield {"code": "prior-dominated", **where, "value": share[judged[i]], "message": message}
        if bound[i]:
            yield {"code": "prior-bound", **where, "value": row.upper, "message": messages.bound(row, limit[i])}
        if conflicting[i]:
            message = messages.conflict(row, rows[flat[i]])
            yield {"code": "prior-conflict", **where, "value": row.median, "message": message}


def _width_sensitive(fitted: Fitted, messages: Messages) -> Iterator[Finding]:
    for family in fitted.matrix.references:
        posteriors = fitted.family(family)
        analyses = list(posteriors)
        measured = [("log_or", fitted.estimable, fitted.intervals(analyses).width)]
        if family == "ab" and analyses:
            risks = [posterior.summary("risk") for posterior in posteriors.values()]
            widths = np.array([risk.upper - risk.lower for risk in risks])
            measured.append(("risk", posteriors[analyses[0]].labels("risk"), widths))
        for parameter, labels, widths in measured:
            for index, widest, narrowest, ratio in dominance.width_sensitive(widths):
                where = dict(zip(_KEYS, (analyses[widest], parameter, *labels[index]), strict=True))
                message = messages.width(labels[index], analyses[widest], analyses[narrowest], ratio)
                yield {"code": "width-sensitive", **where, "value": ratio, "message": message}
