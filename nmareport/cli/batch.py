"""`nmareport batch`."""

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
    from nmareport.batch.jobs import Machines, exit_code
    from nmareport.batch.report import batch_document, summary_lines
    from nmareport.batch.run import run_batch
    from nmareport.publish.document import publish
    from nmareport.publish.folder import check_destination
    from nmareport.settings import read_config

    set_quiet(quiet)
    shared, files = batch_files(data, read_config(config) if config else {}, options.given(typed))
    out = out or Path("batch-report")
    check_destination(out, filter(None, (*data, config)), "batch")
    done = run_batch(files, out, Machines(jobs, scheduler), quiet)
    written = publish(batch_document(done, shared.title), out, shared.format, figure_formats=shared.figure_format)
    say([*summary_lines(done), "", *written])
    primary_failed = any(digest.primary.status == "failed" for digest in done.digests.values())
    raise click.exceptions.Exit(exit_code(list(done.failures.values()), primary_failed))
