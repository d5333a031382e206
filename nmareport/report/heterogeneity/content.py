"""Tau under each prior, and where the prior, more than the data, sets it."""

import math
from functools import partial

from nmareport.priors.matrix import FLAT_TAU, NARROW_FLAT_TAU
from nmareport.publish import numbers
from nmareport.publish.sections import Cautions, Chart, Paragraph, Section
from nmareport.publish.tables import Column, Table, make_table
from nmareport.report.cells import Cells, parameter_cell, prior_cell, range_cell
from nmareport.report.heterogeneity.figure import tau_densities
from nmareport.report.heterogeneity.words import finding_words, median_range, tau_cautions
from nmareport.report.priors.words import scaling
from nmareport.report.view import View, estimate_of
from nmareport.results import findings

_COLUMNS = [
    Column("Prior", "name"),
    Column("Prior 95% range"),
    Column("Posterior median (95% CrI)"),
    Column("Finding", "text"),
]


def build(view: View) -> Section | None:
    if not view.analyses("cb"):
        return None
    cautions = tau_cautions(view)
    introduction = Paragraph(
        f"In the contrast-based model, the trials’ true {view.scale.additive_name}s differ with a standard deviation, "
        "τ.",
        "With few trials, the prior can decide how large it is.",
        len(view.main("cb")) > 1 and f"Over the {len(view.main('cb'))} priors, its median is {median_range(view)}.",
        not cautions and "No prior dominates τ, caps it or conflicts with the data.",
    )
    densities = Chart(
        "tau",
        partial(tau_densities, view),
        "Prior and posterior of τ",
        "The dashed line is the prior and the filled curve the posterior. Where the posteriors look alike whatever the "
        "prior, the data determine τ; where each follows its prior, they do not. The panels’ axes may differ.",
        alt="For each prior, the prior and posterior density of tau. The table of tau has their intervals.",
    )
    return Section("heterogeneity", "Heterogeneity", introduction, Cautions(cautions), _taus(view), densities)


def _taus(view: View) -> Table:
    def cells(analysis: str) -> Cells:
        row, sd = view.parameters[analysis, "tau", ""], view.notation.sd
        return [
            prior_cell(view, analysis),
            range_cell([row.prior_lower, row.prior_upper] if math.isfinite(row.prior_upper) else [], sd),
            parameter_cell(estimate_of(row), sd),
            finding_words(view, analysis, "tau"),
        ]

    flat, percent = view.label(FLAT_TAU), numbers.probability
    stand_in = (
        NARROW_FLAT_TAU in view.fits and f" (a prior with no usable range is judged by {view.label(NARROW_FLAT_TAU)})"
    )
    return make_table(_COLUMNS, map(cells, view.analyses("cb"))).titled(
        "tau",
        "The between-trial SD, τ, under each prior",
        scaling(view)
        and f"τ is in {view.unit or 'the outcome’s units'}, but the priors’ names are not: {scaling(view)}",
        f"Dominated: the posterior interval is at least {percent(findings.DOMINATED_WIDTH_SHARE)} as wide as the "
        f"prior’s, and its ends are over {findings.DOMINATED_END_RATIO}-fold apart{stand_in or ''}.",
        f"At its limit: it passes {percent(findings.BOUND_SHARE)} of a uniform prior’s upper end.",
        f"In conflict: the median lies outside the interval under {flat}.",
        f"Floor: over {percent(findings.FLOOR_SHARE)} of the posterior under {flat} lies below an inverse-gamma "
        "prior’s interval. The cut-offs are nmareport’s own.",
    )
