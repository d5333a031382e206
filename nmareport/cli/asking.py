"""Puts the reader's questions to a user at a terminal."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from nmareport.errors import InputError, Question

Result = TypeVar("Result")


def asking(attempt: Callable[[dict[str, Any]], Result], values: Mapping[str, Any]) -> Result:
    """The result of `attempt`, which is called with `values` and the answers so far until it has no more questions.

    Where no one is there to answer, as in a script, the first question is raised as the refusal that it is.
    """
    from nmareport.settings import combined

    values = combined(values, {})
    answered = values
    while True:
        try:
            result = attempt(answered)
        except InputError as error:
            if not (error.questions and is_interactive()):
                _show_command(values, answered)
                raise
            answered = combined(answered, answer(error.questions[0]))
        else:
            _show_command(values, answered)
            return result


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def answer(question: Question) -> dict[str, Any]:
    """Prompt for one choice, and return its settings. There is no default, so pressing Enter decides nothing."""
    click.echo(f"\n{question.text}", err=True)
    for number, choice in enumerate(question.choices, start=1):
        click.echo(f"  {number}. {choice.label}", err=True)
    try:
        number = click.prompt("Your answer (Ctrl+C stops)", type=click.IntRange(1, len(question.choices)), err=True)
    except click.Abort:
        raise InputError("\nStopped before the question was answered.") from None
    return question.choices[number - 1].settings


def _show_command(values: Mapping[str, Any], answered: Mapping[str, Any]) -> None:
    from nmareport.questions import as_options
    from nmareport.shell import quote

    def added(name: str, value: Any) -> Any:
        earlier = values.get(name) or ()
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if (key, item) not in dict(earlier).items()}
        return [item for item in value if item not in earlier] if isinstance(value, list) else value

    if answers := {name: added(name, value) for name, value in answered.items() if value != values.get(name)}:
        command = " ".join(["nmareport", *map(quote, sys.argv[1:]), as_options(answers)])
        click.echo(f"\nTo skip these questions next time, run:\n  {command}\n", err=True)
