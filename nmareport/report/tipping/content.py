"""The tipping points, with the least settled comparisons first."""

import math
from functools import partial
from typing import NamedTuple

import pandas as pd

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.publish.sections import Chart, Paragraph, Section
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, range_cell
from nmareport.report.sensitivity.grades import ALARMING, CHANGES, Grade, standings
from nmareport.report.sensitivity.sides import side_words
from nmareport.report.tipping.figure import TauCurve, interval_against_tau
from nmareport.report.view import View, pair_of, versus
from nmareport.results.calls import Side, opposite
from nmareport.results.tipping import CurveRow, TippingRow
from nmareport.sequences import grouped

_MOST_PANELS, _PANELS_WITHOUT_CHANGE = 8, 4
_LEAST_ROWS, _MOST_ROWS = 8, 30  # in the PDF


class _Point(NamedTuple):
    """A tipping point, for its pair the way round that the reader sees it."""

    pair: Pair
    threshold: float
    line: float  # on the additive scale
    grade: Grade  # at that line
    tau: float
    sides: list[Side]  # at smaller and at larger values of tau
    p_beyond: dict[str, float]  # by analysis


def build(view: View) -> Section | None:
    by_point = grouped(view.rows(TippingRow), lambda row: (row.threshold, pair_of(row), row.line, row.tau))
    points = sorted((_point(view, rows) for rows in by_point.values()), key=_urgency)
    panels = _panels(view, points)
    if not (points or panels):
        return None
    lines = f"{view.null} or a threshold" if view.clinical_thresholds else view.null
    introduction = Paragraph(
        "With τ held at a given value, a comparison’s interval does not depend on the prior for τ. A tipping point is "
        f"a value of τ at which that interval starts or stops including {lines}. A conclusion is at risk when the "
        "priors disagree about which side of a tipping point τ lies on.",
        not points and "No tipping point was found within the range of τ that the priors and the data allow.",
    )
    figure = Chart(
        "tipping",
        partial(interval_against_tau, view, panels),
        "The interval as a function of τ",
        "The line is the median and the band its 95% credible interval.",
        view.direction(),
        bool(points) and "A dashed line is a tipping point.",
        "The symbols along the foot are the posterior medians of τ under each prior.",
        len(points) > 1 and "The least settled comparisons come first.",
        alt="Estimates and their intervals against tau, with tipping points marked.",
    )
    blocks = [introduction, figure if panels else None, _table(view, points)]
    return Section("tipping", "Tipping points", blocks, appendix=True)


def _point(view: View, rows: list[TippingRow]) -> _Point:
    """Takes a point's rows, of which there is one for each analysis."""
    row = rows[0]
    pair = view.oriented(pair_of(row))
    turned = pair != pair_of(row)
    standing = standings(view, "cb", pair, row.threshold)[-1 if (row.line > view.scale.null) != turned else 0]
    sides = [opposite(side) if turned else side for side in (row.side_below, row.side_above)]
    p_beyond = {each.analysis: each.p_beyond for each in rows}
    return _Point(pair, row.threshold, standing.line, standing.grade, row.tau, sides, p_beyond)


def _urgency(point: _Point) -> tuple[bool, bool, bool, float]:
    """Sorts changes first, and then the tipping points that tau is likeliest to lie on either side of."""
    nearest_even = min(abs(p - 0.5) for p in point.p_beyond.values())
    return point.grade not in ALARMING, point.grade not in CHANGES, bool(point.line), nearest_even


def _table(view: View, points: list[_Point]) -> Table:
    reference = view.reference("cb")

    def cells(point: _Point) -> Cells:
        own = point.p_beyond.get(reference, math.nan)
        return [
            Cell(versus(point.pair), strong=point.grade in ALARMING),
            Cell(view.notation.sd(point.tau), point.tau, values={"": point.tau}),
            ", then ".join(side_words(view, side, point.line) for side in point.sides),
            Cell(numbers.probability(own), own, values={"": 100 * own}),
            range_cell([point.p_beyond[analysis] for analysis in view.main("cb")], numbers.probability, times=100),
        ]

    columns = [
        Column("Comparison", "name"),
        Column("Tipping\u00a0τ"),
        Column("As τ grows, the interval", "text"),
        *(Column(heading, group="Probability that τ is larger") for heading in ("Reference prior", "Across priors")),
    ]
    print_rows = min(_MOST_ROWS, max(_LEAST_ROWS, sum(point.grade in CHANGES for point in points)))
    return make_table(columns, map(cells, points), print_rows, len(points)).titled(
        "tipping",
        "Tipping points",
        any(point.grade in ALARMING for point in points) and "A conclusion that depends on the prior is in bold.",
        reference and f"The reference prior is {view.label(reference)}.",
        "Probabilities are posterior; tipping_points.csv has each prior’s.",
        rest="tipping_points.csv",
    )


def _panels(view: View, points: list[_Point]) -> list[TauCurve]:
    """Returns a panel for each comparison and threshold with a tipping point, and then for those without one."""
    curves = {
        view.oriented(pair): _curve(rows, view.oriented(pair) != pair)
        for pair, rows in grouped(view.rows(CurveRow), pair_of).items()
    }
    tipping = grouped((point for point in points if point.pair in curves), lambda point: (point.pair, point.threshold))
    changing = sum(found[0].grade in CHANGES for found in tipping.values())
    tipped = {pair for pair, _ in tipping}
    tipping |= {(pair, view.scale.null): [] for pair in view.pairs if pair in curves and pair not in tipped}
    panels = [
        TauCurve(_title(view, pair, threshold), curves[pair], threshold, [point.tau for point in found])
        for (pair, threshold), found in tipping.items()
    ]
    return panels[: _MOST_PANELS if changing > _PANELS_WITHOUT_CHANGE else _PANELS_WITHOUT_CHANGE]


def _curve(rows: list[CurveRow], turned: bool) -> pd.DataFrame:
    curve = pd.DataFrame(rows)
    return curve.assign(median=-curve["median"], lower=-curve["upper"], upper=-curve["lower"]) if turned else curve


def _title(view: View, pair: Pair, threshold: float) -> str:
    return versus(pair) + ("" if threshold == view.scale.null else f", at {view.notation.threshold(threshold)}")
