"""How well the main model fits, beside a common-effect and an unrelated-mean-effects model."""

from collections.abc import Mapping

import pandas as pd

from nmareport.models.checks import COMMON, UNRELATED
from nmareport.publish import numbers
from nmareport.publish.drawing import Axis, Figure, Sheet
from nmareport.publish.drawing.style import ACCENT
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, count_cell, fixed_cell
from nmareport.report.fit.words import DIC_MARGIN, dic_difference, dic_gain, dic_gap
from nmareport.report.section import Content
from nmareport.report.view import View
from nmareport.words import capitalised

# An arm that a model fits well adds about 1 to its deviance.
_POOR_FIT, _CLEAR_GAIN = 3, 1
_SIDE, _PITCH = 44.0, 66.0


def build(view: View) -> Content | None:
    baseline = view.run.consistency_baseline
    if not view.converged(baseline):
        return None
    checks = {check: capitalised(view.label(check)) for check in (UNRELATED, COMMON) if view.converged(check)}
    deviances = view.results.deviances.pivot(index=["study", "treatment"], columns="analysis", values="deviance")
    own = deviances[baseline].sort_values(ascending=False)
    gains = (own - deviances.get(UNRELATED, own)).sort_values(ascending=False)
    values = {
        "main": view.fits[baseline],
        "deviance": deviance_table(view, {baseline: "Main model: random effects, consistency", **checks}),
        "common_effect": _common_effect(view),
        "poor_fit": _POOR_FIT,
        "poor": [
            f"{study} ({arm}, {numbers.fixed(value, 1, lines=[_POOR_FIT])})"
            for (study, arm), value in own[own > _POOR_FIT].items()
        ],
        "clear_gain": _CLEAR_GAIN,
        "gains": list(dict.fromkeys(study for study, _ in gains[gains > _CLEAR_GAIN].index)),
        "has_unrelated": UNRELATED in checks,
        "has_common": COMMON in checks,
    }
    others = {name: deviances[check] for check, name in checks.items()}
    return Content(values, {"deviances": _deviance_plots(deviances[baseline], others) if others else []})


def deviance_table(view: View, names: Mapping[str, str]) -> Table:
    """Of analyses that cover the same arms."""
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


def _deviance_plots(baseline: pd.Series, others: Mapping[str, pd.Series]) -> Figure:
    """Each arm's mean residual deviance under each named model, against that under the main model."""
    sheet = Sheet(_SIDE + 14, width=_PITCH * len(others))
    for column, (name, deviance) in enumerate(others.items()):
        high = 1.08 * max(baseline.max(), deviance.max(), 1.5)
        x, y = Axis(0, high, "Deviance, main model"), Axis(0, high, "Deviance, this model")
        plot = sheet.plot(13 + column * _PITCH, 5.5, _SIDE, _SIDE, x, y, name)
        plot.lines([(0, 0, high, high)])
        plot.points(baseline, deviance, ACCENT, opacity=0.6)
    return [sheet]
