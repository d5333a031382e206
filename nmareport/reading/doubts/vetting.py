"""Tries each choice before it is offered, so that every one leads to the data or to another question."""

from collections.abc import Callable
from dataclasses import replace

import msgspec

from nmareport.errors import Choice, InputError, Question, UnknownName
from nmareport.questions import on_top_of, unanswered
from nmareport.reading.sheet import Sheet
from nmareport.settings import Settings, combined, make_settings

# To keep questions quick, a large sheet's choices are followed for one step, and a huge one's not at all.
_CELLS_TRIED, _CELLS_TRIED_ONCE = 60_000, 200_000
_ROWS_TRIED = 5_000  # over all the choices, since a row takes about as long to read however few cells it has
_MOST_TRIES = 60  # for one choice


def vetted(
    error: InputError, settings: Settings, read: Callable[[Settings], object], sheets: list[Sheet]
) -> InputError:
    """Return the error without its dead ends, and with each choice's settings added to those that were given."""
    questions = error.questions
    if len(questions) == 1:
        question, tries = questions[0], _tries(sheets, len(questions[0].choices))
        ends = [_Search(read, tries).dead_end(settings, choice, ()) for choice in question.choices]
        if ends[0] and all(ends) and not isinstance(error, UnknownName):
            return ends[0]
        text = question.text
        if str(ends[0]).startswith(("1 ", "2 ")):  # the likeliest choice may be right, but for a mistyped row or two
            cause = " ".join(" ".join(str(ends[0]).splitlines()[:2]).split())[:200]
            text += f" ({question.choices[0].label.partition(':')[0]} cannot be read as the file stands. {cause})"
        live = tuple(choice for choice, end in zip(question.choices, ends, strict=True) if not end)
        questions = (replace(question, text=text, choices=live),) * bool(live)
        error.args = (str(unanswered(*questions)) or question.text,)
    error.questions = tuple(on_top_of(settings, question) for question in questions)
    return error


def _tries(sheets: list[Sheet], choices: int) -> int:
    """Return how often the sheets may be read for each choice."""
    rows = choices * sum(len(sheet.records) for sheet in sheets)
    cells = choices * sum(len(sheet.records) * len(sheet.columns) for sheet in sheets)
    if rows > _ROWS_TRIED or cells > _CELLS_TRIED_ONCE:
        return 0
    return min(_MOST_TRIES, max(_CELLS_TRIED // (cells + 1), 1))


class _Search:
    def __init__(self, read: Callable[[Settings], object], tries: int) -> None:
        self.read, self.tries = read, tries

    def dead_end(self, settings: Settings, choice: Choice, asked: tuple[Question, ...]) -> InputError | None:
        """Return the refusal in which every way on from this choice ends. With no tries left, the choice stands."""
        self.tries -= 1
        try:
            if self.tries >= 0:
                self.read(answered := make_settings(combined(msgspec.to_builtins(settings), choice.settings)))
        except InputError as error:
            if not error.questions or (question := error.questions[0]) in asked or answered == settings:
                return error if not error.questions else InputError(question.text)
            ends = []
            for each in question.choices:
                ends.append(self.dead_end(answered, each, (*asked, question)))
                if ends[-1] is None:
                    return None
            return ends[0]
        return None
