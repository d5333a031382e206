"""Absolute effects at a baseline risk."""

from typing import NamedTuple

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, dagger
from nmareport.report.view import View, pair_of
from nmareport.results.absolute import PER, AbsoluteRow
from nmareport.sequences import grouped


class Absolute(NamedTuple):
    primary: AbsoluteRow
    least_favourable: AbsoluteRow | None


def absolute_effects(view: View, pair: Pair) -> list[Absolute]:
    """One for each baseline risk; none unless the pair is against the reference treatment."""
    rows = [row for row in view.rows(AbsoluteRow) if (row.primary or row.least_favourable) and pair_of(row) == pair]
    least = {row.baseline_risk: row for row in rows if row.least_favourable}
    return [Absolute(row, least.get(row.baseline_risk)) for row in rows if row.primary]


def absolute_words(row: AbsoluteRow) -> str:
    """As in "12 fewer per 1,000 (20 fewer to 3 more)"."""
    return f"{_difference(row, row.difference)} per {PER:,} ({difference_interval(row)})"


def difference_words(row: AbsoluteRow) -> str:
    """As in "12 fewer (20 fewer to 3 more)", under a heading that says per how many."""
    return f"{_difference(row, row.difference)} ({difference_interval(row)})"


def difference_interval(row: AbsoluteRow) -> str:
    return f"{_difference(row, row.difference_lower)} to {_difference(row, row.difference_upper)}"


def baseline_words(row: AbsoluteRow) -> str:
    """As in "46 per 1,000 on VKAs (the median of its arms)"."""
    source = " (the median of its arms)" if row.baseline_source == "median" else ""
    return f"{_per_thousand(row, PER * row.baseline_risk)} per {PER:,} on {row.comparator}{source}"


def absolute_tables(view: View) -> list[tuple[str, Table]]:
    """Each with its baseline risk in words."""

    def cells(effect: Absolute) -> Cells:
        row, least = effect
        risk, lower, upper = (_per_thousand(row, each) for each in (row.risk, row.risk_lower, row.risk_upper))
        return [
            row.treatment + dagger(view, pair_of(row)),
            Cell(f"{risk} ({lower} to {upper})", row.risk),
            Cell(difference_words(row), row.difference),
            Cell(difference_interval(least), least.difference) if least else numbers.UNDEFINED,
        ]

    headings = (f"Risk per {PER:,} (95%\u00a0CrI)", f"Difference per {PER:,} (95%\u00a0CrI)", "Least favourable")
    columns = [Column("Treatment", "name"), *map(Column, headings)]
    effects = (effect for pair in view.against_reference for effect in absolute_effects(view, pair))
    by_baseline = grouped(effects, lambda effect: effect.primary.baseline_risk).values()
    return [(baseline_words(found[0].primary), make_table(columns, map(cells, found))) for found in by_baseline]


def _per_thousand(row: AbsoluteRow, value: float) -> str:
    """Whole numbers, unless the event is so rare that they would hide the effect. Nothing is rounded to zero."""
    return numbers.fixed(value, 0 if PER * row.baseline_risk >= 10 else 1, lines=[0])


def _difference(row: AbsoluteRow, value: float) -> str:
    return f"{_per_thousand(row, abs(value))} {'fewer' if value < 0 else 'more'}"
