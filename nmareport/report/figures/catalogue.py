"""The priors by themselves. These figures go out without a report, so each carries its own explanation."""

from collections.abc import Mapping, Sequence

import pandas as pd

from nmareport.outcomes.scales import Scale
from nmareport.publish.drawing import Axis, Figure, Key, Look, Panels, PlottedPrior
from nmareport.publish.drawing.style import GREY, SMALL_TYPE
from nmareport.report.figures.densities import density_axis

_EXPLANATION = "Prior density of ρ₁₂, given ρ₁₃ and ρ₂₃. A case that the prior all but rules out has no curve."
_DASHES = ((), (6, 1.5), (3, 1.5), (5, 1.2, 1, 1.2), (1, 1.2))


def prior_tau_densities(
    curves: Mapping[PlottedPrior, pd.Series], notes: Mapping[PlottedPrior, str], scale: Scale
) -> Figure:
    """A curve is a density by tau, and its note goes in the corner of its panel."""
    grid = Panels([prior.label for prior in curves], across=3, height=19, gap=7)
    for index, (prior, curve) in enumerate(curves.items()):
        plot = grid.plot(index, Axis(0, curve.index[-1]), density_axis(1.45 * curve.max()))
        plot.area(curve.index, 0, curve, prior.look.colour, opacity=0.25)
        plot.curve(curve.index, curve, prior.look.colour)
        plot.text(plot.x.high, plot.y.high, notes[prior], align="right", level="top", size=SMALL_TYPE, colour=GREY)
    grid.name_axes(f"τ, the between-study SD of the {scale.additive_name}. Each panel has its own vertical scale.")
    return grid.sheets


def prior_correlations(panels: Sequence[tuple[str, Look, pd.DataFrame]], floors: Sequence[float]) -> Figure:
    """A panel's columns are densities of one correlation, given that two others exceed one of the `floors`."""
    grid = Panels([title for title, _, _ in panels], across=2, height=34, gap=8, head=11, left=3)
    dashes = dict(zip(floors, _DASHES, strict=True))
    for index, (_, look, densities) in enumerate(panels):
        plot = grid.plot(index, Axis(-1, 1), density_axis(densities.to_numpy().max()))
        for floor in densities:
            plot.curve(densities.index, densities[floor], look.colour, dashes=dashes[floor])
    for sheet in grid.sheets:
        sheet.text(sheet.width / 2, 2, _EXPLANATION, align="centre")
    keys = [Key(f"both above {floor:g}" if floor > -1 else "any", dashes=dashes[floor]) for floor in floors]
    grid.legend(keys, top=4.5)
    grid.name_axes("ρ₁₂, the correlation between the log odds on two treatments")
    return grid.sheets
