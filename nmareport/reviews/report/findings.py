"""The summary of findings: each outcome's key comparisons, as relative and absolute effects."""

from dataclasses import replace
from typing import NamedTuple

from nmareport.publish import numbers
from nmareport.publish.drawing import IntervalStrip
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, dagger, effect_heading
from nmareport.report.estimates.absolute import (
    Absolute,
    absolute_effects,
    baseline_words,
    difference_interval,
    difference_words,
)
from nmareport.report.sensitivity.forest import effect_axis, threshold_marks
from nmareport.report.sensitivity.grades import Assessment, key_comparisons
from nmareport.report.summary.content import verdict_cell
from nmareport.report.view import View, versus
from nmareport.results.absolute import PER

_MOST_PRINTED = 10


class Findings(NamedTuple):
    table: Table
    baseline: str  # its risk in words; empty without absolute effects


def printed_rows(view: View) -> int:
    """Every comparison that the authors chose, and otherwise the most urgent."""
    return len(view.run.key_pairs) if view.settings.key else _MOST_PRINTED


def findings_tables(name: str, view: View) -> list[Findings]:
    """One for each baseline risk; none without estimates."""
    if not (view.primary.converged and view.estimable):
        return []
    keys = key_comparisons(view)
    by_baseline: dict[str, dict[Assessment, Absolute]] = {}
    for key in keys:
        for effect in absolute_effects(view, key.pair):
            by_baseline.setdefault(baseline_words(effect.primary), {})[key] = effect
    return [
        Findings(_table(name, view, keys, found), baseline) for baseline, found in (by_baseline or {"": {}}).items()
    ]


def _table(name: str, view: View, keys: list[Assessment], absolute: dict[Assessment, Absolute]) -> Table:
    notation = view.even_notation
    axis = effect_axis(view, [each for key in keys for each in (key.estimate, key.least_favourable)])
    strip = IntervalStrip(axis, threshold_marks(view), width=28)

    def cells(key: Assessment) -> Cells:
        least = notation.interval(key.least_favourable) if key.least_favourable.defined else ""
        verdict = verdict_cell(view, key)
        probability = f"Probability {key.probabilities}." if key.least_favourable.defined else ""
        return [
            versus(key.pair),
            Cell(notation.estimate(key.estimate) + dagger(view, key.pair), key.estimate.median, below=least),
            Cell("", picture=strip.row(key.estimate, key.least_favourable)) if key.estimate.defined else "",
            *([_absolute_cell(absolute.get(key))] if absolute else []),
            replace(verdict, below=f"{probability} {verdict.below}".strip()),
        ]

    columns = [
        Column(name, "name"),  # a table may run on to the next page, without its caption
        Column(effect_heading(view)),
        Column("", "picture", picture=strip.heading()),
    ]
    columns += [Column(f"Events per {PER:,} (95%\u00a0CrI)")] * bool(absolute)
    return make_table([*columns, Column("Verdict", "text")], map(cells, keys), printed_rows(view))


def _absolute_cell(effect: Absolute | None) -> Cell:
    if not effect:
        return Cell(numbers.UNDEFINED)
    row, least = effect
    return Cell(difference_words(row), row.difference, below=difference_interval(least) if least else "")
