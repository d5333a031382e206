"""The section on what the results rest on, and the appendix with each trial's result and contribution."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice

from nmareport.publish import numbers
from nmareport.publish.sections import Cautions, Chart, Paragraph, Section, See
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, count_cell, effect_heading, estimate_cell, interval_cell, range_cell
from nmareport.report.trials import words
from nmareport.report.trials.figure import drawn_comparisons, in_order, trial_forest
from nmareport.report.trials.reliance import Reliance, baseline_effect, reliances
from nmareport.report.view import View, estimate_of, pair_of, versus
from nmareport.results.evidence.direct import DirectRow, TrialEffectRow
from nmareport.results.evidence.influence import LEAST_PROBABILITY, OUTLIER_LEVEL, InfluenceRow, OutlierRow, RelianceRow
from nmareport.sequences import grouped
from nmareport.words import count, join

_MAIN_ROWS, _OUTLIER_ROWS, _APPENDIX_ROWS, _LARGEST_SHARES = 12, 6, 40, 3
_FEW_TRIALS = 10


def build(view: View) -> Section | None:
    if not (reliances(view) or view.rows(OutlierRow)):
        return None
    counted, table = words.reliance_sentence(view), _reliance_table(view)
    at_lines = sum(bool(found.lost.keys() - {view.scale.null}) for found in reliances(view).values())
    left_out = Paragraph(
        f"Each trial was left out in turn from {words.basis(view)}, and τ was estimated again each time. A clear "
        f"result rests on one trial if without it there is no estimate, or if even the {words.LOOSER} interval no "
        "longer shows that result.",
        f"{counted}." if counted else "No key comparison shows a clear difference under that prior.",
        at_lines and f"A result at a threshold rests on one trial for {count(at_lines, 'key comparison')}.",
        bool(table) and "Resting on one trial is common, and often means only that the other trials are less precise.",
        ["An appendix has", See("table-influence", "the trials behind each key comparison"), "."],
    )
    predicted = Paragraph(
        not words.outliers(view) and words.outlier_sentence(view),
        bool(view.rows(OutlierRow))
        and f"A trial counts as unpredicted if the p-value of its results, given all the other trials, is below "
        f"{OUTLIER_LEVEL} after it is multiplied by the number of trials.",
        0 < len(view.rows(OutlierRow)) < _FEW_TRIALS and "Among so few trials, even a large difference can pass.",
    )
    blocks = [bool(reliances(view)) and left_out, table, Cautions(words.cautions(view)), predicted, _outliers(view)]
    return Section("trials", "What the results rest on", blocks)


def appendix(view: View) -> Section | None:
    if not view.rows(DirectRow):
        return None
    blocks = [_influence_table(view), _forest(view), _direct_table(view)]
    return Section("each-trial", "Each trial", blocks, appendix=True)


def _reliance_table(view: View) -> Table:
    """Clear differences come first, and then the results at the thresholds."""

    def rows() -> Iterator[tuple[bool, Cells]]:
        for found in reliances(view).values():
            # An only link undoes the result at every line at once, which needs saying only once.
            by_cause = grouped(found.lost.values(), lambda rows: rows[0].only_link or (rows[0].line,))
            for alike in by_cause.values():
                yield all(rows[0].line != view.scale.null for rows in alike), cells(found, alike)

    def cells(found: Reliance, alike: list[list[RelianceRow]]) -> Cells:
        first, others = alike[0][0], dict.fromkeys(row.study for rows in alike for row in rows)
        del others[first.study]
        sides = grouped(sorted((rows[0] for rows in alike), key=lambda row: row.line), lambda row: row.side)
        shown = (f"{side} {join(words.line_name(view, row.line) for row in rows)}" for side, rows in sides.items())
        return [
            versus(found.pair),
            "; ".join(shown),
            Cell(first.study, below=f"also {join(others, 2)}" if others else "", below_label="other trials"),
            estimate_cell(view, found.estimate),
            "no estimate" if first.only_link else estimate_cell(view, estimate_of(first)),
            Cell(numbers.probability(first.p, lines=[LEAST_PROBABILITY]), first.p),
        ]

    columns = [
        *(Column("Comparison", "name"), Column("Clearly", "text"), Column("Rests on", "name")),
        *(Column(heading, group=effect_heading(view)) for heading in ("All trials", "Without it")),
        Column("Probability"),
    ]
    ordered = [cells for _, cells in sorted(rows(), key=lambda row: row[0])]
    return make_table(columns, ordered, _MAIN_ROWS).titled(
        "reliance",
        "Key results that rest on one trial",
        view.direction(),
        "The probability is that of the same result without the trial. Where each of several trials is needed, the "
        "numbers are for the one that matters most.",
        rest="the HTML report and reliance.csv",
    )


def _outliers(view: View) -> Table:
    def cells(row: OutlierRow) -> Cells:
        observed = {"": view.scale.natural(row.observed)} if math.isfinite(row.observed) else None
        return [
            row.study,
            Cell(versus(pair_of(row)), below=words.arm_counts(view, row), below_label="events"),
            Cell(view.notation.value(row.observed), row.observed, values=observed),
            interval_cell(view, estimate_of(row)),
            Cell(numbers.p_value(row.p_adjusted, lines=[OUTLIER_LEVEL]), row.p_adjusted),
        ]

    columns = [Column("Trial", "name"), Column("Comparison", "name"), Column(f"Its {view.scale.abbreviation}")]
    columns += [Column("The others predict"), Column("Adjusted p")]
    return make_table(columns, map(cells, words.outliers(view)), _OUTLIER_ROWS).titled(
        "outliers",
        "Trials that the others do not predict",
        "The comparison is the trial’s most surprising one. The prediction is a 95% interval for the true effect in a "
        "new trial.",
        rest="the HTML report and outliers.csv",
    )


def _influence_table(view: View) -> Table:
    influences = grouped(view.rows(InfluenceRow), pair_of)

    def cells(found: Reliance) -> Cells:
        left = [row for row in influences[found.pair] if not math.isnan(row.median)]
        medians = [row.median for row in left]
        spread = range_cell(medians, view.notation.value)
        needed = [row.study for row in influences[found.pair] if math.isnan(row.median)]
        shares = {study: share for study, share in found.shares.items() if share >= 0.5}
        largest = [f"{study} ({numbers.whole(share)}%)" for study, share in islice(shares.items(), _LARGEST_SHARES)]
        return [
            versus(found.pair),
            estimate_cell(view, found.estimate),
            Cell(
                spread.text,
                spread.order,
                below=f"no estimate without {join(needed, 1, 'or')}" if needed else "",
                below_label="note",
                values={name: view.scale.natural(float(value)) for name, value in (spread.values or {}).items()},
            ),
            words.rests_on(view, found.pair),
            "; ".join(largest),
        ]

    columns = [Column("Comparison", "name"), Column(effect_heading(view)), Column("Without one trial", "text")]
    columns += [Column("Rests on", "name"), Column("Largest contributions", "name")]
    return make_table(columns, map(cells, reliances(view).values()), 2 * _APPENDIX_ROWS).titled(
        "influence",
        "The trials behind each key comparison",
        f"The estimates are from {words.basis(view)}. “Without one trial” is the range of the medians as each trial is "
        "left out in turn. A contribution is the share of the estimate that comes from a trial, directly or through "
        "other treatments. Every trial is in influence.csv and contributions.csv.",
        rest="the HTML report",
    )


def _forest(view: View) -> Chart | None:
    drawn, total = drawn_comparisons(view), len(view.rows(DirectRow))
    pairs = set(map(pair_of, drawn))
    trials = [row for row in view.rows(TrialEffectRow) if pair_of(row) in pairs]
    chart = Chart(
        "trials",
        partial(trial_forest, view, drawn),
        "Each trial’s own result",
        "A trial has its 95% confidence interval, and a square that grows with its precision. The direct and network "
        "estimates have 95% credible intervals. An arrow marks an interval that runs off the axis.",
        view.direction(),
        any(row.corrected and not math.isnan(row.estimate) for row in trials)
        and "‡ Half an event was added to each cell because one is zero, but only for the trial’s own line and I².",
        any(math.isnan(row.estimate) for row in trials) and "A trial with a dash cannot compare the two treatments.",
        len(drawn) < total
        and f"This shows {len(drawn):,} of the {total:,} direct comparisons; every trial is in trial_effects.csv.",
        alt="Forest plot of the trials by comparison. The data as read list each trial’s result.",
    )
    return chart if drawn else None


def _direct_table(view: View) -> Table:
    def cells(row: DirectRow) -> Cells:
        return [
            versus(pair_of(row)),
            count_cell(row.studies),
            Cell(numbers.UNDEFINED if math.isnan(row.i2) else f"{numbers.whole(row.i2)}%", row.i2),
            *(estimate_cell(view, each) for each in (estimate_of(row), baseline_effect(view, pair_of(row)))),
        ]

    columns = [Column("Comparison", "name"), Column("Trials"), Column("I²")]
    columns += [Column(heading, group=effect_heading(view)) for heading in ("Direct", "Network")]
    return make_table(columns, map(cells, in_order(view, view.rows(DirectRow))), _APPENDIX_ROWS).titled(
        "direct",
        "Direct and network estimates",
        f"Both are from {words.basis(view)}. The direct estimate pools the trials that have both treatments, and takes "
        "τ from the whole network. I² is the share of the variation between those trials that is beyond chance. A dash "
        "marks what the trials cannot estimate.",
        not view.run.exact and "The direct estimates are approximated, so the two can differ slightly with no loop.",
        rest="the HTML report and direct.csv",
    )
