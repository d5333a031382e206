"""One simulated network, fitted as `analyze` would fit it."""

from dataclasses import dataclass, replace

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.arm_based import ArmBased, arm_based_treatments
from nmareport.models.arms import informs_effects
from nmareport.models.base import MEASURES
from nmareport.models.matrix_fits import finish_fits, fit_model, fit_tau_priors
from nmareport.models.posterior import Outcomes, Posterior
from nmareport.network.estimability import comparisons, without_uninformative_studies
from nmareport.network.trials import Network
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.matrix import Prior
from nmareport.priors.tau import TauPrior
from nmareport.sampling.pool import Pool
from nmareport.simulation.scenario import Scenario
from nmareport.simulation.truths import Estimand

# Little more than the limits of convergence ask for: a replicate's own noise averages out.
_ESS_AIM = 420
MEAN, LOWER, UPPER, FAILED = range(4)


@dataclass(frozen=True)
class Replicate:
    scenario: Scenario
    priors: tuple[Prior, ...]
    effect_prior_sd: float | None
    drop_zero_event_studies: bool
    seed: int
    number: int


def fit_replicate(replicate: Replicate) -> bytes:
    """For `unpacked`. Replicates of one number share their random numbers, so scenarios differ by less noise."""
    data_seed, sampler_seed = np.random.SeedSequence(replicate.seed, spawn_key=(replicate.number,)).spawn(2)
    network, sd = replicate.scenario.draw(np.random.default_rng(data_seed)), replicate.effect_prior_sd
    if replicate.drop_zero_event_studies and len(network.uninformative_studies) < len(network.studies):
        network = without_uninformative_studies(network)
    taus = [prior for prior in replicate.priors if isinstance(prior, TauPrior)]
    with Pool(1, int(sampler_seed.generate_state(1)[0]), use_cache=False) as pool:
        outcomes: Outcomes = fit_tau_priors("cb", taus, network, sd, pool, _ESS_AIM, predictions=False) if taus else {}
        for prior in replicate.priors:
            if isinstance(prior, CovariancePrior) and len(arm_based_treatments(network, sd)) > 1:
                outcomes |= fit_model(replace(ArmBased.under(prior, network, sd), ess_aim=_ESS_AIM), pool)
        outcomes = finish_fits(outcomes, pool)

    estimands, estimable = list(replicate.scenario.estimands), _estimable_pairs(network, sd)
    results = np.full((len(replicate.priors), len(estimands), 4), np.nan)
    for row, prior in zip(results, replicate.priors, strict=True):
        outcome = outcomes.get(prior.id)
        if isinstance(outcome, Posterior):
            found = _estimates(outcome, estimable)
            # A common SD or correlation is the estimate for every treatment or pair.
            row[:, :FAILED] = [found.get(key) or found.get((key[0], "", ""), (np.nan,) * 3) for key in estimands]
        row[:, FAILED] = outcome is not None and not isinstance(outcome, Posterior) and outcome.status == "failed"
    return results.tobytes()


def unpacked(result: bytes, replicate: Replicate) -> Floats:
    """(prior, estimand, MEAN to FAILED); an estimate that the replicate did not give is NaN."""
    return np.frombuffer(result).reshape(len(replicate.priors), -1, 4)


def _estimable_pairs(network: Network, effect_prior_sd: float | None) -> set[tuple[str, str]]:
    informed = informs_effects(effect_prior_sd)
    return {
        (each.treatment, each.comparator) for each in comparisons(network) if informed or each.evidence == "estimable"
    }


def _estimates(posterior: Posterior, estimable: set[tuple[str, str]]) -> dict[Estimand, tuple[float, float, float]]:
    """With each pair both ways round, since treatment order varies between replicates."""
    found = {}
    for name in posterior.fit.quantities:
        summary = posterior.summary(name)
        for (a, b), mean, lower, upper in zip(
            posterior.labels(name), summary.mean, summary.lower, summary.upper, strict=True
        ):
            if name not in MEASURES:
                found[name, a, b] = found[name, b, a] = (mean, lower, upper)
            elif (a, b) in estimable:
                found[name, a, b], found[name, b, a] = (mean, lower, upper), (-mean, -upper, -lower)
    return found
