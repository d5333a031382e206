"""The primary analysis by itself: the summary of findings, effects against the reference, and the league table."""

from collections.abc import Iterator

from nmareport.models.checks import COMMON
from nmareport.network.estimability import Pair
from nmareport.outcomes.scales import risk_on_treatment
from nmareport.publish import numbers
from nmareport.publish.sections import AUTHORS, BOTH, Blocks, Cautions, Code, Paragraph, Section, See, Text
from nmareport.publish.tables import Cell, Column, Table, make_table, switched_table
from nmareport.report.cells import (
    Cells,
    dagger,
    effect_cell,
    effect_heading,
    estimate_cell,
    estimate_values,
    interval_cell,
    prior_choice,
)
from nmareport.report.estimates.absolute import absolute_tables, all_absolute, is_possible
from nmareport.report.estimates.earlier import earlier_release_cautions
from nmareport.report.estimates.findings import findings_table
from nmareport.report.priors.words import primary_formula
from nmareport.report.view import MODELS, View
from nmareport.words import capitalised

_WHOLE_LEAGUE_UP_TO, _COLUMNS_BEYOND = 50, 7


def build(view: View) -> Section:
    earlier = Cautions(earlier_release_cautions(view))
    return Section("estimates", "Main results", earlier, _results(view) if view.primary.converged else _none(view))


def _none(view: View) -> Paragraph:
    return Paragraph(
        f"The {view.primary_word} analysis, {view.primary.label}, has no usable result, so there are no estimates.",
        See("convergence", "The reason is in the appendix"),
        ".",
    )


def _results(view: View) -> Blocks:
    tau = view.parameter(view.run.primary, "tau")
    introduction = Paragraph(
        f"These results are from the {MODELS[view.lead]} model under the {view.primary_word} prior, "
        f"{view.primary.label}: {primary_formula(view)}.",
        tau.defined
        and f"The SD of the trials’ true effects, τ, is {numbers.with_interval(tau, view.notation.sd, '95% CrI')}"
        + (f", in {view.unit}." if view.unit else "."),
    )
    advice = Paragraph(_baseline_advice(view), audience=AUTHORS)
    tables = [findings_table(view), _against_reference(view), *absolute_tables(view)]
    return [introduction, tables, advice, league_table(view)]


def _baseline_advice(view: View) -> Text:
    reference, option = view.run.reference_treatment, Code("--baseline-risk")
    rows = [effect.primary for found in all_absolute(view).values() for effect in found.values()]
    if not all(is_possible(view, row) for row in rows):
        return ["Some risks would pass 100%. For their absolute effects, give a lower", option, ", or use odds ratios."]
    estimable = view.reference("cb") and any(view.comparison(pair).estimable for pair in view.against_reference)
    if view.settings.baseline_risk or not estimable or risk_on_treatment(view.scale, 0.5, 0) is None:
        return ""
    if rows:
        return ["The absolute effects are at the trials’ median risk. For that of your own patients, give", option, "."]
    return [f"For absolute effects, give the risk on {reference} as", option, "."]


def _against_reference(view: View) -> Table:
    primary, predicts, common = view.run.primary, view.lead == "cb", view.converged(COMMON)

    def cells(pair: Pair) -> Cells:
        return [
            pair[0],
            effect_cell(view, primary, pair),
            *([interval_cell(view, view.effect(primary, pair, view.scale.predicted_measure))] if predicts else []),
            *([estimate_cell(view, view.effect(COMMON, pair))] if common else []),
        ]

    columns = [
        Column("Treatment", "name"),
        Column(effect_heading(view)),
        *([Column("95%\u00a0prediction interval")] if predicts else []),
        *([Column("Common effect (95%\u00a0CrI)")] if common else []),
    ]
    return make_table(columns, map(cells, view.against_reference)).titled(
        "against-reference",
        f"Effects against {view.run.reference_treatment}",
        view.direction("the treatment"),
        f"Bold intervals exclude {view.null}.",
        common and "The common-effect model assumes that the trials’ true effects do not differ at all.",
        view.dagger_note,
        rest="effects.csv",
    )


def league_table(view: View) -> Table:
    """Builds the lower triangle. Unless the authors gave an order, the reference treatment is the first column."""
    reference = view.run.reference_treatment
    names = view.treatments if view.settings.order else sorted(view.treatments, key=lambda name: name != reference)
    is_whole = len(names) <= _WHOLE_LEAGUE_UP_TO
    comparators = names[:-1] if is_whole else names[:_COLUMNS_BEYOND]

    def rows(analysis: str) -> Iterator[Cells]:
        for above, name in enumerate(names[1:], 1):
            filled = [_league_cell(view, analysis, (name, other)) for other in comparators[:above]]
            yield [name, *filled, *[""] * len(comparators[above:])]

    table = switched_table([Column("Treatment", "name"), *map(Column, comparators)], [prior_choice(view)], rows)
    return table.titled(
        "league",
        "League table" + (f": {view.outcome_name}" if view.outcome_name else ""),
        f"{capitalised(view.measure)}{',' if view.unit else ''} of the row’s treatment against the column’s, with its "
        "95% credible interval beneath.",
        view.direction("the row’s treatment"),
        f"Bold intervals exclude {view.null}.",
        len(view.estimable) < len(view.pairs)
        and "Where there is no estimate, too few patients had, or lacked, the event.",
        view.dagger_note,
        not is_whole and "The other columns are in effects.csv.",
        league=True,
        audience=BOTH,
    )


def _league_cell(view: View, analysis: str, pair: Pair) -> Cell:
    estimate = view.effect(analysis, pair)
    values = estimate_values(view, estimate)
    if estimate.defined:
        median, ends = view.notation.value(estimate.median) + dagger(view, pair), view.notation.interval(estimate)
        return Cell(median, strong=estimate.excludes_zero, below=ends, below_label="95% CrI", values=values)
    direction = view.comparison(pair).direction
    below = f"{direction} events" if direction else ""
    return Cell("no estimate", tone="quiet", below=below, below_label="the counts point to", values=values)
