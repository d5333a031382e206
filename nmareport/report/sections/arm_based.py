"""Absolute risks and marginal effects, and the arm-based model beside the contrast-based one."""

from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.figures.intervals import risk_forest
from nmareport.report.sections.content import ODDS_RATIO, Content, estimate_cell
from nmareport.report.sections.estimates import MOST_PANELS
from nmareport.report.sections.fit import deviance_table
from nmareport.report.view import View, pair_of, rows, versus
from nmareport.report.wording.checks import DIC_MARGIN
from nmareport.report.wording.priors import name_priors
from nmareport.report.wording.verdicts import call_words


def build(view: View) -> Content:
    priors = view.priors("ab") if "ab" in view.families else []
    if not priors:
        return Content({"fitted": False})
    shown = view.reference("ab") or priors[0].id
    fitted = [name for name in view.network.treatments if view.parameter(shown, "risk", name).defined]
    panels = [(name, {prior.id: view.parameter(prior.id, "risk", name) for prior in priors}) for name in fitted]
    lowest = min(view.fits[prior.id].dic for prior in priors)
    worse = [prior.id for prior in priors if view.fits[prior.id].dic - lowest >= DIC_MARGIN]
    values = {
        "fitted": True,
        "shown": view.label(shown),
        "not_fitted": [name for name in view.network.treatments if name not in fitted],
        "beyond_limit": len(fitted[MOST_PANELS:]),
        "effects": _effects(view, shown, fitted),
        "deviance": deviance_table(view, {prior.id: prior.label for prior in priors}),
        "worse": name_priors(view, worse) if worse else "",
        "compared": len(view.results.across_families) > 0,
        "across": _across_models(view),
    }
    return Content(values, {"risks": risk_forest(panels[:MOST_PANELS], priors)} if panels else {})


def _effects(view: View, analysis: str, treatments: list[str]) -> Table:
    reference = view.run.reference_treatment
    lines: list[list[Cell | str]] = []
    for name in sorted(treatments, key=lambda name: name != reference):
        measures = ("log_or", "marginal_log_or", "log_rr", "rd")
        *ratios, difference = (view.effect(analysis, (name, reference), measure) for measure in measures)
        effects: list[Cell | str] = [*map(estimate_cell, ratios), estimate_cell(difference, numbers.percentage)]
        risk = estimate_cell(view.parameter(analysis, "risk", name), numbers.percentage)
        lines.append([name, risk, *(["reference"] * 4 if name == reference else effects)])
    headings = ("Risk (%)", "Conditional odds ratio", "Marginal odds ratio", "Risk ratio", "Risk difference (points)")
    return make_table([Column("Treatment", "name"), *map(Column, headings)], lines)


def _across_models(view: View) -> Table:
    lines: list[list[Cell | str]] = [
        [
            versus(pair_of(row)),
            estimate_cell(view.effect(view.reference("cb"), pair_of(row))),
            call_words(row.cb_call, row.threshold),
            estimate_cell(view.effect("ab-eq-ev", pair_of(row))),
            call_words(row.ab_call, row.threshold),
        ]
        for row in rows(view.results.across_families)
        if row.differs
    ]
    columns = [
        Column(heading, kind, model)
        for model in ("Contrast-based", "Arm-based")
        for heading, kind in ((ODDS_RATIO, "number"), ("The interval", "text"))
    ]
    return make_table([Column("Comparison", "name"), *columns], lines, print_rows=25)
