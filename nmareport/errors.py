"""Errors whose message is written for the user, and the questions that some of them carry."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class SheetCell(NamedTuple):
    """A place in the user's file, numbered from 1 as a spreadsheet or an editor shows it."""

    sheet: str | None  # None in a file that has no sheets
    row: int | None  # None stands for the whole column
    column: int | None  # None stands for the whole row


@dataclass(frozen=True)
class Choice:
    """One answer to a question: what it means for the user's data, and the keywords that give it."""

    label: str
    settings: dict[str, Any]


@dataclass(frozen=True)
class Question:
    """Something that the data leave in doubt, in words that name no option."""

    text: str
    cells: tuple[SheetCell, ...]
    choices: tuple[Choice, ...]


class NmaReportError(Exception):
    """Something went wrong that the message explains; the command exits with 1."""


class InputError(NmaReportError, ValueError):
    """The data or the options are at fault; the command exits with 2.

    `questions` say how to go on. There are none where the file or an option must itself be corrected.
    """

    def __init__(self, message: str, questions: Sequence[Question] = ()) -> None:
        super().__init__(message)
        self.questions = tuple(questions)


class SeveralOutcomesError(InputError):
    """The file has several outcomes, and none was picked."""


class UnknownName(InputError):
    """An option names a study, a treatment, a column or the like that the data do not have."""

    def __init__(self, message: str, option: str = "", name: str = "") -> None:
        super().__init__(message)
        self.option, self.name = option, name


def explanation(error: BaseException) -> str:
    """Any error, in words for the user."""
    if isinstance(error, NmaReportError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted. Any earlier report is unchanged, and the same command goes on from the fits that finished."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Try --jobs 1, or fewer priors with --only."
    if isinstance(error, OSError) and error.strerror:
        return error.strerror + (f": {error.filename}" if error.filename else "")
    cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:300]}"
    return f"This is a fault in nmareport ({cause}). Run it again with NMAREPORT_DEBUG=1 to see where."
