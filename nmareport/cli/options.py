"""The options that several commands share. Most are made from the settings' own descriptions."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from nmareport.settings import DESCRIPTIONS, Description, ReadingSettings

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(path_type=Path, readable=False)
_LONGEST_METAVAR = 36


def together(*options: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def settings(*names: str) -> Callable[[F], F]:
    """Give a command the options for these settings."""
    return together(*(_option(DESCRIPTIONS[name]) for name in names))


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that the user typed, which override a --config file."""
    return {
        name: value
        for name, value in options.items()
        if value is not None and value is not False and value != () and value != {}
    }


def _option(setting: Description) -> Callable[[F], F]:
    about, choices, repeated = setting.about, setting.choices, setting.shape in ("list", "pairs")
    metavar, words = about.metavar or ("," if about.comma_separated else "|").join(choices), about.help
    if len(metavar) > _LONGEST_METAVAR:
        metavar, words = setting.name.split("_")[-1].upper(), f"{words} One of {', '.join(choices)}."
    words += " Repeatable." * (repeated and not about.comma_separated)
    words += f"  [default: {about.default}]" * bool(about.default)
    if setting.shape == "flag":
        return click.option(setting.option, is_flag=True, help=words)
    return click.option(
        setting.option,
        type=click.Choice(choices, case_sensitive=False) if choices and not about.comma_separated else setting.kind,
        multiple=repeated,
        callback=_pairs if setting.shape == "pairs" else None,
        metavar=metavar,
        help=words,
    )


def _pairs(context: click.Context, parameter: click.Parameter, typed: tuple[str, ...]) -> dict[str, str]:
    """Read an option that is repeated as KEY=VALUE."""
    pairs = {key.strip(): value for key, equals, value in (text.partition("=") for text in typed) if equals}
    if len(pairs) < len(typed):
        raise click.BadParameter(f"give each once, as {parameter.metavar}.")
    return pairs


config = click.option(
    "--config", type=PATH, metavar="FILE.toml", help="Settings, such as an earlier run's settings.toml."
)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Send the work to this Dask cluster.")
running = together(
    click.option(
        "--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use. It changes no number.  [default: all]"
    ),
    click.option("--quiet", is_flag=True, help="Show no progress."),
)
formats = settings("format", "figure_format")
only = settings("only")
seed = settings("seed")
measure = settings("measure")
column = settings("column")
tau_priors = settings("outcome_sd", "outcome_type", "comparison_type", "area", "prior")
reading = settings(*ReadingSettings.__struct_fields__)
analysis = settings(*DESCRIPTIONS)
