"""Fits every analysis of a matrix, side by side. `fit_matrix` samples, and `finish_fits` completes the job."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from nmareport.models.approximation import Approximation, approximate
from nmareport.models.arm_based import ArmBased, arm_based_treatments
from nmareport.models.arms import informs_effects
from nmareport.models.base import Model
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.design import build_design
from nmareport.models.posterior import Absent, Outcomes, Posterior, outcomes_of
from nmareport.models.umbrella import within_reach
from nmareport.network.estimability import closed_loops, comparisons
from nmareport.network.trials import Network
from nmareport.priors.matrix import COMMON, MOST_TREATMENTS_UNSTRUCTURED, REGULARISED, UNRELATED, Matrix
from nmareport.priors.tau import TauPrior
from nmareport.sampling.chains import StartError
from nmareport.sampling.fit import expected_work, finish, fit
from nmareport.sampling.pool import Pool

REGULARISING_SD = 2.5
_CHECK_ESS_AIM = 1000

Task = Callable[[], Outcomes]


def fit_matrix(network: Network, matrix: Matrix, effect_prior_sd: float | None, pool: Pool) -> Outcomes:
    tasks: list[Task] = [
        *arm_based_tasks(network, matrix, effect_prior_sd, pool),
        partial(fit_tau_priors, "cb", matrix.tau_priors, network, effect_prior_sd, pool),
        *_check_tasks(network, matrix.check_prior, effect_prior_sd, pool),
    ]
    return _merged(pool.side_by_side(tasks))


def finish_fits(outcomes: Outcomes, pool: Pool, extend: Collection[str] = ()) -> Outcomes:
    """Complete the fits. Those behind the analyses in `extend` are lengthened first, and all who share one gain."""
    sharing: dict[int, list[Posterior]] = {}
    for outcome in outcomes.values():
        if isinstance(outcome, Posterior):
            sharing.setdefault(id(outcome.fit), []).append(outcome)

    def finished(posteriors: list[Posterior]) -> Outcomes:
        result = outcomes_of(finish(posteriors[0].fit, pool, any(each.analysis in extend for each in posteriors)))
        pool.progress.expect(posteriors[0].fit.model.name, 0)
        return {each.analysis: result[each.analysis] for each in posteriors}

    return outcomes | _merged(pool.side_by_side([partial(finished, each) for each in sharing.values()]))


def fit_model(model: Model, pool: Pool) -> Outcomes:
    pool.progress.expect(model.name, expected_work(model))
    try:
        return outcomes_of(fit(model, pool))
    except StartError as error:
        pool.progress.expect(model.name, 0)
        return dict.fromkeys(model.analyses, Absent("failed", str(error)))


def _merged(parts: list[Outcomes]) -> Outcomes:
    return {name: outcome for part in parts for name, outcome in part.items()}


def arm_based_tasks(network: Network, matrix: Matrix, effect_prior_sd: float | None, pool: Pool) -> list[Task]:
    skipped: Outcomes = dict.fromkeys(
        matrix.too_large,
        Absent("skipped", f"it is slow above {MOST_TREATMENTS_UNSTRUCTURED} treatments; name it in --only to run it"),
    )
    priors = [prior for prior in matrix.covariance_priors if prior.id not in skipped]
    if len(arm_based_treatments(network, effect_prior_sd)) < 2:
        too_few = Absent("skipped", "fewer than two treatments have both events and non-events")
        return [lambda: skipped | {prior.id: too_few for prior in priors}]
    models = sorted((ArmBased.under(prior, network, effect_prior_sd) for prior in priors), key=expected_work)
    return [*(partial(fit_model, model, pool) for model in reversed(models)), lambda: skipped]


def fit_tau_priors(
    name: str,
    priors: Sequence[TauPrior],
    network: Network,
    effect_prior_sd: float | None,
    pool: Pool,
    ess_aim: int = ContrastBased.ess_aim,
    unrelated: bool = False,
    predictions: bool = True,
) -> Outcomes:
    """In one fit. A prior that fails in company is tried again alone."""
    design = build_design(network, effect_prior_sd, unrelated)
    if design is None:
        return {prior.id: _NOTHING_ESTIMABLE for prior in priors}
    approximation: Approximation = pool.run(lambda: approximate(design))

    def together(name: str, priors: Sequence[TauPrior]) -> Outcomes:
        model = ContrastBased.under(name, priors, network.treatments, approximation)
        return fit_model(replace(model, ess_aim=ess_aim, unrelated=unrelated, predictions=predictions), pool)

    reachable = [prior for prior in priors if within_reach(prior, approximation.log_likelihood())]
    unbounded = Absent("failed", "neither the data nor this prior confine τ to values that can be sampled")
    outcomes: Outcomes = {prior.id: unbounded for prior in priors}
    outcomes |= together(name, reachable) if reachable else {}
    again = [prior for prior in reachable if len(reachable) > 1 and isinstance(outcomes[prior.id], Absent)]
    return outcomes | _merged(pool.side_by_side([partial(together, prior.id, [prior]) for prior in again]))


_NOTHING_ESTIMABLE = Absent("skipped", "zero cells leave no comparison that the model can estimate")


def _check_tasks(network: Network, prior: TauPrior, effect_prior_sd: float | None, pool: Pool) -> list[Task]:
    def under_check_prior(name: str, sd: float | None, unrelated: bool = False) -> Outcomes:
        return fit_tau_priors(name, [replace(prior, id=name)], network, sd, pool, _CHECK_ESS_AIM, unrelated)

    def common() -> Outcomes:
        design = build_design(network, effect_prior_sd)
        if design is None:
            return {COMMON: _NOTHING_ESTIMABLE}
        return fit_model(
            replace(ContrastBased.held_at(COMMON, 0, network.treatments, design), ess_aim=_CHECK_ESS_AIM), pool
        )

    tasks: list[Task] = [common]
    if closed_loops(network, informs_effects(effect_prior_sd)):
        tasks.append(partial(under_check_prior, UNRELATED, effect_prior_sd, unrelated=True))
    if not informs_effects(effect_prior_sd) and any(pair.evidence == "one-sided" for pair in comparisons(network)):
        tasks.append(partial(under_check_prior, REGULARISED, REGULARISING_SD))
    return tasks
