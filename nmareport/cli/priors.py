"""`nmareport priors`."""

from pathlib import Path
from typing import Any

import click

from nmareport.cli import options
from nmareport.cli.console import say


@click.command(short_help="List the priors, with a paragraph for the protocol.")
@options.measure
@options.tau_priors
@click.option("--primary", metavar="ID", help="The protocol's own prior.  [default: the empirical one]")
@click.option("--turner2015", is_flag=True, help="List the 80 priors of Turner et al. 2015, as --prior takes them.")
@click.option(
    "--treatments", type=click.IntRange(2, 150), default=10, metavar="T", help="For the correlations.  [default: 10]"
)
@click.option(
    "--out", type=options.PATH, metavar="DIR", help="Also draw the priors, and save the table, in this folder."
)
def priors(turner2015: bool, treatments: int, out: Path | None, **typed: Any) -> None:
    """List the priors, with the heterogeneity that each implies, and a paragraph for the protocol. It needs no data."""
    from nmareport.report.priors.listing import listing_for, listing_lines, turner_2015_lines
    from nmareport.settings import make_settings

    listing = listing_for(make_settings(options.given(typed)))
    say(turner_2015_lines() if turner2015 else listing_lines(listing, treatments))
    if out:
        from nmareport.report.priors.folder import write_listing

        say(["", *write_listing(listing, treatments, out)])
