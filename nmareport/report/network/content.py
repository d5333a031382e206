"""The graph, what each treatment rests on, and what zero cells leave open."""

from collections import Counter

from nmareport.models.checks import REGULARISED, REGULARISING_SD
from nmareport.network.trials import tallies_of
from nmareport.publish import numbers
from nmareport.publish.tables import Column, Table, make_table
from nmareport.report.cells import Cells, count_cell, effect_heading, estimate_cell
from nmareport.report.network.graph import MOST_COUNTED, MOST_NAMED, network_graph
from nmareport.report.network.zero_cells import direct_counts, evidence_words, uninformative_studies, zero_cell_cautions
from nmareport.report.section import Content
from nmareport.report.view import View, pair_of, versus
from nmareport.results.comparisons import ComparisonRow
from nmareport.sequences import grouped
from nmareport.words import capitalised, count, plural


def build(view: View) -> Content:
    network = view.network
    direct = [row.direct_studies for row in view.rows(ComparisonRow) if row.direct_studies]
    values = {
        "numbered": len(network.treatments) > MOST_NAMED,
        "counts_on_lines": len(network.treatments) <= MOST_NAMED and len(direct) <= MOST_COUNTED,
        "sized_by": plural(next(iter(network.tallies), "study")),
        "treatments": _treatments(view),
        "direct": len(direct),
        "single": direct.count(1),
        "multi_arm": sum(len(arms) > 2 for arms in network.studies.values()),
        "zero_arms": sum(not all(network.outcome.bounds(arm)) for arm in network.arms),
        "uninformative": uninformative_studies(view, limit=40, in_detail=True),
        "zero_cells": _zero_cells(view),
        "regularising_sd": REGULARISING_SD if view.converged(REGULARISED) else None,
    }
    return Content(values, {"network": network_graph(network)}, zero_cell_cautions(view))


def size_words(view: View) -> list[str]:
    """As in "20 studies", "8 treatments", "79,808 patients"."""
    sizes = {"study": len(view.network.studies), "treatment": len(view.network.treatments)} | view.network.tallies
    return [count(round(number), noun) for noun, number in sizes.items()]


def _treatments(view: View) -> Table:
    nouns, arms = list(view.network.tallies), grouped(view.network.arms, lambda arm: arm.treatment)
    neighbours = Counter(name for row in view.rows(ComparisonRow) if row.direct_studies for name in pair_of(row))

    def cells(number: int, name: str) -> Cells:
        tallies = tallies_of(arms[name])
        return [name, *map(count_cell, (number, len(arms[name]), *(tallies[noun] for noun in nouns), neighbours[name]))]

    headings = ("No.", "Studies", *(capitalised(plural(noun)) for noun in nouns), "Direct comparators")
    rows = (cells(number, name) for number, name in enumerate(view.network.treatments, 1))
    return make_table([Column("Treatment", "name"), *map(Column, headings)], rows)


def _zero_cells(view: View) -> Table:
    """Pairs with direct trials come first: theirs are the counts that explain the rest."""
    open_pairs = [row for row in map(view.comparison, view.pairs) if row.evidence != "estimable"]
    open_pairs.sort(key=lambda row: (not row.direct_studies, row.evidence != "one-sided"))

    def cells(row: ComparisonRow) -> Cells:
        estimate = view.effect(view.run.primary if row.estimable else REGULARISED, pair_of(row))
        return [
            versus(pair_of(row)),
            evidence_words(row),
            direct_counts(row) if row.direct_studies else "no direct trial",
            estimate_cell(view, estimate) if row.evidence == "one-sided" or row.estimable else numbers.UNDEFINED,
        ]

    columns = [
        Column("Comparison", "name"),
        Column("Evidence", "text"),
        Column("Events in direct trials"),
        Column(f"{effect_heading(view)}, resting on a prior"),
    ]
    return make_table(columns, map(cells, open_pairs), print_rows=20, total=len(open_pairs))
