"""What a batch keeps of each network, and the tables over all of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nmareport.batch.files import POOLED, File
from nmareport.results.record import AnalysisRecord
from nmareport.sensitivity.agreement import agreement
from nmareport.tables.frames import frame, schema
from nmareport.tables.verdicts import AGREEMENT

VERDICTS = ("sensitive", "too-close", "incomplete", "robust", "inconclusive", "not-estimable")
_ENDS = ["median", "lower", "upper"]


@dataclass(frozen=True)
class Digest:
    file: File
    size: dict[str, int]
    primary: str
    primary_failed: bool
    fits: pd.DataFrame
    verdicts: pd.DataFrame
    agreement: pd.DataFrame
    paired: pd.DataFrame  # each analysis's log odds ratios beside its reference's

    @staticmethod
    def of(file: File, results: AnalysisRecord) -> "Digest":
        network, effects, pair = results.network, results.effects, ["treatment", "comparator"]
        ends = effects.loc[(effects["measure"] == "log_or") & effects["estimable"], ["analysis", *pair, *_ENDS]]
        references = ends.rename(columns={"analysis": "reference", **{end: f"reference_{end}" for end in _ENDS}})
        paired = results.agreement[["analysis", "reference"]].merge(ends).merge(references)
        size = {
            "studies": len(network.studies),
            "treatments": len(network.treatments),
            "patients": network.tallies["patient"],
        }
        tables = (results.fits, results.verdicts, results.agreement, paired)
        return Digest(file, size, results.run.primary, results.primary_failed, *tables)


@dataclass(frozen=True)
class Failure:
    file: File
    message: str
    bad_input: bool


@dataclass(frozen=True)
class Batch:
    digests: Sequence[Digest]
    failures: Sequence[Failure]

    def stacked(self, table: str) -> pd.DataFrame:
        """One of the digests' tables, after a column `network`."""
        parts = [getattr(digest, table).assign(network=digest.file.name) for digest in self.digests]
        joined = pd.concat(parts, ignore_index=True)
        return joined[["network", *joined.columns.drop("network")]]

    @cached_property
    def agreement(self) -> pd.DataFrame:
        """The pooled rows, and then each network's."""
        columns = schema("network") | AGREEMENT
        if not self.digests:
            return frame(columns, [])
        pooled = []
        for (analysis, reference), rows in self.stacked("paired").groupby(["analysis", "reference"], sort=False):
            own, other = (tuple(rows[prefix + end].to_numpy() for end in _ENDS) for prefix in ("", "reference_"))
            pooled.append({"network": POOLED, "analysis": analysis, "reference": reference, **agreement(own, other)})
        return pd.concat([frame(columns, pooled), self.stacked("agreement")], ignore_index=True)

    @cached_property
    def networks(self) -> pd.DataFrame:
        """A row for each file, family and threshold, with its counts of verdicts; one row for a file that failed."""
        rows = [
            {"network": digest.file.name, "outcome": digest.file.settings.outcome or "", **digest.size}
            | {"family": family, "threshold": threshold}
            | {verdict.replace("-", "_"): int((judged["verdict"] == verdict).sum()) for verdict in VERDICTS}
            for digest in self.digests
            for (family, threshold), judged in digest.verdicts.groupby(["family", "threshold"], sort=False)
        ]
        rows += [{"network": failure.file.name, "error": failure.message} for failure in self.failures]
        counts = ["studies", "treatments", "patients", *(verdict.replace("-", "_") for verdict in VERDICTS)]
        columns = schema("network outcome family", threshold=float) | dict.fromkeys(counts, float) | schema("error")
        return frame(columns, rows).astype(dict.fromkeys(counts, "Int64"))
