"""`nmareport check`."""

from pathlib import Path
from typing import Any

import click

from nmareport.cli import options
from nmareport.cli.asking import asking, is_interactive


@click.command(short_help="Show a file's outcomes and how it is read, without fitting anything.")
@click.argument("data", type=options.PATH)
@click.option("--csv", "as_csv", is_flag=True, help="Print only the data as read, in the plain form.")
@options.reading
@options.config
def check(data: Path, as_csv: bool, config: Path | None, **typed: Any) -> None:
    """Read DATA and describe its network, without fitting anything. If it has several outcomes, list them."""
    from nmareport.cli.describe import describe, describe_outcomes
    from nmareport.errors import SeveralOutcomesError
    from nmareport.network.trials import Network
    from nmareport.reading.overview import find_outcomes
    from nmareport.reading.read import read_network
    from nmareport.safe_csv import csv_text
    from nmareport.settings import Settings, combined, make_settings, read_config

    def read(values: dict[str, Any]) -> tuple[Settings, Network]:
        settings = make_settings(values)
        try:
            return settings, read_network(data, settings)
        except SeveralOutcomesError:
            if not is_interactive():  # where the question would list them too
                click.echo(describe_outcomes(find_outcomes(data, settings)), err=as_csv)
            raise

    settings, network = asking(read, combined(read_config(config) if config else {}, options.given(typed)))
    if as_csv:
        network.log_notes()
        click.echo(csv_text(network.plain_form()).encode(), nl=False)
        return
    click.echo(describe(network))
    if settings.outcome is None and (outcomes := find_outcomes(data, settings, at_least=2)):
        click.echo(f"\n{describe_outcomes(outcomes)}")
