"""`nmareport setup` and `nmareport cache`."""

import click

from nmareport.cli.console import say
from nmareport.errors import NmaReportError

_TINY_TRIALS = ((20, 30), (25, 40), (35, 38), (18, 33), (30, 45))  # events on two treatments, in 100 patients each
_ONE_PRIOR_FOR_EACH_MODEL = ("cb-turner", "ab-eq-ev")


@click.command(short_help="Get the toolchain now, and prove that it works.")
@click.option("--afresh", is_flag=True, help="Fetch and compile again, if something has been damaged.")
def setup(afresh: bool) -> None:
    """Get the toolchain now, rather than in the first analysis, and prove it with a tiny fit and a tiny PDF."""
    from nmareport.publish.pdf import set_pdf
    from nmareport.runtime.pango import PANGO, can_set_pdf, pango_prefix
    from nmareport.runtime.readiness import get_ready
    from nmareport.runtime.toolchain import CMDSTAN, forget_build, programs, way_on

    if afresh:
        CMDSTAN.refresh()
        forget_build()
        PANGO.refresh()
    get_ready(sampler=True, formats=["pdf"])
    try:
        _fit_a_tiny_network()
    except NmaReportError as error:
        raise NmaReportError(f"{error}\n{way_on()}") from error
    say([f"Fitted both models with Stan {programs().stan_version}, from {programs().cmdstan}"])
    if not can_set_pdf():
        raise click.exceptions.Exit(1)
    set_pdf("<html lang=en><title>Proof</title><p>τ² ≥ 0</p>")
    say([f"Made a PDF with Pango from {pango_prefix() or 'the system'}"])
    say(["Ready. From now on nmareport needs no internet connection."])


def _fit_a_tiny_network() -> None:
    from nmareport.analysis import fit_plan
    from nmareport.models.posterior import Absent
    from nmareport.network.trials import Network
    from nmareport.outcomes.binomial import CountArm
    from nmareport.plan import plan_for
    from nmareport.sampling.pool import Pool
    from nmareport.settings import Settings

    arms = [
        CountArm(str(study), treatment, events, 100)
        for study, trial in enumerate(_TINY_TRIALS)
        for treatment, events in zip("AB", trial, strict=True)
    ]
    plan = plan_for(Network(tuple(arms)), Settings(only=_ONE_PRIOR_FOR_EACH_MODEL))
    with Pool(None, plan.settings.seed, use_cache=False) as pool:
        posteriors = fit_plan(plan, pool).posteriors
    for prior in _ONE_PRIOR_FOR_EACH_MODEL:
        if isinstance(failed := posteriors[prior], Absent):
            raise NmaReportError(f"The tiny fit of {prior} failed: {failed.reason}.")


@click.command(short_help="Show or clear the fit cache.")
@click.option("--clear", is_flag=True, help="Delete the cached fits. The toolchain stays.")
def cache(clear: bool) -> None:
    """Show where finished fits are kept, and how much room they take."""
    from nmareport.runtime import cache as fits

    if clear:
        fits.clear()
    say([f"{fits.fits_directory()}: {fits.size() / 1e6:,.0f} MB of at most {fits.size_limit() / 1e6:,.0f} MB"])
