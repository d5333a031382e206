"""Priors drawn over posteriors. A curve has the columns `value`, `prior` and `posterior`."""

import pandas as pd

from nmareport.publish.drawing import Axis, Figure, Panels
from nmareport.publish.drawing.style import DASHED, GREY
from nmareport.report.view import View

Curves = dict[tuple[str, str, str], pd.DataFrame]


def density_curves(view: View) -> Curves:
    """By analysis, parameter and treatment."""
    return dict(iter(view.results.densities.groupby(["analysis", "parameter", "treatment"], sort=False)))


def tau_densities(view: View) -> Figure:
    """Panels share an axis unless that would crush one."""
    priors, curves = view.priors("cb"), density_curves(view)
    reach = {prior: view.parameter(prior.id, "tau").upper for prior in priors}
    shared = max(reach.values()) < 4 * min(reach.values())
    grid = Panels([prior.label for prior in priors], across=6, height=13, widest=55)
    for index, prior in enumerate(priors):
        high = 1.3 * (max(reach.values()) if shared else reach[prior])
        curve = up_to(curves[prior.id, "tau", ""], high)
        plot = grid.plot(index, Axis(0, high), density_axis(curve["posterior"].max()))
        plot.area(curve["value"], 0, curve["posterior"], prior.look.colour, opacity=0.25)
        plot.curve(curve["value"], curve["posterior"], prior.look.colour)
        plot.curve(curve["value"], curve["prior"], GREY, 0.7, DASHED)
    grid.name_axes(f"τ, the between-study SD of the {view.scale.additive_name} (further right is more heterogeneity)")
    return grid.sheets


def density_axis(peak: float) -> Axis:
    return Axis(0, 1.12 * peak if peak > 0 else 1, hidden=True)


def up_to(curve: pd.DataFrame, high: float) -> pd.DataFrame:
    """The part of a curve that the axis shows, and one point more so that it reaches the edge."""
    return curve.iloc[: int((curve["value"] <= high).sum()) + 1]
