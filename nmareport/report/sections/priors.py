"""The exact prior of every analysis."""

from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.sections.content import Content, prior_cell
from nmareport.report.view import View
from nmareport.report.wording.priors import effect_prior, turner_cell, typeset

_ROLES = {"matrix": "verdicts", "check": "check", "benchmark": "benchmark"}


def build(view: View) -> Content:
    lines: list[list[Cell | str]] = [
        [prior_cell(view, fit.analysis), typeset(fit.prior), _ROLES[fit.role], fit.analysis]
        for fit in view.fits.values()
    ]
    columns = [
        Column("Analysis", "name"),
        Column("Prior", "text"),
        Column("Used for", "text"),
        Column("Id in the tables", "id"),
    ]
    values = {
        "exact": make_table(columns, lines),
        "effect_prior": effect_prior(view),
        "turner_cell": turner_cell(view) if "cb-turner" in view.fits else "",
    }
    return Content(values)
