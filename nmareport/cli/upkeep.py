"""`nmareport setup` and `nmareport cache`."""

import click

from nmareport.cli.console import say


@click.command(short_help="Get the toolchain and compile the models now.")
def setup() -> None:
    """Get the toolchain and compile the models now, rather than in the first analysis, and say what was found."""
    from nmareport.runtime.pango import load_weasyprint, pango_prefix
    from nmareport.runtime.toolchain import programs

    compiled, weasyprint = programs(), load_weasyprint()
    say(
        [
            f"Stan {compiled.stan_version}, from {compiled.cmdstan}",
            f"Compiled models in {compiled.directory}",
            f"WeasyPrint {weasyprint.__version__}, with Pango from {pango_prefix() or 'the system'}",
            "Ready. From now on nmareport needs no internet connection.",
        ]
    )


@click.command(short_help="Show or clear the fit cache.")
@click.option("--clear", is_flag=True, help="Delete the cached fits. The toolchain stays.")
def cache(clear: bool) -> None:
    """Show where finished fits are kept, and how much room they take."""
    from nmareport.runtime import cache as fits

    if clear:
        fits.clear()
    say([f"{fits.fits_directory()}: {fits.size() / 1e6:,.0f} MB of at most {fits.size_limit() / 1e6:,.0f} MB"])
