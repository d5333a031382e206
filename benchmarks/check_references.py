"""Writes tests/reference/jags-smoking-checks.csv: the common-effect and unrelated-mean-effects fits, by JAGS.

python benchmarks/check_references.py > tests/reference/jags-smoking-checks.csv
"""

import numpy as np
import pandas as pd
from common import EXAMPLES
from jags_runs import arms_table, model_text, run_jags
from scipy import stats

from nmareport.reading.read import read_network
from nmareport.settings import Settings

DRAWS = 40_000
TURNER = "precision ~ dlnorm(2.01, 1 / 1.64^2); tau <- 1 / sqrt(precision)"  # subjective outcome, non-drug
network = read_network(EXAMPLES / "smoking.csv", Settings())
arms = arms_table(network)


def deviances(analysis: str, draws: pd.DataFrame) -> list[tuple[str | float, ...]]:
    def deviance(risk: np.ndarray) -> np.ndarray:
        saturated = stats.binom.logpmf(arms.r, arms.n, arms.r / arms.n)
        return 2 * (saturated - stats.binom.logpmf(arms.r, arms.n, risk)).sum(axis=-1)

    risks = draws[[f"p[{k},{j}]" for k, j in zip(arms.k, arms.j, strict=True)]].to_numpy()
    dbar = deviance(risks).mean()
    return [
        (analysis, name, "", "", "mean", value, 0.8)
        for name, value in (("dbar", dbar), ("pd", dbar - deviance(risks.mean(axis=0))))
    ]


def quantiles(analysis: str, quantity: str, pair: tuple[str, str], draws: pd.Series) -> list[tuple[str | float, ...]]:
    """Tolerances are about four Monte Carlo errors of 1,000 effective draws."""
    ends = (("median", 0.5, 0.16), ("lower", 0.025, 0.35), ("upper", 0.975, 0.35 + 0.25 * (quantity == "tau")))
    return [(analysis, quantity, *pair, name, draws.quantile(level), sds * draws.std()) for name, level, sds in ends]


common = run_jags(model_text("non-centred", "tau <- 0"), network, DRAWS, "d", "p")[0]
unrelated_model = (
    model_text("centred", TURNER)
    .replace("d[t[k, j]] - d[t[k, 1]]", "d[t[k, 1], t[k, j]]")
    .replace("d[t[k, j]] + d[t[k, 1]]", "d[t[k, 1], t[k, j]]")
    .replace("d[1] <- 0", "")
    .replace("{ d[i] ~ dnorm(0, 0.0001) }", "{ for (h in 1:(i - 1)) { d[h, i] ~ dnorm(0, 0.0001) } }")
)
unrelated = run_jags(unrelated_model, network, DRAWS, "tau", "p")[0]
rows = [
    *deviances("cb-common", common),
    *deviances("cb-ume", unrelated),
    *quantiles("cb-ume", "tau", ("", ""), unrelated.tau),
]
for number, treatment in enumerate(network.treatments[1:], start=2):
    rows += quantiles("cb-common", "log_or", (treatment, network.treatments[0]), common[f"d[{number}]"])
columns = ["analysis", "quantity", "treatment", "comparator", "statistic", "value", "tolerance"]
print(pd.DataFrame(rows, columns=columns).to_csv(index=False, float_format="%.4g"), end="")
