"""Writes the pooled report beside the networks' own folders."""

from pathlib import Path

from nmareport.batch.pooling import Batch
from nmareport.publish.standalone import write_with_tables
from nmareport.report.pooled.content import Pooled
from nmareport.settings import Settings


def write_pooled(batch: Batch, settings: Settings, out: Path) -> list[Path]:
    pooled = Pooled(batch)
    tables = {"agreement": batch.agreement, "networks": batch.networks}
    if batch.digests:
        tables["verdicts"] = batch.stacked("verdicts")
    title = f"{settings.title}: all networks" if settings.title else "Sensitivity to priors across networks"
    context = {"title": title, "pooled": pooled, "batch": batch}
    return write_with_tables(out, "batch.html", context, pooled.figures, tables, settings.format)


def summary_lines(batch: Batch) -> list[str]:
    pooled = Pooled(batch)
    failures = [f"Not analysed: {each.file.path.name}. {each.message}" for each in batch.failures]
    return [f"{pooled.headline}.", *pooled.sentences, *failures]
