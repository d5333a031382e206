"""The contrast-based model's design: which effect each arm has, once zero cells are accounted for.

Under vague priors an effect between two sets of treatments that lack arrows each way (see network/estimability.py) runs
off to infinity, where the arms that link them have likelihood 1. Those arms are therefore left out, and each set
becomes a block of effects with its own reference. Tau is shared.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
from scipy import linalg, sparse

from nmareport.arrays import Floats, Ints
from nmareport.models.arms import Arms
from nmareport.models.effect_prior import VAGUE_SD, EffectPrior
from nmareport.models.sparse_data import stan_csr, summing
from nmareport.network.estimability import arrows
from nmareport.network.graph import mutually_reachable
from nmareport.network.trials import Network
from nmareport.outcomes.base import Arm, Sites

Node = tuple[int, int]  # the positions of the treatment that it is measured from, and of its own


@dataclass(frozen=True)
class Design:
    arms: Arms
    effect: Ints  # of each arm; `effects` stands for a reference's 0
    block_sizes: tuple[int, ...]
    effect_prior: EffectPrior
    treatments: tuple[str, ...]
    treatment_effect: Ints
    treatment_block: Ints
    unrelated: bool  # if so, a treatment has no one effect

    @property
    def effects(self) -> int:
        return sum(self.block_sizes)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The estimated pairs of treatments, as (comparator, treatment)."""
        block = self.treatment_block.tolist()
        return [] if self.unrelated else [(a, b) for a, b in combinations(range(len(block)), 2) if block[a] == block[b]]

    @cached_property
    def prior_precisions(self) -> list[Floats]:
        return [self.effect_prior.precision(size) for size in self.block_sizes]

    @property
    def cells(self) -> int:
        return sum(size**2 for size in self.block_sizes)

    @cached_property
    def effect_block(self) -> Ints:
        """Then -1, for the references."""
        return np.append(np.repeat(np.arange(len(self.block_sizes)), self.block_sizes), -1)

    def cell(self, row: Ints, column: Ints) -> Ints:
        """Where two effects of one block meet in the flattened blocks; `cells` if either is a reference."""
        sizes = np.array(self.block_sizes)
        block = self.effect_block[row]
        first_effect, first_cell = (np.cumsum(sizes) - sizes)[block], (np.cumsum(sizes**2) - sizes**2)[block]
        position = first_cell + (row - first_effect) * sizes[block] + column - first_effect
        return np.where((row == self.effects) | (column == self.effects), self.cells, position)

    def stan_data(self, sites: Sites) -> dict[str, Any]:
        arms = self.arms
        first, second = (index[arms.pairs[0] < arms.pairs[1]] for index in arms.pairs)
        a, b, gap = self.effect[first], self.effect[second], sites.y[first] - sites.y[second]
        ones = np.ones(len(a))
        pull_start = self.cells + 1
        rows = [self.cell(a, a), self.cell(b, b), self.cell(a, b), self.cell(b, a), pull_start + a, pull_start + b]
        with_references = sparse.csr_array(
            (
                np.concatenate([ones, ones, -ones, -ones, gap, -gap]),
                (np.concatenate(rows), np.tile(np.arange(len(a)), 6)),
            ),
            shape=(pull_start + self.effects + 1, len(a)),
        )
        by_pair = with_references[np.r_[: self.cells, pull_start : pull_start + self.effects]]
        return {
            **arms.stan_data(sites),
            "P": self.effects,
            "study": arms.study + 1,
            "effect": self.effect + 1,
            "first_arm": arms.before[:-1] + 1,
            "pairs": len(a),
            "pair": np.array([first, second, arms.study[first]]) + 1,
            "blocks": len(self.block_sizes),
            "block_size": self.block_sizes,
            "cells": self.cells,
            "prior_precision": linalg.block_diag(*self.prior_precisions),
            "baseline_sd": VAGUE_SD,
            "by_study": summing(arms.study, len(arms.studies)),
            "nonzeros": by_pair.nnz,
            "by_pair": stan_csr(by_pair),
        }


def build_design(network: Network, effect_prior: EffectPrior, unrelated: bool = False) -> Design | None:
    """Of a network whose arms are `modelled`; None if the data estimate no effect.

    Unrelated mean effects are the same model on a network in which a treatment counts as another one for each
    treatment that comes first in a study with it.
    """
    outcome, position = network.outcome, {name: index for index, name in enumerate(network.treatments)}
    studies = [study for study in network.studies.values() if outcome.informs(study)]
    node: dict[Arm, Node] = {}
    for study in studies:
        origin = min(position[arm.treatment] for arm in study) if unrelated else 0
        node |= {arm: (origin, position[arm.treatment]) for arm in study}
    nodes = set(node.values()) if unrelated else {(0, index) for index in position.values()}

    if effect_prior.informative:
        groups = [{each for each in nodes if each[0] == origin} for origin in {each[0] for each in nodes}]
    else:
        graph = arrows(outcome, ([(node[arm], arm) for arm in study] for study in studies))
        groups = mutually_reachable({each: graph.get(each, set()) for each in nodes})
    blocks = sorted(sorted(group) for group in groups)
    block = {each: number for number, members in enumerate(blocks) for each in members}
    effect = {each: index for index, each in enumerate(each for members in blocks for each in members[1:])}

    parts: dict[tuple[str, int], list[Arm]] = {}
    for arm, each in node.items():
        parts.setdefault((arm.study, block[each]), []).append(arm)
    arms = Arms.canonical(filter(outcome.informs, parts.values()), network.treatments, outcome)
    if all(len(study) < 2 for study in arms.studies):
        return None
    return Design(
        arms,
        effect=np.array([effect.get(node[arm], len(effect)) for arm in arms.flat]),
        block_sizes=tuple(len(members) - 1 for members in blocks if len(members) > 1),
        effect_prior=effect_prior,
        treatments=network.treatments,
        treatment_effect=np.array([effect.get((0, index), len(effect)) for index in position.values()]),
        treatment_block=np.array([block.get((0, index), -1) for index in position.values()]),
        unrelated=unrelated,
    )
