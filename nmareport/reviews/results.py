"""What a review found, and its tables over all outcomes and variants."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nmareport.api import Results
from nmareport.batch.jobs import Failure
from nmareport.batch.pooling import COUNTED, stacked
from nmareport.results.record import BEHIND_THE_FIGURES, TABLES
from nmareport.results.verdicts import VerdictRow
from nmareport.reviews.prepare import Analysis, lost_treatments
from nmareport.reviews.protocol import MAIN, Protocol, folder_of

_OUTCOME_COLUMNS = ("folder", "measure", "primary", "studies", "treatments", "patients", *COUNTED, "lost", "error")


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    protocol: Protocol
    analyses: dict[Analysis, Results | Failure]

    @property
    def outcomes(self) -> dict[str, Results]:
        """The main analysis of each outcome that has one, by its name."""
        return {each.outcome: found for each, found in self._analysed.items() if each.variant == MAIN}

    @property
    def variants(self) -> dict[Analysis, Results]:
        """By (outcome, variant)."""
        return {each: found for each, found in self._analysed.items() if each.variant != MAIN}

    @property
    def failures(self) -> dict[Analysis, str]:
        """Why each (outcome, variant) that has no results has none. An outcome's own variant is "main"."""
        return {each: found.message for each, found in self.analyses.items() if isinstance(found, Failure)}

    def lost_treatments(self, analysis: Analysis) -> list[str]:
        main, variant = self._analysed.get(Analysis(analysis.outcome)), self._analysed[analysis]
        return lost_treatments(main.network, variant.network, variant.settings) if main else []

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Those of one analysis, with the columns `outcome` and `variant` in front, and `outcomes`."""
        rows = pd.DataFrame(self._outcome_rows(), columns=[*Analysis._fields, *_OUTCOME_COLUMNS], dtype=object)
        tables = {"outcomes": rows.rename(columns=lambda name: name.replace("-", "_"))}
        for name in TABLES.values():
            if name not in BEHIND_THE_FIGURES:
                tables[name] = stacked(Analysis._fields, {key: of.tables[name] for key, of in self._analysed.items()})
        forms = {key: found.network.plain_form() for key, found in self._analysed.items()}
        data = {key: pd.DataFrame(rows, columns=headers, dtype=object) for key, (headers, *rows) in forms.items()}
        return tables | {"data": stacked(Analysis._fields, data)}

    @property
    def _analysed(self) -> dict[Analysis, Results]:
        return {each: found for each, found in self.analyses.items() if isinstance(found, Results)}

    def _outcome_rows(self) -> Iterator[dict[str, object]]:
        """The verdicts counted are the primary model's at the null, over all comparisons."""
        for analysis, found in self.analyses.items():
            if isinstance(found, Failure):
                yield {**analysis._asdict(), "error": found.message}
                continue
            network, run = found.network, found.run
            family = next(family for family, reference in run.references.items() if reference == run.primary)
            judged = [
                row for row in found.rows(VerdictRow) if (row.family, row.threshold) == (family, found.scale.null)
            ]
            counts = Counter[str](word for row in judged for word in (row.verdict, row.degree))
            yield {
                **analysis._asdict(),
                "folder": folder_of(analysis.outcome) if analysis.variant == MAIN else None,
                "measure": found.scale.measure,
                "primary": run.primary,
                "studies": len(network.studies),
                "treatments": len(network.treatments),
                "patients": network.tallies.get("patient"),
                **{word: counts[word] for word in COUNTED},
                "lost": ";".join(self.lost_treatments(analysis)),
            }
