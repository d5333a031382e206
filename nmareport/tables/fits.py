"""The tables `fits` and `deviances`."""

from typing import Any

import pandas as pd

from nmareport.models.matrix_fits import REGULARISING_SD
from nmareport.models.posterior import Posterior, converged
from nmareport.network.trials import Arm
from nmareport.priors.matrix import COMMON, REGULARISED, UNRELATED, family_of
from nmareport.tables.fitted import Fitted
from nmareport.tables.frames import frame, numbers, schema

_FITS = (
    schema("analysis family role label prior prior_family", converged=bool, status=str, reason=str)
    | numbers("rhat ess_bulk ess_tail")
    | schema(divergences=int, divergent_share=float, draws=int, arms=int)
    | numbers("dbar pd dic")
)


def fits_table(fitted: Fitted) -> pd.DataFrame:
    matrix, tau_prior = fitted.matrix, fitted.matrix.check_prior.description
    described = {
        prior.id: (role, prior.label, prior.description, prior.prior_family)
        for role, priors in (("matrix", matrix.priors), ("benchmark", matrix.benchmarks))
        for prior in priors
    }
    described |= {
        COMMON: ("check", "common effect", "τ = 0", "check"),
        UNRELATED: ("check", "unrelated mean effects", tau_prior, "check"),
        REGULARISED: (
            "check",
            "regularised effects",
            f"log odds ratios ~ N(0, {REGULARISING_SD}²); {tau_prior}",
            "check",
        ),
    }
    return frame(
        _FITS,
        (
            {"analysis": analysis, "family": family_of(analysis), **_outcome(fitted, analysis)}
            | dict(zip(("role", "label", "prior", "prior_family"), description, strict=True))
            for analysis, description in described.items()
            if analysis in fitted.outcomes
        ),
    )


def deviances_table(fitted: Fitted) -> pd.DataFrame:
    blocks = []
    for analysis, posterior in converged(fitted.outcomes, [fitted.matrix.check_prior.id, COMMON, UNRELATED]).items():
        deviances = _deviances(fitted, posterior)
        studies, treatments = [arm.study for arm in deviances], [arm.treatment for arm in deviances]
        blocks.append(
            {"analysis": analysis, "study": studies, "treatment": treatments, "deviance": list(deviances.values())}
        )
    return frame(schema("analysis study treatment", deviance=float), blocks)


def _outcome(fitted: Fitted, analysis: str) -> dict[str, Any]:
    outcome = fitted.outcomes[analysis]
    row: dict[str, Any] = {"divergences": 0, "arms": 0}
    if outcome.diagnosis:
        names = ("rhat", "ess_bulk", "ess_tail", "divergences", "divergent_share")
        row |= {name: value for name in names if (value := getattr(outcome.diagnosis, name)) < float("inf")}
    if not isinstance(outcome, Posterior):
        return row | {"converged": False, "status": outcome.status, "reason": outcome.reason, "draws": outcome.draws}
    deviances = _deviances(fitted, outcome)
    dbar = sum(outcome.deviances().values())
    penalty = dbar - outcome.plug_in_deviance()
    row |= {"converged": True, "status": "converged", "draws": outcome.weights.size, "arms": len(deviances)}
    return row | {"dbar": dbar, "pd": penalty, "dic": dbar + penalty}


def _deviances(fitted: Fitted, posterior: Posterior) -> dict[Arm, float]:
    """In the order of the file. An arm that the contrast-based design leaves out is one that it fits perfectly."""
    found = posterior.deviances()
    if family_of(posterior.analysis) == "ab":
        return found
    silent = set(fitted.network.uninformative_studies)
    return {arm: found.get(arm, 0.0) for arm in fitted.network.arms if arm.study not in silent}
