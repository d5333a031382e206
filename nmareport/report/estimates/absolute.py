"""Absolute effects at a baseline risk."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from nmareport.network.estimability import Pair
from nmareport.outcomes.scales import RISK_RATIO
from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, Table, interval_values, make_table
from nmareport.report.cells import Cells, dagger
from nmareport.report.view import View, pair_of
from nmareport.results.absolute import PER, AbsoluteRow
from nmareport.sequences import grouped

PAST_CERTAINTY = (
    "“Past 100%” means that an end of the interval, applied to that baseline, would give a risk above 100%. The ratio "
    "cannot hold at so high a risk, so no absolute effect is given."
)
_NONE = Cell("past 100%", tone="quiet", values=interval_values(math.nan, math.nan, math.nan))


class Absolute(NamedTuple):
    """One comparison at one baseline risk, under the contrast-based reference prior and under the most cautious."""

    primary: AbsoluteRow
    most_cautious: AbsoluteRow | None


def is_possible(view: View, row: AbsoluteRow) -> bool:
    """Whether the risk stays below 100%. Where it does not, today's results have no number and older ones have 100%."""
    return row.risk_upper < PER or view.scale.measure != RISK_RATIO.measure


def all_absolute(view: View) -> dict[float, dict[Pair, Absolute]]:
    """Returns the effects against the reference treatment by their baseline risks, whether possible or not."""
    rows = view.rows(AbsoluteRow)
    cautious = {(row.baseline_risk, pair_of(row)): row for row in rows if row.least_favourable}
    return {
        baseline: {pair_of(row): Absolute(row, cautious.get((baseline, pair_of(row)))) for row in found}
        for baseline, found in grouped((row for row in rows if row.primary), lambda row: row.baseline_risk).items()
    }


def absolute_effects(view: View, pair: Pair) -> list[Absolute]:
    """Returns a pair's effect at each baseline risk at which it is possible. Only pairs with the reference have any."""
    return [
        Absolute(row, cautious if cautious and is_possible(view, cautious) else None)
        for row, cautious in (found[pair] for found in all_absolute(view).values() if pair in found)
        if is_possible(view, row)
    ]


def absolute_words(row: AbsoluteRow) -> str:
    """Gives the difference for a sentence, as in "12 fewer per 1,000 (20 fewer to 3 more)"."""
    return f"{_difference(row, row.difference)} per {PER:,} ({difference_interval(row)})"


def difference_words(row: AbsoluteRow) -> str:
    """Gives the difference under a heading that says per how many, as in "12 fewer (20 fewer to 3 more)"."""
    return f"{_difference(row, row.difference)} ({difference_interval(row)})"


def difference_interval(row: AbsoluteRow) -> str:
    return f"{_difference(row, row.difference_lower)} to {_difference(row, row.difference_upper)}"


def difference_cell(view: View, row: AbsoluteRow, stacked: bool = False) -> Cell:
    """Gives the difference with its interval, which is on a second line if `stacked`."""
    if not is_possible(view, row):
        return _NONE
    values = interval_values(row.difference, row.difference_lower, row.difference_upper)
    if not stacked:
        return Cell(difference_words(row), row.difference, values=values)
    text = _difference(row, row.difference)
    return Cell(text, row.difference, below=difference_interval(row), below_label="95% CrI", values=values)


def baseline_words(row: AbsoluteRow) -> str:
    """Gives the baseline risk, as in "46 per 1,000 on VKAs (the median of its arms)"."""
    source = " (the median of its arms)" if row.baseline_source == "median" else ""
    return f"{_per_thousand(row, PER * row.baseline_risk)} per {PER:,} on {row.comparator}{source}"


def absolute_tables(view: View) -> Iterator[Table]:
    """Yields a table for each baseline risk."""
    headings = (f"Risk per {PER:,} (95%\u00a0CrI)", f"Difference per {PER:,} (95%\u00a0CrI)", "Most cautious")
    columns = [Column("Treatment", "name"), *map(Column, headings)]
    for number, found in enumerate(all_absolute(view).values(), 1):
        effects = [found[pair] for pair in view.against_reference if pair in found]
        first = effects[0].primary
        yield make_table(columns, (_cells(view, *effect) for effect in effects)).titled(
            "absolute" if number == 1 else f"absolute-{number}",
            f"Absolute effects at a risk of {baseline_words(first)}",
            f"From the contrast-based model under {view.label(first.analysis)}. The baseline risk is taken as known"
            + ("." if first.baseline_source == "given" else ", and may differ for other patients or other follow-up."),
            "The last column is the difference’s interval under the prior that takes it furthest the other way.",
            any(row and not is_possible(view, row) for effect in effects for row in effect) and PAST_CERTAINTY,
            view.dagger_note,
            rest="absolute.csv",
        )


def _cells(view: View, row: AbsoluteRow, cautious: AbsoluteRow | None) -> Cells:
    risks = row.risk, row.risk_lower, row.risk_upper
    risk = Cell("{} ({} to {})".format(*(_per_thousand(row, each) for each in risks)), values=interval_values(*risks))
    if cautious and is_possible(view, cautious):
        ends = interval_values(None, cautious.difference_lower, cautious.difference_upper)
        last = Cell(difference_interval(cautious), cautious.difference, values=ends)
    else:
        text = _NONE.text if cautious else numbers.UNDEFINED
        last = Cell(text, tone="quiet", values=interval_values(None, math.nan, math.nan))
    name = row.treatment + dagger(view, pair_of(row))
    return [name, risk if is_possible(view, row) else _NONE, difference_cell(view, row), last]


def _per_thousand(row: AbsoluteRow, value: float) -> str:
    """Writes whole numbers, unless the event is so rare that they would hide the effect. Nothing is rounded to zero."""
    return numbers.fixed(value, 0 if PER * row.baseline_risk >= 10 else 1, lines=[0])


def _difference(row: AbsoluteRow, value: float) -> str:
    return f"{_per_thousand(row, abs(value))} {'fewer' if value < 0 else 'more'}"
