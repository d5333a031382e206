"""Risks, SDs and correlations under each covariance prior, and what those priors say before any data."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nmareport.priors.correlations import FLOORS, conditional_densities
from nmareport.priors.covariance import SD_UPPER
from nmareport.publish.figures.panels import Panels, PriorPanels
from nmareport.publish.figures.plotting import line_key, styled, swatch_key, write
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import GREY, LOOKS, WIDTH, PlottedPrior
from nmareport.publish.numbers import Estimate
from nmareport.report.arm_based.words import is_priors_doing
from nmareport.report.heterogeneity.figure import density_curves, density_span, up_to
from nmareport.report.sensitivity.forest import draw_intervals
from nmareport.report.view import View

_FLAT = "#cfd4da"
_EXPLANATION = "Prior density of ρ₁₂, given ρ₁₃ and ρ₂₃. A case that the prior all but rules out has no curve."
_DASHES = ((), (6, 1.5), (3, 1.5), (5, 1.2, 1, 1.2), (1, 1.2))


@styled()
def risk_forest(view: View, treatments: Sequence[str]) -> list[Figure]:
    """The axis is logarithmic where the risks are so far apart that a plain one would crush the small ones."""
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

    span = Span(math.log(low), math.log(high), logarithmic=True) if logarithmic else Span(0, high)
    grid = PriorPanels(view.priors("ab"), treatments, across=4)
    for index, panel in enumerate(panels):
        estimates = {analysis: Estimate(*map(placed, each[:3])) for analysis, each in panel.items()}
        draw_intervals(grid.rows(index, span), span, grid, estimates)
    grid.name_axes(f"Risk of the event (%{', log scale' if logarithmic else ''})")
    return grid.figures


@styled()
def covariance_densities(view: View, treatments: Sequence[str]) -> list[Figure]:
    """A panel for each treatment's own SD, for the common SD and for the common correlation."""
    priors, curves = view.priors("ab"), density_curves(view)

    def of(parameter: str, treatment: str) -> dict[PlottedPrior, pd.DataFrame]:
        return {prior: curves[key] for prior in priors if (key := (prior.id, parameter, treatment)) in curves}

    panels = []
    for name in (*treatments, ""):
        if found := of("sd", name):
            reach = max(view.parameter(prior.id, "sd", name).upper for prior in found)
            panels.append((name or "Common SD", Span(0, min(SD_UPPER, 1.4 * reach)), found))
    if found := of("correlation", ""):
        panels.append(("Common correlation", Span(min(curve["value"].min() for curve in found.values()), 1), found))

    grid = Panels([title for title, _, _ in panels], across=6, height=14, head=5.5, widest=55)
    for index, (_, span, found) in enumerate(panels):
        shown = {prior: up_to(curve, span.high) for prior, curve in found.items()}
        peak = max(curve["posterior"].max() for curve in shown.values())
        _draw_densities(grid.axes(index, span, density_span(peak), hide="y"), shown)
    looks = dict.fromkeys(prior.look for prior in priors)
    keys = [line_key(f"{look.name} posterior", look.colour, linestyle=look.dashes) for look in looks]
    keys += [swatch_key("uniform prior", _FLAT)] if any(prior.family != "iw" for prior in priors) else []
    keys += [line_key("IW prior", GREY, linewidth=0.5)] if any(prior.family == "iw" for prior in priors) else []
    grid.legend(keys)
    grid.name_axes("Between-trial SD of the log odds, or correlation")
    return grid.figures


def _draw_densities(axes: Axes, curves: Mapping[PlottedPrior, pd.DataFrame]) -> None:
    for flat in [curve for prior, curve in curves.items() if prior.family != "iw"][:1]:
        axes.fill_between(flat["value"], flat["prior"], color=_FLAT)
    for prior, curve in curves.items():
        if prior.family == "iw":
            axes.plot(curve["value"], curve["prior"], color=GREY, linewidth=0.5)
        axes.plot(curve["value"], curve["posterior"], color=prior.look.colour, linestyle=prior.look.dashes)


@styled()
def prior_correlations(treatments: int) -> list[Figure]:
    """The restricted Wishart is also drawn for 3 treatments, to show how it narrows as a network grows."""
    cases = [
        ("Inverse-Wishart, restricted or not", "riw", treatments),
        ("Equal correlation", "eq", treatments),
        *(("Restricted Wishart", "rw", size) for size in dict.fromkeys((treatments, 3))),
    ]
    grid = Panels(
        [f"{name}: {size} treatments" for name, _, size in cases], across=2, height=34, gap=8, head=11, left=3
    )
    dashes = {floor: (0, lengths) for floor, lengths in zip(FLOORS, _DASHES, strict=True)}
    for index, (_, family, size) in enumerate(cases):
        densities = conditional_densities(family, size)
        axes = grid.axes(index, Span(-1, 1), density_span(densities.to_numpy().max()), hide="y")
        for floor in densities:
            axes.plot(densities.index, densities[floor], color=LOOKS[family].colour, linestyle=dashes[floor])
    for figure in grid.figures:
        write(figure, WIDTH / 2, 2, _EXPLANATION)
    keys = [line_key(f"both above {floor:g}" if floor > -1 else "any", linestyle=dashes[floor]) for floor in FLOORS]
    grid.legend(keys, top=5)
    grid.name_axes("ρ₁₂, the correlation between the log odds on two treatments")
    return grid.figures
