"""The limits of convergence, and whether a sampled analysis meets them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nmareport.sampling.model import Sample
from nmareport.sampling.summary import Summary

MOST_RHAT, LEAST_ESS = 1.01, 400
MOST_CORRELATION_RHAT, LEAST_CORRELATION_ESS = 1.05, 100
MOST_DIVERGENT_SHARE = 0.001


@dataclass(frozen=True)
class Diagnosis:
    rhat: float
    ess_bulk: float
    ess_tail: float
    correlation_rhat: float
    correlation_ess: float
    divergences: int
    divergent_share: float

    @property
    def diverged(self) -> bool:
        return self.divergent_share > MOST_DIVERGENT_SHARE

    @property
    def ess(self) -> float:
        return min(self.ess_bulk, self.ess_tail)

    @property
    def faults(self) -> list[str]:
        checks = [
            (self.rhat <= MOST_RHAT, f"R-hat is {self.rhat:.3f}, above {MOST_RHAT}"),
            (self.ess >= LEAST_ESS, f"the effective sample size is {self.ess:.0f}, below {LEAST_ESS}"),
            (
                self.correlation_rhat <= MOST_CORRELATION_RHAT,
                f"a correlation's R-hat is {self.correlation_rhat:.3f}, above {MOST_CORRELATION_RHAT}",
            ),
            (
                self.correlation_ess >= LEAST_CORRELATION_ESS,
                f"a correlation's effective sample size is {self.correlation_ess:.0f}, below {LEAST_CORRELATION_ESS}",
            ),
            (
                not self.diverged,
                f"{self.divergent_share:.2%} of transitions diverged, above {MOST_DIVERGENT_SHARE:.1%}",
            ),
        ]
        return [fault for passed, fault in checks if not passed]

    @property
    def converged(self) -> bool:
        return not self.faults


def diagnose(sample: Sample, summaries: Mapping[str, Summary]) -> list[Diagnosis]:
    """Diagnose each analysis. A diagnostic that is undefined, as for a stuck chain, counts as the worst value."""
    main = Summary.join([summary for name, summary in summaries.items() if name != "correlation"])
    correlation = summaries.get("correlation")

    def worst_rhat(summary: Summary, row: int) -> float:
        return float(np.nan_to_num(summary.rhat[row], nan=np.inf, posinf=np.inf).max())

    return [
        Diagnosis(
            rhat=worst_rhat(main, row),
            ess_bulk=float(np.nan_to_num(main.ess_bulk[row], posinf=0).min()),
            ess_tail=float(np.nan_to_num(main.ess_tail[row], posinf=0).min()),
            correlation_rhat=worst_rhat(correlation, row) if correlation else 1.0,
            correlation_ess=(
                float(np.nan_to_num([correlation.ess_bulk[row], correlation.ess_tail[row]], posinf=0).min())
                if correlation
                else np.inf
            ),
            divergences=int(sample.divergent.sum()),
            divergent_share=float((weights * sample.divergent).mean()),
        )
        for row, weights in enumerate(sample.weights)
    ]
