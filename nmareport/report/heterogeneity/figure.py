"""Priors drawn over posteriors. A curve has the columns `value`, `prior` and `posterior`."""

import pandas as pd
from matplotlib.figure import Figure

from nmareport.publish.figures.panels import Panels
from nmareport.publish.figures.plotting import styled
from nmareport.publish.figures.spans import Span
from nmareport.publish.figures.style import DASHED, GREY
from nmareport.report.view import View

Curves = dict[tuple[str, str, str], pd.DataFrame]


def density_curves(view: View) -> Curves:
    """The stored curves, by analysis, parameter and treatment."""
    return dict(iter(view.results.densities.groupby(["analysis", "parameter", "treatment"], sort=False)))


@styled()
def tau_densities(view: View) -> list[Figure]:
    """A panel for each prior. The panels have the same axis, unless that would crush one of them."""
    priors, curves = view.priors("cb"), density_curves(view)
    reach = {prior: view.parameter(prior.id, "tau").upper for prior in priors}
    shared = max(reach.values()) < 4 * min(reach.values())
    grid = Panels([prior.label for prior in priors], across=6, height=13, widest=55)
    for index, prior in enumerate(priors):
        high = 1.3 * (max(reach.values()) if shared else reach[prior])
        tau, before, after = up_to(curves[prior.id, "tau", ""], high)[["value", "prior", "posterior"]].to_numpy().T
        axes = grid.axes(index, Span(0, high), density_span(after.max()), hide="y")
        axes.fill_between(tau, after, color=prior.look.colour, alpha=0.25)
        axes.plot(tau, after, color=prior.look.colour, label="posterior")
        axes.plot(tau, before, color=GREY, linewidth=0.7, linestyle=DASHED, label="prior")
    unit = f", in {view.unit}" if view.unit else ""
    grid.name_axes(
        f"τ, the between-trial SD of the {view.scale.additive_name}{unit} (further right is more heterogeneity)"
    )
    return grid.figures


def density_span(peak: float) -> Span:
    return Span(0, 1.12 * peak if peak > 0 else 1)


def up_to(curve: pd.DataFrame, high: float) -> pd.DataFrame:
    """The part of a curve that the axis shows, and one point more so that it reaches the edge."""
    return curve.iloc[: int((curve["value"] <= high).sum()) + 1]
