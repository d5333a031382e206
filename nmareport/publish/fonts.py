"""The fonts of every page and figure. None is taken from the system, so that all machines set the same pages."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

import uharfbuzz as harfbuzz

from nmareport.publish.direction import confined
from nmareport.resources import TEMPLATES

MM_PER_POINT = 25.4 / 72


@dataclass(frozen=True)
class Face:
    """A font file. Its `family` is a name of the report's own, so that a copy on the system is never picked instead."""

    family: str
    weight: int
    path: Path


SANS = Face("Report Sans", 400, TEMPLATES / "fonts" / "SourceSans3-Regular.ttf")
SANS_BOLD = Face("Report Sans", 600, TEMPLATES / "fonts" / "SourceSans3-Semibold.ttf")
SERIF = Face("Report Serif", 400, TEMPLATES / "fonts" / "SourceSerif4-Regular.ttf")
SERIF_BOLD = Face("Report Serif", 600, TEMPLATES / "fonts" / "SourceSerif4-Semibold.ttf")
_MATPLOTLIB = Path(getattr(find_spec("matplotlib"), "origin", "")).parent  # found without the wait to import it
SYMBOLS = Face("Report Symbols", 400, _MATPLOTLIB / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf")
CJK = Face("Report CJK", 400, Path(str(files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf")))
FALLBACKS = (SYMBOLS, CJK)
FIGURE_FACES = (SANS, SANS_BOLD)
FIGURE_FAMILIES = [face.family for face in (SANS, *FALLBACKS)]
PAGE_FACES = (SANS, SANS_BOLD, SERIF, SERIF_BOLD)

# Page numbers and stand-ins for missing glyphs are set after the text has been searched for its characters.
_ALWAYS_KEPT = frozenset("0123456789ABCDEFU[]+-–‐•·. \u00a0")
_SHAPING_FEATURES = ["kern", "ccmp", "mark", "mkmk", "init", "medi", "fina", "rlig"]


def missing_characters(text: str) -> list[str]:
    return sorted(character for character in set(text) - set("\n\r\t") if _face_for(character) is None)


def faces_for(text: str) -> set[Face | None]:
    """The sans-serif faces that it takes to set `text`."""
    return set(map(_face_for, set(text)))


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def spelled_out(text: str) -> str:
    """`text` with each character that no font has spelled out, as in [U+0E01]. PDF/A forbids the empty box."""
    return text.translate({ord(character): f"[{code_point(character)}]" for character in missing_characters(text)})


def drawable(text: str) -> str:
    """`text` as the PDF needs it: every character can be drawn, and right-to-left names keep to themselves."""
    return confined(spelled_out(text))


def text_width(text: str, size: float, bold: bool = False) -> float:
    """The width in mm of one line of sans-serif text at `size` points."""
    return _width_in_em(text, bold) * size * MM_PER_POINT


def font_face_rules(text: str, faces: Iterable[Face]) -> str:
    """CSS that embeds `faces`, and the fallbacks that `text` needs, cut down to its characters."""
    characters = frozenset(text) | _ALWAYS_KEPT
    wanted = dict.fromkeys(faces, characters)
    for fallback in FALLBACKS:
        if own := frozenset(character for character in characters if _face_for(character) is fallback):
            wanted[fallback] = own | {" "}
    return "".join(
        f'@font-face{{font-family:"{face.family}";font-weight:{face.weight};'
        f'src:url("data:font/sfnt;base64,{base64.b64encode(_subset(face, kept)).decode()}")}}\n'
        for face, kept in wanted.items()
    )


@lru_cache(maxsize=4096)
def _width_in_em(text: str, bold: bool) -> float:
    width = 0.0
    for face, run in groupby(spelled_out(text), _face_for):
        font, buffer = _font(SANS_BOLD if bold and face is SANS else face or SANS), harfbuzz.Buffer()
        buffer.add_str("".join(run))
        buffer.guess_segment_properties()
        harfbuzz.shape(font, buffer)
        width += sum(position.x_advance for position in buffer.glyph_positions) / font.face.upem
    return width


@cache
def _font(face: Face) -> harfbuzz.Font:
    return harfbuzz.Font(harfbuzz.Face(face.path.read_bytes()))


@cache
def _face_for(character: str) -> Face | None:
    faces = (SANS, *FALLBACKS) if character >= " " else ()
    return next((face for face in faces if _font(face).get_nominal_glyph(ord(character))), None)


def _subset(face: Face, characters: frozenset[str]) -> bytes:
    wanted = harfbuzz.SubsetInput()
    wanted.unicode_set.update(set(map(ord, characters)))
    wanted.layout_feature_tag_set.clear()
    wanted.layout_feature_tag_set.update({int.from_bytes(tag.encode()) for tag in _SHAPING_FEATURES})
    wanted.drop_table_tag_set.update({int.from_bytes(tag) for tag in (b"BASE", b"MATH")})
    # WeasyPrint takes a glyph's number for its CID. Unless they agree, strict PDF readers leave Chinese blank.
    flags = harfbuzz.SubsetFlags
    wanted.flags = flags.NO_HINTING | flags.NOTDEF_OUTLINE | flags.CFF_IDENTITY_CHARSET
    return harfbuzz.subset(_font(face).face, wanted).blob.data
