"""The primary analysis by itself: league table, prediction intervals and ranks."""

import math
from collections.abc import Iterator
from itertools import pairwise

from nmareport.publish import numbers
from nmareport.publish.drawing import Figure
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.publish.widths import TEXT_WIDTH, cell_width, narrowest_width
from nmareport.report.figures.ranks import MOST_ANNOTATED, rank_plot
from nmareport.report.sections.content import ODDS_RATIO, Content, count_cell, odds_ratio_cell
from nmareport.report.view import Pair, View, rows
from nmareport.report.wording.ranks import leader_sentences, rank_order
from nmareport.report.wording.verdicts import VERDICTS

_LEAGUE_COLUMNS, _WHOLE_LEAGUE_UP_TO = 7, 50
_NAMES_WIDTH, _ESTIMATE_WIDTH = 36.0, 18.0  # mm


def build(view: View) -> Content:
    if not view.primary.converged:
        return Content()
    primary = view.run.primary
    predicted = view.effects(primary, "predicted_log_or")
    excluding = [pair for pair, estimate in view.effects(primary).items() if estimate.excludes_zero]
    ranked = set(view.results.ranks["treatment"])
    values = {
        "tau": view.parameter(primary, "tau"),
        "league": list(_league(view)),
        "whole_league": len(view.network.treatments) <= _WHOLE_LEAGUE_UP_TO,
        "excluding": len(excluding),
        "predicted_excluding": sum(predicted[pair].excludes_zero for pair in excluding) if predicted else None,
        "against_reference": _against_reference(view),
        "ranks_annotated": len(ranked) <= MOST_ANNOTATED,
        "rank_order": rank_order(view),
        "leaders": [sentence for family in view.families for sentence in leader_sentences(view, family)],
        "unranked": [name for name in view.network.treatments if name not in ranked] if ranked else [],
    }
    return Content(values, {"ranks": _rank_figure(view)} if len(view.results.rank_probabilities) else {})


def _league(view: View) -> Iterator[Table]:
    """The lower triangle, in blocks of columns: a table wider than the page would be clipped without a word."""
    names = view.network.treatments
    comparators = len(names) - 1 if len(names) <= _WHOLE_LEAGUE_UP_TO else _LEAGUE_COLUMNS
    room = TEXT_WIDTH - min(_NAMES_WIDTH, max(map(cell_width, names[1:])))
    for blocks in range(math.ceil(comparators / _LEAGUE_COLUMNS), comparators + 1):
        cuts = (math.ceil(block * comparators / blocks) for block in range(blocks + 1))
        spans = [names[start:stop] for start, stop in pairwise(cuts)]
        if all(sum(max(_ESTIMATE_WIDTH, narrowest_width([name])) for name in span) <= room for span in spans):
            break
    for block in spans:
        lines = [
            [name, *(_league_cell(view, (name, other)) if column <= row else "" for column, other in enumerate(block))]
            for row, name in enumerate(names[names.index(block[0]) + 1 :])
        ]
        yield make_table([Column("Treatment", "name"), *(Column(name) for name in block)], lines)


def _league_cell(view: View, pair: Pair) -> Cell:
    comparison, estimate = view.comparison(pair), view.effect(view.run.primary, pair)
    if not estimate.defined:
        if comparison.evidence == "one-sided":
            return Cell("one-sided", below=f"{comparison.direction} events")
        return Cell("no information")
    median = numbers.ratio(estimate.median, estimate.mcse_median) + ("" if comparison.evidence == "estimable" else " †")
    return Cell(median, strong=estimate.excludes_zero, below=numbers.interval(estimate))


def _against_reference(view: View) -> Table:
    primary, predicts = view.run.primary, view.lead == "cb"
    ranks = {row.treatment: row for row in rows(view.results.ranks, analysis=primary)}
    table = view.results.ranks
    sucras = table[table["analysis"].isin([prior.id for prior in view.priors(view.lead)])].groupby("treatment")["sucra"]
    lowest, highest = sucras.min(), sucras.max()
    reference = view.run.reference_treatment
    lines = []
    for name in sorted(view.network.treatments, key=lambda name: -ranks[name].sucra if name in ranks else 1):
        pair = (name, reference)
        prediction = view.effect(primary, pair, "predicted_log_or")
        cells: list[Cell | str] = [name, "reference", *[""] * (1 + predicts)]
        if name != reference:
            cells[1:] = [
                odds_ratio_cell(view, pair),
                *(
                    [Cell(numbers.interval(prediction), prediction.median, prediction.excludes_zero)]
                    if predicts
                    else []
                ),
                VERDICTS[view.verdict(pair)],
            ]
        if rank := ranks.get(name):
            spread = numbers.span(numbers.fixed(100 * lowest[name], 0), numbers.fixed(100 * highest[name], 0))
            cells += [count_cell(rank.median_rank), Cell(numbers.fixed(100 * rank.sucra, 0), rank.sucra), spread]
        else:
            cells += [numbers.UNDEFINED] * 3
        lines.append(cells)
    columns = [
        Column("Treatment", "name"),
        Column(ODDS_RATIO),
        *([Column("95%\u00a0prediction interval")] if predicts else []),
        Column("Verdict", "text"),
        *map(Column, ("Median rank", "SUCRA (%)", "SUCRA, all priors")),
    ]
    return make_table(columns, lines)


def _rank_figure(view: View) -> Figure:
    sucra = view.results.ranks.pivot(index="treatment", columns="analysis", values="sucra")
    sucra = sucra.sort_values(view.run.primary, ascending=False)
    shares = view.results.rank_probabilities.pivot(index="treatment", columns="rank", values="probability")
    priors = [prior for prior in view.priors() if prior.id in sucra]
    first = "best" if view.settings.events else "fewest events"
    return rank_plot(shares.reindex(sucra.index).fillna(0), sucra, priors, first)
