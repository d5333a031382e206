"""Priors drawn over posteriors. Each curve has the columns `value`, `prior` and `posterior`."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmareport.publish.drawing.labels import plain_axis
from nmareport.publish.drawing.panels import Panels
from nmareport.publish.drawing.style import GREY, PlottedPrior, house_style


@house_style()
def tau_densities(curves: Mapping[PlottedPrior, pd.DataFrame], reach: Mapping[PlottedPrior, float]) -> list[Figure]:
    """`reach` is the upper end of each posterior interval. Panels share an axis unless that would crush one."""
    grid = Panels([prior.label for prior in curves], across=6, height=13, widest=55)
    shared = max(reach.values()) < 4 * min(reach.values())
    for axes, (prior, curve) in zip(grid.axes, curves.items(), strict=True):
        high = 1.3 * (max(reach.values()) if shared else reach[prior])
        curve = _up_to(curve, high)
        axes.fill_between(curve["value"], curve["posterior"], color=prior.look.colour, alpha=0.25, lw=0)
        axes.plot(curve["value"], curve["posterior"], color=prior.look.colour)
        axes.plot(curve["value"], curve["prior"], color=GREY, lw=0.7, ls=(0, (3, 1.5)))
        density_frame(axes, 0, high, curve["posterior"].max())
    grid.name_axes("τ, the between-study SD of the log odds ratio (further right is more heterogeneity)")
    return [sheet.figure for sheet in grid.sheets]


@house_style()
def arm_densities(
    panels: Sequence[tuple[str, tuple[float, float], Mapping[PlottedPrior, pd.DataFrame]]],
) -> list[Figure]:
    """A panel is a title, the ends of its axis, and a curve for each prior."""
    grid = Panels([title for title, _, _ in panels], across=6, height=14, head=5.5, widest=55)
    for axes, (_, (low, high), curves) in zip(grid.axes, panels, strict=True):
        shown = {prior: _up_to(curve, high) for prior, curve in curves.items()}
        flat = next((curve for prior, curve in shown.items() if prior.family != "iw"), None)
        if flat is not None:
            axes.fill_between(flat["value"], flat["prior"], color="#cfd4da", lw=0)
        for prior, curve in shown.items():
            if prior.family == "iw":
                axes.plot(curve["value"], curve["prior"], color=GREY, lw=0.5)
            axes.plot(curve["value"], curve["posterior"], color=prior.look.colour, ls=prior.look.dashes)
        density_frame(axes, low, high, max(curve["posterior"].max() for curve in shown.values()))
    looks = dict.fromkeys(prior.look for _, _, curves in panels for prior in curves)
    keys = [Line2D([], [], color=look.colour, ls=look.dashes, label=f"{look.name} posterior") for look in looks]
    if any(look.name != "IW" for look in looks):
        keys.append(Line2D([], [], color="#cfd4da", lw=5, label="uniform prior"))
    if any(look.name == "IW" for look in looks):
        keys.append(Line2D([], [], color=GREY, lw=0.5, label="IW prior"))
    for sheet in grid.sheets:
        sheet.legend(keys, top=0, handlelength=2.6)
    grid.name_axes("Between-trial SD of the log odds, or correlation")
    return [sheet.figure for sheet in grid.sheets]


def _up_to(curve: pd.DataFrame, high: float) -> pd.DataFrame:
    """The part of a curve that the axis shows, and one point more so that it reaches the edge."""
    return curve.iloc[: int((curve["value"] <= high).sum()) + 1]


def density_frame(axes: Axes, low: float, high: float, peak: float) -> None:
    axes.set(xlim=(low, high), ylim=(0, 1.12 * peak if peak > 0 else 1))
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    plain_axis(axes.xaxis, 3)
