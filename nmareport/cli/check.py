"""`nmareport check`."""

from pathlib import Path
from typing import Any

import click

from nmareport.cli import options
from nmareport.cli.analyze import settings_from


@click.command(short_help="Show a file's outcomes and how it is read, without fitting anything.")
@click.argument("data", type=options.PATH)
@click.option("--csv", "as_csv", is_flag=True, help="Print only the data as read, in the plain form.")
@options.reading
@options.config
def check(data: Path, as_csv: bool, config: Path | None, **typed: Any) -> None:
    """Read DATA and describe its network, without fitting anything. If it has several outcomes, list them."""
    from nmareport.reading.catalogue import SeveralOutcomesError
    from nmareport.reading.describe import describe, describe_outcomes
    from nmareport.reading.read import OpenedData
    from nmareport.safe_csv import csv_text

    settings = settings_from(config, typed)
    opened = OpenedData(data, settings)
    try:
        network = opened.network()
    except SeveralOutcomesError:
        click.echo(describe_outcomes(opened.outcomes()), err=as_csv)
        raise
    if as_csv:
        network.log_notes()
        click.echo(csv_text(network.plain_form()).encode(), nl=False)
        return
    click.echo(describe(network))
    if settings.outcome is None and len(opened.candidates) > 1:
        click.echo(f"\n{describe_outcomes(opened.outcomes())}")
