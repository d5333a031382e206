"""Methods and results for the authors to paste, for one outcome or for several."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from nmareport.publish.sections import (
    AUTHORS,
    Exhibits,
    Heading,
    Numbered,
    Paragraph,
    References,
    Section,
    Strong,
    exhibits_of,
)
from nmareport.report.paper.methods import methods_paragraphs
from nmareport.report.paper.references import Citations
from nmareport.report.paper.results import results_paragraphs
from nmareport.report.view import View

PASTED = ("paper", "references")  # the sections that make up text-for-paper.txt
_EXHIBITS = {
    Numbered("figure", "network"): "the network",
    Numbered("table", "findings"): "the summary of findings",
    Numbered("table", "league"): "the comparisons as a league table",
    Numbered("figure", "forest"): "the key comparisons under each prior",
}


@dataclass(frozen=True)
class PaperText:
    methods: list[str]  # paragraphs
    results: dict[str, list[str]]  # by outcome; the name is empty if there is only one
    references: list[str]


def paper_text(views: Mapping[str, View]) -> PaperText:
    """Write the text for the outcomes whose views are given, by their names."""
    cite = Citations()
    methods = methods_paragraphs(views, cite)
    several = len(views) > 1
    results = {name if several else "": results_paragraphs(view, brief=several) for name, view in views.items()}
    return PaperText(methods, results, cite.cited)


def paper_section(text: PaperText, readers: Iterable[Section] = ()) -> Section:
    """The results end by citing those tables and figures of the `readers`' sections that the Word file has too."""
    shown = {each.anchor for section in readers for each in exhibits_of(section.blocks)}
    cited = Paragraph([[each, f"shows {what}."] for each, what in _EXHIBITS.items() if each.anchor in shown])
    results = [
        Paragraph(outcome and not place and Strong(f"{outcome}."), paragraph)
        for outcome, paragraphs in text.results.items()
        for place, paragraph in enumerate(paragraphs)
    ]
    blocks = (Heading("Methods"), map(Paragraph, text.methods), Heading("Results"), results, cited, Exhibits())
    return Section("paper", "Text for the paper", blocks, audience=AUTHORS)


def references_section(text: PaperText) -> Section:
    return Section("references", "References", References(text.references), audience=AUTHORS)
