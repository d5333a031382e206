"""The node splits as a table and as a forest plot, and the global check."""

from collections.abc import Iterator
from functools import partial

from nmareport.models.checks import UNRELATED
from nmareport.publish import numbers
from nmareport.publish.sections import SCREEN, Blocks, Cautions, Chart, Heading, Paragraph, Section, See
from nmareport.publish.tables import Cell, Column, Table, make_table, switched_table
from nmareport.report.cells import Cells, count_cell, estimate_cell, prior_choice, range_cell
from nmareport.report.consistency.figure import split_forest
from nmareport.report.consistency.splits import main_tests, splits
from nmareport.report.consistency.words import consistency_cautions, consistency_summary, global_check, p_words
from nmareport.report.fit.words import DIC_MARGIN, dic_gain
from nmareport.report.view import View, versus
from nmareport.results.node_splits import FLAG_LEVEL
from nmareport.words import agree, count, opening

_MOST_PANELS, _PRINT_ROWS = 12, 16


def build(view: View) -> Section:
    summary, cautions = Paragraph(consistency_summary(view)), Cautions(consistency_cautions(view))
    return Section("consistency", "Consistency", summary, cautions, _splits(view), _global_check(view))


def _splits(view: View) -> Blocks:
    drawn = [split for split in splits(view) if split.direct.defined or split.indirect.defined]
    if not drawn:
        return None
    prior, omitted = view.label(view.run.consistency_baseline), len(drawn[_MOST_PANELS:])
    method = Paragraph(
        "Each comparison that has both kinds of evidence is split: the trials that compare the two treatments give "
        "the direct estimate, and the rest of the network the indirect one, with τ shared. The two are said to "
        f"conflict when the two-sided p-value under {prior} is below {numbers.fixed(FLAG_LEVEL)} after Holm’s "
        "adjustment for the number of splits. A larger τ absorbs a conflict, so the answer can depend on the prior.",
        not view.run.exact and "The splits are computed by an approximation, expectation propagation.",
    )
    figure = Chart(
        "node-splits",
        partial(split_forest, view, drawn[:_MOST_PANELS]),
        "Direct, indirect and network estimates",
        f"Posterior medians and 95% credible intervals under {prior}. Each panel has its own axis.",
        omitted
        and opening(
            f"{count(omitted, 'comparison')} with larger p-values, or none, {agree(omitted, 'is', 'are')} not drawn."
        ),
        alt="For each split comparison, its direct, indirect and network estimates. The table has the numbers.",
    )
    picking = Paragraph(
        f"Only the contrast-based model is split. If you pick an arm-based prior, the table is under {prior}.",
        style="note",
        audience=SCREEN,
    )
    return [method, _table(view), picking if view.analyses("ab") and view.primary.converged else None, figure]


def _table(view: View) -> Table:
    tests, baseline = main_tests(view), view.run.consistency_baseline

    def rows(analysis: str) -> Iterator[Cells]:
        for split in splits(view, analysis if view.fits[analysis].family == "cb" else baseline):
            yield [
                Cell(versus(split.pair), strong=split.flagged),
                count_cell(view.comparison(split.pair).direct_studies),
                *(estimate_cell(view, each) for each in (split.direct, split.indirect, split.network)),
                Cell(numbers.p_value(split.p), split.p, values={"": split.p}),
                Cell(p_words(split.p_adjusted), split.p_adjusted, split.flagged, values={"": split.p_adjusted}),
                range_cell([test.p_adjusted for test in tests.get(split.pair, [])], p_words),
            ]

    group = f"{view.scale.abbreviation}{f', in {view.unit}' if view.unit else ''} (95%\u00a0CrI)"
    columns = [
        Column("Comparison", "name"),
        Column("Direct trials"),
        *(Column(heading, group=group) for heading in ("Direct", "Indirect", "Network")),
        Column("p"),
        *(Column(heading, group="Adjusted p") for heading in ("This prior", "Across priors")),
    ]
    print_rows = max(_PRINT_ROWS, sum(split.flagged for split in splits(view)))
    if view.primary.converged:
        table = switched_table(columns, [prior_choice(view)], rows, print_rows)
    else:
        table = make_table(columns, rows(baseline), print_rows)
    return table.titled(
        "node-splits",
        "Direct against indirect evidence (node-splitting)",
        "The smallest p-values come first; any conflict is in bold. A dash is an estimate that the data leave open.",
        view.lead == "ab" and f"The splits are of the contrast-based model, under {view.label(baseline)}.",
        rest="node_splits.csv",
    )


def _global_check(view: View) -> Blocks:
    if not (result := global_check(view)):
        return None
    has_result = dic_gain(view, UNRELATED) is not None
    method = (
        "The deviance information criterion (DIC) is compared with that of a model of unrelated mean effects. That "
        "model gives its own mean to each comparison with a trial’s most studied treatment, and so drops the "
        f"consistency between them. A DIC that is lower by {DIC_MARGIN} or more is taken to suggest inconsistency."
    )
    return [
        Heading("The whole network", anchor="global-check"),
        Paragraph(has_result and method, result, has_result and [See("table-fit", "Details"), "."]),
    ]
