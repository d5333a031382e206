"""The notes on how the data were read, with what is for readers told apart from what is for the authors."""

import re
from collections.abc import Iterator

from nmareport.network.trials import Note
from nmareport.publish.sections import Caution, Strong, Text
from nmareport.report.view import View
from nmareport.words import count, sentence

_MOST_LISTED = 40
# A sentence ends at a full stop before a capital, unless that is within quotation marks, as in "Smith et al. Trial 2".
_SENTENCE = re.compile(r'(?:"[^"]*"|“[^”]*”|.)+?(?:\.(?= [A-Z])|$)', re.DOTALL)
_OPTION = re.compile(r"(?<!\S)--[a-z]")


def statement_and_advice(note: Note) -> tuple[str, str]:
    """A note starts with a fact. What follows is advice if the note is a warning, or from where it names an option."""
    sentences = [each.strip() for each in _SENTENCE.findall(sentence(note.message))]
    advising = (
        place for place, each in enumerate(sentences) if place and (note.kind == "warning" or _OPTION.search(each))
    )
    first = next(advising, len(sentences))
    return " ".join(sentences[:first]), " ".join(sentences[first:])


def listed_notes(view: View) -> Iterator[Text]:
    notes = view.network.notes
    for note in notes[:_MOST_LISTED]:
        yield [note.kind == "warning" and Strong("Warning."), statement_and_advice(note)[0]]
    if more := len(notes[_MOST_LISTED:]):
        yield f"The file results.json has {count(more, 'more note')}."


def data_cautions(view: View) -> Iterator[Caution]:
    """Page one has the first warning about the data, and the authors have every note that gives advice."""
    warnings = [note for note in view.network.notes if note.kind == "warning"]
    more = f" The notes on the data have {count(len(warnings) - 1, 'more warning')}." if len(warnings) > 1 else ""
    for note in view.network.notes:
        (statement, advice), leads = statement_and_advice(note), [note] == warnings[:1]
        if advice or note.kind == "warning":
            advice = advice or "Check the data against the trials’ reports."
            yield Caution(statement + more * leads, "", advice, "notes", minor=not leads)
