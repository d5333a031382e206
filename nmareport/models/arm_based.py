"""The arm-based model under one covariance prior."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from scipy import sparse, special

from nmareport.arrays import Floats, Ints
from nmareport.models.arms import Arms
from nmareport.models.effect_prior import VAGUE_SD, EffectPrior
from nmareport.models.elimination import Entries
from nmareport.models.risk import marginal_log_odds
from nmareport.models.sparse_data import stan_csr
from nmareport.network.trials import Network
from nmareport.outcomes.base import CountLikelihood, Sites
from nmareport.priors.covariance import SD_UPPER, CovariancePrior
from nmareport.sampling.model import EFFECT, Quantity, Sample, differences

RISK_MEASURES = ("marginal_log_or", "log_rr", "rd")  # these compare the treatments' average risks
_MOST_SKEW = 0.65


def arm_based_treatments(network: Network, effect_prior: EffectPrior) -> tuple[str, ...]:
    """List the treatments that have both events and non-events. A vague prior alone would set the others' risks."""
    return tuple(
        name
        for name in network.treatments
        if effect_prior.informative or network.outcome.informs([arm for arm in network.arms if arm.treatment == name])
    )


@dataclass(frozen=True)
class ArmBased:
    prior: CovariancePrior
    treatments: tuple[str, ...]
    arms: Arms
    effect_prior: EffectPrior
    sites: Sites
    # The covariance's unconstrained parameters are location + spread * z, the first few with a skew.
    location: Floats
    spread: Floats
    skew: Floats
    needs_pilot: bool = True
    ess_aim: int = 1000

    program: ClassVar[str] = "arm_based"
    kept: ClassVar[tuple[str, ...]] = ("z_covariance", "mu", "sd", "correlation")
    extension: ClassVar[int] = 500
    weighting_key: ClassVar[str] = ""

    @staticmethod
    def under(prior: CovariancePrior, network: Network, effect_prior: EffectPrior) -> "ArmBased":
        treatments = arm_based_treatments(network, effect_prior)
        included = set(treatments)
        studies = ([arm for arm in study if arm.treatment in included] for study in network.studies.values())
        arms = Arms.canonical(studies, treatments, network.outcome)
        location, spread = _first_guess(prior, arms, _treatment_index(arms, treatments))
        skew = np.zeros(min(len(location), _sds(prior, len(treatments)) + len(treatments)))
        return ArmBased(prior, treatments, arms, effect_prior, arms.likelihood.sites, location, spread, skew)

    @property
    def name(self) -> str:
        return self.prior.id

    @property
    def analyses(self) -> tuple[str, ...]:
        return (self.prior.id,)

    @property
    def likelihood(self) -> CountLikelihood:
        return self.arms.counts

    @property
    def dimension(self) -> int:
        return len(self.arms.flat) + len(self.arms.studies)

    @property
    def draws_per_chain(self) -> int:
        return self.ess_aim * 11 // 20

    @property
    def path_length(self) -> float:
        """RIW's SDs and correlations stay tied together in these coordinates, and need longer paths."""
        return 1.5 if self.prior.prior_family == "riw" and not self.prior.equal_variance else 1.0

    @property
    def iteration_cost(self) -> float:
        matrices = len(self.treatments) ** 2 * (0.3 if self.prior.prior_family == "eq" else 2)
        return 40 + 2.5 * len(self.arms.flat) + matrices

    def stan_data(self) -> dict[str, Any]:
        size, arms, entries = len(self.treatments), self.arms, Entries(self.arms)
        treatment, (first, second) = _treatment_index(arms, self.treatments), arms.pairs
        to_treatments = sparse.csr_array(
            (
                np.r_[np.ones(len(first)), self.sites.y[second]],
                (
                    np.r_[treatment[first] + size * treatment[second], size**2 + treatment[first]],
                    np.tile(entries.at(first, second), 2),
                ),
            ),
            shape=(size**2 + size, len(entries.cells[0])),
        )
        column, row = np.triu_indices(2 if self.prior.prior_family == "eq" else size, 1)
        correlation = np.zeros((size, size), dtype=int)
        correlation[row, column] = np.arange(len(row))
        later, earlier = (treatment[each[len(treatment) :]] for each in entries.cells)
        if self.effect_prior.sd is None:
            prior_precision = np.eye(size) / VAGUE_SD**2
        else:  # the inverse of own * I + VAGUE_SD^2 * 1 1'
            own = self.effect_prior.sd**2 / 2
            prior_precision = (np.eye(size) - 1 / (size + own / VAGUE_SD**2)) / own
        return {
            **arms.stan_data(self.sites),
            **entries.stan_data(),
            "T": size,
            "treatment": treatment + 1,
            "V": 1 / self.sites.w,
            "correlations": len(row),
            "below": np.array([row, column, row + size * column]) + 1,
            "entry_correlation": correlation[later, earlier] + 1,
            "nonzeros": to_treatments.nnz,
            "to_treatments": stan_csr(to_treatments),
            "prior_precision": prior_precision,
            "sds": _sds(self.prior, size),
            "sd_upper": SD_UPPER,
            "exchangeable": int(self.prior.prior_family == "eq"),
            "wishart": int(self.prior.prior_family in ("iw", "riw")),
            "H": len(self.location),
            "location": self.location,
            "spread": self.spread,
            "skewed": len(self.skew),
            "skew": self.skew,
        }

    def weights(self, draws: dict[str, Floats]) -> Floats:
        return np.ones((1, draws["mu"].shape[1]))

    def retuned(self, sample: Sample) -> "ArmBased":
        z = sample.draws["z_covariance"].reshape(len(self.location), -1).astype(float)
        z[: len(self.skew)] += self.skew[:, None] * np.hypot(1, z[: len(self.skew)])
        # A skewed curve is fitted to each parameter's normal quantile plot. A short run's plot is noisy, so it is
        # trusted less.
        scores = special.ndtri((np.arange(z.shape[1]) + 0.5) / z.shape[1])
        bend, trust = np.hypot(1, scores), z.shape[1] / (z.shape[1] + 20)
        slope, curve = np.linalg.lstsq(np.c_[scores, bend - bend.mean()], np.sort(z).T)[0]
        slope = np.maximum(slope, 0.02)
        skew = np.clip(trust * curve / slope, -_MOST_SKEW, _MOST_SKEW)[: len(self.skew)]
        slope, centre = slope**trust, z.mean(axis=1)
        centre[: len(skew)] -= slope[: len(skew)] * skew * bend.mean()
        location, spread = self.location + self.spread * centre, self.spread * slope
        sites = self.arms.sites_around(sample.arm_means)
        return replace(self, sites=sites, location=location, spread=spread, skew=skew, needs_pilot=False)

    def effects(self, sample: Sample) -> Floats:
        return sample.draws["mu"].astype(float)

    def quantities(self, sample: Sample) -> list[Quantity]:
        names, sd, correlation = self.treatments, sample.draws["sd"], sample.draws["correlation"]
        pairs = list(combinations(range(len(names)), 2))
        log_odds = marginal_log_odds(sample.draws["mu"], sd)
        risk = special.expit(log_odds)
        each, common = [(name, "") for name in names], [("", "")]
        log_or = differences(EFFECT, self.effects(sample), names, pairs)
        sds = sd[:1] if self.prior.equal_variance else sd
        return [
            log_or,
            differences("marginal_log_or", log_odds, names, pairs),
            differences("log_rr", special.log_expit(log_odds), names, pairs),
            differences("rd", risk, names, pairs),
            Quantity("risk", each, lambda batch: risk[batch]),
            Quantity("sd", common if self.prior.equal_variance else each, lambda batch: sds[batch]),
            Quantity(
                "correlation",
                common if self.prior.prior_family == "eq" else log_or.labels,
                lambda batch: correlation[batch],
            ),
        ]


def _sds(prior: CovariancePrior, treatments: int) -> int:
    return 0 if prior.prior_family == "iw" else 1 if prior.equal_variance else treatments


def _treatment_index(arms: Arms, treatments: tuple[str, ...]) -> Ints:
    position = {name: index for index, name in enumerate(treatments)}
    return np.array([position[arm.treatment] for arm in arms.flat])


def _first_guess(prior: CovariancePrior, arms: Arms, treatment: Ints) -> tuple[Floats, Floats]:
    """Guess the location and spread of the covariance's parameters for the pilot run, from the numbers of studies.

    The parameters are in the order of stan/functions/covariance.stan.
    """
    size = int(treatment.max()) + 1
    together = np.zeros((size, size))
    np.add.at(together, (treatment[arms.pairs[0]], treatment[arms.pairs[1]]), 1)
    studies = together.diagonal()
    sd = np.clip(arms.likelihood.sites.y.std(), 0.2, 2)
    # Each part is a location and a precision: the prior's, plus roughly what the studies add.
    parts: list[tuple[Any, Any]] = []
    if prior.prior_family != "iw":
        parts.append(
            (special.logit(sd / SD_UPPER), 0.5 + (np.array([studies.sum()]) if prior.equal_variance else studies))
        )
    if prior.prior_family == "eq":
        parts.append((0.5, np.array([0.5 + len(arms.studies) / 6])))
    elif prior.prior_family == "rw":
        column, row = np.triu_indices(size, 1)
        parts.append((0.0, size - column - 0.8 + together[row, column]))
    else:
        row, _ = np.tril_indices(size - 1, -1)
        parts += [
            (0.3, 1 + together[0, 1:] * (2 if prior.prior_family == "iw" else 1)),
            (np.log(sd), np.array([3.0 + size + 2 * studies[0] * (prior.prior_family == "iw")])),
            (np.log(np.arange(4, size + 3)) / 2, 2 * np.arange(4, size + 3) + studies[1:]),
            (0.0, 1 + studies[row + 1] / (4 * size)),
        ]
    location = np.concatenate([np.broadcast_to(centre, precision.shape) for centre, precision in parts])
    return location, np.concatenate([precision for _, precision in parts]) ** -0.5
