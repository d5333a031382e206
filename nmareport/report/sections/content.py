"""What a section hands to its template, and the cells that several sections' tables share."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from nmareport.publish import numbers
from nmareport.publish.drawing import Figure
from nmareport.publish.numbers import Estimate, Format
from nmareport.publish.tables import Cell
from nmareport.report.view import Pair, View

ODDS_RATIO = "Odds ratio (95%\u00a0CrI)"


@dataclass(frozen=True)
class Content:
    """`values` are the template's variables. `attached` are tables for the PDF to carry, beyond the exported ones."""

    values: dict[str, Any] = field(default_factory=dict)
    figures: dict[str, Figure] = field(default_factory=dict)
    attached: dict[str, pd.DataFrame] = field(default_factory=dict)


def estimate_cell(estimate: Estimate, form: Format = numbers.ratio) -> Cell:
    return Cell(numbers.with_interval(estimate, form), estimate.median)


def odds_ratio_cell(view: View, pair: Pair) -> Cell:
    """Under the primary prior: bold if the interval excludes 1, with a dagger if it rests on the effect prior."""
    estimate = view.effect(view.run.primary, pair)
    resting = estimate.defined and view.comparison(pair).evidence != "estimable"
    return Cell(numbers.with_interval(estimate) + "†" * resting, estimate.median, strong=estimate.excludes_zero)


def count_cell(number: float) -> Cell:
    return Cell(numbers.whole(number), number)


def fixed_cell(value: float, decimals: int = 1) -> Cell:
    return Cell(numbers.fixed(value, decimals), value)


def prior_cell(view: View, analysis: str) -> Cell:
    return Cell(view.label(analysis), strong=analysis in view.run.references.values())
