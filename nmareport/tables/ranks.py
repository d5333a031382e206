"""The tables `ranks`, `rank_probabilities` and `leaders`."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from nmareport.arrays import Ints
from nmareport.models.arms import informs_effects
from nmareport.network.estimability import largest_estimable_set
from nmareport.priors.matrix import family_of
from nmareport.sensitivity.ranks import Ranking, lead_reverses, rank_draws
from nmareport.tables.fitted import Fitted
from nmareport.tables.frames import frame, numbers, schema


@dataclass(frozen=True)
class RankTables:
    fitted: Fitted

    @cached_property
    def _ranked(self) -> tuple[str, ...]:
        network = self.fitted.network
        return (
            network.treatments
            if informs_effects(self.fitted.settings.effect_prior_sd)
            else largest_estimable_set(network)
        )

    @cached_property
    def _rankings(self) -> dict[str, Ranking]:
        sign = -1 if self.fitted.settings.events == "good" else 1
        by_fit: dict[int, Ints] = {}
        rankings = {}
        for analysis, posterior in self.fitted.members.items() if len(self._ranked) > 1 else ():
            fit = posterior.fit
            if id(fit) not in by_fit:
                rows = [fit.model.treatments.index(name) for name in self._ranked]
                by_fit[id(fit)] = rank_draws(sign * fit.model.effects(fit.sample)[rows])
            rankings[analysis] = Ranking(by_fit[id(fit)], posterior.weights)
        return rankings

    def ranks(self) -> pd.DataFrame:
        return frame(
            schema("analysis treatment", sucra=float, mcse_sucra=float, median_rank=int) | numbers("p_first p_last"),
            (
                {"analysis": analysis, "treatment": self._ranked, "median_rank": ranking.median_rank}
                | {"sucra": ranking.sucra[0], "mcse_sucra": ranking.sucra[1]}
                | {"p_first": ranking.probabilities[:, 0], "p_last": ranking.probabilities[:, -1]}
                for analysis, ranking in self._rankings.items()
            ),
        )

    def probabilities(self) -> pd.DataFrame:
        primary = self._rankings.get(self.fitted.matrix.primary)
        rows = zip(self._ranked, primary.probabilities, strict=True) if primary else ()
        return frame(
            schema("treatment", rank=int, probability=float),
            ({"treatment": name, "rank": np.arange(len(row)) + 1, "probability": row} for name, row in rows),
        )

    def leaders(self) -> pd.DataFrame:
        rows = []
        for analysis, ranking in self._rankings.items():
            reference = self._rankings.get(self.fitted.matrix.references[family_of(analysis)])
            for end, first in (("first", True), ("last", False)):
                changed = reference is not None and lead_reverses(ranking, reference, first)
                rows.append(
                    {"analysis": analysis, "family": family_of(analysis), "end": end}
                    | {"treatment": self._ranked[ranking.leader(first)], "changed": changed}
                )
        return frame(schema("analysis family end treatment", changed=bool), rows)
