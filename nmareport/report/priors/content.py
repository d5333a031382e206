"""The models, and the exact prior of every analysis."""

from nmareport.priors.empirical import empirical_table
from nmareport.publish.sections import Paragraph, Section, Strong
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells
from nmareport.report.priors import words
from nmareport.report.view import View
from nmareport.results.fits import FitRow
from nmareport.words import capitalised

_COLUMNS = [
    Column("Analysis", "name"),
    Column("Prior", "text"),
    Column("Role", "text"),
    Column("Id in the tables", "id"),
]


def build(view: View) -> Section:
    return Section("priors", "Models and priors", _contrast_based(view), _arm_based(view), _table(view), appendix=True)


def _contrast_based(view: View) -> list[Paragraph]:
    model = Paragraph(
        "In the",
        Strong("contrast-based model"),
        f"({view.run.likelihood}), each trial has its own baseline, under a flat or vague prior. Its "
        f"{view.scale.additive_name}s are normal around consistent means, with one SD, τ; those of a multi-arm trial "
        f"have correlation ½. In fitting it, {words.effect_prior(view)}",
        capitalised(words.scaling(view)),
    )
    empirical, borrowed = empirical_table(view.scale).id, words.borrowing(view.scale)
    if empirical not in view.fits:
        return [model]
    origin = Paragraph(
        f"{view.label(empirical)} comes from {words.empirical_origin(view.settings, view.scale)}.",
        borrowed and f"The empirical priors were {borrowed}.",
        words.corrections(view.fits.values()),
    )
    return [model, origin]


def _arm_based(view: View) -> Paragraph:
    if "ab" in view.families:
        return Paragraph(
            "In the",
            Strong("arm-based model"),
            ", a trial’s linear predictors for the T treatments are multivariate normal, with a mean for each "
            "treatment and covariance matrix Σ.",
        )
    why = "was not fitted" if view.run.has_arm_based_model else "does not apply to these data in this measure"
    return Paragraph(f"The arm-based model {why}.")


def _table(view: View) -> Table:
    def cells(fit: FitRow) -> Cells:
        role = fit.role if fit.role != "matrix" else "extreme" if fit.stress_test else "compared"
        label = Cell(fit.label, strong=fit.analysis in view.run.references.values())
        return [label, words.typeset(fit.prior), role, fit.analysis]

    return make_table(_COLUMNS, map(cells, view.fits.values())).titled(
        "priors",
        "The exact prior of each analysis",
        "Each model’s reference prior is in bold.",
        any(fit.stress_test for fit in view.fits.values())
        and "Which priors count as extreme was fixed before any data were seen.",
        "Checks and benchmarks test the model or another prior, and are not among the priors that are compared.",
    )
