"""Users' names as the labels of figures."""

import re
from collections.abc import Iterable

from nmareport.publish.drawing.style import LINE_HEIGHT, TYPE_SIZE
from nmareport.publish.fonts import drawable, text_width


def wrap(text: str, width: float, lines: int = 3, size: float = TYPE_SIZE) -> str:
    """`text` broken to `width` mm. If it needs more `lines`, its middle goes: names often differ only at the end."""

    def fits(line: str) -> bool:
        return text_width(line.strip(), size, bold=True) <= width

    text = drawable(" ".join(text.split()))
    if fits(text):
        return text
    rows = [""]
    for word in re.findall(r"[^\s/+_-]*[\s/+_-]?", text):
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
    return "\n".join(row.strip() for row in rows)


def label_height(labels: Iterable[str]) -> float:
    return max(label.count("\n") + 1 for label in labels) * LINE_HEIGHT


def label_width(labels: Iterable[str], size: float = TYPE_SIZE) -> float:
    """Enough for any of them, in bold."""
    return max(text_width(line, size, bold=True) for label in labels for line in label.split("\n"))
