"""`nmareport analyze`."""

import logging
from pathlib import Path
from typing import Any

import click

from nmareport.cli import options
from nmareport.cli.asking import asking
from nmareport.cli.console import say, set_quiet
from nmareport.settings import Settings, combined, make_settings, read_config

log = logging.getLogger("nmareport")


def values_from(config: Path | None, typed: dict[str, Any]) -> dict[str, Any]:
    """Return the settings of a --config file, with the typed options on top."""
    return combined(read_config(config) if config else {}, options.given(typed))


def settings_from(config: Path | None, typed: dict[str, Any]) -> Settings:
    return make_settings(values_from(config, typed))


@click.command(short_help="Fit every prior to a network and write the report.")
@click.argument("data", type=options.PATH)
@click.option("--out", type=options.PATH, metavar="DIR", help="Where to write.  [default: DATA's name, then -report]")
@options.analysis
@options.config
@options.running
def analyze(data: Path, out: Path | None, config: Path | None, jobs: int | None, quiet: bool, **typed: Any) -> None:
    """Fit every prior to the network in DATA, and write the report and the authors' files.

    DATA is a spreadsheet, a CSV or text file, or Stata data, with each trial's counts, rates, means or effects.
    """
    from nmareport.analysis import cached_record, carry_out, make_plan
    from nmareport.cli.default_folder import default_folder, record_origin
    from nmareport.publish.folder import check_destination
    from nmareport.runtime.pango import can_set_pdf
    from nmareport.runtime.progress import Progress
    from nmareport.runtime.readiness import get_ready

    set_quiet(quiet)
    plan = asking(lambda values: make_plan(data, make_settings(values)), values_from(config, typed))
    plan.network.log_notes()
    by_default = out is None
    out = out or default_folder(data, plan)
    check_destination(out, filter(None, (data, config)), formats=plan.settings.format)
    cached = cached_record(plan)
    get_ready(not (cached or plan.network.outcome.exact), plan.settings.format, ["nmareport.report.write"])
    results = cached or carry_out(plan, jobs, quiet)

    from nmareport.report.terminal import summary_lines
    from nmareport.report.write import write_report

    with Progress("Writing the report", quiet):
        written = write_report(results, out, settings_were_read=bool(config))  # check_destination saw which file
    if by_default:
        record_origin(out, data, plan)
    say([*summary_lines(results), "", *written])
    pdf_is_missing = "pdf" in plan.settings.format and out / "report.pdf" not in written
    if pdf_is_missing and can_set_pdf():  # otherwise the user has been told what to do
        log.warning("To test what the PDF needs, and see how to mend it:\n    nmareport setup")
    if results.primary_failed or (pdf_is_missing and typed["format"]):
        raise click.exceptions.Exit(1)
