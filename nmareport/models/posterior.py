"""What became of one analysis: its share of a fit, or the reason that it has none."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.base import Label, Quantity
from nmareport.network.trials import Arm
from nmareport.sampling.convergence import Diagnosis
from nmareport.sampling.fit import Fit
from nmareport.sampling.summary import Summary


@dataclass(frozen=True)
class Posterior:
    analysis: str
    fit: Fit

    @property
    def _row(self) -> int:
        return self.fit.model.analyses.index(self.analysis)

    @property
    def diagnosis(self) -> Diagnosis:
        return self.fit.diagnoses[self._row]

    @property
    def weights(self) -> Floats:
        return self.fit.sample.weights[self._row]

    def labels(self, quantity: str) -> list[Label]:
        return self.fit.labels(quantity)

    def summary(self, quantity: str) -> Summary:
        """With one value for each of the quantity's labels."""
        return self.fit.summaries[quantity].under(self._row)

    def quantity(self, name: str) -> Quantity:
        return self.fit.quantities[name]

    def deviances(self) -> dict[Arm, float]:
        """Each arm's posterior mean residual deviance."""
        arms, means = self.fit.model.arms, self.fit.sample.arm_means
        deviance = arms.deviance(means.log_odds[self._row], means.log1p_odds[self._row])
        return dict(zip(arms.flat, np.maximum(deviance, 0).tolist(), strict=True))

    def plug_in_deviance(self) -> float:
        return float(self.fit.model.arms.deviance_at(self.fit.sample.arm_means.risk[self._row]).sum())


@dataclass(frozen=True)
class Absent:
    status: Literal["failed", "skipped"]
    reason: str
    diagnosis: Diagnosis | None = None
    draws: int = 0


Outcomes = dict[str, Posterior | Absent]


def outcomes_of(fit: Fit) -> Outcomes:
    return {
        analysis: Posterior(analysis, fit)
        if diagnosis.converged
        else Absent("failed", "; ".join(diagnosis.faults), diagnosis, fit.sample.divergent.size)
        for analysis, diagnosis in zip(fit.model.analyses, fit.diagnoses, strict=True)
    }


def converged(outcomes: Outcomes, analyses: list[str]) -> dict[str, Posterior]:
    return {name: outcome for name in analyses if isinstance(outcome := outcomes.get(name), Posterior)}
