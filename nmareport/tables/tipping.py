"""The tables `tipping_points` and `tau_curves`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nmareport.arrays import Floats
from nmareport.models.base import Label
from nmareport.models.contrast_based import ContrastBased
from nmareport.sampling.fit import Fit
from nmareport.sampling.summary import batches
from nmareport.sensitivity.tipping import Z_GRID, Curves, TippingPoint, curves_given_tau, tipping_points
from nmareport.tables.fitted import Fitted
from nmareport.tables.frames import frame, numbers, schema

# An end of the approximate interval must come this near a threshold, in SDs, for the draws to be worth a look.
_NEAR = 0.6
_CURVE_POINTS = slice(None, None, 2)


@dataclass(frozen=True)
class _Pair:
    label: Label
    tau: Floats
    ends: dict[str, Floats]
    points: dict[float, list[TippingPoint]]  # by threshold


@dataclass(frozen=True)
class TippingTables:
    fitted: Fitted

    def points(self) -> pd.DataFrame:
        posteriors = self.fitted.family("cb")
        beyond = []
        for posterior in posteriors.values():
            tau = posterior.quantity("tau").values(slice(1)).ravel()
            order = tau.argsort()
            beyond.append((tau[order], 1 - posterior.weights.ravel()[order].cumsum() / tau.size))
        return frame(
            schema(threshold=float, treatment=str, comparator=str, tau=float, mcse=float)
            | schema("call_below call_above analysis", p_beyond=float),
            (
                {"threshold": threshold, "treatment": pair.label[0], "comparator": pair.label[1], **vars(point)}
                | {"analysis": list(posteriors), "p_beyond": [max(np.interp(point.tau, *each), 0) for each in beyond]}
                for threshold in self.fitted.thresholds
                for pair in self._pairs
                for point in pair.points[threshold]
            ),
        )

    def curves(self) -> pd.DataFrame:
        return frame(
            schema("treatment comparator") | numbers("tau median lower upper"),
            (
                {"treatment": pair.label[0], "comparator": pair.label[1], "tau": pair.tau[_CURVE_POINTS]}
                | {name: values[_CURVE_POINTS] for name, values in pair.ends.items()}
                for pair in self._pairs
                if any(pair.points.values()) or self.fitted.reference_treatment in pair.label
            ),
        )

    def nearest(self) -> dict[tuple[float, str, str], float]:
        """For each threshold and pair, the tipping point nearest the reference's posterior median."""
        posteriors = self.fitted.family("cb")
        if not posteriors:
            return {}
        reference = posteriors.get(self.fitted.matrix.references["cb"]) or next(iter(posteriors.values()))
        median = float(reference.summary("tau").median[0])
        return {
            (threshold, *pair.label): min((point.tau for point in points), key=lambda tau: abs(tau - median))
            for pair in self._pairs
            for threshold, points in pair.points.items()
            if points
        }

    @cached_property
    def _pairs(self) -> list[_Pair]:
        fits = [posterior.fit for posterior in self.fitted.family("cb").values()]
        return list(self._pairs_of(max(fits, key=lambda fit: len(fit.model.analyses)))) if fits else []

    def _pairs_of(self, fit: Fit) -> Iterator[_Pair]:
        model, thresholds = fit.model, self.fitted.thresholds
        assert isinstance(model, ContrastBased) and model.approximation
        labels, effects, z = fit.labels("log_or"), model.effects(fit.sample), fit.sample.draws["z_tau"][0]
        comparator, treatment = np.array(model.pairs).T
        a, b = model.design.treatment_effect[treatment], model.design.treatment_effect[comparator]
        log_tau, drawn_log_tau = model.umbrella.log_tau(Z_GRID), model.log_tau(fit.sample)
        tau, (mean, sd) = np.exp(log_tau), model.approximation.contrasts(a, b, log_tau)

        wanted = np.array([self.fitted.reference_treatment in label for label in labels])
        for edge in np.log([*thresholds, *np.reciprocal(thresholds)]):
            beyond = np.abs(mean - edge) / sd - 1.96
            wanted |= (beyond.min(axis=1) < _NEAR) & (beyond.max(axis=1) > -_NEAR)
        chosen = np.flatnonzero(wanted)

        for rows in (chosen[batch] for batch in batches(len(chosen), z.size)):
            centre, scale = model.approximation.contrasts(a[rows], b[rows], drawn_log_tau)
            standardised = (effects[treatment[rows]] - effects[comparator[rows]] - centre) / scale
            curves: Curves = curves_given_tau(standardised, z, mean[rows], sd[rows])
            for index, row in enumerate(rows):
                ends = {name: getattr(curves, name)[index] for name in ("median", "lower", "upper")}
                points = {threshold: tipping_points(curves, index, tau, threshold) for threshold in thresholds}
                yield _Pair(labels[row], tau, ends, points)
