"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import atexit
import gc

import click

from nmareport.cli.analyze import analyze
from nmareport.cli.batch import batch
from nmareport.cli.check import check
from nmareport.cli.console import Commands
from nmareport.cli.open import open_page
from nmareport.cli.priors import priors
from nmareport.cli.review import plan, review
from nmareport.cli.simulate import simulate
from nmareport.cli.upkeep import cache, setup
from nmareport.version import __version__


@click.group(
    cls=Commands,
    commands=[open_page, analyze, check, priors, plan, review, batch, simulate, setup, cache],
    context_settings={"max_content_width": 110},
)
@click.version_option(__version__, prog_name="nmareport")
@click.help_option("-h", "--help")
def main() -> None:
    """Report how far a Bayesian network meta-analysis depends on its heterogeneity priors.

    Start with `nmareport open`, which takes you from a spreadsheet to the report in your browser. Or run
    `nmareport analyze data.csv`, where data.csv has the columns study, treatment, events and total.
    """
    atexit.register(gc.freeze)  # or Python spends a fifth of a second looking for garbage on its way out
