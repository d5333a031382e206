"""Users' names as the labels of figures."""

import re
from collections.abc import Iterable

from nmareport.publish.direction import LEFT_TO_RIGHT, confined
from nmareport.publish.figures.style import LINE_HEIGHT, TYPE_SIZE
from nmareport.publish.fonts import spelled_out, text_width


def wrap(text: str, width: float, lines: int = 3, size: float = TYPE_SIZE) -> str:
    """`text` ready to draw, and broken into lines of at most `width` mm.

    If it needs more than `lines` lines, its middle is left out, because names often differ only at the end.
    """

    def fits(line: str) -> bool:
        return text_width(line.strip(), size, bold=True) <= width

    text = spelled_out(" ".join(text.split()))
    rows = [""]
    for word in [text] if fits(text) else re.findall(r"[^\s/+_-]*[\s/+_-]?", text):
        for piece in [word] if fits(word) else word:
            if not fits(rows[-1] + piece):
                rows.append("")
            rows[-1] += piece
    if len(rows) > lines:
        head = rows[0][: len(rows[0]) // 2] if lines == 1 else ""
        tail = "".join(rows[lines - 1 :])[len(head) :]
        while tail and not fits(f"{head}…{tail}"):
            tail = tail[1:]
        rows[lines - 1 :] = [f"{head}…{tail}"]
    return "\n".join(_left_to_right(row.strip()) for row in rows)


def label_height(labels: Iterable[str]) -> float:
    """The height in mm that holds any of the labels."""
    return max(label.count("\n") + 1 for label in labels) * LINE_HEIGHT - 0.35


def label_width(labels: Iterable[str], size: float = TYPE_SIZE) -> float:
    """The width in mm that holds any of the labels, even in bold."""
    return max(text_width(line, size, bold=True) for label in labels for line in label.split("\n"))


def _left_to_right(line: str) -> str:
    """Matplotlib takes a line's direction from its first letter, which would turn "A vs B" round if A is Arabic."""
    if LEFT_TO_RIGHT not in (marked := confined(line)):
        return line
    # In a PDF, Matplotlib misplaces the text that follows an invisible mark, unless a hair space comes between them.
    return (LEFT_TO_RIGHT + marked).replace(LEFT_TO_RIGHT, f"{LEFT_TO_RIGHT}\u200a")
