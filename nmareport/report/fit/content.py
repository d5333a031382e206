"""How well the main model fits, beside a common-effect and an unrelated-mean-effects model."""

from collections.abc import Mapping
from functools import partial

from nmareport.models.checks import COMMON, UNRELATED
from nmareport.publish import numbers
from nmareport.publish.sections import Chart, Paragraph, Section
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, count_cell, fixed_cell
from nmareport.report.fit.figure import deviance_plots
from nmareport.report.fit.words import DIC_MARGIN, dic_difference, dic_gain, dic_gap
from nmareport.report.view import View
from nmareport.words import capitalised, count, join

# An arm that a model fits well adds about 1 to its deviance.
_POOR_FIT, _CLEAR_GAIN = 3, 1


def build(view: View) -> Section | None:
    baseline = view.run.consistency_baseline
    if not view.converged(baseline):
        return None
    checks = {check: capitalised(view.label(check)) for check in (UNRELATED, COMMON) if view.converged(check)}
    deviances = view.results.deviances.pivot(index=["study", "treatment"], columns="analysis", values="deviance")
    own = deviances[baseline].sort_values(ascending=False)
    gains = (own - deviances.get(UNRELATED, own)).sort_values(ascending=False)
    gained = list(dict.fromkeys(study for study, _ in gains[gains > _CLEAR_GAIN].index))
    poor = [
        f"{study} ({arm}, {numbers.fixed(value, 1, lines=[_POOR_FIT])})"
        for (study, arm), value in own[own > _POOR_FIT].items()
    ]
    main, others = view.fits[baseline], {name: deviances[check] for check, name in checks.items()}
    summary = Paragraph(
        f"The main model here is the contrast-based one under {main.label}. Its mean residual deviance is "
        f"{numbers.fixed(main.dbar, 1)} on {count(main.arms, 'arm')}; a model that fits adds about 1 for each arm.",
        poor and f"Arms that add more than {_POOR_FIT}: {join(poor, 5)}.",
        _common_effect(view),
        gained and f"Without consistency, an arm’s deviance falls by more than {_CLEAR_GAIN} in {join(gained, 6)}.",
    )
    table = deviance_table(view, {baseline: "Main model: random effects, consistency", **checks}).titled(
        "fit",
        "Fit of the main model and of the checks",
        "pD is the effective number of parameters, and DIC, the deviance information criterion, is the residual "
        "deviance plus pD; lower is better.",
    )
    plots = Chart(
        "deviances",
        partial(deviance_plots, deviances[baseline], others),
        "Deviance-deviance plots",
        "Each point is an arm’s mean residual deviance; below the line, the named model fits it better than the main "
        "model.",
        UNRELATED in checks
        and "Points far below the line under unrelated mean effects show where direct and indirect evidence may "
        "disagree.",
        COMMON in checks and "Points far above it under a common effect show heterogeneity.",
        alt="Each arm’s deviance under a checking model against that under the main model.",
    )
    return Section("fit", "Model fit", summary, table, plots if others else None, appendix=True)


def deviance_table(view: View, names: Mapping[str, str]) -> Table:
    """The deviance and DIC of some analyses, which must all cover the same arms."""
    fits = [view.fits[analysis] for analysis in names]
    lowest = min(fit.dic for fit in fits)
    rows: list[Cells] = [
        [
            names[fit.analysis],
            count_cell(fit.arms),
            *map(fixed_cell, (fit.dbar, fit.pd, fit.dic)),
            Cell(dic_difference(fit.dic - lowest), fit.dic),
        ]
        for fit in fits
    ]
    headings = ("Arms", "Residual deviance", "pD", "DIC", "Above the lowest DIC")
    return make_table([Column("Analysis", "name"), *map(Column, headings)], rows)


def _common_effect(view: View) -> str:
    gain = dic_gain(view, COMMON)
    if gain is None:
        return ""
    reading = "so DIC does not tell the two apart"
    if abs(gain) >= DIC_MARGIN:
        reading = "so the data do not call for heterogeneity" if gain > 0 else "so the data call for heterogeneity"
    return f"The common-effect model’s DIC is {dic_gap(gain)} the main model’s, {reading}."
