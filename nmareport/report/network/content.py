"""The graph, what each treatment rests on, and what zero cells leave open."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from nmareport.models.checks import REGULARISED, REGULARISING_SD
from nmareport.network.trials import tallies_of
from nmareport.publish import numbers
from nmareport.publish.sections import (
    BOTH,
    Bullets,
    Cautions,
    Chart,
    Heading,
    Numbered,
    Paragraph,
    Section,
)
from nmareport.publish.tables import Column, Table, make_table
from nmareport.report.cells import Cells, count_cell, effect_heading, estimate_cell
from nmareport.report.network.graph import MOST_COUNTED, MOST_NAMED, network_graph
from nmareport.report.network.notes import listed_notes
from nmareport.report.network.zero_cells import direct_counts, evidence_words, uninformative_studies, zero_cell_cautions
from nmareport.report.view import View, pair_of, versus
from nmareport.results.comparisons import ComparisonRow
from nmareport.sequences import grouped
from nmareport.words import agree, capitalised, count, opening, plural


def build(view: View) -> Section:
    network = view.network
    named = len(network.treatments) <= MOST_NAMED
    lines = sum(bool(row.direct_studies) for row in view.rows(ComparisonRow))
    graph = Chart(
        "network",
        partial(network_graph, network, order=view.treatments),
        "The network of direct comparisons",
        f"A circle’s area follows the number of {plural(next(iter(network.tallies), 'trial'))}, and a line’s width the "
        "number of trials that compare the two "
        f"treatments{', which is written on it' * (named and lines <= MOST_COUNTED)}.",
        not named and ["Treatments are numbered as in", Numbered("table", "treatments"), "."],
        alt="Graph of the treatments, joined where a trial compares them. The table of treatments has their sizes.",
        audience=BOTH,
    )
    zero_cells, notes = _zero_cells(view), list(listed_notes(view))
    return Section(
        "network",
        "Network",
        Paragraph(*_shape(view), uninformative_studies(view, limit=40, in_detail=True)),
        graph,
        _treatments(view).titled(
            "treatments", "Treatments", not view.settings.order and "The most studied come first."
        ),
        [Heading("Zero cells", "zero-cells"), Cautions(zero_cell_cautions(view)), zero_cells] if zero_cells else None,
        [Heading("Notes on the data", "notes"), Bullets(notes)] if notes else None,
    )


def size_words(view: View) -> list[str]:
    """The network's sizes, as in "20 trials", "8 treatments", "79,808 patients"."""
    sizes = {"trial": len(view.network.studies), "treatment": len(view.network.treatments)} | view.network.tallies
    return [count(round(number), noun) for noun, number in sizes.items()]


def _shape(view: View) -> Iterator[str]:
    network, pairs = view.network, len(view.pairs)
    if pairs == 1:
        yield f"The two treatments are compared in {count(len(network.studies), 'trial')}."
    else:
        direct = [row.direct_studies for row in view.rows(ComparisonRow) if row.direct_studies]
        compared, single = f"{len(direct):,}" if len(direct) < pairs else "all", direct.count(1)
        once = f", {f'{single:,}' if single < len(direct) else 'each'} of them in a single trial" if single else ""
        yield f"Of the {count(pairs, 'pair')} of treatments, {compared} are compared directly{once}."
        yield f"{_have(len(view.run.splittable_pairs), 'pair')} both direct and independent indirect evidence."
        yield f"{_have(sum(len(arms) > 2 for arms in network.studies.values()), 'trial')} more than two arms."
    if zero_arms := sum(not all(network.outcome.bounds(arm)) for arm in network.arms):
        yield f"{_have(zero_arms, 'arm')} a zero cell; no continuity correction is used."


def _have(number: int, noun: str) -> str:
    return f"{opening(count(number, noun))} {agree(number, 'has', 'have')}"


def _treatments(view: View) -> Table:
    nouns, arms = list(view.network.tallies), grouped(view.network.arms, lambda arm: arm.treatment)
    neighbours = Counter(name for row in view.rows(ComparisonRow) if row.direct_studies for name in pair_of(row))

    def cells(number: int, name: str) -> Cells:
        tallies = tallies_of(arms[name])
        return [name, *map(count_cell, (number, len(arms[name]), *(tallies[noun] for noun in nouns), neighbours[name]))]

    headings = ("No.", "Trials", *(capitalised(plural(noun)) for noun in nouns), "Direct comparators")
    rows = (cells(number, name) for number, name in enumerate(view.treatments, 1))
    return make_table([Column("Treatment", "name"), *map(Column, headings)], rows)


def _zero_cells(view: View) -> Table:
    """The pairs that zero cells leave open. Those with direct trials come first: their counts explain the rest."""
    open_pairs = [row for row in map(view.comparison, view.pairs) if row.evidence != "estimable"]
    open_pairs.sort(key=lambda row: (not row.direct_studies, row.evidence != "one-sided"))

    def cells(row: ComparisonRow) -> Cells:
        estimate = view.effect(view.run.primary if row.estimable else REGULARISED, pair_of(row))
        return [
            versus(pair_of(row)),
            evidence_words(view, row),
            direct_counts(row) if row.direct_studies else "no direct trial",
            estimate_cell(view, estimate) if row.evidence == "one-sided" or row.estimable else numbers.UNDEFINED,
        ]

    columns = [
        Column("Comparison", "name"),
        Column("Evidence", "text"),
        Column("Events in direct trials"),
        Column(f"{effect_heading(view)}, resting on a prior"),
    ]
    prior, sd = "", view.settings.effect_prior_sd
    if view.converged(REGULARISED):
        prior = (
            f"The estimate rests on a normal prior with SD {REGULARISING_SD} on the {view.scale.additive_name}: that "
            "prior, not the data, sets the far end of its interval. No other result uses it."
        )
    elif view.resting and sd:
        prior = (
            f"The estimate rests on the normal prior with SD {numbers.as_given(sd)} that was set for every "
            f"{view.scale.additive_name}."
        )
    return make_table(columns, map(cells, open_pairs), print_rows=20, total=len(open_pairs)).titled(
        "zero-cells",
        "Comparisons that the counts alone cannot estimate",
        "A direction is for the first treatment.",
        prior,
        rest="comparisons.csv and effects.csv",
    )
