"""The design-by-treatment test of consistency (Higgins et al. 2012), as netmeta and so CINeMA compute it.

A trial's design is its set of treatments. The test asks whether giving each design its own effects fits better than
the consistent model, with tau from the spread within designs, by the method of moments. It uses no prior.
"""

import math

import numpy as np
from scipy import special

from nmareport.arrays import Floats
from nmareport.network.graph import spare_contrasts
from nmareport.network.own_results import own_sites
from nmareport.network.trials import Network


def design_test(network: Network) -> tuple[float, int, float, float]:
    """Return Q, its degrees of freedom, its p-value and tau. With no loop, Q and p are NaN."""
    position = {name: index for index, name in enumerate(network.treatments)}
    found: dict[tuple[int, ...], list[tuple[Floats, Floats]]] = {}
    studies = network.modelled.studies  # taken by name, so that the order of the file's rows changes no digit
    for study in filter(network.outcome.informs, (studies[name] for name in sorted(studies))):
        arms = sorted(study, key=lambda arm: position[arm.treatment])
        sites = own_sites(network.outcome, arms)[0]
        found.setdefault(tuple(position[arm.treatment] for arm in arms), []).append((sites.y - sites.y[0], 1 / sites.w))
    designs = {design: np.stack(trials, axis=1) for design, trials in found.items()}
    tau_squared = _tau_squared_within(list(designs.values()))

    # Each design's pooled effects count as one observation, and Q is their misfit to the consistent model.
    precision, pull, squares = np.zeros((len(position), len(position))), np.zeros(len(position)), 0.0
    for design, (y, variance) in designs.items():
        own = _precisions(variance + tau_squared / 2)
        total, own_pull = own.sum(axis=0), np.einsum("sij,sj->i", own, y)
        squares += own_pull[1:] @ np.linalg.solve(total[1:, 1:], own_pull[1:])
        precision[np.ix_(design, design)] += total
        pull[list(design)] += own_pull
    freedom = spare_contrasts(designs)
    q = max(float(squares - pull @ np.linalg.pinv(precision, 1e-12, hermitian=True) @ pull), 0) if freedom else math.nan
    return q, freedom, float(special.chdtrc(freedom, q)), math.sqrt(tau_squared)


def _precisions(variance: Floats) -> Floats:
    """Turn (trial, arm) variances into each trial's precision matrix, once its own baseline is estimated."""
    w = 1 / variance
    precisions: Floats = w[..., None] * (np.eye(w.shape[1]) - (w / w.sum(axis=1, keepdims=True))[:, None])
    return precisions


def _tau_squared_within(designs: list[Floats]) -> float:
    """Estimate tau squared from the spread among trials of the same design. It is 0 if no design is repeated."""
    excess = growth = 0.0
    for y, variance in (design for design in designs if design.shape[1] > 1):
        own = _precisions(variance)
        inverse = np.pad(np.linalg.inv(own.sum(axis=0)[1:, 1:]), (1, 0))
        residual = y - inverse @ np.einsum("sij,sj->i", own, y)
        excess += np.einsum("si,sij,sj", residual, own, residual) - (len(y) - 1) * (y.shape[1] - 1)
        growth += np.trace(own.sum(axis=0) - inverse @ (own @ own).sum(axis=0)) / 2
    return max(excess / growth, 0) if growth else 0.0
