"""The arm-based model's risks, effects, SDs and correlations, and how it compares with the contrast-based one."""

from functools import partial

from nmareport.priors.matrix import SAME_STRUCTURE
from nmareport.publish import numbers
from nmareport.publish.sections import Blocks, Cautions, Chart, Heading, Paragraph, Section, See
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.arm_based.figures import covariance_densities, risk_forest
from nmareport.report.arm_based.words import arm_cautions, correlation_note, is_priors_doing
from nmareport.report.cells import Cells, effect_heading, estimate_cell, parameter_cell, prior_cell, range_cell
from nmareport.report.fit.content import deviance_table
from nmareport.report.fit.words import DIC_MARGIN
from nmareport.report.heterogeneity.words import FINDING_WORDS, finding_words
from nmareport.report.priors.words import name_priors
from nmareport.report.sensitivity.sides import rules_out
from nmareport.report.view import View, pair_of, versus
from nmareport.results.calls import AcrossRow
from nmareport.results.parameters import ParameterRow
from nmareport.sequences import grouped
from nmareport.words import count, join

_MOST_RISKS, _MOST_SDS = 48, 22
_WITHHELD = Cell("prior only", tone="quiet")


def build(view: View) -> Section | None:
    if "ab" not in view.families:
        return None
    blocks = _results(view) if view.analyses("ab") else Paragraph("No arm-based analysis has a result.")
    return Section("arm-based", "Arm-based model", blocks, appendix=True)


def _results(view: View) -> Blocks:
    shown = view.reference("ab") or view.analyses("ab")[0]
    fitted = [name for name in view.treatments if view.parameter(shown, "risk", name).defined]
    not_fitted = [name for name in view.treatments if name not in fitted]
    introduction = Paragraph(
        "The arm-based model estimates each treatment’s absolute risk. It borrows across trials rather than only "
        "within them, so its comparisons are not wholly protected by randomisation. Its conditional odds ratio is that "
        "in a typical trial, and is the counterpart of the contrast-based model’s; the population-average odds ratio, "
        "risk ratio and risk difference compare risks averaged over trials.",
        bool(view.findings("prior-dominated", "sd"))
        and "Where a prior dominates a treatment’s between-trial SD, that average is the prior’s doing, and is not "
        "shown.",
        not_fitted and f"Treatments without both events and non-events are not in this model: {join(not_fitted, 10)}.",
        len(view.families) > 1
        and ["Each model’s results are counted in", See("table-tally", "the table of counts"), "."],
    )
    return [
        introduction,
        Cautions(arm_cautions(view)),
        _effects(view, shown, fitted),
        _risks(view, fitted),
        _across_models(view) if view.rows(AcrossRow) else None,
        Heading("SDs, correlations and fit"),
        Paragraph(correlation_note(view)),
        _sds(view, fitted),
        _correlations(view),
        _fit(view),
    ]


def _risks(view: View, fitted: list[str]) -> Chart | None:
    trusted = view.main("ab") or view.analyses("ab")
    drawn = [name for name in fitted if not all(is_priors_doing(view, analysis, name) for analysis in trusted)]
    if not drawn:
        return None
    return Chart(
        "risks",
        partial(risk_forest, view, drawn[:_MOST_RISKS]),
        "Absolute risks under each covariance prior",
        "Posterior medians and 95% credible intervals of the risk averaged over trials; an arrow marks an interval "
        "that runs off the axis. The shaded row is the reference prior.",
        bool(view.findings("prior-dominated", "sd"))
        and "A row is blank where that prior dominates the treatment’s SD.",
        _others_in_parameters(len(drawn[_MOST_RISKS:])),
        alt="Each treatment’s risk, with one interval for each prior. The table of risks has the numbers under one.",
    )


def _sds(view: View, fitted: list[str]) -> Chart:
    flagged = {row.treatment for code in FINDING_WORDS for row in view.findings(code, "sd")}
    # A large network shows its first four treatments, for contrast, and then those with a finding.
    drawn = sorted(fitted, key=lambda name: name not in flagged and name not in fitted[:4])[:_MOST_SDS]
    return Chart(
        "sds",
        partial(covariance_densities, view, [name for name in fitted if name in drawn]),
        "Priors and posteriors in the arm-based model",
        "A posterior that stays as flat as the grey prior has learned little from the trials.",
        view.abbreviations,
        "A common SD is that of their equal-SD forms.",
        _others_in_parameters(len(fitted) - len(drawn)),
        alt="For each treatment, the prior and posterior densities of its between-trial SD.",
    )


def _others_in_parameters(number: int) -> str:
    return f"The file parameters.csv has {count(number, 'more treatment')}." if number else ""


def _fit(view: View) -> Table:
    analyses = view.analyses("ab")
    lowest = min(view.fits[analysis].dic for analysis in analyses)
    worse = [analysis for analysis in analyses if view.fits[analysis].dic - lowest >= DIC_MARGIN]
    ruling = (
        f"the fit is worse than the best under {name_priors(view, worse)}"
        if worse
        else "no prior fits better than another"
    )
    return deviance_table(view, {analysis: view.label(analysis) for analysis in analyses}).titled(
        "arm-fit",
        "Fit of the arm-based model",
        "pD is the effective number of parameters. Values of the deviance information criterion (DIC) under "
        f"{DIC_MARGIN} apart are no difference.",
        len(analyses) > 1 and f"By that rule, {ruling}.",
    )


def _effects(view: View, analysis: str, treatments: list[str]) -> Table:
    reference = view.run.reference_treatment

    def cells(name: str) -> Cells:
        risk = parameter_cell(view.parameter(analysis, "risk", name), numbers.percentage, 100)
        start: Cells = [name, _WITHHELD if is_priors_doing(view, analysis, name) else risk]
        if name == reference:
            return [*start, *["reference"] * 4]
        conditional, *ratios, difference = (
            view.effect(analysis, (name, reference), measure)
            for measure in ("log_or", "marginal_log_or", "log_rr", "rd")
        )
        averaged = [
            *(estimate_cell(view, ratio) for ratio in ratios),
            parameter_cell(difference, numbers.percentage, 100),
        ]
        withheld = is_priors_doing(view, analysis, name, reference)
        return [*start, estimate_cell(view, conditional), *([_WITHHELD] * 3 if withheld else averaged)]

    columns = [
        Column("Treatment", "name"),
        Column("Risk (%)"),
        Column("Conditional odds ratio"),
        *(
            Column(heading, group="Population average")
            for heading in ("Odds ratio", "Risk ratio", "Risk difference (points)")
        ),
    ]
    return make_table(columns, map(cells, sorted(treatments, key=lambda name: name != reference))).titled(
        "arm-effects",
        f"Risks, and effects against {reference}",
        f"Medians (95% CrI) under {view.label(analysis)}.",
        view.direction("the treatment"),
        is_priors_doing(view, analysis, *treatments) and "“Prior only” is a number that a prior-dominated SD decides.",
        len(view.estimable) < len(view.pairs) and "A dash is a comparison that could be made only across trials.",
        rest="effects.csv",
    )


def _correlations(view: View) -> Table:
    def cells(analysis: str, rows: list[ParameterRow]) -> Cells:
        widest = max(rows, key=lambda row: row.upper - row.lower)
        return [
            prior_cell(view, analysis),
            range_cell([widest.prior_lower, widest.prior_upper], numbers.fixed),
            range_cell([row.median for row in rows], numbers.fixed),
            range_cell([widest.lower, widest.upper], numbers.fixed),
            finding_words(view, analysis, "correlation"),
        ]

    found = grouped(
        (row for row in view.rows(ParameterRow) if row.parameter == "correlation"), lambda row: row.analysis
    )
    headings = ("Prior 95% range", "Posterior medians", "Widest 95% CrI")
    columns = [Column("Prior", "name"), *map(Column, headings), Column("Finding", "text")]
    return make_table(columns, (cells(name, found[name]) for name in view.analyses("ab") if name in found)).titled(
        "correlations",
        "Correlations between treatments",
        "Where each pair has its own correlation, the medians run from the lowest to the highest, and a finding "
        "concerns at least one pair.",
    )


def _across_models(view: View) -> Blocks:
    def cells(row: AcrossRow) -> Cells:
        pair = view.oriented(pair_of(row))
        line: Cells = [versus(pair)]
        for analysis in (view.reference("cb"), SAME_STRUCTURE):
            estimate = view.effect(analysis, pair)
            line += [estimate_cell(view, estimate), rules_out(view, estimate, row.threshold)]
        return line

    columns = [Column("Comparison", "name")]
    for model in ("Contrast-based", "Arm-based"):
        columns += [Column(effect_heading(view), group=model), Column("The interval", "text", model)]
    table = make_table(columns, (cells(row) for row in view.rows(AcrossRow) if row.differs), print_rows=25).titled(
        "across",
        "Conclusions that differ between the models",
        f"Under {view.label(view.run.references['cb'])} and under {view.label(SAME_STRUCTURE)}. A difference is left "
        "out if either interval ends so near the line that simulation error could explain it.",
        rest="across_families.csv",
    )
    explanation = Paragraph(
        "With one SD and one correlation, the arm-based model has the contrast-based model’s covariance structure, so "
        "a difference between them does not come from the SD of a treatment with few trials.",
        not table and "No conclusion clearly differs between the two.",
    )
    return [Heading("Across the two models", "across-models"), explanation, table]
