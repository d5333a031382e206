"""One simulated network, fitted as `analyze` would fit it."""

from dataclasses import dataclass, replace

import numpy as np

from nmareport.arrays import Floats
from nmareport.models.arm_based import RISK_MEASURES, ArmBased, arm_based_treatments
from nmareport.models.design import build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.models.matrix_fits import finish_fits, fit_contrast_based, fit_model
from nmareport.models.posterior import Absent, Posterior, Posteriors
from nmareport.network.estimability import Pair, comparisons, without_uninformative_studies
from nmareport.network.trials import Network
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.tau import TauPrior
from nmareport.sampling.model import EFFECT
from nmareport.sampling.pool import Pool
from nmareport.simulation.scenario import Scenario
from nmareport.simulation.truths import Estimand

# A replicate is sampled little beyond the limits of convergence, because its own noise averages out.
_ESS_AIM = 420
MEAN, LOWER, UPPER, FAILED = range(4)


@dataclass(frozen=True)
class Replicate:
    scenario: Scenario
    effect_prior: EffectPrior
    drop_zero_event_studies: bool
    seed: int
    number: int

    def unpacked(self, result: bytes) -> Floats:
        """Turn a fit's bytes into a (prior, estimand, statistic) array. An estimate that is missing is NaN."""
        return np.frombuffer(result).reshape(len(self.scenario.priors), -1, 4)


def fit_replicate(replicate: Replicate) -> bytes:
    """Draw a network and fit it. The n-th replicates of all scenarios share a seed, so they differ by less noise."""
    scenario, effect_prior = replicate.scenario, replicate.effect_prior
    data_seed, sampler_seed = np.random.SeedSequence(replicate.seed, spawn_key=(replicate.number,)).spawn(2)
    network = scenario.draw(np.random.default_rng(data_seed))
    if replicate.drop_zero_event_studies and len(network.uninformative_studies) < len(network.studies):
        network = without_uninformative_studies(network)
    with Pool(1, int(sampler_seed.generate_state(1)[0]), use_cache=False) as pool:
        posteriors = _fit(scenario, network, effect_prior, pool)

    estimands = list(scenario.estimands)
    estimable = {
        (each.treatment, each.comparator)
        for each in comparisons(network)
        if effect_prior.informative or each.evidence == "estimable"
    }
    results = np.full((len(scenario.priors), len(estimands), 4), np.nan)
    for row, prior in zip(results, scenario.priors, strict=True):
        posterior = posteriors.get(prior.id)
        if isinstance(posterior, Posterior):
            found = _estimates(posterior, {estimand[0] for estimand in estimands}, estimable)
            # A common SD or correlation is the estimate for every treatment or pair.
            row[:, :FAILED] = [found.get(key) or found.get((key[0], "", ""), (np.nan,) * 3) for key in estimands]
        row[:, FAILED] = isinstance(posterior, Absent) and posterior.status == "failed"
    return results.tobytes()


def _fit(scenario: Scenario, network: Network, effect_prior: EffectPrior, pool: Pool) -> Posteriors:
    fits: Posteriors = {}
    if taus := [prior for prior in scenario.priors if isinstance(prior, TauPrior)]:
        fits |= fit_contrast_based("cb", build_design(network, effect_prior), taus, pool, _ESS_AIM, predictions=False)
    for prior in scenario.priors:
        if isinstance(prior, CovariancePrior) and len(arm_based_treatments(network, effect_prior)) > 1:
            fits |= fit_model(replace(ArmBased.under(prior, network, effect_prior), ess_aim=_ESS_AIM), pool)
    return finish_fits(fits, pool)


def _estimates(
    posterior: Posterior, quantities: set[str], estimable: set[Pair]
) -> dict[Estimand, tuple[float, float, float]]:
    """Return each estimand's mean and interval. Pairs are given both ways round, as the treatments' order varies."""
    found = {}
    for name in filter(posterior.labels, quantities):
        summary = posterior.summary(name)
        for (a, b), mean, lower, upper in zip(
            posterior.labels(name), summary.mean, summary.lower, summary.upper, strict=True
        ):
            if name not in (EFFECT, *RISK_MEASURES):
                found[name, a, b] = found[name, b, a] = (mean, lower, upper)
            elif (a, b) in estimable:
                found[name, a, b], found[name, b, a] = (mean, lower, upper), (-mean, -upper, -lower)
    return found
