"""What each prior implies before there are any data."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from nmareport.arrays import Floats
from nmareport.outcomes.scales import Scale
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.matrix import Prior
from nmareport.priors.tau import TauPrior

POINTS = {"lower": 0.025, "median": 0.5, "upper": 0.975}


def catalogue_table(priors: Sequence[Prior], treatments: int, scale: Scale) -> pd.DataFrame:
    """Returns a row for each prior. Its `median`, `lower` and `upper` are of tau, or of one treatment's SD."""
    rows = []
    for prior in priors:
        row = {"analysis": prior.id, "family": prior.family, "label": prior.label, "prior": prior.description}
        implied = {name: float(prior.of_one_sd.quantile(level)) for name, level in POINTS.items()}
        if isinstance(prior, CovariancePrior):
            implied |= {
                f"correlation_{name}": float(prior.correlation_quantile(level, treatments))
                for name, level in POINTS.items()
            }
        else:
            implied["spread"] = scale.natural(spread(prior))
        rows.append(row | implied)
    return pd.DataFrame(rows)


def spread(prior: TauPrior) -> float:
    """Returns how far from the mean effect 95% of trials' true effects lie, at the prior's median of tau."""
    return 1.96 * float(prior.quantile(0.5))


def density(prior: TauPrior, tau: Floats) -> Floats:
    return np.exp(prior.log_density(np.log(tau))) / tau
