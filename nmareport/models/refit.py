"""A variation on the main design, solved under every prior on tau without a sampler."""

from collections.abc import Sequence
from dataclasses import dataclass

from nmareport.models.approximation import Approximation, approximate
from nmareport.models.design import Design
from nmareport.models.mixture import NormalMixture, TauPosteriors
from nmareport.models.rows import Rows
from nmareport.priors.tau import TauPrior
from nmareport.sampling.summary import Summary


@dataclass(frozen=True)
class Refit:
    approximation: Approximation
    priors: Sequence[TauPrior]
    taus: TauPosteriors

    @staticmethod
    def of(design: Design, priors: Sequence[TauPrior]) -> "Refit":
        approximation = approximate(design, priors)
        return Refit(approximation, priors, TauPosteriors.under(priors, approximation))

    def mixture(self, rows: Rows) -> NormalMixture:
        return NormalMixture(*self.approximation.moments(rows), self.taus.weights, self.approximation.skewness(rows))

    def summaries(self, rows: Rows) -> dict[str, Summary]:
        """Summarise some combinations of the effects, for each analysis."""
        return self._by_analysis(self.mixture(rows).summary())

    def tau_summaries(self) -> dict[str, Summary]:
        return self._by_analysis(self.taus.summary())

    def _by_analysis(self, summary: Summary) -> dict[str, Summary]:
        """Split a summary by analysis, leaving out any prior under which tau runs off the grid."""
        kept = enumerate(zip(self.priors, self.taus.confined, strict=True))
        return {prior.id: summary.under(row) for row, (prior, confined) in kept if confined}
