"""What a review found, and its tables over all outcomes and variants."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec
import pandas as pd

from nmareport.api import Results
from nmareport.batch.jobs import Failure
from nmareport.batch.pooling import COUNTED, stacked
from nmareport.errors import InputError
from nmareport.publish.exports import table_csv
from nmareport.report.view import View
from nmareport.results.record import BEHIND_THE_FIGURES, TABLES
from nmareport.results.stored import to_json
from nmareport.results.verdicts import VerdictRow
from nmareport.reviews.changes import Variation, contrast_based
from nmareport.reviews.prepare import Analysis
from nmareport.reviews.protocol import MAIN, STORED, Protocol
from nmareport.safe_csv import unescaped

INDEX = "tables/outcomes.csv"
PROTOCOL_COPY = f"{STORED}/review.toml"
_OUTCOME_COLUMNS = (
    "folder",
    "measure",
    "primary",
    "studies",
    "treatments",
    "patients",
    *COUNTED,
    "lost",
    "error",
    "results",
)

_CHANGE_COLUMNS = ("treatment", "comparator", "key", "line", "main_side", "variant_side")


class IndexRow(NamedTuple):
    """The columns of outcomes.csv that say where an analysis is stored, or why it is not."""

    outcome: str
    variant: str
    folder: str
    error: str
    results: str


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """`stored_tables` are those of a folder that kept nothing else of its variants."""

    protocol: Protocol
    analyses: dict[Analysis, Results | Failure]
    stored_tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    written: list[Path] = field(default_factory=list, init=False)  # the documents, once `run_review` has written them

    @property
    def outcomes(self) -> dict[str, Results]:
        """The main analysis of each outcome that has one, by its name."""
        return {each.outcome: found for each, found in self._analysed.items() if each.variant == MAIN}

    @property
    def variants(self) -> dict[Analysis, Results]:
        """The results of each variant that has any, by (outcome, variant)."""
        return {each: found for each, found in self._analysed.items() if each.variant != MAIN}

    @property
    def failures(self) -> dict[Analysis, str]:
        """Why each (outcome, variant) that has no results has none. An outcome's own variant is "main"."""
        return {each: found.message for each, found in self.analyses.items() if isinstance(found, Failure)}

    @cached_property
    def views(self) -> dict[str, View]:
        """Each outcome as the review's report sees it. Unless the authors gave an order, all share one."""
        trials = Counter(arm.treatment for found in self.outcomes.values() for arm in found.network.arms)
        views = {}
        for name, found in self.outcomes.items():
            shared = (each for each, _ in trials.most_common() if each in found.network.treatments)
            order = found.settings.order or (found.run.reference_treatment, *shared)
            settings = msgspec.structs.replace(found.settings, order=tuple(dict.fromkeys(order)))
            views[name] = View(replace(found, settings=settings))
        return views

    @cached_property
    def variations(self) -> dict[Analysis, Variation]:
        """Each variant that has results, set beside its main analysis."""
        mains = {name: contrast_based(view) for name, view in self.views.items()}
        varied = {each: found for each, found in self.variants.items() if each.outcome in mains}
        return {each: Variation(mains[each.outcome], View(found)) for each, found in varied.items()}

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables of all analyses, with the columns `outcome` and `variant` in front, and the table `outcomes`."""
        if self.stored_tables:
            return self.stored_tables
        rows = pd.DataFrame(self._outcome_rows(), columns=[*Analysis._fields, *_OUTCOME_COLUMNS], dtype=object)
        tables = {"outcomes": rows.rename(columns=lambda name: name.replace("-", "_"))}
        for name in TABLES.values():
            if name not in BEHIND_THE_FIGURES:
                tables[name] = stacked(Analysis._fields, {key: of.tables[name] for key, of in self._analysed.items()})
        forms = {key: found.network.plain_form() for key, found in self._analysed.items()}
        data = {key: pd.DataFrame(rows, columns=headers, dtype=object) for key, (headers, *rows) in forms.items()}
        changes = pd.DataFrame(self._change_rows(), columns=[*Analysis._fields, *_CHANGE_COLUMNS])
        return tables | {"data": stacked(Analysis._fields, data), "variant_changes": changes}

    @property
    def files(self) -> dict[str, bytes]:
        """The tables, and what `load` needs besides the outcomes' own folders, by their paths in the folder."""
        files = {f"tables/{name}.csv": table_csv(table) for name, table in self.tables.items()}
        files |= {self._file_of(analysis): to_json(found) for analysis, found in self.variants.items()}
        return files | ({PROTOCOL_COPY: self.protocol.content} if self.protocol.content else {})

    def _file_of(self, analysis: Analysis) -> str:
        if analysis.variant == MAIN:
            return f"{self.protocol.folders[analysis.outcome]}/results.json"
        return f"{STORED}/variant-{list(self.variants).index(analysis) + 1}.json"

    @property
    def _analysed(self) -> dict[Analysis, Results]:
        return {each: found for each, found in self.analyses.items() if isinstance(found, Results)}

    def _change_rows(self) -> Iterator[tuple[object, ...]]:
        for analysis, variation in self.variations.items():
            main = variation.main
            for pair, line, *sides in chain.from_iterable(variation.changes.values()):
                yield *analysis, *pair, pair in main.key_pairs, round(main.scale.natural(line), 12), *sides

    def _outcome_rows(self) -> Iterator[dict[str, object]]:
        """The verdicts that are counted are those of the primary model at no effect, over all comparisons."""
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
                "folder": self.protocol.folders[analysis.outcome] if analysis.variant == MAIN else None,
                "measure": found.scale.measure,
                "primary": run.primary,
                "studies": len(network.studies),
                "treatments": len(network.treatments),
                "patients": network.tallies.get("patient"),
                **{word: counts[word] for word in COUNTED},
                "lost": ";".join(self.variations[analysis].lost if analysis in self.variations else ()),
                "results": self._file_of(analysis),
            }


def read_table(file: Path, as_text: bool = False) -> pd.DataFrame:
    """Read one of a review's tables back. Names stay text, even if they look like numbers or like "NA"."""
    names = dict.fromkeys(("outcome", "variant", "study", "treatment", "comparator"), str)
    try:
        table = pd.read_csv(file, dtype=str if as_text else names, keep_default_na=False, na_values=[""])
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot open {file} as nmareport's results: {error}") from error
    for name in table.select_dtypes(exclude=["number", "bool"]):
        table[name] = table[name].fillna("").map(lambda cell: unescaped(cell) if isinstance(cell, str) else cell)
    return table


def read_index(folder: Path) -> list[IndexRow]:
    table = read_table(folder / INDEX, as_text=True).reindex(columns=IndexRow._fields, fill_value="")
    return [IndexRow(*row) for row in table.itertuples(index=False)]
