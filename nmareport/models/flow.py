"""How much of an estimate comes from each trial.

An estimate is a unit flow from one treatment to the other, through the graph of treatments and trials whose edges are
the arms. The flow along each path is shared equally among its trials (Papakonstantinou et al. 2018). Paths are those of
a random walk down the flow (Davies et al. 2022), so the order of the data does not matter.
"""

from collections.abc import Iterator

import numpy as np

from nmareport.arrays import Floats, Ints
from nmareport.models.design import Design

_NO_FLOW = 1e-11


def study_shares(design: Design, weights: Floats, pairs: Ints) -> Iterator[Floats]:
    """For each pair of treatments, yield every study's share of the estimate. `weights` has one for each arm."""
    study, (first, second), count = design.arms.study, design.arms.pairs, len(design.treatments)
    treatment = np.array([design.position[arm.treatment] for arm in design.arms.flat])
    share, edge = weights / np.bincount(study, weights)[study], treatment[first] * count + treatment[second]

    def by_edge(values: Floats) -> Floats:
        return np.bincount(edge, values, count**2).astype(float, copy=False).reshape(count, count)

    potentials = np.linalg.pinv(by_edge(weights[first] * ((first == second) - share[second])), 1e-12, hermitian=True)
    for source, sink in pairs:
        potential = (potentials[source] - potentials[sink])[treatment]
        flow = weights * (potential - np.bincount(study, share * potential)[study])
        inward, outward = (np.where(each > _NO_FLOW, each, 0) for each in (flow, -flow))
        through_study = inward[first] * (outward / np.maximum(np.bincount(study, outward), _NO_FLOW)[study])[second]
        credit = _credit_per_unit(by_edge(through_study), source, sink)
        yield np.bincount(study[first], through_study * credit.ravel()[edge]).astype(float, copy=False)


def _credit_per_unit(flow: Floats, source: int, sink: int) -> Floats:
    """For each step from one treatment to another, find the mean of 1 / length over the paths that take it."""
    leaving = np.maximum(flow.sum(axis=1), _NO_FLOW)[:, None]
    step, start = flow / leaving, np.eye(len(flow))
    # The chances of being at each treatment so many steps after the source, and so many steps before the sink.
    after, before = [start[source]], [start[sink]]
    while after[-1].any() and len(after) < len(flow):
        after.append(after[-1] @ step)
        before.append(step @ before[-1])
    steps = np.arange(len(after))
    credit: Floats = np.transpose(after) @ (1 / (steps[:, None] + 1 + steps)) @ np.array(before) / leaving
    return credit
