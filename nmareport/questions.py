"""Turns questions into the refusal that a script sees, with the options that answer each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from nmareport.errors import Choice, InputError, Question
from nmareport.settings import as_options as option_words
from nmareport.shell import quote

_CHOICES_SHOWN = 30
_QUESTIONS_AT_ONCE = 20


def unanswered(*questions: Question) -> InputError:
    """Return the error to raise for these questions."""
    return InputError("\n\n".join(map(_with_options, questions)), questions)


def asking_about_file(text: str, answers: Mapping[str, dict[str, Any]]) -> InputError:
    """Return the error for a question that points to no cells. `answers` has each choice's settings, by its label."""
    return unanswered(Question(text, (), tuple(Choice(*answer) for answer in answers.items())))


def together(errors: Sequence[InputError]) -> InputError:
    """Return one error with the questions of several, or with the first few of very many."""
    return unanswered(*(question for error in errors[:_QUESTIONS_AT_ONCE] for question in error.questions))


def _with_options(question: Question) -> str:
    lines = [question.text]
    for choice in question.choices[:_CHOICES_SHOWN]:
        lines += [f"  {choice.label}", f"      {as_options(choice.settings)}"]
    if hidden := question.choices[_CHOICES_SHOWN:]:
        lines.append(f"  and {len(hidden):,} more")
    return "\n".join(lines)


def as_options(settings: Mapping[str, Any]) -> str:
    """Write the settings as they would be typed in this system's shell."""
    return " ".join(map(quote, option_words(settings)))


def on_top_of(settings: object, question: Question) -> Question:
    """Return the question with each choice's lists and dicts starting from those of `settings`.

    A choice then replaces an earlier keyword of the same name without losing what that said.
    """

    def whole(name: str, added: Any) -> Any:
        earlier = getattr(settings, name)
        if isinstance(added, dict):
            return earlier | added
        return list(dict.fromkeys([*earlier, *added])) if isinstance(added, list) else added

    choices = (
        Choice(choice.label, {name: whole(name, value) for name, value in choice.settings.items()})
        for choice in question.choices
    )
    return replace(question, choices=tuple(choices))
