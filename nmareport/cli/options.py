"""Options that several commands share. Each has the name of a field of `Settings`, or says how to run."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
_OUTCOME_TYPES = (
    *("mortality", "semi-objective", "subjective", "obstetric", "resource-use", "structure", "physical-health"),
    *("signs-symptoms", "mental-health", "biological-marker"),
)


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the user typed, which override a --config file."""
    return {
        name: value
        for name, value in options.items()
        if value is not None and value is not False and value != () and value != {}
    }


def _pairs(name: str, form: str, example: str, help_text: str) -> Callable[[F], F]:
    """An option that is repeated as KEY=VALUE."""

    def parse(context: click.Context, parameter: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
        pairs = {key.strip(): value for key, equals, value in (text.partition("=") for text in typed) if equals}
        if len(pairs) < len(typed):
            raise click.BadParameter(f"give each once, as {form}, such as {example}.")
        return pairs

    return click.option(name, multiple=True, metavar=form, callback=parse, help=f"{help_text} Repeatable.")


def _choice(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


config = click.option(
    "--config", type=PATH, metavar="FILE.toml", help="Settings, such as an earlier run's settings.toml."
)
formats = click.option("--format", metavar="html,pdf", help="Which reports to write.  [default: both]")
only = click.option("--only", multiple=True, metavar="ID,...", help="Fit only these priors: ids, or cb or ab.")
seed = click.option("--seed", type=int, help="For the random numbers.  [default: fixed]")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask cluster.")
running = together(
    click.option(
        "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use. It changes no number.  [default: all]"
    ),
    click.option("--quiet", is_flag=True, help="Show no progress."),
)
measure = click.option(
    "--measure",
    type=_choice("or", "rr", "hr", "irr", "md", "smd", "log-or", "log-rr", "log-hr", "log-irr"),
    help="The effect measure; log- says that a file's estimates are logarithms.  [default: or for counts]",
)
outcome_sd = click.option(
    "--outcome-sd", type=float, metavar="SD", help="Between patients; scales the priors for md.  [default: pooled]"
)
column = _pairs(
    "--column", "ROLE=HEADER", "events=Deaths", "Which column is the study, treatment, events, mean and so on."
)
reading = together(
    column,
    measure,
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--outcome", metavar="NAME", help="Which of the file's outcomes; if it has one, your words for it."),
    _pairs("--rename", "OLD=NEW", "ASA=Aspirin", "Respell or join names; OLD=OLD confirms one that is asked about."),
    click.option("--merge-arms", is_flag=True, help="Add up arms of one study that have the same treatment."),
    click.option("--exclude-study", multiple=True, metavar="NAME", help="Leave a study out. Repeatable."),
    click.option("--exclude-treatment", multiple=True, metavar="NAME", help="Leave a treatment out. Repeatable."),
    click.option(
        "--where", multiple=True, metavar="COLUMN=VALUE", help="Keep only these rows; also != and A|B. Repeatable."
    ),
    _pairs("--reason", "NAME=TEXT", '"Smith 2001=retracted"', "Why a study, treatment or --where column is left out."),
    click.option("--hidden-rows", type=_choice("keep", "drop"), help="For a sheet's hidden or struck-through rows."),
)
tau_priors = together(
    outcome_sd,
    click.option(
        "--outcome-type",
        type=_choice(*_OUTCOME_TYPES),
        metavar="TYPE",
        help=f"Picks the empirical prior: {', '.join(_OUTCOME_TYPES[:3])} for ratios; "
        f"{', '.join(_OUTCOME_TYPES[2:])} for differences.  [default: the general one]",
    ),
    click.option(
        "--comparison-type",
        type=_choice("drug-placebo", "drug-drug", "non-drug"),
        help="With --outcome-type.  [default: drug-drug]",
    ),
    click.option(
        "--prior",
        multiple=True,
        metavar="SPEC",
        help='A prior of your own, such as "tau ~ half-normal(sd=0.5)". Repeatable.',
    ),
)
analysis = together(
    tau_priors,
    click.option("--primary", metavar="ID", help="The review's own prior, as `nmareport priors` lists it."),
    click.option("--rationale", metavar="TEXT", help="Why that prior was chosen, for page one."),
    only,
    click.option(
        "--events", type=_choice("good", "bad"), help="Whether the event is wanted. Without it, nothing is called best."
    ),
    click.option("--better", type=_choice("higher", "lower"), help="Likewise for md and smd: which values are wanted."),
    click.option(
        "--key", multiple=True, metavar='"A vs B"', help="A key comparison. Repeatable.  [default: against --reference]"
    ),
    click.option(
        "--baseline-risk",
        type=float,
        multiple=True,
        metavar="R",
        help="The risk on --reference, for absolute effects. Repeatable.  [default: the median of its arms]",
    ),
    click.option(
        "--reference", metavar="NAME", help="The treatment that figures compare with.  [default: the most studied]"
    ),
    click.option(
        "--threshold", type=float, multiple=True, metavar="X", help="A clinically important effect. Repeatable."
    ),
    click.option(
        "--effect-prior-sd",
        type=float,
        metavar="SD",
        help="Prior SD of every log ratio or difference.  [default: vague]",
    ),
    click.option("--drop-zero-event-studies", is_flag=True, help="Leave them out of the arm-based model too."),
    click.option("--title", metavar="TEXT", help="The report's title."),
    reading,
    formats,
    seed,
)
