"""Priors drawn over posteriors. Each curve has the columns `value`, `prior` and `posterior`."""

from collections.abc import Mapping, Sequence

import pandas as pd

from nmareport.outcomes.scales import Scale
from nmareport.publish.drawing import Axis, Figure, Key, Panels, PlottedPrior
from nmareport.publish.drawing.style import DASHED, GREY

_FLAT = "#cfd4da"


def tau_densities(
    curves: Mapping[PlottedPrior, pd.DataFrame], reach: Mapping[PlottedPrior, float], scale: Scale
) -> Figure:
    """`reach` is the upper end of each posterior interval. Panels share an axis unless that would crush one."""
    grid = Panels([prior.label for prior in curves], across=6, height=13, widest=55)
    shared = max(reach.values()) < 4 * min(reach.values())
    for index, (prior, curve) in enumerate(curves.items()):
        high = 1.3 * (max(reach.values()) if shared else reach[prior])
        curve = _up_to(curve, high)
        plot = grid.plot(index, Axis(0, high), density_axis(curve["posterior"].max()))
        plot.area(curve["value"], 0, curve["posterior"], prior.look.colour, opacity=0.25)
        plot.curve(curve["value"], curve["posterior"], prior.look.colour)
        plot.curve(curve["value"], curve["prior"], GREY, 0.7, DASHED)
    grid.name_axes(f"τ, the between-study SD of the {scale.additive_name} (further right is more heterogeneity)")
    return grid.sheets


def arm_densities(panels: Sequence[tuple[str, tuple[float, float], Mapping[PlottedPrior, pd.DataFrame]]]) -> Figure:
    """A panel is a title, the ends of its axis, and a curve for each prior."""
    grid = Panels([title for title, _, _ in panels], across=6, height=14, head=5.5, widest=55)
    for index, (_, (low, high), curves) in enumerate(panels):
        shown = {prior: _up_to(curve, high) for prior, curve in curves.items()}
        plot = grid.plot(index, Axis(low, high), density_axis(max(each["posterior"].max() for each in shown.values())))
        flat = next((curve for prior, curve in shown.items() if prior.family != "iw"), None)
        if flat is not None:
            plot.area(flat["value"], 0, flat["prior"], _FLAT)
        for prior, curve in shown.items():
            if prior.family == "iw":
                plot.curve(curve["value"], curve["prior"], GREY, 0.5)
            plot.curve(curve["value"], curve["posterior"], prior.look.colour, dashes=prior.look.dashes)
    drawn = [prior for _, _, curves in panels for prior in curves]
    looks = dict.fromkeys(prior.look for prior in drawn)
    keys = [Key(f"{look.name} posterior", look.colour, dashes=look.dashes) for look in looks]
    if any(prior.family != "iw" for prior in drawn):
        keys.append(Key("uniform prior", _FLAT, weight=5))
    if any(prior.family == "iw" for prior in drawn):
        keys.append(Key("IW prior", GREY, weight=0.5))
    grid.legend(keys)
    grid.name_axes("Between-trial SD of the log odds, or correlation")
    return grid.sheets


def density_axis(peak: float) -> Axis:
    return Axis(0, 1.12 * peak if peak > 0 else 1, hidden=True)


def _up_to(curve: pd.DataFrame, high: float) -> pd.DataFrame:
    """The part of a curve that the axis shows, and one point more so that it reaches the edge."""
    return curve.iloc[: int((curve["value"] <= high).sum()) + 1]
