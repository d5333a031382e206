"""The table `findings`: warnings about priors and fits. Its rules compare intervals, by limits of our own."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.posterior import Absent, converged
from nmareport.priors.matrix import FLAT_COVARIANCE, FLAT_TAU, INVERSE_WISHART, NARROW_FLAT_TAU
from nmareport.results.comparisons import ComparisonRow
from nmareport.results.fits import FitRow
from nmareport.results.fitted import Fitted
from nmareport.results.messages import Messages
from nmareport.results.parameters import ParameterRow
from nmareport.sampling.model import Label

Code = Literal[
    "not-converged",
    "not-estimable",
    "prior-dominated",
    "prior-bound",
    "prior-conflict",
    "prior-floor",
    "width-sensitive",
]
DOMINATED_WIDTH_SHARE = 0.5
DOMINATED_END_RATIO = 4
BOUND_SHARE = 0.9
FLOOR_SHARE = 0.25
SENSITIVE_WIDTH_RATIO = 1.5


class FindingRow(NamedTuple):
    code: Code
    analysis: str
    parameter: str  # or a measure, or a comparison's evidence
    treatment: str
    comparator: str
    value: float
    message: str


def finding_rows(
    fitted: Fitted, fits: Sequence[FitRow], comparisons: Sequence[ComparisonRow], parameters: Sequence[ParameterRow]
) -> Iterator[FindingRow]:
    messages = Messages(fitted.plan, fits)
    for fit in fits:
        if isinstance(absent := fitted.posteriors[fit.analysis], Absent):
            yield FindingRow("not-converged", fit.analysis, "", "", "", math.nan, messages.absent(fit.analysis, absent))
    for pair in comparisons:
        if not pair.estimable:
            message = messages.not_estimable(pair)
            yield FindingRow("not-estimable", "", pair.evidence, pair.treatment, pair.comparator, math.nan, message)
    rules = _ParameterRules(fitted, parameters, messages)
    for row in parameters:
        if row.analysis in fitted.members and row.parameter != "risk":
            yield from filter(None, (rules.dominated(row), rules.bound(row), rules.conflict(row), rules.floor(row)))
    yield from _width_sensitive(fitted, messages)


class _ParameterRules:
    def __init__(self, fitted: Fitted, parameters: Sequence[ParameterRow], messages: Messages) -> None:
        self.priors, self.messages = fitted.plan.matrix.by_id, messages
        self.flat_posterior = converged(fitted.posteriors, [FLAT_TAU]).get(FLAT_TAU)
        self.rows = {(row.analysis, row.parameter, row.treatment): row for row in parameters if not row.comparator}

    def dominated(self, row: ParameterRow) -> FindingRow | None:
        """Finds a posterior nearly as wide as its prior. An endlessly wide prior is judged by uniform(0, 2)."""
        judged = self.rows.get((NARROW_FLAT_TAU, "tau", "")) if math.isnan(row.prior_upper) else row
        if judged is None:
            return None
        share = (judged.upper - judged.lower) / (judged.prior_upper - judged.prior_lower)
        # A narrow informative prior leaves a wide share too, so a scale must also be poorly determined.
        poorly_determined = row.parameter == "correlation" or judged.upper > DOMINATED_END_RATIO * judged.lower
        if share < DOMINATED_WIDTH_SHARE or not poorly_determined:
            return None
        return _finding("prior-dominated", row, share, self.messages.dominated(row, judged, share))

    def bound(self, row: ParameterRow) -> FindingRow | None:
        limit = self._limit_reached(row)
        return _finding("prior-bound", row, row.upper, self.messages.bound(row, limit)) if limit else None

    def conflict(self, row: ParameterRow) -> FindingRow | None:
        """Finds a median outside the flat prior's interval. An end at that prior's own limit rules nothing out."""
        benchmark = FLAT_COVARIANCE if row.analysis == INVERSE_WISHART else FLAT_TAU
        flat = self.rows.get((benchmark, row.parameter, row.treatment if row.parameter == "sd" else ""))
        if flat is None or flat.lower <= row.median <= (math.inf if self._limit_reached(flat) else flat.upper):
            return None
        return _finding("prior-conflict", row, row.median, self.messages.conflict(row, flat))

    def floor(self, row: ParameterRow) -> FindingRow | None:
        """Finds an inverse-gamma prior that rules out low values of tau which the data allow.

        The flat prior cannot judge that when it reaches its own limit, since it then overstates the low values' share.
        """
        if self.flat_posterior is None or self.priors[row.analysis].prior_family != "inverse-gamma":
            return None
        if self._limit_reached(self.rows[FLAT_TAU, "tau", ""]):
            return None
        share = self.flat_posterior.tau_below(row.lower)
        return _finding("prior-floor", row, share, self.messages.floor(row, share)) if share > FLOOR_SHARE else None

    def _limit_reached(self, row: ParameterRow) -> float | None:
        limit = None if row.parameter == "correlation" else self.priors[row.analysis].of_one_sd.upper_limit
        return limit if limit and row.upper > BOUND_SHARE * limit else None


def _finding(code: Code, row: ParameterRow, value: float, message: str) -> FindingRow:
    return FindingRow(code, row.analysis, row.parameter, row.treatment, row.comparator, value, message)


def _width_sensitive(fitted: Fitted, messages: Messages) -> Iterator[FindingRow]:
    def among(analyses: list[str], parameter: str, labels: Sequence[Label], widths: Floats) -> Iterator[FindingRow]:
        for label, each in zip(labels, widths.T, strict=True):
            if (ratio := each.max() / each.min()) >= SENSITIVE_WIDTH_RATIO:
                widest, narrowest = analyses[each.argmax()], analyses[each.argmin()]
                message = messages.width(label, widest, narrowest, ratio)
                yield FindingRow("width-sensitive", widest, parameter, *label, ratio, message)

    for family in fitted.plan.matrix.references:
        analyses = list(posteriors := fitted.family(family))
        if len(analyses) < 2:
            continue
        yield from among(analyses, fitted.plan.scale.measure, fitted.plan.estimable, fitted.intervals(analyses).width)
        if labels := posteriors[analyses[0]].labels("risk"):
            risks = [posterior.summary("risk") for posterior in posteriors.values()]
            yield from among(analyses, "risk", labels, np.array([risk.upper - risk.lower for risk in risks]))
