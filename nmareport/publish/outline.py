"""The numbers of a document's sections, tables and figures, and the places that its links can lead to."""

from collections.abc import Iterable
from itertools import count
from string import ascii_uppercase

from nmareport.publish.audience import READERS, Audience
from nmareport.publish.sections import Block, Document, Heading, exhibits_of
from nmareport.publish.tables import Table
from nmareport.publish.text import Numbered


def exhibit_labels(blocks: Iterable[Block]) -> dict[str, str]:
    """Each table's and figure's label, as in "Table 3", by its anchor."""
    labels: dict[str, str] = {}
    counters = {"Table": count(1), "Figure": count(1)}
    for each in exhibits_of(blocks):
        kind = "Table" if isinstance(each, Table) else "Figure"
        earlier = isinstance(each, Table) and labels.get(f"table-{each.continues}")
        labels[each.anchor] = earlier or f"{kind}\u00a0{next(counters[kind])}"
    return labels


class Outline:
    """Only what the PDF has is numbered, so that a number means the same in the HTML."""

    def __init__(self, document: Document) -> None:
        self._sections = document.sections
        self.labels = exhibit_labels(self.blocks(READERS))
        self._titles = {each.anchor: each.title for each in exhibits_of(self.blocks())}
        numbers, letters = count(1), iter(ascii_uppercase)
        printed = [section for section in self._sections[1:] if section.blocks_for(READERS)]
        self.section_labels = {each.id: next(letters) if each.appendix else str(next(numbers)) for each in printed}

    def blocks(self, audience: Audience = Audience.SCREEN) -> list[Block]:
        return [block for section in self._sections for block in section.blocks_for(audience)]

    def anchors(self, audience: Audience = Audience.SCREEN) -> set[str]:
        blocks = self.blocks(audience)
        named = [*exhibits_of(blocks), *(block for block in blocks if isinstance(block, Heading))]
        return {each.anchor for each in named} | {each.id for each in self._sections if each.blocks_for(audience)}

    def label(self, cited: Numbered) -> str:
        """A table or figure that has no number is cited by its title."""
        if cited.anchor in self._titles:
            return self.labels.get(cited.anchor, f"the {cited.kind} “{self._titles[cited.anchor]}”")
        return f"the {cited.kind}"

    def label_from_outside(self, cited: Numbered) -> str:
        """The label as the authors' paper cites it."""
        return self.label(cited) + (" of the supplement" if cited.anchor in self.labels else "")
