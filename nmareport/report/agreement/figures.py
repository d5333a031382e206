"""Scatter and Bland-Altman plots of each prior's results against the reference prior's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from nmareport.outcomes.scales import Scale
from nmareport.publish.drawing import Axis, Figure, Plot, PlottedPrior, Sheet, family_keys
from nmareport.publish.drawing.style import DASHED
from nmareport.words import capitalised

_SIDE, _PITCH, _LEFT, _ROW = 30.5, 43.5, 11.5, 46.0


def agreement_plots(
    groups: Mapping[str, pd.DataFrame], priors: Sequence[PlottedPrior], limits: pd.DataFrame, scale: Scale
) -> Figure:
    """A row of four plots for each named group.

    A group has a row for each prior and comparison: `analysis`, `median`, `reference_median` (on the additive scale),
    `width` and `reference_width`. `limits` has the columns of the agreement table, one row for each analysis; a
    Bland-Altman plot shows the limits of the prior in its group whose limits reach furthest from zero.
    """
    return [
        _row(name, group, priors, limits[limits["analysis"].isin(set(group["analysis"]))], scale)
        for name, group in groups.items()
    ]


def _row(name: str, group: pd.DataFrame, priors: Sequence[PlottedPrior], limits: pd.DataFrame, scale: Scale) -> Sheet:
    sheet, top = Sheet(4 + _ROW), 11.0
    drawn = [prior for prior in priors if prior.id in set(group["analysis"])]
    sheet.legend(family_keys(drawn), top=0)
    for left, quantity in ((_LEFT, "median"), (_LEFT + 2 * _PITCH, "width")):
        sheet.text(left - 10, top - 3.2, f"{name}: {quantity}s", bold=True)
        value, reference = group[quantity].to_numpy(), group[f"reference_{quantity}"].to_numpy()
        of_effects = quantity == "median"
        noun = scale.abbreviation if of_effects else "Width"
        both = Axis.around(value, reference, logarithmic=of_effects and scale.is_ratio)
        x, y = (replace(both, title=f"{noun}, {prior} prior") for prior in ("reference", "other"))
        scatter = sheet.plot(left, top, _SIDE, _SIDE, x, y)
        scatter.lines([(both.low, both.low, both.high, both.high)])
        _cloud(scatter, group, reference, value, drawn)

        ends = limits[[f"{quantity}_limit_lower", f"{quantity}_limit_upper"]].dropna().to_numpy()
        furthest = ends[np.abs(ends).max(axis=1).argmax()] if len(ends) else []
        mean, difference = (value + reference) / 2, value - reference
        averaged = f"{'log ' * scale.is_ratio}{scale.abbreviation}" if of_effects else "width"
        x = Axis.around(mean, title=capitalised(f"average {averaged}"))
        y = Axis.around(difference, furthest, 0, title="Other − reference")
        differences = sheet.plot(left + _PITCH, top, _SIDE, _SIDE, x, y)
        differences.horizontal([0])
        differences.horizontal(furthest, dashes=DASHED)
        _cloud(differences, group, mean, difference, drawn)
    return sheet


def _cloud(plot: Plot, group: pd.DataFrame, x: np.ndarray, y: np.ndarray, priors: Sequence[PlottedPrior]) -> None:
    analyses = group["analysis"].to_numpy()
    for look in dict.fromkeys(prior.look for prior in priors):
        chosen = np.isin(analyses, [prior.id for prior in priors if prior.look == look])
        plot.points(x[chosen], y[chosen], look.colour, look.marker, 0.9 if len(group) < 1000 else 0.55, opacity=0.7)
