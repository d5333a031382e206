"""Which analyses a run has, and the part that each plays."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from nmareport.errors import InputError, UnknownName
from nmareport.network.trials import Network
from nmareport.outcomes.scales import ODDS_RATIO, Scale
from nmareport.priors.covariance import COVARIANCE_PRIORS, CovariancePrior
from nmareport.priors.empirical import empirical_table
from nmareport.priors.grammar import parse_prior
from nmareport.priors.tau import VAGUE_PRIORS, Family, TauPrior
from nmareport.settings import Settings
from nmareport.words import did_you_mean

Prior = TauPrior | CovariancePrior

MOST_TREATMENTS_UNSTRUCTURED = 50
MOST_OWN_PRIORS = 20
LEAST_TRIALS_FOR_OWN_SD = 5  # with fewer, the prior decides a treatment's own SD (Wang et al. 2020)
FLAT_TAU, NARROW_FLAT_TAU, FLAT_COVARIANCE, SAME_STRUCTURE = "cb-u-10", "cb-u-2", "ab-eq", "ab-eq-ev"
INVERSE_WISHART = "ab-iw"
# Both are meant to be vague, but the two papers found that they push the heterogeneity up.
STRESS_TESTS = ("cb-ig-0.1", INVERSE_WISHART)
_REFERENCE_ORDER = ("eq", "riw", "rw", "iw")


@dataclass(frozen=True)
class Matrix:
    priors: tuple[Prior, ...]  # those that enter the verdicts
    benchmarks: tuple[Prior, ...]  # fitted only because a rule or a check needs them
    too_large: tuple[str, ...]  # the analyses that are skipped because there are too many treatments
    dropped: tuple[Prior, ...]  # the built-in priors that --only leaves out
    primary: str
    references: dict[Family, str]
    check_prior: TauPrior

    def ids(self, family: Family) -> list[str]:
        return [prior.id for prior in self.priors if prior.family == family]

    def is_stress_test(self, analysis: str) -> bool:
        return analysis in STRESS_TESTS and analysis not in self.references.values()

    @property
    def by_id(self) -> dict[str, Prior]:
        return {prior.id: prior for prior in (*self.priors, *self.benchmarks)}

    @property
    def tau_priors(self) -> tuple[TauPrior, ...]:
        return tuple(prior for prior in self.by_id.values() if isinstance(prior, TauPrior))

    @property
    def covariance_priors(self) -> tuple[CovariancePrior, ...]:
        return tuple(prior for prior in self.by_id.values() if isinstance(prior, CovariancePrior))


def all_priors(settings: Settings, scale: Scale = ODDS_RATIO, arm_based: bool = True) -> list[Prior]:
    if len(settings.prior) > MOST_OWN_PRIORS:
        raise InputError(f"--prior can be given at most {MOST_OWN_PRIORS} times.")
    empirical = empirical_table(scale, settings.area).priors(settings.outcome_type, settings.comparison_type)
    own = [parse_prior(text, number, scale) for number, text in enumerate(settings.prior, start=1)]
    taus = [replace(prior, unit=scale.unit) for prior in (*VAGUE_PRIORS, *empirical, *own)]
    return [*taus, *(COVARIANCE_PRIORS if arm_based else ())]


def build_matrix(settings: Settings, network: Network, scale: Scale) -> Matrix:
    known = {prior.id: prior for prior in all_priors(settings, scale, network.outcome.has_arm_based_model)}
    empirical = known[empirical_table(scale).id]
    assert isinstance(empirical, TauPrior)

    def resolve(name: str, option: str, families: Collection[str] = ()) -> str:
        name = name.strip().lower()
        if settings.outcome_type and name == f"{empirical.id}-{settings.comparison_type or 'drug-drug'}":
            return empirical.id
        if name not in known and name not in families:
            hint = f"{did_you_mean(name, known)} Choose from {', '.join([*families, *known])}.".strip()
            raise UnknownName(f"{option} has no analysis called {name!r} for these data. {hint}", option, name)
        return name

    only = {resolve(name, "--only", dict.fromkeys(each.family for each in known.values())) for name in settings.only}
    primary = resolve(settings.primary, "--primary") if settings.primary else None
    chosen = {
        name: prior
        for name, prior in known.items()
        if not only or only & {name, prior.family} or prior.prior_family == "own" or name == primary
    }
    taus = [prior for prior in chosen.values() if isinstance(prior, TauPrior)]
    covariances = [prior for prior in chosen.values() if isinstance(prior, CovariancePrior)]

    references: dict[Family, str] = {}
    if taus:
        references["cb"] = _tau_reference(taus, empirical).id
    if covariances:
        references["ab"] = _covariance_reference(covariances, network).id
    leading = known[primary or next(iter(references.values()))]
    references[leading.family] = leading.id

    check_prior = leading if isinstance(leading, TauPrior) else empirical
    needed = {check_prior.id}
    if taus:
        needed.add(FLAT_TAU)
    if not all(prior.has_usable_interval for prior in taus):
        needed.add(NARROW_FLAT_TAU)
    if INVERSE_WISHART in chosen:
        needed.add(FLAT_COVARIANCE)
    slow = len(network.treatments) > MOST_TREATMENTS_UNSTRUCTURED
    dropped = [prior for name, prior in known.items() if name not in chosen]
    return Matrix(
        priors=tuple(chosen.values()),
        benchmarks=tuple(prior for prior in dropped if prior.id in needed),
        too_large=tuple(p.id for p in covariances if slow and p.prior_family != "eq" and p.id not in {*only, primary}),
        dropped=tuple(dropped),
        primary=leading.id,
        references=references,
        check_prior=check_prior,
    )


def _tau_reference(priors: list[TauPrior], empirical: TauPrior) -> TauPrior:
    """Returns the empirical prior or, if that was left out, the main prior whose quartiles are nearest to it."""
    quartiles = (0.25, 0.5, 0.75)

    def distance(prior: TauPrior) -> float:
        with np.errstate(divide="ignore"):
            return float(np.abs(np.log(prior.quantile(quartiles) / empirical.quantile(quartiles))).sum())

    return min(priors, key=lambda prior: (prior is not empirical, prior.id in STRESS_TESTS, distance(prior)))


def _covariance_reference(priors: list[CovariancePrior], network: Network) -> CovariancePrior:
    thin = min(Counter(arm.treatment for arm in network.arms).values()) < LEAST_TRIALS_FOR_OWN_SD
    return min(priors, key=lambda prior: (_REFERENCE_ORDER.index(prior.prior_family), prior.equal_variance != thin))
