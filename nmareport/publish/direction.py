"""Names in Arabic or Hebrew script, within English text.

Left to itself, such a name draws the numbers after it into its own direction: "(0.62, 0.45 to 0.88)" is then shown as
"(0.45 ,0.62 to 0.88)".
"""

import re

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_PHRASE = re.compile(rf"({_LETTER}(?:(?:[ \d\u200c-]|\.(?=\d))*{_LETTER})*)\u200e?")


def confined(text: str) -> str:
    """With a left-to-right mark, which is invisible, after each phrase that runs from right to left."""
    return _PHRASE.sub("\\1\u200e", text)


def phrases(text: str) -> list[tuple[str, bool]]:
    """Its parts from the left, and whether each runs from right to left."""
    return [(part, number % 2 == 1) for number, part in enumerate(_PHRASE.split(text))]
