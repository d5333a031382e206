"""The shape of the evidence, and its zero cells."""

from collections.abc import Iterator

from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.figures.network import MOST_COUNTED, MOST_NAMED, network_graph
from nmareport.report.sections.content import Content, count_cell, estimate_cell
from nmareport.report.view import Row, View, pair_of, versus
from nmareport.report.wording.zero_cells import direct_counts, uninformative_studies


def build(view: View) -> Content:
    direct = [row.direct_studies for row in view.comparisons.values() if row.direct_studies]
    values = {
        "numbered": len(view.network.treatments) > MOST_NAMED,
        "counts_on_lines": len(view.network.treatments) <= MOST_NAMED and len(direct) <= MOST_COUNTED,
        "treatments": _treatments(view),
        "direct": len(direct),
        "single": direct.count(1),
        "multi_arm": sum(len(arms) > 2 for arms in view.network.studies.values()),
        "empty_arms": sum(arm.events == 0 for arm in view.network.arms),
        "full_arms": sum(arm.events == arm.total for arm in view.network.arms),
        "uninformative": uninformative_studies(view, limit=40),
        "zero_cells": _zero_cells(view),
    }
    return Content(values, {"network": network_graph(view.network)})


def _treatments(view: View) -> Table:
    def lines() -> Iterator[list[Cell | str]]:
        for number, name in enumerate(view.network.treatments, 1):
            arms = [arm for arm in view.network.arms if arm.treatment == name]
            events, total = sum(arm.events for arm in arms), sum(arm.total for arm in arms)
            neighbours = sum(name in pair and row.direct_studies > 0 for pair, row in view.comparisons.items())
            yield [
                name,
                *map(count_cell, (number, len(arms), total, events)),
                Cell(numbers.fixed(100 * events / total, 1), events / total),
                *map(count_cell, (sum(arm.events == 0 for arm in arms), neighbours)),
            ]

    headings = ("No.", "Studies", "Patients", "Events", "Crude risk (%)", "Arms with no events", "Direct comparators")
    return make_table([Column("Treatment", "name"), *map(Column, headings)], lines())


def _zero_cells(view: View) -> Table:
    """Pairs with direct trials come first: theirs are the counts that explain the rest."""
    pairs = [row for row in view.comparisons.values() if row.evidence != "estimable"]
    pairs.sort(key=lambda row: (not row.direct_studies, row.evidence != "one-sided"))

    def cells(row: Row) -> list[Cell | str]:
        one_sided = row.evidence == "one-sided"
        analysis = view.run.primary if row.estimable else "cb-regularised"
        return [
            versus(pair_of(row)),
            f"one-sided: {row.direction} events" if one_sided else "no information",
            direct_counts(row) if row.direct_studies else "no direct trial",
            estimate_cell(view.effect(analysis, pair_of(row))) if one_sided or row.estimable else numbers.UNDEFINED,
        ]

    columns = [
        Column("Comparison", "name"),
        Column("Evidence", "text"),
        Column("Events in direct trials"),
        Column("Odds ratio resting on a prior (95% CrI)"),
    ]
    return make_table(columns, map(cells, pairs), print_rows=30, total=len(pairs))
