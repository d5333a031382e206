"""`nmareport simulate`."""

import logging
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nmareport.cli import options
from nmareport.cli.analyze import settings_from
from nmareport.cli.console import say, set_quiet

if TYPE_CHECKING:
    from nmareport.settings import Settings
    from nmareport.simulation.study import Study

_TRUE_VALUES = ("mu", "sd", "correlation", "studies", "patients")
_OF_A_FILE = ("column", "sheet", "merge_arms", "exclude_study", "exclude_treatment")
_WANGS_PRIORS = ("ab-iw", "ab-rw", "ab-riw", "ab-eq")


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
    type=click.Choice(["none", "mar", "mnar"], case_sensitive=False),
    multiple=True,
    help="How arms go missing. Repeatable.  [default: all three]",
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
@options.reading
@options.formats
@options.seed
@options.config
@options.scheduler
@options.running
def simulate(
    like: Path | None,
    replicates: int,
    missing: tuple[str, ...],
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
    from nmareport.publish.folder import check_destination
    from nmareport.runtime.pango import pango_prefix
    from nmareport.runtime.workers import cluster_workers, local_workers
    from nmareport.simulation.study import simulate as run

    set_quiet(quiet)
    true_values = options.given({name: typed.pop(name) for name in _TRUE_VALUES})
    if like and (true_values or set(missing) - {"none"}):
        raise click.UsageError(
            f"--like takes its design and true values from the data: leave out --{[*true_values, 'missing'][0]}."
        )
    if not like and (misplaced := options.given({name: typed[name] for name in _OF_A_FILE})):
        raise click.UsageError(f"--{next(iter(misplaced)).replace('_', '-')} is about a file, and needs --like.")
    settings, out = settings_from(config, typed), out or Path("simulation-report")
    check_destination(out, filter(None, (like, config)), "simulate")
    study = _like(like, replicates, settings, jobs) if like else _stated(true_values, missing, replicates, settings)
    if "pdf" in settings.format:
        pango_prefix()
    with cluster_workers(scheduler) if scheduler else local_workers(jobs) as workers:
        simulation = run(study, workers, quiet)

    from nmareport.report.simulation.write import summary_lines, write_simulation

    logging.getLogger("nmareport").info("Writing the report")
    written = write_simulation(simulation, out)
    say([*summary_lines(simulation), "", *written])


def _like(data: Path, replicates: int, settings: "Settings", jobs: int | None) -> "Study":
    from nmareport.analysis import make_plan
    from nmareport.sampling.pool import Pool
    from nmareport.simulation.likeness import scenarios_like
    from nmareport.simulation.study import Study

    plan = make_plan(data, settings)
    plan.network.log_notes()
    logging.getLogger("nmareport").info("Fitting the network, for the true values")
    with Pool(jobs, settings.seed) as pool:
        return Study(scenarios_like(plan, pool), replicates, plan.matrix, plan.settings, plan.network)


def _stated(given: dict[str, Any], missing: tuple[Any, ...], replicates: int, settings: "Settings") -> "Study":
    import msgspec

    from nmareport.priors.matrix import build_matrix
    from nmareport.simulation.scenario import TrueValues
    from nmareport.simulation.study import Study

    values = TrueValues(**given)
    matrix = build_matrix(msgspec.structs.replace(settings, only=settings.only or _WANGS_PRIORS), len(values.mu))
    analyses = tuple(prior.id for prior in matrix.priors)
    kinds = dict.fromkeys(missing or (("none", "mar", "mnar") if len(values.mu) > 2 else ("none",)))
    return Study([values.scenario(kind, analyses) for kind in kinds], replicates, matrix, settings)
