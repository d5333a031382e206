"""Ranks under the primary prior, and SUCRA under all."""

from functools import partial

from nmareport.publish import numbers
from nmareport.publish.sections import Cautions, Chart, Paragraph, Section
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, count_cell, range_cell
from nmareport.report.ranks.figure import MOST_ANNOTATED, rank_plot
from nmareport.report.ranks.words import first_place, leader_sentence, rank_cautions, ranking
from nmareport.report.view import MODELS, View
from nmareport.results.ranks import RankProbabilityRow, RankRow
from nmareport.sequences import grouped
from nmareport.words import join


def build(view: View) -> Section | None:
    ranked = [row.treatment for row in ranking(view, view.run.primary)]
    if not ranked:
        return None
    unranked = [name for name in view.treatments if name not in ranked]
    introduction = Paragraph(
        f"The treatment with the {first_place(view)} ranks first"
        f"{'' if view.scale.better else '; no direction of benefit was given, so none is called best'}.",
        leader_sentence(view),
        unranked and f"Not ranked, because of zero cells: {join(unranked, 12)}.",
        "A rank says nothing of the size of a difference, or of the certainty of the evidence.",
    )
    cautions = Cautions(list(rank_cautions(view)))
    return Section("ranks", "Ranks", introduction, cautions, _table(view), _chart(view, ranked), appendix=True)


def _table(view: View) -> Table:
    main = view.main(view.lead)
    by_treatment = grouped((row for row in view.rows(RankRow) if row.analysis in main), lambda row: row.treatment)

    def cells(row: RankRow) -> Cells:
        return [
            row.treatment,
            count_cell(row.median_rank),
            Cell(numbers.probability(row.p_first), row.p_first, values={"%": 100 * row.p_first}),
            Cell(numbers.probability(row.sucra), row.sucra, values={"%": 100 * row.sucra}),
            range_cell([each.sucra for each in by_treatment[row.treatment]], numbers.probability, 100),
        ]

    headings = ("Median rank", "Probability of being first", "SUCRA", "SUCRA over the priors")
    rows = map(cells, ranking(view, view.run.primary))
    return make_table([Column("Treatment", "name"), *map(Column, headings)], rows).titled(
        "ranks",
        f"Ranks under the {view.primary_word} prior",
        "SUCRA, the surface under the cumulative ranking curve, is 100% for a treatment sure to rank first, and 0% for "
        "one sure to rank last.",
        rest="ranks.csv",
    )


def _chart(view: View, ranked: list[str]) -> Chart:
    sucra = view.results.ranks.pivot(index="treatment", columns="analysis", values="sucra").reindex(ranked)
    shares = view.results.rank_probabilities.pivot(index="treatment", columns="rank", values="probability")
    first = "best" if view.scale.better else first_place(view)
    priors = [prior for prior in view.priors() if prior.id in sucra]
    darkest = numbers.probability(max(row.probability for row in view.rows(RankProbabilityRow)))
    models = [MODELS[family] for family in view.families if view.analyses(family)]
    return Chart(
        "ranks",
        partial(rank_plot, shares.reindex(ranked), sucra, priors, first),
        "Ranks, and how they move across priors",
        f"Left, under the {view.primary_word} prior: darker is more probable"
        f"{f', up to {darkest}' if len(ranked) > MOST_ANNOTATED else ''}.",
        "Right: symbols that spread along a row mean that the ranking depends on the prior.",
        len(models) > 1 and f"The {models[0]} model is above each line and the {models[1]} below it.",
        view.abbreviations,
        alt="Rank probabilities, and SUCRA under each prior. The table of ranks summarises them.",
    )
