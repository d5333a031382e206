"""Events in an amount of person-time, as rate ratios."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from nmareport.arrays import Floats, xlogy
from nmareport.outcomes.base import Arm, CountLikelihood, Outcome, Sites

_LARGEST_LOG_RATE = 300.0  # keeps exp finite


class RateArm(Arm, frozen=True, tag="rates"):
    events: int
    person_time: float

    @property
    def size(self) -> float:
        return self.person_time

    @property
    def tallies(self) -> dict[str, float]:
        return {"person-time unit": self.person_time, "event": self.events}

    @property
    def fault(self) -> str:
        return "" if self.person_time > 0 else "the person-time is not above 0"


class _Poisson(CountLikelihood):
    stan_code = 4

    @cached_property
    def sites(self) -> Sites:
        return Sites(np.log((self.events + 0.5) / self.total), self.events + 0.5)

    @property
    def crude(self) -> Sites:
        events = np.where(self.events > 0, self.events, np.nan)
        return Sites(np.log(events / self.total), events)

    @cached_property
    def side(self) -> Floats:
        return (self.events == 0).astype(float)

    def log_density(self, eta: Floats) -> Floats:
        return self.events * eta - self.total * self.fitted(eta)

    def derivatives(self, eta: Floats, added: float = 0.0) -> tuple[Floats, Floats]:
        expected = self.total * self.fitted(eta)
        return self.events + added - expected, expected

    def fitted(self, eta: Floats) -> Floats:
        return np.exp(np.minimum(eta, _LARGEST_LOG_RATE))

    def deviance(self, eta: Floats) -> Floats:
        return 2 * (xlogy(self.events, self.events / self.total) - self.events - self.log_density(eta))

    def deviance_at(self, fitted: Floats) -> Floats:
        return self.deviance(np.log(np.maximum(fitted, 1e-300)))


class Rates(Outcome[RateArm]):
    arm_type = RateArm
    roles = ("study", "treatment", "events", "person_time")
    measures = ("irr",)
    default_measure = "irr"

    @property
    def description(self) -> str:
        return "Poisson likelihood, log link"

    def bounds(self, arm: RateArm) -> tuple[bool, bool]:
        return arm.events > 0, True

    def likelihood(self, arms: Sequence[RateArm]) -> CountLikelihood:
        return _Poisson(*np.array([(arm.events, arm.person_time) for arm in arms], dtype=float).T)

    def merged(self, arms: Sequence[RateArm]) -> RateArm:
        return replace(arms[0], events=sum(arm.events for arm in arms), person_time=sum(arm.size for arm in arms))

    def redrawn(self, arm: RateArm, eta: float, random: np.random.Generator) -> RateArm:
        return replace(arm, events=int(random.poisson(min(arm.person_time * np.exp(eta), 1e12))))
