"""The folder of `nmareport priors --out`: the priors' table, and figures of them."""

from functools import partial
from pathlib import Path

from nmareport.priors.catalogue import catalogue_table
from nmareport.publish.document import write_figures
from nmareport.publish.exports import table_csv
from nmareport.publish.folder import staged
from nmareport.report.arm_based.figures import prior_correlations
from nmareport.report.priors.figure import tau_priors
from nmareport.report.priors.listing import Listing


def write_listing(listing: Listing, treatments: int, out: Path) -> list[Path]:
    """Writes the folder and returns its files. The correlations are drawn for a network of that many `treatments`."""
    figures = {"tau-priors": partial(tau_priors, listing)}
    if listing.covariances:
        figures["correlation-priors"] = partial(prior_correlations, treatments)
    with staged(out) as stage:
        (stage / "priors.csv").write_bytes(table_csv(catalogue_table(listing.priors, treatments, listing.scale)))
        write_figures(figures, stage)
        names = sorted(path.name for path in stage.iterdir())
    return [out / name for name in names]
