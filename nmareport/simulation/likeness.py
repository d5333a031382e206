"""Scenarios with the shape of a real network: its studies, arms and sample sizes, and the values fitted to it."""

from dataclasses import replace

import numpy as np
from scipy import optimize, special

from nmareport.analysis import Plan
from nmareport.arrays import Floats
from nmareport.errors import NmaReportError
from nmareport.models.arm_based import ArmBased
from nmareport.models.matrix_fits import REGULARISING_SD, finish_fits, fit_model, fit_tau_priors
from nmareport.models.posterior import Absent, Outcomes, Posterior
from nmareport.network.estimability import largest_estimable_set
from nmareport.network.trials import Network
from nmareport.priors.covariance import SD_UPPER, CovariancePrior
from nmareport.priors.tau import TauPrior
from nmareport.sampling.pool import Pool
from nmareport.simulation.scenario import Scenario
from nmareport.simulation.truths import ArmBasedTruth, ContrastBasedTruth

SD_FACTORS = {"low": 0.5, "fitted": 1.0, "high": 2.0}
LARGEST_SD = 0.9 * SD_UPPER  # no uniform prior's interval could cover a truth at or beyond its limit


def scenarios_like(plan: Plan, pool: Pool) -> list[Scenario]:
    network, matrix = plan.network, plan.matrix
    # Reversed, so that each pair comes out as `analyze` orients it.
    treatments = network.treatments[::-1]
    totals = _by_study(network, treatments, "total")
    # A truth has to be finite, even for a treatment that zero cells cut off.
    sd = plan.settings.effect_prior_sd
    sd = sd if len(largest_estimable_set(network)) == len(treatments) else min(sd or np.inf, REGULARISING_SD)
    scenarios = []
    for family, reference in matrix.references.items():
        prior = matrix.by_id[reference]
        truths = (
            _contrast_based(network, treatments, _posterior(fit_tau_priors("cb", [prior], network, sd, pool), pool))
            if isinstance(prior, TauPrior)
            else _arm_based(
                treatments, _posterior(fit_model(ArmBased.under(CovariancePrior("eq"), network, sd), pool), pool)
            )
        )
        analyses = tuple(name for name in matrix.ids(family) if name not in matrix.too_large)
        shape = tuple(map(tuple, totals.astype(int).tolist()))
        scenarios += [
            Scenario(treatments, shape, truth, analyses, heterogeneity=level) for level, truth in truths.items()
        ]
    return scenarios


def _posterior(outcomes: Outcomes, pool: Pool) -> Posterior:
    (outcome,) = finish_fits(outcomes, pool).values()
    if isinstance(outcome, Absent):
        raise NmaReportError(f"The fit that gives the simulation its true values failed: {outcome.reason}.")
    return outcome


def _by_study(network: Network, treatments: tuple[str, ...], count: str) -> Floats:
    table = np.zeros((len(network.studies), len(treatments)))
    for row, arms in enumerate(network.studies.values()):
        for arm in arms:
            table[row, treatments.index(arm.treatment)] = getattr(arm, count)
    return table


def _median_effects(treatments: tuple[str, ...], posterior: Posterior) -> Floats:
    fit = posterior.fit
    draws = fit.model.effects(fit.sample)[[fit.model.treatments.index(name) for name in treatments]]
    weights = posterior.weights.ravel()
    return np.quantile(draws.reshape(len(draws), -1), 0.5, axis=1, weights=weights, method="inverted_cdf")


def _contrast_based(
    network: Network, treatments: tuple[str, ...], posterior: Posterior
) -> dict[str, ContrastBasedTruth]:
    effects, tau = _median_effects(treatments, posterior), posterior.summary("tau")

    def baseline(events: Floats, totals: Floats) -> float:
        """At which the study expects the events that it had."""
        wanted = np.clip(events.sum(), 0.5, totals.sum() - 0.5)
        return optimize.brentq(lambda value: totals @ special.expit(value + effects) - wanted, -1e3, 1e3)

    baselines = tuple(map(baseline, _by_study(network, treatments, "events"), _by_study(network, treatments, "total")))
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
