"""Tau under each prior, and where the prior, more than the data, sets it."""

import math

from nmareport.priors.matrix import FLAT_TAU, NARROW_FLAT_TAU
from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, parameter_cell, prior_cell
from nmareport.report.heterogeneity.figure import tau_densities
from nmareport.report.heterogeneity.words import finding_words, median_range, tau_cautions
from nmareport.report.priors.words import scaling
from nmareport.report.section import Content
from nmareport.report.view import View, estimate_of
from nmareport.results import findings

_COLUMNS = [
    Column("Prior", "name"),
    Column("Prior 95% range"),
    Column("Posterior median (95% CrI)"),
    Column("Finding", "text"),
]


def build(view: View) -> Content | None:
    if not view.analyses("cb"):
        return None
    values = {
        "medians": median_range(view),
        "scaling": scaling(view),
        "taus": _taus(view),
        "limits": findings,
        "flat": view.label(FLAT_TAU),
        "narrow_flat": view.label(NARROW_FLAT_TAU) if NARROW_FLAT_TAU in view.fits else "",
    }
    return Content(values, {"tau": tau_densities(view)}, tau_cautions(view))


def _taus(view: View) -> Table:
    def cells(analysis: str) -> Cells:
        row, sd = view.parameters[analysis, "tau", ""], view.notation.sd
        usable = math.isfinite(row.prior_upper)
        return [
            prior_cell(view, analysis),
            Cell(
                numbers.span(sd(row.prior_lower), sd(row.prior_upper)) if usable else numbers.UNDEFINED, row.prior_upper
            ),
            parameter_cell(estimate_of(row), sd),
            finding_words(view, analysis, "tau"),
        ]

    return make_table(_COLUMNS, map(cells, view.analyses("cb")))
