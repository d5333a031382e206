"""What a batch keeps of each network, and the tables over all of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from nmareport.arrays import Floats
from nmareport.batch.files import POOLED, File
from nmareport.batch.jobs import Failure
from nmareport.network.estimability import Pair
from nmareport.network.trials import Network
from nmareport.outcomes.scales import Scale
from nmareport.priors.tau import Family
from nmareport.report.sensitivity.grades import Grade, changes, fact_words, graded
from nmareport.report.sensitivity.sides import line_words
from nmareport.report.summary.headline import State, states
from nmareport.report.view import View
from nmareport.results.agreement import AgreementRow, agreement
from nmareport.results.effects import EffectRow
from nmareport.results.fits import FitRow
from nmareport.results.frames import frame
from nmareport.results.record import AnalysisRecord
from nmareport.results.verdicts import VerdictRow

_VERDICTS = ("sensitive", "too-close", "incomplete", "robust", "inconclusive", "not-estimable")
_DEGREES = ("material", "marginal", "stress-only")
COUNTED = (*_VERDICTS, *_DEGREES)
UNSETTLED: tuple[Grade, ...] = ("material", "incomplete", "marginal", "stress-only")  # the gravest first
_NETWORK_COLUMNS = ("network", "outcome", "family", "threshold", "studies", "treatments", "patients")
# Effects in different measures or units are pooled on the scale that the priors share.
MIXED_SCALE = Scale("effect", "standardised effect", "Effect", False, "", "", "", "")


class ChangedResult(NamedTuple):
    """A comparison whose interval does not lie the same way against one line under every prior."""

    family: Family
    pair: Pair
    line: str
    grade: Grade
    fact: str
    tipping_tau: float


@dataclass(frozen=True)
class Digest:
    """What the pooled report needs of one network. The whole results of hundreds would not fit in memory."""

    network: Network
    outcome: str
    scale: Scale
    primary: FitRow
    fits: dict[str, FitRow]
    verdicts: list[VerdictRow]
    agreement: list[AgreementRow]
    ends: dict[str, Floats]  # by analysis: the (median, lower, upper) of each estimable pair, in the outcome's unit
    states: set[State]
    changed: list[ChangedResult]
    unsettled: dict[Family, Counter[Grade]]  # counts each comparison once, under its gravest grade at any threshold

    @staticmethod
    def of(record: AnalysisRecord) -> "Digest":
        ends: dict[str, list[tuple[float, float, float]]] = {}
        for row in record.rows(EffectRow):
            if row.measure == record.scale.measure and row.estimable:
                ends.setdefault(row.analysis, []).append((row.median, row.lower, row.upper))
        view = View(record)
        changed = [
            ChangedResult(
                family,
                each.pair,
                line_words(view, each.line),
                each.grade,
                fact_words(view, [each]),
                each.row.tipping_tau,
            )
            for family in view.families
            for each in changes(view, family)
        ]
        return Digest(
            record.network,
            view.outcome_name,
            record.scale,
            view.primary,
            view.fits,
            record.rows(VerdictRow),
            record.rows(AgreementRow),
            {analysis: np.transpose(rows) / record.scale.unit for analysis, rows in ends.items()},
            states(view),
            changed,
            {family: _gravest_grades(view, family) for family in view.families},
        )

    @property
    def patients(self) -> float | None:
        return self.network.tallies.get("patient")


def _gravest_grades(view: View, family: Family) -> Counter[Grade]:
    gravest: dict[Pair, Grade] = {}
    for kind in reversed(UNSETTLED):
        gravest |= dict.fromkeys(graded(view, family, kind), kind)
    return Counter(gravest.values())


@dataclass(frozen=True)
class Batch:
    digests: Mapping[str, Digest]  # by the network's name
    failures: Mapping[File, Failure]

    @property
    def scale(self) -> Scale:
        scales = [digest.scale for digest in self.digests.values()]
        return (
            scales[0] if all(each.measure == scales[0].measure and each.unit == 1 for each in scales) else MIXED_SCALE
        )

    @cached_property
    def pooled(self) -> list[AgreementRow]:
        compared: dict[tuple[str, str], list[tuple[Digest, AgreementRow]]] = {}
        for digest in self.digests.values():
            for row in digest.agreement:
                compared.setdefault((row.analysis, row.reference), []).append((digest, row))
        return [agreement(*both, *paired_ends(rows)) for both, rows in compared.items()]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        columns = [*_NETWORK_COLUMNS, *_VERDICTS, "error", "measure", *_DEGREES]
        networks = pd.DataFrame(self._network_rows(), columns=columns, dtype=object)
        agreements = {POOLED: self.pooled} | {name: digest.agreement for name, digest in self.digests.items()}
        tables = {
            "networks": networks.rename(columns=lambda name: name.replace("-", "_")),
            "agreement": stacked(["network"], {name: frame(AgreementRow, rows) for name, rows in agreements.items()}),
        }
        verdicts = {name: frame(VerdictRow, digest.verdicts) for name, digest in self.digests.items()}
        return tables | ({"verdicts": stacked(["network"], verdicts)} if verdicts else {})

    def _network_rows(self) -> Iterator[dict[str, object]]:
        """Yield the counts of verdicts for each file, model and threshold, and a row for each file that failed."""
        for name, digest in self.digests.items():
            size = len(digest.network.studies), len(digest.network.treatments), digest.patients
            for setting in dict.fromkeys((row.family, row.threshold) for row in digest.verdicts):
                judged = [row for row in digest.verdicts if (row.family, row.threshold) == setting]
                counts = Counter[str](word for row in judged for word in (row.verdict, row.degree))
                described = dict(zip(_NETWORK_COLUMNS, (name, digest.outcome, *setting, *size), strict=True))
                yield described | {"measure": digest.scale.measure} | {n: counts[n] for n in COUNTED}
        for file, failure in self.failures.items():
            yield {"network": file.name, "error": failure.message}


def paired_ends(compared: Iterable[tuple[Digest, AgreementRow]]) -> Floats:
    """Return the medians, lower ends and upper ends of all pairs, each with a row for the prior and its reference."""
    parts = [np.stack([digest.ends[row.analysis], digest.ends[row.reference]], axis=1) for digest, row in compared]
    return np.concatenate(parts, axis=2)


def stacked(columns: Iterable[str], tables: Mapping[Any, pd.DataFrame]) -> pd.DataFrame:
    """Join the tables into one, with each one's key in the `columns` in front."""
    names = list(columns)
    whole = pd.concat(tables, names=names).reset_index(names).reset_index(drop=True)
    # Counts stay whole numbers where another part has none.
    counts = list({name for table in tables.values() for name in table.select_dtypes("integer")})
    whole[counts] = whole[counts].convert_dtypes()
    return whole
