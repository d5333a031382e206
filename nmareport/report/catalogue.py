"""Writes the folder of `nmareport priors --out`: the priors as figures and as a table."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from nmareport.outcomes import scales
from nmareport.priors.catalogue import catalogue_table
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.tau import TauPrior
from nmareport.publish import numbers
from nmareport.publish.document import write_figures
from nmareport.publish.drawing import Figure
from nmareport.publish.drawing.style import LOOKS, PlottedPrior
from nmareport.publish.exports import table_csv
from nmareport.publish.folder import staged
from nmareport.report.correlations import FLOORS, conditional_densities
from nmareport.report.figures.catalogue import prior_correlations, prior_tau_densities

_TAUS = np.linspace(0.002, 3, 600)


def write_catalogue(priors: Sequence[TauPrior | CovariancePrior], treatments: int, out: Path) -> list[Path]:
    """`treatments` is the size of network for which the correlations are drawn."""
    figures = {
        "tau-priors": _tau_figure([prior for prior in priors if isinstance(prior, TauPrior)]),
        "correlation-priors": _correlation_figure(treatments),
    }
    with staged(out) as stage:
        (stage / "priors.csv").write_bytes(table_csv(catalogue_table(priors, treatments)))
        write_figures(figures, stage)
        names = sorted(path.name for path in stage.iterdir())
    return [out / name for name in names]


def _tau_figure(priors: Sequence[TauPrior]) -> Figure:
    curves, notes = {}, {}
    for prior in priors:
        drawn = PlottedPrior(prior.id, prior.label, prior.prior_family)
        curves[drawn] = pd.Series(np.exp(prior.log_density(np.log(_TAUS))) / _TAUS, index=_TAUS)
        lower, median, upper = map(numbers.positive, prior.quantile([0.025, 0.5, 0.975]))
        notes[drawn] = f"median {median}\n95% range {numbers.span(lower, upper)}"
    return prior_tau_densities(curves, notes, scales.ODDS_RATIO)


def _correlation_figure(treatments: int) -> Figure:
    """The restricted Wishart is also drawn for 3 treatments, to show how it narrows as a network grows."""
    cases = [
        ("Inverse-Wishart, restricted or not", "riw", treatments),
        ("Equal correlation", "eq", treatments),
        *(("Restricted Wishart", "rw", size) for size in dict.fromkeys((treatments, 3))),
    ]
    panels = [
        (f"{name}: {size} treatments", LOOKS[family], conditional_densities(family, size))
        for name, family, size in cases
    ]
    return prior_correlations(panels, FLOORS)
