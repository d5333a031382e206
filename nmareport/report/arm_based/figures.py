"""Risks, SDs and correlations under each covariance prior, and what those priors say before any data."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from nmareport.priors.correlations import FLOORS, conditional_densities
from nmareport.priors.covariance import SD_UPPER
from nmareport.publish.drawing import LOOKS, Axis, Figure, Key, Panels, Plot, PlottedPrior, PriorRows
from nmareport.publish.drawing.style import GREY
from nmareport.publish.numbers import Estimate
from nmareport.report.arm_based.words import is_priors_doing
from nmareport.report.heterogeneity.figure import density_axis, density_curves, up_to
from nmareport.report.sensitivity.forest import draw_intervals
from nmareport.report.view import View

_FLAT = "#cfd4da"
_EXPLANATION = "Prior density of ρ₁₂, given ρ₁₃ and ρ₂₃. A case that the prior all but rules out has no curve."
_DASHES = ((), (6, 1.5), (3, 1.5), (5, 1.2, 1, 1.2), (1, 1.2))


def risk_forest(view: View, treatments: Sequence[str]) -> Figure:
    """On a log axis where the risks are so far apart that a plain one would crush the small ones."""
    if not treatments:
        return []

    def risk(analysis: str, name: str) -> Estimate:
        return Estimate() if is_priors_doing(view, analysis, name) else view.parameter(analysis, "risk", name)

    panels = [{analysis: risk(analysis, name) for analysis in view.analyses("ab")} for name in treatments]
    medians, lowers, uppers = 100 * np.transpose(
        [each[:3] for panel in panels for each in panel.values() if each.defined]
    )
    high = min(100.0, 1.1 * max(np.quantile(uppers, 0.85), medians.max()))
    low = max(0.001, 0.8 * min(np.quantile(lowers, 0.1), medians.min()))
    logarithmic = high > 8 * np.quantile(medians, 0.25)

    def placed(share: float) -> float:
        return math.log(max(100 * share, 1e-9)) if logarithmic else 100 * share

    axis = Axis(math.log(low), math.log(high), logarithmic=True) if logarithmic else Axis(0, high)
    rows = PriorRows(view.priors("ab"))
    grid = rows.panels(treatments, across=4)
    for index, panel in enumerate(panels):
        estimates = {analysis: Estimate(*map(placed, each[:3])) for analysis, each in panel.items()}
        draw_intervals(rows.plot(grid, index, axis), rows, estimates)
    grid.name_axes(f"Risk of the event (%{', log scale' if logarithmic else ''})")
    return grid.sheets


def covariance_densities(view: View, treatments: Sequence[str]) -> Figure:
    """Of the treatments' own SDs, the common SD and the common correlation."""
    priors, curves = view.priors("ab"), density_curves(view)

    def of(parameter: str, treatment: str) -> dict[PlottedPrior, pd.DataFrame]:
        return {prior: curves[key] for prior in priors if (key := (prior.id, parameter, treatment)) in curves}

    panels = []
    for name in (*treatments, ""):
        if found := of("sd", name):
            reach = max(view.parameter(prior.id, "sd", name).upper for prior in found)
            panels.append((name or "Common SD", Axis(0, min(SD_UPPER, 1.4 * reach)), found))
    if found := of("correlation", ""):
        panels.append(("Common correlation", Axis(min(curve["value"].min() for curve in found.values()), 1), found))

    grid = Panels([title for title, _, _ in panels], across=6, height=14, head=5.5, widest=55)
    for index, (_, axis, found) in enumerate(panels):
        shown = {prior: up_to(curve, axis.high) for prior, curve in found.items()}
        _draw_densities(
            grid.plot(index, axis, density_axis(max(each["posterior"].max() for each in shown.values()))), shown
        )
    looks = dict.fromkeys(prior.look for prior in priors)
    keys = [Key(f"{look.name} posterior", look.colour, dashes=look.dashes) for look in looks]
    keys += [Key("uniform prior", _FLAT, weight=5)] if any(prior.family != "iw" for prior in priors) else []
    keys += [Key("IW prior", GREY, weight=0.5)] if any(prior.family == "iw" for prior in priors) else []
    grid.legend(keys)
    grid.name_axes("Between-trial SD of the log odds, or correlation")
    return grid.sheets


def _draw_densities(plot: Plot, curves: Mapping[PlottedPrior, pd.DataFrame]) -> None:
    for flat in [curve for prior, curve in curves.items() if prior.family != "iw"][:1]:
        plot.area(flat["value"], 0, flat["prior"], _FLAT)
    for prior, curve in curves.items():
        if prior.family == "iw":
            plot.curve(curve["value"], curve["prior"], GREY, 0.5)
        plot.curve(curve["value"], curve["posterior"], prior.look.colour, dashes=prior.look.dashes)


def prior_correlations(treatments: int) -> Figure:
    """The restricted Wishart is also drawn for 3 treatments, to show how it narrows as a network grows."""
    cases = [
        ("Inverse-Wishart, restricted or not", "riw", treatments),
        ("Equal correlation", "eq", treatments),
        *(("Restricted Wishart", "rw", size) for size in dict.fromkeys((treatments, 3))),
    ]
    grid = Panels(
        [f"{name}: {size} treatments" for name, _, size in cases], across=2, height=34, gap=8, head=11, left=3
    )
    dashes = dict(zip(FLOORS, _DASHES, strict=True))
    for index, (_, family, size) in enumerate(cases):
        densities = conditional_densities(family, size)
        plot = grid.plot(index, Axis(-1, 1), density_axis(densities.to_numpy().max()))
        for floor in densities:
            plot.curve(densities.index, densities[floor], LOOKS[family].colour, dashes=dashes[floor])
    for sheet in grid.sheets:
        sheet.text(sheet.width / 2, 2, _EXPLANATION, align="centre")
    keys = [Key(f"both above {floor:g}" if floor > -1 else "any", dashes=dashes[floor]) for floor in FLOORS]
    grid.legend(keys, top=4.5)
    grid.name_axes("ρ₁₂, the correlation between the log odds on two treatments")
    return grid.sheets
