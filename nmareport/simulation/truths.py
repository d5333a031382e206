"""The two models with known values: what they generate, and what a fit should find."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import special

from nmareport.arrays import Floats
from nmareport.models.risk import marginal_log_odds
from nmareport.sampling.model import EFFECT

Estimand = tuple[str, str, str]  # quantity, treatment, comparator


@dataclass(frozen=True)
class ArmBasedTruth:
    mu: tuple[float, ...]
    sd: tuple[float, ...]
    correlations: tuple[float, ...]  # (1, 2), (1, 3), ..., (2, 3), ...

    @property
    def correlation_matrix(self) -> Floats:
        matrix = np.eye(len(self.mu))
        upper = np.triu_indices(len(self.mu), 1)
        matrix[upper] = matrix.T[upper] = self.correlations
        return matrix

    def predictors(self, studies: int, random: np.random.Generator) -> Floats:
        """Draw the log odds, with a row for each trial and a column for each treatment."""
        factor = np.linalg.cholesky(self.correlation_matrix)
        return self.mu + np.array(self.sd) * (random.standard_normal((studies, len(self.mu))) @ factor.T)

    def values(self, treatments: tuple[str, ...]) -> dict[Estimand, float]:
        marginal = marginal_log_odds(np.array(self.mu), np.array(self.sd))
        risk = special.expit(marginal)
        scales = {EFFECT: np.array(self.mu), "marginal_log_or": marginal, "log_rr": np.log(risk), "rd": risk}
        values = {key: value for name, scale in scales.items() for key, value in _differences(name, scale, treatments)}
        for name, each in (("risk", risk), ("sd", self.sd)):
            values |= {(name, treatment, ""): float(value) for treatment, value in zip(treatments, each, strict=True)}
        pairs = combinations(treatments, 2)
        return values | {("correlation", *pair): value for pair, value in zip(pairs, self.correlations, strict=True)}


@dataclass(frozen=True)
class ContrastBasedTruth:
    effects: tuple[float, ...]
    baselines: tuple[float, ...]  # of each study
    tau: float

    def predictors(self, studies: int, random: np.random.Generator) -> Floats:
        """Draw the outcome's linear predictor, with a row for each trial and a column for each treatment."""
        deviations = self.tau / np.sqrt(2) * random.standard_normal((studies, len(self.effects)))
        return np.array(self.baselines)[:, None] + self.effects + deviations

    def values(self, treatments: tuple[str, ...]) -> dict[Estimand, float]:
        return dict(_differences(EFFECT, np.array(self.effects), treatments)) | {("tau", "", ""): self.tau}


def _differences(name: str, scale: Floats, treatments: tuple[str, ...]) -> list[tuple[Estimand, float]]:
    pairs = combinations(range(len(treatments)), 2)
    return [((name, treatments[a], treatments[b]), float(scale[a] - scale[b])) for a, b in pairs]
