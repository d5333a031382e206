"""Running text as data. A string is always shown as it is, so that users' text can never become markup."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Strong:
    """Words in bold."""

    text: str


@dataclass(frozen=True)
class Code:
    """An option or a short command, which is kept on one line."""

    text: str


@dataclass(frozen=True)
class Link:
    """Words that lead to another file in the HTML report. The other formats show only the words."""

    address: str
    text: str


@dataclass(frozen=True)
class See:
    """Words that lead to a section, a heading, "table-NAME" or "figure-NAME". The PDF adds the page number.

    In the HTML, a table that is reached this way shows only the rows whose tag is `subset`.
    """

    anchor: str
    text: str
    subset: str = ""


@dataclass(frozen=True)
class Numbered:
    """The label of a table or a figure, as in "Table 3", which each document fills in from its own numbering."""

    kind: Literal["table", "figure"]
    name: str

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.name}"


Inline: TypeAlias = str | Strong | Code | Link | See | Numbered
# Whatever is false is left out, so that a sentence can be written as `condition and "sentence"`.
Text: TypeAlias = "Inline | int | Sequence[Text] | None"


def spans(text: Text) -> list[Inline]:
    """The parts of the text with spaces between them, except after an opening bracket or before punctuation."""
    joined: list[Inline] = []
    for part in _flattened(text):
        last = joined[-1] if joined else None
        opens = isinstance(last, str) and last.endswith(("(", " "))
        closes = isinstance(part, str) and part.startswith(" " if isinstance(last, str) else tuple(".,;:)’ "))
        joined += [part] if last is None or opens or closes else [" ", part]
    return joined


def plain(text: Text, label: Callable[[Numbered], str] = lambda cited: f"the {cited.kind}") -> str:
    """The text without its emphasis and links."""
    return "".join(
        part if isinstance(part, str) else label(part) if isinstance(part, Numbered) else part.text
        for part in spans(text)
    )


def _flattened(text: Text) -> Iterator[Inline]:
    if isinstance(text, Inline):
        yield from [text] if text else []
    elif isinstance(text, Sequence):
        for part in text:
            yield from _flattened(part)
