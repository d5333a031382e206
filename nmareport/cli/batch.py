"""`nmareport batch`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from nmareport.cli import options
from nmareport.cli.console import say, set_quiet


@click.command(short_help="Analyse many outcomes or networks, and pool their agreement.")
@click.argument("data", type=options.PATH, nargs=-1, required=True)
@click.option("--out", type=options.PATH, metavar="DIR", help="Where to write.  [default: batch-report]")
@options.analysis
@options.config
@options.scheduler
@options.running
def batch(
    data: tuple[Path, ...],
    out: Path | None,
    config: Path | None,
    scheduler: str | None,
    jobs: int | None,
    quiet: bool,
    **typed: Any,
) -> None:
    """Write a full report for each file in DATA, and a pooled report on how the priors agree across them.

    Options apply to every file. In --config, a table such as [files."stroke.csv"] gives one file its own.
    """
    from nmareport.batch.files import batch_files
    from nmareport.batch.run import run_batch
    from nmareport.publish.folder import check_destination
    from nmareport.report.pooled.write import summary_lines, write_pooled
    from nmareport.runtime.pango import pango_prefix
    from nmareport.runtime.workers import cluster_workers
    from nmareport.settings import read_config

    set_quiet(quiet)
    shared, files = batch_files(data, read_config(config) if config else {}, options.given(typed))
    out = out or Path("batch-report")
    check_destination(out, filter(None, (*data, config)), "batch")
    if any("pdf" in file.settings.format for file in files):
        pango_prefix()
    with cluster_workers(scheduler) if scheduler else nullcontext() as workers:
        done = run_batch(files, out, jobs, workers.executor if workers else None, quiet)
    written = write_pooled(done, shared, out)
    say([*summary_lines(done), "", *written])
    if any(digest.primary_failed for digest in done.digests) or not all(each.bad_input for each in done.failures):
        raise click.exceptions.Exit(1)
    if done.failures:
        raise click.exceptions.Exit(2)
