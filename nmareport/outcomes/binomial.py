"""Events out of a total, as odds ratios, risk ratios or hazard ratios."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from nmareport.arrays import Floats, expit, softplus, xlogy
from nmareport.outcomes.base import Arm, CountLikelihood, Outcome, Sites

# Beyond this, a tail is straight to the last digit and is continued as a line, as in stan/functions/arms.stan.
_STRAIGHT = 30.0


class CountArm(Arm, frozen=True, tag="counts"):
    events: int
    total: int

    @property
    def size(self) -> float:
        return self.total

    @property
    def tallies(self) -> dict[str, float]:
        return {"patient": self.total, "event": self.events}

    @property
    def risk(self) -> float:
        return self.events / self.total

    @property
    def fault(self) -> str:
        if self.total <= 0:
            return "the total is 0"
        return f"{self.events:,} events are more than the total of {self.total:,}" if self.events > self.total else ""


class _Link(CountLikelihood):
    words: str

    @abstractmethod
    def log_risks(self, eta: Floats) -> tuple[Floats, Floats]:
        """Returns the log probabilities of the event and of no event."""

    @abstractmethod
    def site_at(self, risk: Floats) -> Sites: ...

    @abstractmethod
    def log_odds_slope(self, eta: Floats) -> Floats | float: ...

    @cached_property
    def sites(self) -> Sites:
        return self.site_at((self.events + 0.5) / (self.total + 1))

    @property
    def crude(self) -> Sites:
        with np.errstate(divide="ignore"):
            return self.site_at(np.where(self.side == 0, self.events / self.total, np.nan))

    @cached_property
    def side(self) -> Floats:
        return (self.events == 0).astype(float) - (self.events == self.total)

    def log_density(self, eta: Floats) -> Floats:
        return self._at(*self.log_risks(eta))

    def derivatives(self, eta: Floats, added: float = 0.0) -> tuple[Floats, Floats]:
        risk, total, slope = self.fitted(eta), self.total + 2 * added, self.log_odds_slope(eta)
        return (self.events + added - total * risk) * slope, total * risk * (1 - risk) * slope**2

    def fitted(self, eta: Floats) -> Floats:
        return np.exp(self.log_risks(eta)[0])

    def deviance(self, eta: Floats) -> Floats:
        return 2 * (self._saturated - self._at(*self.log_risks(eta)))

    def deviance_at(self, fitted: Floats) -> Floats:
        risk = np.clip(fitted, 1e-300, 1 - 1e-16)
        return 2 * (self._saturated - self._at(np.log(risk), np.log1p(-risk)))

    def _at(self, log_risk: Floats, log_no_risk: Floats) -> Floats:
        return self.events * log_risk + (self.total - self.events) * log_no_risk

    @cached_property
    def _saturated(self) -> Floats:
        share = self.events / self.total
        return xlogy(self.events, share) + xlogy(self.total - self.events, 1 - share)


class _Logit(_Link):
    stan_code, words = 1, "logit"

    def log_risks(self, eta: Floats) -> tuple[Floats, Floats]:
        log1p_odds = softplus(eta)
        return eta - log1p_odds, -log1p_odds

    def fitted(self, eta: Floats) -> Floats:
        return expit(eta)

    def site_at(self, risk: Floats) -> Sites:
        return Sites(np.log(risk / (1 - risk)), self.total * risk * (1 - risk))

    def log_odds_slope(self, eta: Floats) -> float:
        return 1.0

    @property
    def most_curvature(self) -> Floats:
        return self.total


class _ComplementaryLogLog(_Link):
    stan_code, words = 2, "complementary log-log"

    def log_risks(self, eta: Floats) -> tuple[Floats, Floats]:
        hazard = np.exp(np.clip(eta, -_STRAIGHT, _STRAIGHT))
        return np.log(-np.expm1(-hazard)) + np.minimum(eta + _STRAIGHT, 0), -hazard

    def site_at(self, risk: Floats) -> Sites:
        hazard = -np.log1p(-risk)
        return Sites(np.log(hazard), self.total * hazard**2 * (1 - risk) / risk)

    def log_odds_slope(self, eta: Floats) -> Floats:
        hazard = np.exp(np.clip(eta, -_STRAIGHT, _STRAIGHT))
        return hazard / -np.expm1(-hazard)


class _Log(_Link):
    """A risk must stay below 1, so the link is rounded off there: log p = -softplus(-k eta) / k.

    Each arm has its own sharpness k, at which the rounding is far smaller than that arm's standard error. One k for
    all would bias the risk ratios of common events: by 8% at a risk of 99%, with k = 20. An arm with only events has no
    non-event to keep eta below 0, so it gets a wall of the same sharpness.
    """

    stan_code, words = 3, "log"

    @cached_property
    def sharpness(self) -> Floats:
        return np.maximum(20, 6 / -self.sites.y)

    @cached_property
    def side(self) -> Floats:
        return (self.events == 0).astype(float)

    def log_risks(self, eta: Floats) -> tuple[Floats, Floats]:
        steep = self.sharpness * eta
        log_risk = -softplus(-np.minimum(steep, _STRAIGHT)) / self.sharpness
        return log_risk, np.log(-np.expm1(log_risk)) - np.maximum(steep - _STRAIGHT, 0)

    def log_density(self, eta: Floats) -> Floats:
        return super().log_density(eta) - (self.events == self.total) * softplus(self.sharpness * eta)

    def derivatives(self, eta: Floats, added: float = 0.0) -> tuple[Floats, Floats]:
        slope, expected = super().derivatives(eta, added)
        # Near a risk of 1 the curvature that the non-events give is far above the expected one.
        observed = (self.total - self.events + added) * self.fitted(eta) * self.log_odds_slope(eta) ** 2
        wall, height = (self.events == self.total) * (added == 0) * self.sharpness, expit(self.sharpness * eta)
        return slope - wall * height, np.maximum(expected, observed) + wall**2 * height * (1 - height)

    def site_at(self, risk: Floats) -> Sites:
        return Sites(np.log(risk), self.total * risk / (1 - risk))

    def log_odds_slope(self, eta: Floats) -> Floats:
        eta = np.minimum(eta, _STRAIGHT / self.sharpness)
        return expit(-self.sharpness * eta) / np.exp(self.log_risks(eta)[1])

    def allowed(self, eta: Floats) -> Floats:
        return np.minimum(eta, self.sites.y / 10)

    def stan_data(self) -> dict[str, Any]:
        return super().stan_data() | {"sharpness": self.sharpness}


_LINKS: dict[str, type[_Link]] = {"or": _Logit, "rr": _Log, "hr": _ComplementaryLogLog}


class Binomial(Outcome[CountArm]):
    arm_type = CountArm
    roles = ("study", "treatment", "events", "total")
    measures = ("or", "rr", "hr")
    default_measure = "or"

    @property
    def description(self) -> str:
        return f"binomial likelihood, {_LINKS[self.measure].words} link"

    @property
    def has_arm_based_model(self) -> bool:
        return self.measure == "or"

    def bounds(self, arm: CountArm) -> tuple[bool, bool]:
        return arm.events > 0, arm.events < arm.total or self.measure == "rr"

    def likelihood(self, arms: Sequence[CountArm]) -> CountLikelihood:
        events, total = np.array([(arm.events, arm.total) for arm in arms], dtype=float).T
        return _LINKS[self.measure](events, total)

    def merged(self, arms: Sequence[CountArm]) -> CountArm:
        return replace(arms[0], events=sum(arm.events for arm in arms), total=sum(arm.total for arm in arms))

    def redrawn(self, arm: CountArm, eta: float, random: np.random.Generator) -> CountArm:
        risk = np.exp(min(eta, 0)) if self.measure == "rr" else self.likelihood([arm]).fitted(np.array([eta]))[0]
        return replace(arm, events=int(random.binomial(arm.total, risk)))
