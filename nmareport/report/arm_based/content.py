"""Absolute risks and marginal effects, the SDs and correlations, and the model beside the contrast-based one."""

from nmareport.priors.matrix import SAME_STRUCTURE
from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.arm_based.figures import covariance_densities, risk_forest
from nmareport.report.arm_based.words import arm_cautions, correlation_note, is_priors_doing
from nmareport.report.cells import Cells, effect_heading, estimate_cell, parameter_cell, prior_cell
from nmareport.report.fit.content import deviance_table
from nmareport.report.fit.words import DIC_MARGIN
from nmareport.report.heterogeneity.words import FINDING_WORDS, finding_words
from nmareport.report.priors.words import name_priors
from nmareport.report.section import Content
from nmareport.report.sensitivity.words import call_words
from nmareport.report.view import View, estimate_of, pair_of, versus
from nmareport.results.calls import AcrossRow
from nmareport.results.parameters import ParameterRow
from nmareport.sequences import grouped

_MOST_RISKS, _MOST_SDS = 48, 22
_WITHHELD = Cell("prior only", tone="quiet")


def build(view: View) -> Content | None:
    if "ab" not in view.families:
        return None
    if not (analyses := view.analyses("ab")):
        return Content()
    shown = view.reference("ab") or analyses[0]
    fitted = [name for name in view.network.treatments if view.parameter(shown, "risk", name).defined]
    trusted = view.main("ab") or analyses
    drawn = [name for name in fitted if not all(is_priors_doing(view, analysis, name) for analysis in trusted)]
    flagged = {row.treatment for code in FINDING_WORDS for row in view.findings(code, "sd")}
    # Of a large network: the best-studied treatments, for contrast, and then those with a finding.
    with_sds = sorted(fitted, key=lambda name: name not in flagged and name not in fitted[:4])[:_MOST_SDS]
    lowest = min(view.fits[analysis].dic for analysis in analyses)
    worse = [analysis for analysis in analyses if view.fits[analysis].dic - lowest >= DIC_MARGIN]
    values = {
        "shown": view.label(shown),
        "not_fitted": [name for name in view.network.treatments if name not in fitted],
        "beyond_limit": len(drawn[_MOST_RISKS:]),
        "withheld": bool(view.findings("prior-dominated", "sd")),
        "withheld_in_table": is_priors_doing(view, shown, *fitted),
        "effects": _effects(view, shown, fitted),
        "sds_left_out": len(fitted) - len(with_sds),
        "correlations": _correlations(view),
        "correlation_note": correlation_note(view),
        "deviance": deviance_table(view, {analysis: view.label(analysis) for analysis in analyses}),
        "margin": DIC_MARGIN,
        "worse": name_priors(view, worse) if worse else "",
        "same_structure": view.label(SAME_STRUCTURE) if view.rows(AcrossRow) else "",
        "across": _across_models(view),
    }
    figures = {
        "risks": risk_forest(view, drawn[:_MOST_RISKS]),
        "sds": covariance_densities(view, [name for name in fitted if name in with_sds]),
    }
    return Content(values, figures, arm_cautions(view))


def _effects(view: View, analysis: str, treatments: list[str]) -> Table:
    reference = view.run.reference_treatment

    def cells(name: str) -> Cells:
        risk = parameter_cell(view.parameter(analysis, "risk", name), numbers.percentage)
        start: Cells = [name, _WITHHELD if is_priors_doing(view, analysis, name) else risk]
        if name == reference:
            return [*start, *["reference"] * 4]
        conditional, *ratios, difference = (
            view.effect(analysis, (name, reference), measure)
            for measure in ("log_or", "marginal_log_or", "log_rr", "rd")
        )
        marginal = [*(estimate_cell(view, ratio) for ratio in ratios), parameter_cell(difference, numbers.percentage)]
        withheld = is_priors_doing(view, analysis, name, reference)
        return [*start, estimate_cell(view, conditional), *([_WITHHELD] * 3 if withheld else marginal)]

    headings = ("Risk (%)", "Conditional odds ratio", "Marginal odds ratio", "Risk ratio", "Risk difference (points)")
    rows = map(cells, sorted(treatments, key=lambda name: name != reference))
    return make_table([Column("Treatment", "name"), *map(Column, headings)], rows)


def _correlations(view: View) -> Table:
    def cells(analysis: str, rows: list[ParameterRow]) -> Cells:
        low, high = (end(rows, key=lambda row: row.median) for end in (min, max))
        widest = max(rows, key=lambda row: row.upper - row.lower)
        return [
            prior_cell(view, analysis),
            numbers.span(numbers.fixed(widest.prior_lower), numbers.fixed(widest.prior_upper)),
            numbers.span(*(numbers.signed(row.median, row.mcse_median) for row in (low, high))),
            numbers.interval(estimate_of(widest), numbers.signed),
            finding_words(view, analysis, "correlation"),
        ]

    found = grouped(
        (row for row in view.rows(ParameterRow) if row.parameter == "correlation"), lambda row: row.analysis
    )
    headings = ("Prior 95% range", "Posterior medians", "Widest 95% CrI")
    columns = [Column("Prior", "name"), *map(Column, headings), Column("Finding", "text")]
    return make_table(columns, (cells(name, found[name]) for name in view.analyses("ab") if name in found))


def _across_models(view: View) -> Table:
    def cells(row: AcrossRow) -> Cells:
        pair = view.oriented(pair_of(row))
        line: Cells = [versus(pair)]
        for analysis, call in ((view.reference("cb"), row.cb_call), (SAME_STRUCTURE, row.ab_call)):
            words = call_words(view, call if pair == pair_of(row) else view.turned(call), row.threshold)
            line += [estimate_cell(view, view.effect(analysis, pair)), words]
        return line

    columns = [Column("Comparison", "name")]
    for model in ("Contrast-based", "Arm-based"):
        columns += [Column(effect_heading(view), group=model), Column("The interval", "text", model)]
    return make_table(columns, (cells(row) for row in view.rows(AcrossRow) if row.differs), print_rows=25)
