"""Ranks under the primary prior, and SUCRA under all."""

from nmareport.publish import numbers
from nmareport.publish.drawing import Figure
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, count_cell
from nmareport.report.ranks.figure import MOST_ANNOTATED, rank_plot
from nmareport.report.ranks.words import first_place, leader_sentence, rank_cautions, ranking
from nmareport.report.section import Content
from nmareport.report.view import View
from nmareport.results.ranks import RankProbabilityRow, RankRow
from nmareport.sequences import grouped


def build(view: View) -> Content | None:
    ranked = [row.treatment for row in ranking(view, view.run.primary)]
    if not ranked:
        return None
    darkest = max(row.probability for row in view.rows(RankProbabilityRow))
    values = {
        "first_place": first_place(view),
        "leader": leader_sentence(view),
        "unranked": [name for name in view.network.treatments if name not in ranked],
        "table": _table(view),
        "darkest": numbers.probability(darkest) if len(ranked) > MOST_ANNOTATED else "",
    }
    return Content(values, {"ranks": _figure(view, ranked)}, [*rank_cautions(view)])


def _table(view: View) -> Table:
    main = view.main(view.lead)
    by_treatment = grouped((row for row in view.rows(RankRow) if row.analysis in main), lambda row: row.treatment)

    def cells(row: RankRow) -> Cells:
        sucras = sorted(each.sucra for each in by_treatment[row.treatment])
        return [
            row.treatment,
            count_cell(row.median_rank),
            Cell(numbers.probability(row.p_first), row.p_first),
            Cell(numbers.probability(row.sucra), row.sucra),
            numbers.span(numbers.probability(sucras[0]), numbers.probability(sucras[-1])),
        ]

    headings = ("Median rank", "Probability of being first", "SUCRA", "SUCRA over the main priors")
    rows = map(cells, ranking(view, view.run.primary))
    return make_table([Column("Treatment", "name"), *map(Column, headings)], rows)


def _figure(view: View, ranked: list[str]) -> Figure:
    sucra = view.results.ranks.pivot(index="treatment", columns="analysis", values="sucra").reindex(ranked)
    shares = view.results.rank_probabilities.pivot(index="treatment", columns="rank", values="probability")
    first = "best" if view.scale.better else first_place(view)
    return rank_plot(shares.reindex(ranked), sucra, [prior for prior in view.priors() if prior.id in sucra], first)
