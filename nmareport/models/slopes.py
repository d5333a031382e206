"""Network meta-regression, with one slope shared by every treatment against the reference.

The slope cancels between any two other treatments (Dias et al. 2013, NICE Technical Support Document 3).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from nmareport.arrays import Bools, Floats, Ints
from nmareport.models.design import Design
from nmareport.models.effect_prior import VAGUE_SD, EffectPrior
from nmareport.models.refit import Refit
from nmareport.models.rows import Rows
from nmareport.priors.tau import TauPrior

# An estimate is not given if vague priors supply more of its variance than this. Where the data determine it, they
# supply about 0.0001.
_MOST_FROM_THE_PRIOR = 0.05


def informing_studies(design: Design, reference: str) -> list[str]:
    """List the studies in which the model compares the reference with another treatment."""
    compared = (study for study in design.arms.studies if len(study) > 1)
    return [arm.study for study in compared for arm in study if arm.treatment == reference]


@dataclass(frozen=True)
class SlopeFit:
    """A fitted regression. What it can estimate, and its test, are judged under the first of its priors."""

    refit: Refit
    reference: int  # its position among the treatments
    columns: Ints  # of the slopes

    @staticmethod
    def of(design: Design, reference: str, values: Mapping[str, Floats], priors: Sequence[TauPrior]) -> "SlopeFit":
        """Fit the regression. `values` has each study's value for each slope, and no covariate may be constant."""
        informing, spread = set(informing_studies(design, reference)), np.std(list(values.values()), axis=0)
        of_arms = [
            values[arm.study] * (arm.study in informing and arm.treatment != reference) for arm in design.arms.flat
        ]
        sloped = design.with_slopes(np.transpose(of_arms), VAGUE_SD * design.effect_prior.unit / spread)
        columns = np.arange(design.effects, sloped.effects)
        return SlopeFit(Refit.of(sloped, priors), design.position[reference], columns)

    @property
    def design(self) -> Design:
        return self.refit.approximation.design

    @property
    def slopes(self) -> Rows:
        return Rows.picking(self.columns)

    def effects(self, pairs: Ints, values: Floats) -> Rows:
        """Give the rows of (comparator, treatment) pairs, each in a trial that has its own row of `values`."""
        sign = (pairs[:, 0] == self.reference).astype(float) - (pairs[:, 1] == self.reference)
        columns = np.broadcast_to(self.columns[:, None], values.T.shape)
        return self.design.contrasts(pairs) + Rows(columns, sign * values.T)

    def is_estimable(self, rows: Rows) -> Bools:
        """Find the rows that the data determine, by the share of their variance that vague priors would supply.

        An informative prior on the effects is set aside here, or it could stand in for trials with other values.
        """
        (prior,), effects = self.design.prior_precisions, self.columns[0]
        vague = prior.copy()
        vague[:effects, :effects] = EffectPrior(unit=self.design.effect_prior.unit).precision(effects)
        fitted = self.refit.approximation.covariances[:-1, :-1, self.refit.taus.weights[0].argmax()]
        with_effects = rows @ np.pad(np.linalg.inv(np.linalg.inv(fitted) - prior + vague), (0, 1))
        from_prior = (with_effects[:, :-1] @ vague * with_effects[:, :-1]).sum(axis=1)
        estimable: Bools = from_prior < _MOST_FROM_THE_PRIOR * np.diagonal(rows @ with_effects.T)
        return estimable

    @cached_property
    def estimable_slopes(self) -> Ints:
        return np.flatnonzero(self.is_estimable(self.slopes))

    def p_of_no_slope(self) -> float:
        """Test that all the estimable slopes are 0, by Wald's test on their posterior mean and covariance."""
        columns, approximation = self.columns[self.estimable_slopes], self.refit.approximation
        weights, means = self.refit.taus.weights[0], approximation.moments(Rows.picking(columns))[0]
        mean = means @ weights
        gaps = means - mean[:, None]
        covariance = approximation.covariances[np.ix_(columns, columns)] @ weights + gaps * weights @ gaps.T
        return float(special.chdtrc(len(mean), mean @ np.linalg.solve(covariance, mean)))
