"""The cells and headings that several topics' tables share."""

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate, Format
from nmareport.publish.tables import Cell, Choice
from nmareport.report.view import MODELS, View
from nmareport.words import capitalised

Cells = list[Cell | str]


def effect_heading(view: View) -> str:
    return f"{capitalised(view.measure)} (95%\u00a0CrI)"


def estimate_cell(view: View, estimate: Estimate) -> Cell:
    return Cell(view.notation.estimate(estimate), estimate.median)


def effect_cell(view: View, analysis: str, pair: Pair) -> Cell:
    """Bold if the interval excludes the null, with a dagger if it rests on the effect prior."""
    estimate = view.effect(analysis, pair)
    return Cell(view.notation.estimate(estimate) + dagger(view, pair), estimate.median, estimate.excludes_zero)


def dagger(view: View, pair: Pair) -> str:
    return "†" if frozenset(pair) in view.resting else ""


def parameter_cell(estimate: Estimate, form: Format) -> Cell:
    return Cell(numbers.with_interval(estimate, form), estimate.median)


def count_cell(number: float) -> Cell:
    return Cell(numbers.whole(number), number)


def fixed_cell(value: float, decimals: int = 1) -> Cell:
    return Cell(numbers.fixed(value, decimals), value)


def prior_cell(view: View, analysis: str) -> Cell:
    return Cell(prior_name(view, analysis), strong=analysis in view.run.references.values())


def prior_name(view: View, analysis: str) -> str:
    return view.label(analysis) + (", extreme" if view.fits[analysis].stress_test else "")


def prior_options(view: View) -> dict[str, str]:
    """Every prior that has a result, with its model where that is not the leading one."""
    return {
        analysis: ("" if family == view.lead else f"{MODELS[family]}: ") + prior_name(view, analysis)
        for family in view.families
        for analysis in view.analyses(family)
    }


def prior_choice(view: View) -> Choice:
    """The reader's. It starts at the primary prior, which must have a result."""
    return Choice("prior", "Prior", prior_options(view), view.run.primary)
