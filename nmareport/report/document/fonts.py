"""The fonts of every page and figure. None is taken from the system, so that all machines set the same pages."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import matplotlib
from fontTools import subset
from fontTools.ttLib import TTFont

from nmareport.resources import TEMPLATES

MM_PER_POINT = 25.4 / 72


@dataclass(frozen=True)
class Face:
    """`family` is private to the report, so that a copy installed on the system is never picked instead."""

    family: str
    weight: int
    path: Path


SANS = Face("Report Sans", 400, TEMPLATES / "fonts" / "SourceSans3-Regular.ttf")
SANS_BOLD = Face("Report Sans", 600, TEMPLATES / "fonts" / "SourceSans3-Semibold.ttf")
SERIF = Face("Report Serif", 400, TEMPLATES / "fonts" / "SourceSerif4-Regular.ttf")
SERIF_BOLD = Face("Report Serif", 600, TEMPLATES / "fonts" / "SourceSerif4-Semibold.ttf")
FALLBACKS = (
    Face("Report Symbols", 400, Path(matplotlib.get_data_path()) / "fonts" / "ttf" / "DejaVuSans.ttf"),
    Face("Report CJK", 400, Path(str(files("noto_cjk_sans_jp_regular") / "NotoSansCJKjp-Regular.otf"))),
)
FIGURE_FACES = (SANS, SANS_BOLD)
PAGE_FACES = (SANS, SANS_BOLD, SERIF, SERIF_BOLD)

# Page numbers and stand-ins for missing glyphs are set after the text has been searched for its characters.
_ALWAYS_KEPT = frozenset("0123456789ABCDEFU[]+-–‐•·. \u00a0")
_SHAPING_FEATURES = ["kern", "tnum", "lnum", "ccmp", "mark", "mkmk", "init", "medi", "fina", "rlig"]


def missing_characters(text: str) -> list[str]:
    return sorted(character for character in set(text) - set("\n\r\t") if _face_for(character) is None)


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def drawable(text: str) -> str:
    """`text` with each character that no font has spelled out, as in [U+0E01]. PDF/A forbids the empty box."""
    return text.translate({ord(character): f"[{code_point(character)}]" for character in missing_characters(text)})


def text_width(text: str, size: float) -> float:
    """The width in mm of one line of a figure's text at `size` points."""
    return sum(_advances(_face_for(character) or SANS).get(character, 0.6) for character in text) * size * MM_PER_POINT


def font_face_rules(text: str, faces: Iterable[Face]) -> str:
    """CSS that embeds `faces`, and the fallbacks that `text` needs, cut down to its characters."""
    characters = frozenset(text) | _ALWAYS_KEPT
    wanted = dict.fromkeys(faces, characters)
    for fallback in FALLBACKS:
        if own := frozenset(character for character in characters if _face_for(character) is fallback):
            wanted[fallback] = own | {" "}
    return "".join(
        f'@font-face{{font-family:"{face.family}";font-weight:{face.weight};'
        f'src:url("data:font/woff;base64,{base64.b64encode(_subset(face, kept)).decode()}")}}\n'
        for face, kept in wanted.items()
    )


@cache
def _face_for(character: str) -> Face | None:
    return next((face for face in (SANS, *FALLBACKS) if character in _advances(face)), None)


@cache
def _advances(face: Face) -> dict[str, float]:
    """The width in em of each character that the face has."""
    with TTFont(face.path, lazy=True) as font:
        metrics, em = font["hmtx"], font["head"].unitsPerEm
        return {chr(code): metrics[glyph][0] / em for code, glyph in font.getBestCmap().items() if code >= 32}


def _subset(face: Face, characters: frozenset[str]) -> bytes:
    options = subset.Options(layout_features=_SHAPING_FEATURES, hinting=False, notdef_outline=True)
    options.drop_tables += ["FFTM", "BASE", "MATH"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=map(ord, characters))
    with TTFont(face.path, lazy=True, recalcBBoxes=False, recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(stream := BytesIO())
    return stream.getvalue()
