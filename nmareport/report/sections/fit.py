"""How well the main model fits, beside a common-effect and an unrelated-mean-effects model."""

from collections.abc import Mapping

from nmareport.publish import numbers
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.figures.diagnostics import deviance_plots
from nmareport.report.sections.content import Content, count_cell, fixed_cell
from nmareport.report.view import View
from nmareport.report.wording import checks

_CHECKS = {"cb-ume": "Unrelated mean effects", "cb-common": "Common effect"}
# An arm that a model fits well adds about 1 to its deviance.
_POOR_FIT, _CLEAR_GAIN = 3.0, 1.0


def build(view: View) -> Content:
    baseline = view.run.consistency_baseline
    main = view.fits[baseline] if view.converged(baseline) else None
    models = {baseline: "Main model: random effects, consistency"} if main else {}
    models |= {check: name for check, name in _CHECKS.items() if view.converged(check)}
    deviances = view.results.deviances.pivot(index=["study", "treatment"], columns="analysis", values="deviance")
    figures, poor, gains = {}, [], []
    if baseline in deviances:
        own = deviances[baseline]
        if others := {name: deviances[check] for check, name in _CHECKS.items() if check in deviances}:
            figures["deviances"] = deviance_plots(own, others)
        poor = [
            f"{study} ({arm}, {numbers.fixed(value, 1)})"
            for (study, arm), value in own[own > _POOR_FIT].sort_values(ascending=False).items()
        ]
        if "cb-ume" in deviances:
            gain = (own - deviances["cb-ume"]).sort_values(ascending=False)
            gains = list(dict.fromkeys(study for study, _ in gain[gain > _CLEAR_GAIN].index))
    values = {
        "main": main,
        "deviance": deviance_table(view, models),
        "consistency": checks.consistency(view),
        "checked": checks.dic_gain(view, "cb-ume") is not None,
        "common_effect": checks.common_effect(view),
        "poor": poor,
        "gains": gains,
    }
    return Content(values, figures)


def deviance_table(view: View, names: Mapping[str, str]) -> Table:
    """Of analyses that cover the same arms."""
    fits = [view.fits[analysis] for analysis in names]
    lowest = min((fit.dic for fit in fits), default=0.0)
    lines: list[list[Cell | str]] = [
        [
            names[fit.analysis],
            count_cell(fit.arms),
            *map(fixed_cell, (fit.dbar, fit.pd, fit.dic)),
            Cell(checks.dic_difference(fit.dic - lowest), fit.dic),
        ]
        for fit in fits
    ]
    headings = ("Arms", "Residual deviance", "pD", "DIC", "Above the lowest DIC")
    return make_table([Column("Analysis", "name"), *map(Column, headings)], lines)
