"""The priors by themselves. These figures go out without a report, so each carries its own explanation."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nmareport.publish.drawing.panels import Panels
from nmareport.publish.drawing.style import GREY, INK, Look, PlottedPrior, house_style
from nmareport.report.figures.densities import density_frame

_EXPLANATION = "Prior density of ρ₁₂, given ρ₁₃ and ρ₂₃. A case that the prior all but rules out has no curve."
_DASHES = ("-", (0, (6, 1.5)), (0, (3, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1, 1.2)))


@house_style()
def prior_tau_densities(curves: Mapping[PlottedPrior, pd.Series], notes: Mapping[PlottedPrior, str]) -> list[Figure]:
    """A curve is a density by tau, and its note goes in the corner of its panel."""
    grid = Panels([prior.label for prior in curves], across=3, height=19, gap=7)
    for axes, (prior, curve) in zip(grid.axes, curves.items(), strict=True):
        axes.fill_between(curve.index, curve, color=prior.look.colour, alpha=0.25, lw=0)
        axes.plot(curve.index, curve, color=prior.look.colour)
        axes.text(1, 1, notes[prior], transform=axes.transAxes, ha="right", va="top", size=6.5, color=GREY)
        density_frame(axes, 0, curve.index[-1], 1.45 * curve.max())
    grid.name_axes("τ, the between-study SD of the log odds ratio. Each panel has its own vertical scale.")
    return [sheet.figure for sheet in grid.sheets]


@house_style()
def prior_correlations(panels: Sequence[tuple[str, Look, pd.DataFrame]], floors: Sequence[float]) -> list[Figure]:
    """A panel's columns are densities of one correlation, given that two others exceed one of the `floors`."""
    grid = Panels([title for title, _, _ in panels], across=2, height=34, gap=8, head=11, left=3)
    dashes = dict(zip(floors, _DASHES, strict=True))
    for axes, (_, look, densities) in zip(grid.axes, panels, strict=True):
        for floor in densities:
            axes.plot(densities.index, densities[floor], color=look.colour, ls=dashes[floor])
        density_frame(axes, -1, 1, densities.to_numpy().max())
    keys = [
        Line2D([], [], color=INK, ls=dashes[floor], label=f"both above {floor:g}" if floor > -1 else "any")
        for floor in floors
    ]
    for sheet in grid.sheets:
        sheet.text(sheet.width / 2, 2, _EXPLANATION, ha="center")
        sheet.legend(keys, top=4.5, handlelength=3.2)
    grid.name_axes("ρ₁₂, the correlation between the log odds on two treatments")
    return [sheet.figure for sheet in grid.sheets]
