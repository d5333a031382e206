"""`nmareport simulate`."""

import logging
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from nmareport.cli import options
from nmareport.cli.analyze import settings_from
from nmareport.cli.console import say, set_quiet
from nmareport.settings import ReadingSettings

_MISSING_ARMS = ("none", "mar", "mnar")
_TRUE_VALUES = ("mu", "sd", "correlation", "studies", "patients")
_WITHOUT_A_FILE = ("only", "outcome_type", "comparison_type", "prior", "title", "format", "figure_format", "seed")


def _numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> tuple[float, ...] | None:
    try:
        return tuple(float(Fraction(part) if "/" in part else part) for part in text.split(",")) if text else None
    except (ValueError, ArithmeticError):
        raise click.BadParameter("give numbers with commas between them, such as 0.7,0.4,1/10.") from None


@click.command(short_help="Measure each prior's bias and coverage on simulated networks.")
@click.option("--like", type=options.PATH, metavar="DATA", help="Simulate networks with this one's trials and sizes.")
@click.option(
    "--replicates", type=click.IntRange(1, 100_000), default=200, metavar="N", help="For each setting.  [default: 200]"
)
@click.option(
    "--missing",
    multiple=True,
    metavar="none|mar|mnar",
    help="How arms go missing. Repeatable. With --like, the file's code for no value.  [default: all three]",
)
@click.option("--mu", callback=_numbers, metavar="A,B,...", help="True mean log odds.  [default: -1,-1.5,-2]")
@click.option("--sd", callback=_numbers, metavar="A,B,...", help="Their SDs between trials.  [default: 0.7,0.4,0.1]")
@click.option(
    "--correlation", callback=_numbers, metavar="A,B,...", help="Of 1 with 2, 1 with 3, ...  [default: 2/3,4/9,2/3]"
)
@click.option("--studies", type=click.IntRange(2, 5000), metavar="N", help="Trials in a network.  [default: 18]")
@click.option("--patients", type=click.IntRange(1, 10**7), metavar="N", help="Patients in an arm.  [default: 500]")
@options.only
@options.tau_priors
@click.option("--out", type=options.PATH, metavar="DIR", help="Where to write.  [default: simulation-report]")
@click.option("--title", metavar="TEXT", help="The report's title.")
@options.settings(*(name for name in ReadingSettings.__struct_fields__ if name != "missing"))
@options.formats
@options.seed
@options.config
@options.scheduler
@options.running
def simulate(
    like: Path | None,
    replicates: int,
    missing: tuple[Any, ...],
    out: Path | None,
    config: Path | None,
    scheduler: str | None,
    jobs: int | None,
    quiet: bool,
    **typed: Any,
) -> None:
    """Measure each prior's bias, coverage and interval width on networks whose true values are known.

    By default this is the study of Wang et al. 2020, with their four arm-based priors. With --like it has the trials,
    arms and sample sizes of your own network, at low, fitted and high heterogeneity, and every prior.
    """
    from nmareport.analysis import make_plan
    from nmareport.publish.document import publish
    from nmareport.publish.folder import check_destination
    from nmareport.runtime.readiness import get_ready
    from nmareport.runtime.workers import cluster_workers, local_workers
    from nmareport.sampling.pool import available_cores
    from nmareport.simulation import study as studies
    from nmareport.simulation.report import SimulationReport
    from nmareport.simulation.scenario import TrueValues

    set_quiet(quiet)
    true_values = options.given({name: typed.pop(name) for name in _TRUE_VALUES})
    # The reader's --missing names a code such as 999, which is never one of these words.
    codes = tuple(each for each in missing if each.lower() not in _MISSING_ARMS)
    missing = tuple(each.lower() for each in missing if each not in codes)
    if codes and not like:
        raise click.UsageError(f"--missing is none, mar or mnar, and not {codes[0]!r}.")
    typed["missing"] = codes
    if like and (true_values or set(missing) - {"none"}):
        raise click.UsageError(
            f"--like takes its design and true values from the data: leave out --{[*true_values, 'missing'][0]}."
        )
    if not like and (misplaced := [name for name in options.given(typed) if name not in _WITHOUT_A_FILE]):
        raise click.UsageError(f"--{misplaced[0].replace('_', '-')} is about a file, and needs --like.")
    settings, out = settings_from(config, typed), out or Path("simulation-report")
    check_destination(out, filter(None, (like, config)), "simulate")
    if like:
        plan = make_plan(like, settings)
        plan.network.log_notes()
        get_ready(not plan.network.outcome.exact, settings.format)
        study = studies.study_like(plan, replicates, jobs)
    else:
        study = studies.stated_study(TrueValues(**true_values), missing, replicates, settings)
        get_ready(not scheduler, settings.format)
    with cluster_workers(scheduler) if scheduler else local_workers(jobs or available_cores()) as workers:
        report = SimulationReport(study, studies.simulate(study, workers, quiet))
    logging.getLogger("nmareport").info("Writing the report")
    say(
        [
            *report.summary_lines,
            "",
            *publish(report.document, out, settings.format, figure_formats=settings.figure_format),
        ]
    )
