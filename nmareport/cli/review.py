"""`nmareport plan` and `nmareport review`."""

from pathlib import Path

import click

from nmareport.cli import options
from nmareport.cli.console import say, set_quiet
from nmareport.shell import quote


@click.command(short_help="Write a review.toml for the outcomes in your files.")
@click.argument("data", type=options.PATH, nargs=-1, required=True)
@click.option("--out", type=options.PATH, metavar="FILE.toml", help="What to write.  [default: review.toml]")
@options.column
def plan(data: tuple[Path, ...], out: Path | None, column: dict[str, str]) -> None:
    """Find the outcomes in DATA, and write a review.toml with blanks for your choices. It never replaces a file."""
    from nmareport.reading.describe import describe_outcomes
    from nmareport.reviews.draft import survey, write_draft

    out = out or Path("review.toml")
    if out.suffix.lower() != ".toml":
        raise click.UsageError("--out names the file to write, which must end in .toml.")
    found = survey(data, column)
    write_draft(found, column, out)
    for file in dict.fromkeys(data):
        outcomes = describe_outcomes([each.outcome for each in found if each.file == file])
        say([f"In {file.name}:", *outcomes.splitlines()[1:]])
    say(
        [
            "",
            f"Wrote {out}. Fill in its blanks with a text editor, and then run:",
            f"  nmareport review {quote(str(out))}",
        ]
    )


@click.command(short_help="Analyse every outcome and variant in a review.toml, for one report.")
@click.argument("file", type=options.PATH, metavar="REVIEW.toml", default="review.toml")
@click.option("--out", type=options.PATH, metavar="DIR", help="Where to write.  [default: REVIEW-report, beside it]")
@options.scheduler
@options.running
def review(file: Path, out: Path | None, scheduler: str | None, jobs: int | None, quiet: bool) -> None:
    """Analyse every outcome and planned variant in REVIEW.toml, which `nmareport plan` writes.

    The result is one report for the review, and a full one for each outcome. A second run fits only what has changed.
    """
    from nmareport.batch.jobs import Failure, Machines, exit_code
    from nmareport.reviews.api import check_folders, fit_review
    from nmareport.reviews.prepare import prepare
    from nmareport.reviews.protocol import read_protocol
    from nmareport.reviews.report.summary import summary_lines
    from nmareport.runtime.readiness import get_ready

    set_quiet(quiet)
    protocol, out = read_protocol(file), out or file.with_name(f"{file.stem}-report")
    plans = prepare(protocol)
    check_folders(protocol, (entry.name for entry in protocol.entries), out)
    get_ready(False, protocol.settings.format)
    done = fit_review(protocol, plans, Machines(jobs, scheduler), quiet)
    written = done.write(out, quiet)
    say([*summary_lines(done), "", *written])
    failures = [found for found in done.analyses.values() if isinstance(found, Failure)]
    primary_failed = any(found.primary_failed for found in (*done.outcomes.values(), *done.variants.values()))
    raise click.exceptions.Exit(exit_code(failures, primary_failed))
