"""A report as data: a document of sections, each a list of blocks that every format knows how to show."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

from nmareport.publish.audience import AUTHORS, BOTH, READERS, SCREEN, Audience
from nmareport.publish.tables import Table
from nmareport.publish.text import Code, Link, Numbered, See, Strong, Text, spans

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = [
    "AUTHORS",
    "BOTH",
    "READERS",
    "SCREEN",
    "Block",
    "Blocks",
    "Bullets",
    "Callout",
    "Caution",
    "Cautions",
    "Chart",
    "Code",
    "Document",
    "Drawing",
    "Exhibits",
    "Facts",
    "Gallery",
    "Heading",
    "Link",
    "Numbered",
    "Paragraph",
    "References",
    "Section",
    "See",
    "Strong",
    "Text",
    "Tone",
]

Drawing: TypeAlias = "Callable[[], Sequence[Figure]]"
Tone = Literal["calm", "neutral", "caution", "failed"]


class Paragraph:
    """A "note" is in small grey type, and a "command" is in a box from which it can be copied."""

    def __init__(self, *text: Text, style: Literal["", "note", "command"] = "", audience: Audience | None = None):
        self.text, self.style, self.audience = spans(text), style, audience

    def __bool__(self) -> bool:
        return bool(self.text)


@dataclass(frozen=True)
class Heading:
    """A heading within a section. A link can lead to its `anchor`."""

    text: str
    anchor: str = ""
    audience: Audience | None = None


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]
    audience: Audience | None = None

    def __bool__(self) -> bool:
        return any(map(spans, self.items))


@dataclass(frozen=True)
class Facts:
    """Short statements, each beside its label. One that is empty is left out."""

    items: Mapping[str, Text]
    audience: Audience | None = None


@dataclass(frozen=True)
class Callout:
    """A coloured box with a headline, as on page one."""

    tone: Tone
    headline: str
    paragraphs: Sequence[Paragraph] = ()
    audience: Audience | None = None


@dataclass(frozen=True)
class Caution:
    """A warning about one cause, however many findings it led to.

    The `title` and the `facts` are statements for readers, and only the authors see the `advice`. The evidence is at
    the anchor `section`. A `minor` warning is kept off page one.
    """

    title: str
    facts: Text
    advice: Text
    section: str
    minor: bool = False


@dataclass(frozen=True)
class Cautions:
    """A list of warnings. If it is `brief`, each has a link to its evidence in place of its facts."""

    items: Sequence[Caution]
    brief: bool = False
    audience: Audience | None = None

    def __bool__(self) -> bool:
        return bool(self.items)


class Chart:
    """A figure with its caption. `name` is that of its files, and is never users' text.

    `draw` returns its Matplotlib figures, one for each page that it needs. It is called only when they are wanted.
    """

    def __init__(
        self,
        name: str,
        draw: Drawing,
        title: str,
        *legend: Text,
        alt: str = "",
        audience: Audience | None = None,
    ):
        self.name, self.draw, self.title, self.legend = name, draw, title, spans(legend)
        self.alt, self.audience = alt or title, audience

    @property
    def anchor(self) -> str:
        return f"figure-{self.name}"


@dataclass(frozen=True)
class Gallery:
    """Small figures, side by side as far as they fit."""

    charts: Sequence[Chart]
    audience: Audience | None = None

    def __bool__(self) -> bool:
        return bool(self.charts)


@dataclass(frozen=True)
class References:
    """The works that are cited, in the order of their numbers."""

    entries: Sequence[str]
    audience: Audience | None = None


@dataclass(frozen=True)
class Exhibits:
    """The place where the Word file gathers the tables and figures that readers' sections share with the authors."""

    audience: Audience | None = None


Block: TypeAlias = (
    Paragraph | Heading | Bullets | Facts | Callout | Cautions | Table | Chart | Gallery | References | Exhibits
)
# Lists may be nested, and whatever is false or empty is left out.
Blocks: TypeAlias = "Block | int | Iterable[Blocks] | None"


class Section:
    """A block is for its section's `audience` unless it names its own.

    `files` go into the output folder, by their paths there, and `attached` files into the PDF.
    """

    def __init__(
        self,
        id: str,
        title: str,
        *blocks: Blocks,
        audience: Audience = READERS,
        appendix: bool = False,
        files: Mapping[str, bytes] | None = None,
        attached: Mapping[str, bytes] | None = None,
    ):
        self.id, self.title, self.blocks = id, title, list(_flattened(blocks))
        self.audience, self.appendix, self.files, self.attached = audience, appendix, files or {}, attached or {}

    def audience_of(self, block: Block) -> Audience:
        return self.audience if block.audience is None else block.audience

    def blocks_for(self, audience: Audience) -> list[Block]:
        return [block for block in self.blocks if audience in self.audience_of(block)]


@dataclass(frozen=True)
class Document:
    """The first section follows the title, and if `one_page` is set the PDF keeps both to page one.

    `subject` is the outcome, for which downloads are named. `parent` leads back to the review that a report is part
    of. The sections named in `pasted` make up text-for-paper.txt.
    """

    title: str
    sections: Sequence[Section]
    _: KW_ONLY
    kicker: str = ""
    subtitle: str = ""
    subject: str = ""
    parent: Link | None = None
    one_page: bool = False
    pasted: Sequence[str] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    attached: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def charts(self) -> dict[str, Chart]:
        blocks = (block for section in self.sections for block in section.blocks)
        return {each.name: each for each in exhibits_of(blocks) if isinstance(each, Chart)}


def exhibits_of(blocks: Iterable[Block]) -> Iterator[Table | Chart]:
    """The tables and figures among the blocks, with those of each gallery."""
    for block in blocks:
        if isinstance(block, Gallery):
            yield from block.charts
        elif isinstance(block, Table | Chart):
            yield block


def _flattened(blocks: Blocks) -> Iterator[Block]:
    if isinstance(blocks, str):
        assert not blocks, "Text belongs in a Paragraph."
    elif isinstance(blocks, Iterable):
        for each in blocks:
            yield from _flattened(each)
    elif blocks and not isinstance(blocks, int):
        yield blocks
