"""The folder of `nmareport priors --out`. Its figures go out without a report, so each carries its own explanation."""

from pathlib import Path

import numpy as np

from nmareport.priors.catalogue import POINTS, catalogue_table, density
from nmareport.publish.document import write_figures
from nmareport.publish.drawing import LOOKS, Axis, Figure, Panels
from nmareport.publish.drawing.style import GREY, SMALL_TYPE
from nmareport.publish.exports import table_csv
from nmareport.publish.folder import staged
from nmareport.publish.numbers import Notation
from nmareport.report.arm_based.figures import prior_correlations
from nmareport.report.heterogeneity.figure import density_axis
from nmareport.report.priors.listing import Listing

_TAUS = np.linspace(0.002, 3, 600)  # in the outcome's unit


def write_listing(listing: Listing, treatments: int, out: Path) -> list[Path]:
    """`treatments` is the size of network for which the correlations are drawn."""
    figures = {"tau-priors": _tau_figure(listing)}
    if listing.covariances:
        figures["correlation-priors"] = prior_correlations(treatments)
    with staged(out) as stage:
        (stage / "priors.csv").write_bytes(table_csv(catalogue_table(listing.priors, treatments, listing.scale)))
        write_figures(figures, stage)
        names = sorted(path.name for path in stage.iterdir())
    return [out / name for name in names]


def _tau_figure(listing: Listing) -> Figure:
    scale, tau = listing.scale, listing.scale.unit * _TAUS
    grid = Panels([prior.label for prior in listing.taus], across=3, height=19, gap=7)
    for index, prior in enumerate(listing.taus):
        curve, colour = density(prior, tau), LOOKS[prior.prior_family].colour
        plot = grid.plot(index, Axis(0, tau[-1]), density_axis(1.45 * curve.max()))
        plot.area(tau, 0, curve, colour, opacity=0.25)
        plot.curve(tau, curve, colour)
        lower, median, upper = map(Notation(scale).sd, prior.quantile(list(POINTS.values())))
        note = f"median {median}\n95% range {lower} to {upper}"
        plot.text(plot.x.high, plot.y.high, note, align="right", level="top", size=SMALL_TYPE, colour=GREY)
    unit = ", in within-arm SDs" if listing.in_unknown_unit else ""
    grid.name_axes(
        f"τ, the between-study SD of the {scale.additive_name}{unit}. Each panel has its own vertical scale."
    )
    return grid.sheets
