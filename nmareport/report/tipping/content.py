"""The tipping points, with the least settled comparisons first."""

import math
from typing import NamedTuple

import pandas as pd

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.publish.drawing import Figure
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells
from nmareport.report.section import Content
from nmareport.report.sensitivity.grades import ALARMING, CHANGES, Grade, grade
from nmareport.report.sensitivity.words import call_words
from nmareport.report.tipping.figure import TauCurve, interval_against_tau
from nmareport.report.view import View, pair_of, versus
from nmareport.results.tipping import CurveRow, TippingRow
from nmareport.sequences import grouped

_MOST_PANELS, _PANELS_WITHOUT_CHANGE = 8, 4


class _Point(NamedTuple):
    pair: Pair
    grade: Grade
    row: TippingRow  # any of its rows
    p_beyond: dict[str, float]  # by analysis


def build(view: View) -> Content | None:
    by_point = grouped(view.rows(TippingRow), lambda row: (row.threshold, pair_of(row), row.tau))
    points = [
        _Point(
            view.oriented(pair),
            grade(view, "cb", pair, threshold),
            rows[0],
            {row.analysis: row.p_beyond for row in rows},
        )
        for (threshold, pair, _), rows in by_point.items()
    ]
    points.sort(key=lambda point: _urgency(view, point))
    figure = _figure(view, points)
    return Content({"points": _table(view, points)}, {"tipping": figure}) if figure or points else None


def _urgency(view: View, point: _Point) -> tuple[int, bool, float]:
    """Changes first, and then the tipping points that tau is likeliest to lie on either side of."""
    change = CHANGES.index(point.grade) if point.grade in CHANGES else len(CHANGES)
    return change, point.row.threshold != view.scale.null, min(abs(p - 0.5) for p in point.p_beyond.values())


def _table(view: View, points: list[_Point]) -> Table:
    def cells(point: _Point) -> Cells:
        row, shares = point.row, point.p_beyond.values()
        calls = (call if point.pair == pair_of(row) else view.turned(call) for call in (row.call_below, row.call_above))
        own = point.p_beyond.get(view.reference("cb"), math.nan)
        return [
            Cell(versus(point.pair), strong=point.grade in ALARMING),
            Cell(view.notation.sd(row.tau, row.mcse), row.tau),
            *([] if view.run.exact else [Cell(view.notation.sd(row.mcse), row.mcse)]),
            " → ".join(call_words(view, call, row.threshold) for call in calls),
            Cell(numbers.probability(own), own),
            Cell(numbers.span(numbers.probability(min(shares)), numbers.probability(max(shares))), max(shares)),
        ]

    columns = [
        Column("Comparison", "name"),
        Column("Tipping\u00a0τ"),
        *([] if view.run.exact else [Column("Monte Carlo error")]),
        Column("As τ grows, the interval", "text"),
        *(Column(heading, group="Probability that τ is larger") for heading in ("Reference", "All priors")),
    ]
    changing = sum(point.grade in CHANGES for point in points)
    return make_table(columns, map(cells, points), print_rows=min(30, max(8, changing)), total=len(points))


def _figure(view: View, points: list[_Point]) -> Figure:
    curves = {
        view.oriented(pair): _curve(rows, view.oriented(pair) != pair)
        for pair, rows in grouped(view.rows(CurveRow), pair_of).items()
    }
    if not curves:
        return []
    tipping = grouped(
        (point for point in points if point.pair in curves), lambda point: (point.pair, point.row.threshold)
    )
    tipped = {pair for pair, _ in tipping}
    untipped: dict[tuple[Pair, float], list[_Point]] = {
        (pair, view.scale.null): [] for pair in curves if pair not in tipped
    }
    changing = sum(found[0].grade in CHANGES for found in tipping.values())
    panels = [
        TauCurve(_title(view, pair, threshold), curves[pair], threshold, [point.row.tau for point in found])
        for (pair, threshold), found in (tipping | untipped).items()
    ]
    return interval_against_tau(
        view, panels[: _MOST_PANELS if changing > _PANELS_WITHOUT_CHANGE else _PANELS_WITHOUT_CHANGE]
    )


def _curve(rows: list[CurveRow], turned: bool) -> pd.DataFrame:
    curve = pd.DataFrame(rows)
    return curve.assign(median=-curve["median"], lower=-curve["upper"], upper=-curve["lower"]) if turned else curve


def _title(view: View, pair: Pair, threshold: float) -> str:
    return versus(pair) + ("" if threshold == view.scale.null else f", at {view.notation.threshold(threshold)}")
