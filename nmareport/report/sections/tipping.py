"""Tipping points, for the section on prior dominance."""

import pandas as pd

from nmareport.outcomes import scales
from nmareport.publish import numbers
from nmareport.publish.drawing import Figure
from nmareport.publish.tables import Cell, Column, make_table
from nmareport.report.figures.tipping import TauCurve, interval_against_tau
from nmareport.report.sections.content import Content
from nmareport.report.view import Pair, Row, View, pair_of, rows, versus
from nmareport.report.wording.verdicts import call_words, threshold_pair

_MOST_PANELS, _PANELS_WITHOUT_CHANGE = 8, 4
_URGENCY = {"sensitive": 0, "too-close": 1}

Points = dict[tuple[float, Pair, float], dict[str, Row]]  # threshold, pair, tau -> the row of each analysis


def build(view: View) -> Content:
    points: Points = {}
    for row in rows(view.results.tipping_points):
        points.setdefault((row.threshold, pair_of(row), row.tau), {})[row.analysis] = row
    reference = view.reference("cb")

    def urgency(key: tuple[float, Pair, float]) -> tuple[int, bool, float]:
        """Unsettled comparisons first, then the tipping points that tau is likeliest to lie on either side of."""
        threshold, pair, _ = key
        doubt = min(abs(row.p_beyond - 0.5) for row in points[key].values())
        return _URGENCY.get(view.verdicts("cb", threshold)[pair].verdict, 2), threshold != 1, doubt

    points = {key: points[key] for key in sorted(points, key=urgency)}

    def cells(key: tuple[float, Pair, float]) -> list[Cell | str]:
        threshold, pair, tau = key
        point = next(iter(points[key].values()))
        shares = [row.p_beyond for row in points[key].values()]
        own = points[key][reference].p_beyond if reference in points[key] else float("nan")
        return [
            Cell(versus(pair), strong=view.verdicts("cb", threshold)[pair].verdict == "sensitive"),
            Cell(numbers.positive(tau, point.mcse), tau),
            Cell(
                "<0.001" if point.mcse < 0.0005 else numbers.fixed(point.mcse, 3 if point.mcse < 0.0095 else 2),
                point.mcse,
            ),
            f"{call_words(point.call_below, threshold)} → {call_words(point.call_above, threshold)}",
            Cell(numbers.probability(own), own),
            Cell(numbers.span(numbers.probability(min(shares)), numbers.probability(max(shares))), max(shares)),
        ]

    columns = [
        Column("Comparison", "name"),
        Column("Tipping\u00a0τ"),
        Column("Error"),
        Column("As τ grows, the interval", "text"),
        Column("Reference", group="Probability that τ is larger"),
        Column("All priors", group="Probability that τ is larger"),
    ]
    unsettled = sum(urgency(key)[0] < 2 for key in points)
    table = make_table(columns, map(cells, points), print_rows=min(30, max(8, unsettled)), total=len(points))
    figure = _figure(view, points)
    return Content({"tipping_points": table}, {"tipping": figure} if figure else {})


def _title(pair: Pair, threshold: float) -> str:
    return versus(pair) + ("" if threshold == 1 else f", at {threshold_pair(threshold, 'and')}")


def _figure(view: View, points: Points) -> Figure:
    priors = view.priors("cb") if "cb" in view.families else []
    curves: dict[Pair, pd.DataFrame] = dict(
        iter(view.results.tau_curves.groupby(["treatment", "comparator"], sort=False))
    )
    if not (priors and curves):
        return []
    tipping = list(dict.fromkeys((threshold, pair) for threshold, pair, _ in points if pair in curves))
    unsettled = [key for key in tipping if view.verdicts("cb", key[0])[key[1]].verdict in _URGENCY]
    tipped = {pair for _, pair in tipping}
    chosen = [*tipping, *((1.0, pair) for pair in curves if pair not in tipped)][
        : _MOST_PANELS if len(unsettled) > _PANELS_WITHOUT_CHANGE else _PANELS_WITHOUT_CHANGE
    ]
    panels = [
        TauCurve(
            _title(pair, threshold), curves[pair], threshold, [key[2] for key in points if key[:2] == (threshold, pair)]
        )
        for threshold, pair in chosen
    ]
    taus = {prior: view.parameter(prior.id, "tau") for prior in priors}
    reach = max(
        taus[next((prior for prior in priors if prior.is_reference), priors[0])].upper,
        1.15 * max(tau.median for tau in taus.values()),
    )
    return interval_against_tau(panels, {prior: tau.median for prior, tau in taus.items()}, reach, scales.ODDS_RATIO)
