"""Scenarios with the shape of a real network: its studies, arms and sample sizes, and the values fitted to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import optimize

from nmareport.arrays import Floats
from nmareport.errors import NmaReportError
from nmareport.models.arm_based import ArmBased
from nmareport.models.checks import REGULARISING_SD
from nmareport.models.design import build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.models.matrix_fits import finish_fits, fit_contrast_based, fit_model
from nmareport.models.posterior import Absent, Posterior, Posteriors
from nmareport.network.estimability import estimable_sets
from nmareport.network.trials import Network
from nmareport.outcomes.base import Arm, CountLikelihood
from nmareport.plan import Plan
from nmareport.priors.covariance import SD_UPPER, CovariancePrior
from nmareport.priors.tau import TauPrior
from nmareport.sampling.pool import Pool
from nmareport.simulation.scenario import Scenario
from nmareport.simulation.truths import ArmBasedTruth, ContrastBasedTruth

SD_FACTORS = {"low": 0.5, "fitted": 1.0, "high": 2.0}
LARGEST_SD = 0.9 * SD_UPPER  # no uniform prior's interval could cover a truth at or beyond its limit
_FURTHEST_BASELINE = 100.0


def effect_prior_for_truth(plan: Plan) -> EffectPrior:
    """Return an effect prior under which every true value is finite, even where zero cells cut off a treatment."""
    if len(estimable_sets(plan.network)) == 1:
        return plan.effect_prior
    return EffectPrior(min(plan.effect_prior.sd or np.inf, REGULARISING_SD))


def scenarios_like(plan: Plan, pool: Pool) -> list[Scenario]:
    network, matrix, effect_prior = plan.network.modelled, plan.matrix, effect_prior_for_truth(plan)
    treatments = network.treatments[::-1]  # so that each pair comes out as `analyze` orients it
    scenarios = []
    for family, reference in matrix.references.items():
        prior = matrix.by_id[reference]
        truths: dict[str, ContrastBasedTruth] | dict[str, ArmBasedTruth]
        if isinstance(prior, TauPrior):
            fits = fit_contrast_based("cb", build_design(network, effect_prior), [prior], pool)
            truths = _contrast_based(network, treatments, _posterior(fits, pool))
        else:
            fits = fit_model(ArmBased.under(CovariancePrior("eq"), network, effect_prior), pool)
            truths = _arm_based(treatments, _posterior(fits, pool))
        priors = tuple(matrix.by_id[name] for name in matrix.ids(family) if name not in matrix.too_large)
        scenarios += [
            Scenario(network.arms, treatments, truth, priors, network.measure, heterogeneity=level)
            for level, truth in truths.items()
        ]
    return scenarios


def _posterior(fits: Posteriors, pool: Pool) -> Posterior:
    (posterior,) = finish_fits(fits, pool).values()
    if isinstance(posterior, Absent):
        raise NmaReportError(f"The fit that gives the simulation its true values failed: {posterior.reason}.")
    return posterior


def _median_effects(treatments: tuple[str, ...], posterior: Posterior) -> Floats:
    draws = posterior.effect_draws()[[posterior.treatments.index(name) for name in treatments]]
    weights = posterior.weights.ravel()
    return np.quantile(draws.reshape(len(draws), -1), 0.5, axis=1, weights=weights, method="inverted_cdf")


def _contrast_based(
    network: Network, treatments: tuple[str, ...], posterior: Posterior
) -> dict[str, ContrastBasedTruth]:
    effects, tau = _median_effects(treatments, posterior), posterior.summary("tau")

    def baseline(study: Sequence[Arm]) -> float:
        """Return the baseline that best fits the trial's events. A normal likelihood needs none."""
        likelihood = network.outcome.likelihood(study)
        if not isinstance(likelihood, CountLikelihood):
            return 0.0
        own = effects[[treatments.index(arm.treatment) for arm in study]]
        added = 0.0 if network.outcome.informs(study) else 0.5 / len(study)

        def slope(value: float) -> float:
            return likelihood.derivatives(value + own, added)[0].sum()

        return optimize.brentq(slope, -_FURTHEST_BASELINE, _FURTHEST_BASELINE)

    baselines = tuple(map(baseline, network.studies.values()))
    levels = {"low": tau.lower[0], "fitted": tau.median[0], "high": tau.upper[0]}
    return {
        level: ContrastBasedTruth(tuple(effects.tolist()), baselines, float(value)) for level, value in levels.items()
    }


def _arm_based(treatments: tuple[str, ...], posterior: Posterior) -> dict[str, ArmBasedTruth]:
    sd = dict(zip(posterior.labels("sd"), posterior.summary("sd").median.tolist(), strict=True))
    pairs = len(treatments) * (len(treatments) - 1) // 2
    correlations = (float(posterior.summary("correlation").median[0]),) * pairs
    truth = ArmBasedTruth(tuple(_median_effects(treatments, posterior).tolist()), (), correlations)
    return {
        level: replace(truth, sd=tuple(min(factor * sd[name, ""], LARGEST_SD) for name in treatments))
        for level, factor in SD_FACTORS.items()
    }
