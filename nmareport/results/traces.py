"""The table `traces`: for each sampled fit, its slowest heterogeneity parameter and its slowest effect."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nmareport.models.sampled import Sampled
from nmareport.results.fitted import Fitted
from nmareport.sampling.model import EFFECT

_POINTS = 250


class TraceRow(NamedTuple):
    fit: str
    quantity: str
    chain: int
    iteration: int
    value: float


def trace_rows(fitted: Fitted) -> Iterator[TraceRow]:
    by_fit = {each.fit_name: each for each in fitted.members.values() if isinstance(each, Sampled)}
    for fit_name, posterior in by_fit.items():
        for name in filter(posterior.labels, ("tau", "sd", EFFECT)):
            row = int(posterior.fit.summaries[name].ess_bulk.min(axis=0).argmin())
            values = np.log(posterior.values(name, row)) if name == "tau" else posterior.values(name, row)
            whose = " vs ".join(filter(None, posterior.labels(name)[row]))
            effect = f"log {fitted.plan.scale.abbreviation}, {whose}"
            title = {"tau": "log τ", "sd": f"SD of {whose}" if whose else "SD", EFFECT: effect}[name]
            kept = np.unique(np.linspace(0, values.shape[1] - 1, _POINTS).astype(int)).tolist()
            for chain, series in enumerate(values.tolist(), start=1):
                yield from (TraceRow(fit_name, title, chain, draw + 1, series[draw]) for draw in kept)
