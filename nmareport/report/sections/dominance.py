"""Where the prior, more than the data, sets the heterogeneity."""

import math
from collections.abc import Iterator

import pandas as pd

from nmareport.outcomes import scales
from nmareport.publish import numbers
from nmareport.publish.drawing import Figure
from nmareport.publish.drawing.style import PlottedPrior
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.figures.densities import arm_densities, tau_densities
from nmareport.report.sections import tipping
from nmareport.report.sections.content import Content, estimate_cell, prior_cell
from nmareport.report.view import View, estimate_of, rows
from nmareport.report.wording.dominance import correlation_note

_MOST_SDS = 22
_FINDINGS = {"prior-dominated": "dominated", "prior-bound": "at its limit", "prior-conflict": "in conflict"}


def build(view: View) -> Content:
    curves = dict(iter(view.results.densities.groupby(["analysis", "parameter", "treatment"], sort=False)))
    figures: dict[str, Figure] = {}
    cb = view.priors("cb") if "cb" in view.families else []
    if taus := {prior: curves[key] for prior in cb if (key := (prior.id, "tau", "")) in curves}:
        figures["tau"] = tau_densities(
            taus, {prior: view.parameter(prior.id, "tau").upper for prior in taus}, scales.ODDS_RATIO
        )

    ab = view.priors("ab") if "ab" in view.families else []

    def of(parameter: str, treatment: str) -> dict[PlottedPrior, pd.DataFrame]:
        return {prior: curves[key] for prior in ab if (key := (prior.id, parameter, treatment)) in curves}

    flagged = {row.treatment for code in _FINDINGS for row in view.findings(code, "sd")}
    names = [name for name in view.network.treatments if of("sd", name)]
    # Of a large network: the best-studied treatments, for contrast, and then those with a finding.
    kept = set(sorted(names, key=lambda name: name not in flagged and name not in names[:4])[:_MOST_SDS])
    panels = []
    for name in (*(name for name in names if name in kept), ""):
        if found := of("sd", name):
            reach = max(view.parameter(prior.id, "sd", name).upper for prior in found)
            panels.append((name or "Common SD", (0.0, min(5.0, 1.4 * reach)), found))
    if found := of("correlation", ""):
        panels.append(("Common correlation", (min(curve["value"].min() for curve in found.values()), 1.0), found))
    if panels:
        figures["sds"] = arm_densities(panels)

    tipping_points = tipping.build(view)
    values = {
        "taus": _taus(view, cb),
        "sds_left_out": len(names) - len(kept),
        "correlations": _correlations(view, ab),
        "correlation_note": correlation_note(view),
    }
    return Content(values | tipping_points.values, figures | tipping_points.figures)


def _finding_words(view: View, analysis: str, parameter: str) -> str:
    fired = (
        word
        for code, word in _FINDINGS.items()
        if any(row.analysis == analysis for row in view.findings(code, parameter))
    )
    return ", ".join(fired) or "none"


def _taus(view: View, priors: list[PlottedPrior]) -> Table:
    def lines() -> Iterator[list[Cell | str]]:
        found = {row.analysis: row for row in rows(view.results.parameters, parameter="tau")}
        for row in (found[prior.id] for prior in priors):
            usable = math.isfinite(row.prior_lower) and math.isfinite(row.prior_upper)
            prior_range = numbers.span(numbers.positive(row.prior_lower), numbers.positive(row.prior_upper))
            yield [
                prior_cell(view, row.analysis),
                Cell(prior_range if usable else numbers.UNDEFINED, row.prior_upper),
                estimate_cell(estimate_of(row), numbers.positive),
                _finding_words(view, row.analysis, "tau"),
            ]

    columns = [
        Column("Prior", "name"),
        Column("Prior 95% range"),
        Column("Posterior median (95% CrI)"),
        Column("Finding", "text"),
    ]
    return make_table(columns, lines())


def _correlations(view: View, priors: list[PlottedPrior]) -> Table:
    def between(low: float, high: float) -> str:
        return numbers.span(numbers.fixed(low), numbers.fixed(high))

    lines: list[list[Cell | str]] = []
    for prior in priors:
        if found := rows(view.results.parameters, analysis=prior.id, parameter="correlation"):
            medians = sorted(found, key=lambda row: row.median)
            low, high = (numbers.signed(row.median, row.mcse_median) for row in (medians[0], medians[-1]))
            widest = max(found, key=lambda row: row.upper - row.lower)
            lines.append(
                [
                    prior_cell(view, prior.id),
                    between(widest.prior_lower, widest.prior_upper),
                    numbers.span(low, high),
                    numbers.interval(estimate_of(widest), numbers.signed),
                    _finding_words(view, prior.id, "correlation"),
                ]
            )
    headings = ("Prior 95% range", "Posterior medians", "Widest 95% CrI")
    return make_table([Column("Prior", "name"), *map(Column, headings), Column("Finding", "text")], lines)
