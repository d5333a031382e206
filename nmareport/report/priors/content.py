"""The models, and the exact prior of every analysis."""

from nmareport.priors.empirical import empirical_table
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.cells import Cells
from nmareport.report.priors import words
from nmareport.report.section import Content
from nmareport.report.view import View
from nmareport.results.fits import FitRow

_COLUMNS = [
    Column("Analysis", "name"),
    Column("Prior", "text"),
    Column("Role", "text"),
    Column("Id in the tables", "id"),
]


def build(view: View) -> Content:
    def cells(fit: FitRow) -> Cells:
        role = fit.role if fit.role != "matrix" else "stress test" if fit.stress_test else "main"
        label = Cell(fit.label, strong=fit.analysis in view.run.references.values())
        return [label, words.typeset(fit.prior), role, fit.analysis]

    empirical = empirical_table(view.scale).id
    values = {
        "exact": make_table(_COLUMNS, map(cells, view.fits.values())),
        "effect_prior": words.effect_prior(view),
        "scaling": words.scaling(view),
        "empirical": view.label(empirical) if empirical in view.fits else "",
        "origin": words.empirical_origin(view.settings),
        "borrowing": words.borrowing(view.scale),
    }
    return Content(values)
