"""The cells and headings that several sections' tables share."""

import math
from collections.abc import Collection
from dataclasses import replace

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate, Format
from nmareport.publish.tables import Cell, Picker, interval_values
from nmareport.report.view import MODELS, View
from nmareport.words import capitalised

Cells = list[Cell | str]


def effect_heading(view: View) -> str:
    return f"{capitalised(view.measure)} (95%\u00a0CrI)"


def estimate_values(view: View, estimate: Estimate, label: str = "") -> dict[str, float | str]:
    """An effect's median and interval on the reader's scale, as Excel and the downloads take them."""
    median, lower, upper = map(view.scale.natural, estimate[:3])
    return interval_values(median, lower, upper, label)


def estimate_cell(view: View, estimate: Estimate) -> Cell:
    return Cell(view.notation.estimate(estimate), estimate.median, values=estimate_values(view, estimate))


def interval_cell(view: View, estimate: Estimate) -> Cell:
    """An effect's interval without its median."""
    values = interval_values(None, view.scale.natural(estimate.lower), view.scale.natural(estimate.upper))
    return Cell(view.notation.interval(estimate), estimate.median, values=values)


def effect_cell(view: View, analysis: str, pair: Pair) -> Cell:
    """An estimate that is bold if its interval excludes no effect, with a dagger if it rests on the effect prior."""
    estimate = view.effect(analysis, pair)
    cell = estimate_cell(view, estimate)
    return replace(cell, text=cell.text + dagger(view, pair), strong=estimate.excludes_zero)


def dagger(view: View, pair: Pair) -> str:
    return "†" if frozenset(pair) in view.resting else ""


def parameter_cell(estimate: Estimate, form: Format, times: float = 1) -> Cell:
    """A median with its interval. `times` is 100 where `form` writes a share as a percentage."""
    median, lower, upper = (times * each for each in estimate[:3])
    return Cell(numbers.with_interval(estimate, form), estimate.median, values=interval_values(median, lower, upper))


def range_cell(values: Collection[float], form: Format, times: float = 1) -> Cell:
    """The lowest and the highest of some values, as in "96% to 98%". `times` is 100 for percentages."""
    low, high = min(values, default=math.nan), max(values, default=math.nan)
    return Cell(numbers.span(form(low), form(high)), low, values={"lowest": times * low, "highest": times * high})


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


def prior_choice(view: View) -> Picker:
    """The list from which a reader picks a prior. It starts at the primary prior, which must have a result."""
    return Picker("prior", "Prior", prior_options(view), view.run.primary)
