"""text-for-paper.txt: the paper's methods, results and references as plain text."""

from nmareport.publish.outline import Outline
from nmareport.publish.sections import Bullets, Document, Heading, Paragraph, References
from nmareport.publish.text import plain


def text_for_paper(document: Document) -> str:
    """Notes to the authors are left out, and a section's title is given only if it has no headings of its own."""
    label, parts = Outline(document).label_from_outside, []
    for section in (each for each in document.sections if each.id in document.pasted):
        if not any(isinstance(block, Heading) for block in section.blocks):
            parts.append(section.title)
        for block in section.blocks:
            match block:
                case Heading() | Paragraph(style=""):
                    parts.append(plain(block.text, label))
                case Bullets():
                    parts.append("\n".join(f"- {plain(item, label)}" for item in block.items if item))
                case References():
                    parts.append("\n".join(f"{number}. {entry}" for number, entry in enumerate(block.entries, 1)))
    return "\n\n".join(parts) + "\n"
