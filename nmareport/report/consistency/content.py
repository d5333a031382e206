"""The node splits as a table and as a forest plot, and the global check."""

from collections.abc import Iterator, Sequence

from nmareport.models.checks import UNRELATED
from nmareport.publish import numbers
from nmareport.publish.drawing import Axis, Figure, Key, Panels
from nmareport.publish.drawing.style import ACCENT, AMBER, INK
from nmareport.publish.tables import Cell, Choice, Column, Table, switched_table
from nmareport.report.cells import Cells, count_cell, estimate_cell, prior_name
from nmareport.report.consistency.splits import Split, main_tests, splits
from nmareport.report.consistency.words import consistency_summary, global_check, p_words
from nmareport.report.fit.words import DIC_MARGIN, dic_gain
from nmareport.report.section import Content
from nmareport.report.sensitivity.forest import effect_axis, name_effect_axis
from nmareport.report.view import View, versus
from nmareport.results.node_splits import FLAG_LEVEL, NodeSplitRow

_MOST_PANELS, _PRINT_ROWS = 12, 16
_KEYS = (Key("Direct", ACCENT, "square"), Key("Indirect", AMBER, "circle"), Key("Network", INK, "diamond"))


def build(view: View) -> Content:
    drawn = [split for split in splits(view) if split.direct.defined or split.indirect.defined]
    values = {
        "summary": consistency_summary(view),
        "global_check": global_check(view),
        "checked": dic_gain(view, UNRELATED) is not None,
        "margin": DIC_MARGIN,
        "level": numbers.fixed(FLAG_LEVEL),
        "prior": view.label(view.run.consistency_baseline),
        "table": _table(view) if drawn else None,
        "not_drawn": len(drawn[_MOST_PANELS:]),
    }
    return Content(values, {"node-splits": _forest(view, drawn[:_MOST_PANELS])})


def _table(view: View) -> Table:
    tests = main_tests(view)

    def rows(analysis: str) -> Iterator[Cells]:
        for split in splits(view, analysis):
            across = sorted(test.p_adjusted for test in tests.get(split.pair, []))
            yield [
                Cell(versus(split.pair), strong=split.flagged),
                count_cell(view.comparison(split.pair).direct_studies),
                *(estimate_cell(view, each) for each in (split.direct, split.indirect, split.network)),
                Cell(numbers.p_value(split.p), split.p),
                Cell(p_words(split.p_adjusted), split.p_adjusted, split.flagged),
                numbers.span(p_words(across[0]), p_words(across[-1])) if across else numbers.UNDEFINED,
            ]

    group = f"{view.scale.abbreviation} (95%\u00a0CrI)"
    columns = [
        Column("Comparison", "name"),
        Column("Trials"),
        *(Column(key.label, group=group) for key in _KEYS),
        Column("p"),
        *(Column(heading, group="Adjusted p") for heading in ("This prior", "Main priors")),
    ]
    baseline, with_splits = view.run.consistency_baseline, {row.analysis for row in view.rows(NodeSplitRow)}
    analyses = [baseline, *(fit.analysis for fit in view.matrix("cb") if fit.analysis in with_splits)]
    choice = Choice("split-prior", "Prior", {analysis: prior_name(view, analysis) for analysis in analyses}, baseline)
    flagged = sum(split.flagged for split in splits(view))
    return switched_table(columns, [choice], rows, print_rows=max(_PRINT_ROWS, flagged))


def _forest(view: View, drawn: Sequence[Split]) -> Figure:
    """Each panel has its own axis, because only the three intervals within it are compared."""
    if not drawn:
        return []
    titles = [versus(split.pair) + (" (flagged)" if split.flagged else "") for split in drawn]
    grid = Panels(titles, across=4, height=8.5, gap=6, head=5.5, left=3)
    for index, split in enumerate(drawn):
        estimates = (split.direct, split.indirect, split.network)
        plot = grid.plot(index, effect_axis(view, estimates), Axis(2.7, -0.6, hidden=True))
        plot.vertical([0])
        for row, (estimate, key) in enumerate(zip(estimates, _KEYS, strict=True)):
            plot.intervals([(row, *estimate[:3])], key.colour, key.marker, size=1.4)
    grid.legend(_KEYS)
    name_effect_axis(view, grid)
    return grid.sheets
