"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import msgspec
import numpy as np

from nmareport.arrays import Floats
from nmareport.outcomes.scales import SCALES, Measure, Scale


class Arm(msgspec.Struct, frozen=True, tag_field="kind"):
    study: str
    treatment: str

    @property
    def size(self) -> float:
        """The number of the arm's patients, or its person-time. It is 0 if that is unknown."""
        raise NotImplementedError

    @property
    def tallies(self) -> dict[str, float]:
        """The numbers that can be added up over arms, as in {"patient": 50}. The first is `size`, if it is known."""
        raise NotImplementedError

    @property
    def risk(self) -> float | None:
        """The share of its patients who had the event, or None if the outcome is not of that kind."""
        return None

    @property
    def fault(self) -> str:
        """A clause that says why the arm's numbers are impossible. It is empty if they are possible."""
        raise NotImplementedError


AnArm = TypeVar("AnArm", bound=Arm)


@dataclass(frozen=True)
class Sites:
    """Each arm's likelihood for its linear predictor, exactly or approximately, as a normal "site" N(y, 1/w)."""

    y: Floats
    w: Floats


class Likelihood(ABC):
    """The likelihood of some arms, given their linear predictors `eta`. The arms are the last axis of every array."""

    @property
    @abstractmethod
    def sites(self) -> Sites:
        """The normal approximation around each arm's own estimate, which is finite even for a zero cell."""

    @property
    @abstractmethod
    def crude(self) -> Sites:
        """Each arm's estimate and weight with no continuity correction, which are NaN for a zero cell."""


class CountLikelihood(Likelihood):
    """A likelihood that is not normal, and so is sampled by stan/functions/arms.stan."""

    stan_code: ClassVar[int]

    def __init__(self, events: Floats, total: Floats) -> None:
        self.events, self.total = events, total

    @property
    @abstractmethod
    def side(self) -> Floats:
        """This is 1 for an arm that bounds its eta only from above, -1 if only from below, and otherwise 0."""

    @abstractmethod
    def log_density(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def derivatives(self, eta: Floats, added: float = 0.0) -> tuple[Floats, Floats]:
        """Returns the log density's slope and curvature. `added` events in each cell give a zero cell a peak."""

    @abstractmethod
    def fitted(self, eta: Floats) -> Floats:
        """Returns the risk or the rate at each linear predictor."""

    @abstractmethod
    def deviance(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def deviance_at(self, fitted: Floats) -> Floats: ...

    @property
    def most_curvature(self) -> Floats:
        """An upper bound on the curvature of each arm's log density, wherever the posterior can reach."""
        return 1e4 * (self.sites.w + 1)

    def allowed(self, eta: Floats) -> Floats:
        """Returns the nearest linear predictors at which the arms' data are possible."""
        return eta

    def stan_data(self) -> dict[str, Any]:
        unused = np.zeros(len(self.events))
        return {"events": self.events, "total": self.total, "likelihood": self.stan_code, "sharpness": unused}


@dataclass(frozen=True)
class Outcome(ABC, Generic[AnArm]):
    """A kind of data, analysed in one of its measures."""

    measure: Measure

    arm_type: ClassVar[type[Arm]]
    roles: ClassVar[tuple[str, ...]]  # the columns of the plain form
    measures: ClassVar[tuple[Measure, ...]]
    default_measure: ClassVar[Measure | None] = None
    exact: ClassVar[bool] = False  # whether the likelihood is normal, so that no sampler is needed

    @property
    def scale(self) -> Scale:
        return SCALES[self.measure]

    @property
    @abstractmethod
    def description(self) -> str:
        """The likelihood in words, for a paper's methods."""

    @property
    def has_arm_based_model(self) -> bool:
        return False

    def bounds(self, arm: AnArm) -> tuple[bool, bool]:
        """Whether the arm's data bound its linear predictor from below, and from above."""
        return True, True

    def informs(self, arms: Sequence[AnArm]) -> bool:
        """Whether the arms together bound their predictors on both sides. If not, they inform no comparison."""
        bounds = [self.bounds(arm) for arm in arms]
        return any(below for below, _ in bounds) and any(above for _, above in bounds)

    def unit(self, arms: Sequence[AnArm]) -> float | None:
        """Returns the number by which the built-in priors are scaled, or None if the data cannot give it."""
        return 1.0

    def modelled(self, study: Sequence[AnArm]) -> Sequence[Arm]:
        """Returns a study's arms as `likelihood` takes them. Each then has a likelihood independent of the others."""
        return study

    @abstractmethod
    def likelihood(self, arms: Sequence[Any]) -> Likelihood:
        """Returns the likelihood of arms that `modelled` has prepared."""

    @abstractmethod
    def merged(self, arms: Sequence[AnArm]) -> AnArm:
        """Combines arms of one study that have the same treatment."""

    @abstractmethod
    def redrawn(self, arm: Any, eta: float, random: np.random.Generator) -> Arm:
        """Returns a `modelled` arm with new data, simulated at the linear predictor `eta`."""

    def plain_rows(self, studies: Iterable[Sequence[AnArm]]) -> Iterator[tuple[object, ...]]:
        """Yields the data as rows under `roles`. Read with the same measure, they give the same analysis."""
        return (tuple(getattr(arm, role) for role in self.roles) for study in studies for arm in study)
