"""Which analyses a run has, and the part that each plays."""

from dataclasses import dataclass

import numpy as np

from nmareport.errors import InputError
from nmareport.priors.covariance import COVARIANCE_PRIORS, CovariancePrior
from nmareport.priors.grammar import parse_prior
from nmareport.priors.tau import VAGUE_PRIORS, TauPrior
from nmareport.priors.turner import turner_priors
from nmareport.settings import Settings

Prior = TauPrior | CovariancePrior

MOST_TREATMENTS_UNSTRUCTURED = 50
MOST_OWN_PRIORS = 20
FLAT_TAU, NARROW_FLAT_TAU, FLAT_COVARIANCE, SAME_STRUCTURE = "cb-u-10", "cb-u-2", "ab-eq", "ab-eq-ev"
COMMON, UNRELATED, REGULARISED = "cb-common", "cb-ume", "cb-regularised"
_AB_PREFERENCE = ("ab-eq", "ab-eq-ev", "ab-riw", "ab-riw-ev", "ab-rw", "ab-rw-ev", "ab-iw")


def family_of(analysis: str) -> str:
    return analysis[:2]


@dataclass(frozen=True)
class Matrix:
    priors: tuple[Prior, ...]  # those that enter the verdicts
    benchmarks: tuple[Prior, ...]  # fitted only because a rule or a check needs them
    too_large: tuple[str, ...]  # members that are skipped, for the number of treatments
    primary: str
    references: dict[str, str]
    check_prior: TauPrior

    def ids(self, family: str) -> list[str]:
        return [prior.id for prior in self.priors if family_of(prior.id) == family]

    @property
    def by_id(self) -> dict[str, Prior]:
        return {prior.id: prior for prior in (*self.priors, *self.benchmarks)}

    @property
    def tau_priors(self) -> tuple[TauPrior, ...]:
        return tuple(prior for prior in self.by_id.values() if isinstance(prior, TauPrior))

    @property
    def covariance_priors(self) -> tuple[CovariancePrior, ...]:
        return tuple(prior for prior in self.by_id.values() if isinstance(prior, CovariancePrior))


def all_priors(settings: Settings) -> list[Prior]:
    if len(settings.prior) > MOST_OWN_PRIORS:
        raise InputError(f"--prior can be given at most {MOST_OWN_PRIORS} times.")
    own = [parse_prior(text, number) for number, text in enumerate(settings.prior, start=1)]
    return [*VAGUE_PRIORS, *turner_priors(settings.outcome_type, settings.comparison_type), *own, *COVARIANCE_PRIORS]


def build_matrix(settings: Settings, treatments: int) -> Matrix:
    known = {prior.id: prior for prior in all_priors(settings)}
    turner = known["cb-turner"]
    assert isinstance(turner, TauPrior)

    def resolve(name: str, option: str, families: tuple[str, ...] = ()) -> str:
        name = name.strip().lower()
        if settings.outcome_type and name == f"cb-turner-{settings.comparison_type or 'drug-drug'}":
            return turner.id
        if name not in known and name not in families:
            raise InputError(f"{option} has no analysis called {name!r}. Choose from {', '.join([*families, *known])}.")
        return name

    only = {resolve(name, "--only", ("cb", "ab")) for name in settings.only}
    primary = resolve(settings.primary, "--primary") if settings.primary else None
    chosen = {
        name: prior
        for name, prior in known.items()
        if not only or only & {name, family_of(name)} or prior.prior_family == "own" or name == primary
    }

    references = {}
    if taus := [prior for prior in chosen.values() if isinstance(prior, TauPrior)]:
        references["cb"] = min(taus, key=lambda prior: (prior is not turner, _distance(prior, turner))).id
    if covariances := [name for name in _AB_PREFERENCE if name in chosen]:
        references["ab"] = covariances[0]
    primary = primary or next(iter(references.values()))
    references[family_of(primary)] = primary

    leading = known[primary]
    check_prior = leading if isinstance(leading, TauPrior) else turner
    needed = {check_prior.id}
    if taus:
        needed.add(FLAT_TAU)
    if not all(prior.has_usable_interval for prior in taus):
        needed.add(NARROW_FLAT_TAU)
    if "ab-iw" in chosen:
        needed.add(FLAT_COVARIANCE)
    too_large = [
        name
        for name in covariances
        if treatments > MOST_TREATMENTS_UNSTRUCTURED
        and known[name].prior_family != "eq"
        and name not in {*only, primary}
    ]
    benchmarks = tuple(prior for name, prior in known.items() if name in needed and name not in chosen)
    return Matrix(tuple(chosen.values()), benchmarks, tuple(too_large), primary, references, check_prior)


def _distance(a: TauPrior, b: TauPrior) -> float:
    quartiles = (0.25, 0.5, 0.75)
    with np.errstate(divide="ignore"):
        return float(np.abs(np.log(a.quantile(quartiles)) - np.log(b.quantile(quartiles))).sum())
