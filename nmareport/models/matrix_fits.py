"""Fits every analysis of a matrix, side by side. `fit_matrix` samples, and `finish_fits` completes the job."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from nmareport.models.approximation import approximate
from nmareport.models.arm_based import ArmBased, arm_based_treatments
from nmareport.models.checks import Check
from nmareport.models.contrast_based import ContrastBased
from nmareport.models.design import Design, build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.models.exact import solve
from nmareport.models.posterior import UNCONFINED, Absent, Posteriors
from nmareport.models.sampled import Sampled, posteriors_of
from nmareport.models.umbrella import within_reach
from nmareport.network.trials import Network
from nmareport.priors.matrix import MOST_TREATMENTS_UNSTRUCTURED, Matrix
from nmareport.priors.tau import TauPrior
from nmareport.sampling.cmdstan import StartError
from nmareport.sampling.fit import expected_work, finish, fit
from nmareport.sampling.model import Model
from nmareport.sampling.pool import Pool

_CHECK_ESS_AIM = 1000
_NOTHING_ESTIMABLE = Absent("skipped", "zero cells leave no comparison that the model can estimate")
_TOO_FEW = Absent("skipped", "fewer than two treatments have both events and non-events")
_TOO_SLOW = Absent(
    "skipped", f"it is slow above {MOST_TREATMENTS_UNSTRUCTURED} treatments; name it in --only to run it"
)

Job = Callable[[], Posteriors]


def fit_matrix(
    network: Network, matrix: Matrix, checks: Sequence[Check], effect_prior: EffectPrior, pool: Pool
) -> Posteriors:
    design = build_design(network.modelled, effect_prior)
    jobs: list[Job] = [
        *_arm_based_jobs(network, matrix, effect_prior, pool),
        *([partial(fit_contrast_based, "cb", design, matrix.tau_priors, pool)] if matrix.tau_priors else []),
        *(partial(fit_contrast_based, each.id, each.design, each.priors, pool, _CHECK_ESS_AIM) for each in checks),
    ]
    return _merged(pool.side_by_side(jobs))


def finish_fits(posteriors: Posteriors, pool: Pool, extend: Collection[str] = ()) -> Posteriors:
    """Complete the sampled fits. Those behind the analyses in `extend` are lengthened first."""
    sharing: dict[str, list[Sampled]] = {}
    for posterior in posteriors.values():
        if isinstance(posterior, Sampled):
            sharing.setdefault(posterior.fit_name, []).append(posterior)

    def finished(sharers: list[Sampled]) -> Posteriors:
        result = posteriors_of(finish(sharers[0].fit, pool, any(each.analysis in extend for each in sharers)))
        pool.progress.expect(sharers[0].fit_name, 0)
        return {each.analysis: result[each.analysis] for each in sharers}

    return posteriors | _merged(pool.side_by_side([partial(finished, each) for each in sharing.values()]))


def fit_model(model: Model, pool: Pool) -> Posteriors:
    pool.progress.expect(model.name, expected_work(model))
    try:
        return posteriors_of(fit(model, pool))
    except StartError as error:
        pool.progress.expect(model.name, 0)
        return dict.fromkeys(model.analyses, Absent("failed", str(error)))


def fit_contrast_based(
    name: str,
    design: Design | None,
    priors: Sequence[TauPrior],
    pool: Pool,
    ess_aim: int = ContrastBased.ess_aim,
    predictions: bool = True,
) -> Posteriors:
    """Fit the design under all the priors at once. With no priors, tau is 0 and the analysis is called `name`."""
    if design is None:
        return dict.fromkeys([prior.id for prior in priors] or [name], _NOTHING_ESTIMABLE)
    if design.arms.outcome.exact:
        return pool.run(lambda: solve(name, design, priors, pool.seed))
    if not priors:
        return fit_model(replace(ContrastBased.held_at(name, 0, design), ess_aim=ess_aim), pool)
    approximation = pool.run(lambda: approximate(design))

    def together(name: str, priors: Sequence[TauPrior]) -> Posteriors:
        model = ContrastBased.under(name, priors, approximation)
        return fit_model(replace(model, ess_aim=ess_aim, predictions=predictions), pool)

    reachable = [prior for prior in priors if within_reach(prior, approximation.log_likelihood())]
    posteriors: Posteriors = {prior.id: UNCONFINED for prior in priors}
    posteriors |= together(name, reachable) if reachable else {}
    # A prior that fails in the shared fit is tried again in a fit of its own.
    again = [prior for prior in reachable if len(reachable) > 1 and isinstance(posteriors[prior.id], Absent)]
    return posteriors | _merged(pool.side_by_side([partial(together, prior.id, [prior]) for prior in again]))


def _arm_based_jobs(network: Network, matrix: Matrix, effect_prior: EffectPrior, pool: Pool) -> list[Job]:
    skipped: Posteriors = dict.fromkeys(matrix.too_large, _TOO_SLOW)
    priors = [prior for prior in matrix.covariance_priors if prior.id not in skipped]
    if priors and len(arm_based_treatments(network, effect_prior)) < 2:
        return [lambda: skipped | {prior.id: _TOO_FEW for prior in priors}]
    models = sorted((ArmBased.under(prior, network, effect_prior) for prior in priors), key=expected_work)
    return [*(partial(fit_model, model, pool) for model in reversed(models)), lambda: skipped]


def _merged(parts: list[Posteriors]) -> Posteriors:
    return {name: posterior for part in parts for name, posterior in part.items()}
