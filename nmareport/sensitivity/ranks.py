"""Ranks under one analysis, and whether a lead reverses between two."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nmareport.arrays import Floats, Ints
from nmareport.sampling.summary import weighted_mean
from nmareport.sensitivity.verdicts import FIRM_MCSES


def rank_draws(scores: Floats) -> Ints:
    """From (treatment, chain, draw) scores; the lowest has rank 0."""
    ranks = np.empty(scores.shape, np.int16)
    np.put_along_axis(ranks, scores.argsort(axis=0), np.arange(len(scores))[:, None, None], axis=0)
    return ranks


@dataclass(frozen=True)
class Ranking:
    ranks: Ints
    weights: Floats

    @cached_property
    def probabilities(self) -> Floats:
        """(treatment, rank)"""
        weights = self.weights.ravel() / self.weights.size
        return np.array([np.bincount(row.ravel(), weights, len(self.ranks)) for row in self.ranks])

    @cached_property
    def sucra(self) -> tuple[Floats, Floats]:
        """With its MCSE."""
        return weighted_mean(1 - self.ranks / (len(self.ranks) - 1), self.weights)

    @property
    def median_rank(self) -> Ints:
        return (self.probabilities.cumsum(axis=1) < 0.5).sum(axis=1) + 1

    def leader(self, first: bool) -> int:
        return int(self.sucra[0].argmax() if first else self.sucra[0].argmin())

    def firmly_apart(self, a: int, b: int) -> bool:
        lead, mcse = weighted_mean((self.ranks[[a]] - self.ranks[[b]]).astype(float), self.weights)
        return bool(abs(lead[0]) > FIRM_MCSES * mcse[0])


def lead_reverses(ranking: Ranking, reference: Ranking, first: bool) -> bool:
    """Each must put its own leader ahead of the other's by more than simulation noise."""
    a, b = ranking.leader(first), reference.leader(first)
    return a != b and ranking.firmly_apart(a, b) and reference.firmly_apart(a, b)
