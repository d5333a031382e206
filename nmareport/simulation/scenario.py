"""One setting of a simulation: a truth, the trials that sample it, and the arms that then go missing."""

from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Literal, cast

import numpy as np
from scipy import special

from nmareport.arrays import Bools
from nmareport.errors import InputError
from nmareport.network.trials import Network
from nmareport.outcomes.binomial import CountArm
from nmareport.outcomes.kinds import AnyArm
from nmareport.outcomes.scales import Measure
from nmareport.priors.matrix import Prior
from nmareport.simulation.truths import ArmBasedTruth, ContrastBasedTruth, Estimand

Missing = Literal["none", "mar", "mnar"]

_MOST_TREATMENTS = 30


@dataclass(frozen=True)
class Scenario:
    arms: tuple[AnyArm, ...]  # as modelled; a replicate keeps their sizes, and draws their data anew
    treatments: tuple[str, ...]  # in the truth's order
    truth: ArmBasedTruth | ContrastBasedTruth
    priors: tuple[Prior, ...] = ()
    measure: Measure = "or"
    missing: Missing = "none"
    heterogeneity: str = ""  # low, fitted or high, where the truth comes from a network

    @property
    def template(self) -> Network:
        return Network(self.arms, measure=self.measure)

    @property
    def estimands(self) -> dict[Estimand, float]:
        return self.truth.values(self.treatments)

    def draw(self, random: np.random.Generator) -> Network:
        template = self.template
        predictors = self.truth.predictors(len(template.studies), random)
        studies = [
            [template.outcome.redrawn(arm, row[self.treatments.index(arm.treatment)], random) for arm in study]
            for study, row in zip(template.studies.values(), predictors, strict=True)
        ]
        if self.missing != "none":
            lacks_first = self._lacks_first(cast(list[list[CountArm]], studies), random)
            studies = [study[1:] if first else study[:-1] for study, first in zip(studies, lacks_first, strict=True)]
        return replace(template, arms=tuple(cast(AnyArm, arm) for study in studies for arm in study))

    def _lacks_first(self, studies: list[list[CountArm]], random: np.random.Generator) -> Bools:
        """Choose the studies that lose their first treatment. The others lose their last (Wang et al. 2020)."""
        events = np.array([[arm.events for arm in study] for study in studies])
        totals = np.array([[arm.total for arm in study] for study in studies])
        if self.missing == "mar":
            return (events[:, 1] / totals[:, 1]).argsort(kind="stable").argsort() < len(totals) // 2
        assert isinstance(self.truth, ArmBasedTruth)
        log_odds = special.logit(np.clip(events, 0.5, totals - 0.5) / (totals + 0.5 * (events == 0)))
        return random.random(len(totals)) < special.expit(log_odds.sum(axis=1) - sum(self.truth.mu))


@dataclass(frozen=True)
class TrueValues:
    """The true values that a user states. The defaults are Scenario I of Wang et al. 2020."""

    mu: tuple[float, ...] = (-1.0, -1.5, -2.0)
    sd: tuple[float, ...] = (0.7, 0.4, 0.1)
    correlation: tuple[float, ...] = (2 / 3, 4 / 9, 2 / 3)
    studies: int = 18
    patients: int = 500

    def scenario(self, missing: Missing) -> Scenario:
        size = len(self.mu)
        if not 2 <= size <= _MOST_TREATMENTS or not all(abs(value) <= 10 for value in self.mu):
            raise InputError(
                f"--mu needs a mean log odds from -10 to 10 for each of 2 to {_MOST_TREATMENTS} treatments."
            )
        if missing != "none" and size < 3:
            raise InputError(
                f"--missing {missing} takes an arm from every trial, so it needs three treatments or more."
            )
        names = tuple(str(number + 1) for number in range(size))
        sd = _one_or_each(self.sd, size, "--sd", "treatment")
        correlations = _one_or_each(self.correlation, len(list(combinations(names, 2))), "--correlation", "pair")
        truth = ArmBasedTruth(self.mu, sd, correlations)
        if not all(0 < value <= 10 for value in sd):
            raise InputError("--sd needs standard deviations above 0 and at most 10.")
        if not all(abs(value) < 1 for value in correlations) or np.linalg.eigvalsh(truth.correlation_matrix)[0] < 1e-9:
            raise InputError("No treatments can have these correlations: --correlation must be positive definite.")
        arms = (CountArm(str(study + 1), name, 0, self.patients) for study, name in product(range(self.studies), names))
        return Scenario(tuple(arms), names, truth, missing=missing)


def _one_or_each(values: tuple[float, ...], count: int, option: str, noun: str) -> tuple[float, ...]:
    if len(values) not in (1, count):
        raise InputError(f"{option} needs one value for all, or one for each {noun}: {count}, not {len(values)}.")
    return values * (count // len(values))
