"""The contrast-based model's design: a row of a matrix for each arm, which says what effects the arm has.

A node split, a missing trial and a slope each give another design, and all are solved alike.

Under vague priors, zero cells can let the effect between two sets of treatments run off to infinity (see
network/estimability.py). The arms that link the sets then have likelihood 1, so they are left out, and each set becomes
a block of effects with its own reference. All blocks share tau.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np
from scipy import linalg, sparse

from nmareport.arrays import Floats, Ints
from nmareport.models.arms import Arms
from nmareport.models.effect_prior import VAGUE_SD, EffectPrior
from nmareport.models.rows import Rows
from nmareport.models.sparse_data import stan_csr, summing
from nmareport.network.estimability import Pair, arrows, directed_graph
from nmareport.network.graph import connected_parts
from nmareport.network.trials import Network
from nmareport.outcomes.base import Arm, Sites

Node = tuple[int, int]  # the positions of the treatment that an effect is measured from, and of its own treatment


@dataclass(frozen=True)
class Design:
    """A design matrix. It has a column for each effect, block by block, and a last one that is 0 for references."""

    arms: Arms
    rows: Rows  # one for each arm
    prior_precisions: tuple[Floats, ...]  # one for each block
    effect_prior: EffectPrior
    treatments: tuple[str, ...]
    treatment_effect: Ints  # each treatment's column
    treatment_block: Ints
    unrelated: bool  # whether these are unrelated mean effects, in which a treatment has no single effect

    @cached_property
    def block_sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.prior_precisions))

    @property
    def effects(self) -> int:
        return sum(self.block_sizes)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The estimated pairs of treatments, as (comparator, treatment)."""
        block = self.treatment_block.tolist()
        return [] if self.unrelated else [(a, b) for a, b in combinations(range(len(block)), 2) if block[a] == block[b]]

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.treatments)}

    def positions(self, pairs: Sequence[Pair]) -> Ints:
        """Turn (treatment, comparator) names into rows of (comparator, treatment) positions."""
        return np.array([(self.position[b], self.position[a]) for a, b in pairs], dtype=int).reshape(-1, 2)

    @cached_property
    def _linked(self) -> dict[str, int]:
        parts = connected_parts([arm.treatment for arm in study] for study in self.arms.studies)
        return {name: number for number, part in enumerate(parts) for name in part}

    def estimates(self, pair: Pair) -> bool:
        """Say whether the design's trials link the two treatments. An informative prior alone is not enough."""
        return pair[0] in self._linked and self._linked[pair[0]] == self._linked.get(pair[1])

    def contrasts(self, pairs: Sequence[tuple[int, int]] | Ints) -> Rows:
        """Give the row of each effect, for (comparator, treatment) positions."""
        comparator, treatment = self.treatment_effect[np.array(pairs, dtype=int).reshape(-1, 2).T]
        return Rows.picking(treatment) - Rows.picking(comparator)

    def with_slopes(self, values: Floats, prior_sd: Floats) -> "Design":
        """Add a slope for each row of (slope, arm) values. Slopes join the blocks, and follow the other effects."""
        added, last = len(values), self.effects
        slopes = Rows(np.broadcast_to(last + np.arange(added)[:, None], values.shape), values)
        rows = Rows(self.rows.column + added * (self.rows.column == last), self.rows.value)
        return replace(
            self,
            rows=rows + slopes,
            prior_precisions=(linalg.block_diag(*self.prior_precisions, np.diag(prior_sd**-2.0)),),
            treatment_effect=self.treatment_effect + added * (self.treatment_effect == last),
        )

    @property
    def cells(self) -> int:
        """The length of a covariance matrix, which is held as its blocks, flattened one after the other."""
        return sum(size**2 for size in self.block_sizes)

    @cached_property
    def _layout(self) -> tuple[Ints, Ints, Ints]:
        """Each column's block, the cell where its row of that block starts, and its place in the block."""
        sizes = np.array(self.block_sizes)
        block = np.repeat(np.arange(len(sizes)), sizes)
        place = np.arange(self.effects) - (np.cumsum(sizes) - sizes)[block]
        start = (np.cumsum(sizes**2) - sizes**2)[block] + place * sizes[block]
        return np.append(block, -1), np.append(start, self.cells), np.append(place, 0)

    def cell(self, row: Ints, column: Ints) -> Ints:
        """Find the cell that holds two effects' covariance. References, and effects of two blocks, get a last 0."""
        block, start, place = self._layout
        return np.where(block[row] == block[column], start[row] + place[column], self.cells)

    def products(self, one: Rows, other: Rows) -> Rows:
        """Make rows that, times the flattened covariance, give each row of `one`'s covariance with that of `other`."""
        cell, value = self.cell(one.column[:, None], other.column), one.value[:, None] * other.value
        shape = len(one.column) * len(other.column), len(one)
        return Rows(cell.reshape(shape), value.reshape(shape))

    def stan_data(self, sites: Sites) -> dict[str, Any]:
        arms, (effect,) = self.arms, self.rows.column  # Stan's program has no slopes
        first, second = (index[arms.pairs[0] < arms.pairs[1]] for index in arms.pairs)
        a, b, gap = effect[first], effect[second], sites.y[first] - sites.y[second]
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
            "effect": effect + 1,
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


def build_design(
    network: Network, effect_prior: EffectPrior, unrelated: bool = False, without: Collection[str] = ()
) -> Design | None:
    """Lay out a network whose arms are `modelled`, less the studies in `without`. It is None if no effect is left.

    Unrelated mean effects are the same model on a network in which a treatment counts as another one for each
    treatment that comes first in a study with it.
    """
    outcome, position = network.outcome, {name: index for index, name in enumerate(network.treatments)}
    studies = [study for name, study in network.studies.items() if name not in without and outcome.informs(study)]
    node: dict[Arm, Node] = {}
    for study in studies:
        origin = min(position[arm.treatment] for arm in study) if unrelated else 0
        node |= {arm: (origin, position[arm.treatment]) for arm in study}
    nodes = set(node.values()) if unrelated else {(0, index) for index in position.values()}

    if effect_prior.informative:
        groups = [{each for each in nodes if each[0] == origin} for origin in {each[0] for each in nodes}]
    else:
        edges = arrows(outcome, ([(node[arm], arm) for arm in study] for study in studies))
        groups = list(nx.strongly_connected_components(directed_graph(nodes, edges)))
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
        rows=Rows.picking(np.array([effect.get(node[arm], len(effect)) for arm in arms.flat])),
        prior_precisions=tuple(effect_prior.precision(len(members) - 1) for members in blocks if len(members) > 1),
        effect_prior=effect_prior,
        treatments=network.treatments,
        treatment_effect=np.array([effect.get((0, index), len(effect)) for index in position.values()]),
        treatment_block=np.array([block.get((0, index), -1) for index in position.values()]),
        unrelated=unrelated,
    )
