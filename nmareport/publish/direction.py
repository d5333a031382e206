"""Names in Arabic or Hebrew script, within English text.

Left to itself, such a name draws the numbers after it into its own direction: "(0.62, 0.45 to 0.88)" is then shown as
"(0.45 ,0.62 to 0.88)". An invisible mark after the name prevents that. The mark must follow the whole name, with its
brackets and its dose or year, or the name's own parts change places.
"""

import re

LEFT_TO_RIGHT = "\u200e"

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# A quotation mark between two letters is part of a Hebrew abbreviation, and it may have been escaped for HTML.
_BETWEEN = r"""(?:["']|&(?:#3[49]|#x27|quot);|(?:[ \d\u200c\u200d/+%–-]|[.,](?=\d))*)"""
_WORDS = rf"{_LETTER}(?:{_BETWEEN}{_LETTER})*"
# A whole number after a name is its dose or its year, unless it begins an estimate, a range or a count.
_NUMBER = r"(?:[ -]?\d+(?![\d%]|[.,]\d| (?:to|of)\b| \([\d−-][\d.,]* to ))?"
_INSIDE = rf"(?:[\d. ]*{_WORDS}{_NUMBER}|(?:19|20)\d\d[a-z]?)"  # what a name has in brackets: words, or a year
_BRACKETS = rf" ?(?:\({_INSIDE}\)|\[{_INSIDE}\])"
_PHRASE = re.compile(rf"({_WORDS}(?:{_NUMBER}{_BRACKETS}(?:{_BETWEEN}{_WORDS})?)*{_NUMBER}){LEFT_TO_RIGHT}?")


def confined(text: str) -> str:
    """`text` with a left-to-right mark after each phrase that runs from right to left."""
    return _PHRASE.sub(rf"\1{LEFT_TO_RIGHT}", text)


def phrases(text: str) -> list[tuple[str, bool]]:
    """The parts of `text` in their order, each with whether it runs from right to left."""
    return [(part, number % 2 == 1) for number, part in enumerate(_PHRASE.split(text))]
