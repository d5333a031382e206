"""The tables `fits` and `deviances`."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from nmareport.models.checks import COMMON, UNRELATED
from nmareport.models.posterior import Absent, Posterior, converged
from nmareport.outcomes.base import Arm
from nmareport.plan import Plan
from nmareport.priors.covariance import CovarianceFamily, CovariancePrior
from nmareport.priors.matrix import Prior
from nmareport.priors.tau import Citation, Family, TauFamily
from nmareport.results.fitted import Fitted

Role = Literal["matrix", "benchmark", "check"]


class FitRow(NamedTuple):
    analysis: str
    family: Family
    role: Role
    label: str
    prior: str
    prior_family: TauFamily | CovarianceFamily | Literal["check"]
    converged: bool = False
    status: Literal["converged", "failed", "skipped"] = "skipped"
    reason: str = ""
    rhat: float = math.nan
    ess_bulk: float = math.nan
    ess_tail: float = math.nan
    divergences: int = 0
    divergent_share: float = math.nan
    draws: int = 0
    arms: int = 0
    dbar: float = math.nan
    pd: float = math.nan
    dic: float = math.nan
    stress_test: bool = False
    formula: str = ""  # `prior` without its source
    source: str = ""
    citation: Citation = ""
    equal_sds: bool = False


class DevianceRow(NamedTuple):
    analysis: str
    study: str
    treatment: str
    deviance: float


def planned_fits(plan: Plan) -> list[FitRow]:
    """Return a row for each analysis, with what is known before it is fitted."""

    def described(prior: Prior, role: Role) -> FitRow:
        row = FitRow(prior.id, prior.family, role, prior.label, prior.description, prior.prior_family)
        row = row._replace(stress_test=plan.matrix.is_stress_test(prior.id), formula=prior.notation)
        if isinstance(prior, CovariancePrior):
            return row._replace(equal_sds=prior.equal_variance)
        return row._replace(source=prior.source, citation=prior.citation)

    return [
        *(described(prior, "matrix") for prior in plan.matrix.priors),
        *(described(prior, "benchmark") for prior in plan.matrix.benchmarks),
        *(FitRow(check.id, "cb", "check", check.label, check.description, "check") for check in plan.checks),
    ]


def fit_rows(fitted: Fitted) -> Iterator[FitRow]:
    for row in planned_fits(fitted.plan):
        posterior = fitted.posteriors[row.analysis]
        if diagnosis := posterior.diagnosis:
            row = row._replace(
                rhat=diagnosis.rhat if math.isfinite(diagnosis.rhat) else math.nan,
                ess_bulk=diagnosis.ess_bulk,
                ess_tail=diagnosis.ess_tail,
                divergences=diagnosis.divergences,
                divergent_share=diagnosis.divergent_share,
            )
        if isinstance(posterior, Absent):
            yield row._replace(status=posterior.status, reason=posterior.reason, draws=posterior.draws)
            continue
        dbar = float(posterior.deviances().sum())
        penalty = dbar - posterior.plug_in_deviance()
        arms = len(posterior.arms.flat if row.family == "ab" else _contrast_based_arms(fitted.plan))
        row = row._replace(converged=True, status="converged", draws=posterior.draws)
        yield row._replace(arms=arms, dbar=dbar, pd=penalty, dic=dbar + penalty)


def deviance_rows(fitted: Fitted) -> Iterator[DevianceRow]:
    """Yield each arm's deviance, in the file's order. An arm that the design leaves out is fitted perfectly."""
    for analysis, posterior in converged(
        fitted.posteriors, [fitted.plan.matrix.check_prior.id, COMMON, UNRELATED]
    ).items():
        found = _by_arm(posterior)
        for arm in _contrast_based_arms(fitted.plan):
            yield DevianceRow(analysis, arm.study, arm.treatment, found.get((arm.study, arm.treatment), 0.0))


def _by_arm(posterior: Posterior) -> dict[tuple[str, str], float]:
    names = [(arm.study, arm.treatment) for arm in posterior.arms.flat]
    return dict(zip(names, posterior.deviances().tolist(), strict=True))


def _contrast_based_arms(plan: Plan) -> list[Arm]:
    silent = set(plan.network.uninformative_studies)
    return [arm for arm in plan.network.arms if arm.study not in silent]
