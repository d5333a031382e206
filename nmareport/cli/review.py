"""`nmareport plan` and `nmareport review`."""

from pathlib import Path
from typing import Any

import click

from nmareport.cli import options
from nmareport.cli.console import say, set_quiet
from nmareport.settings import ReadingSettings
from nmareport.shell import quote

# `plan` finds every outcome, so it has no option that picks one.
_FOR_THE_WHOLE_FILE = [name for name in ReadingSettings.__struct_fields__ if name not in ("outcome", "measure")]


@click.command(short_help="Write a review.toml for the outcomes in your files.")
@click.argument("data", type=options.PATH, nargs=-1, required=True)
@click.option("--out", type=options.PATH, metavar="FILE.toml", help="What to write.  [default: review.toml]")
@options.settings(*_FOR_THE_WHOLE_FILE)
def plan(data: tuple[Path, ...], out: Path | None, **typed: Any) -> None:
    """Find the outcomes in DATA, and write a review.toml with blanks for your choices. It never replaces a file.

    It asks about whatever the data leave in doubt, and saves your answers and these options in the file.
    """
    from nmareport.cli.asking import answer, is_interactive
    from nmareport.reviews.draft import already_there, description, survey, write_draft

    out = out or Path("review.toml")
    if out.suffix.lower() != ".toml":
        raise click.UsageError("--out names the file to write, which must end in .toml.")
    if out.exists():  # before anyone has answered questions for nothing
        raise already_there(out)
    answers = options.given(typed)
    found = survey(data, answers, answer if is_interactive() else None)
    write_draft(found, answers, out)
    for file in dict.fromkeys(data):
        listed = (f"  {each.entry['name']}: {description(each).splitlines()[0]}" for each in found if each.file == file)
        say([f"In {file.name}:", *listed])
    asked = any(each.outcome.questions for each in found)
    task = "Fill in its blanks" + " and settle each TO ANSWER" * asked
    say(["", f"Wrote {out}. {task} with a text editor, and then run:", f"  nmareport review {quote(str(out))}"])


@click.command(short_help="Analyse every outcome and variant in a review.toml, for one report.")
@click.argument("file", type=options.PATH, metavar="REVIEW.toml", default="review.toml")
@click.option("--out", type=options.PATH, metavar="DIR", help="Where to write.  [default: REVIEW-report, beside it]")
@options.scheduler
@options.running
def review(file: Path, out: Path | None, scheduler: str | None, jobs: int | None, quiet: bool) -> None:
    """Analyse every outcome and planned variant in REVIEW.toml, which `nmareport plan` writes.

    The result is one report for the review, and a full one for each outcome. A second run fits only what has changed.
    """
    from nmareport.batch.jobs import Failure, exit_code
    from nmareport.reviews.api import run_review
    from nmareport.reviews.report.summary import summary_lines

    set_quiet(quiet)
    done = run_review(file, out=out, jobs=jobs, scheduler=scheduler, quiet=quiet)
    say([*summary_lines(done), "", *done.written])
    failures = [found for found in done.analyses.values() if isinstance(found, Failure)]
    primary_failed = any(found.primary_failed for found in (*done.outcomes.values(), *done.variants.values()))
    raise click.exceptions.Exit(exit_code(failures, primary_failed))
