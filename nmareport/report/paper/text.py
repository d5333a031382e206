"""Methods and results for the authors to paste, for one outcome or for several."""

from collections.abc import Mapping
from dataclasses import dataclass

from nmareport.publish.sections import AUTHORS, Exhibits, Heading, Paragraph, References, Section, Strong
from nmareport.report.paper.methods import methods_paragraphs
from nmareport.report.paper.references import Citations
from nmareport.report.paper.results import results_paragraphs
from nmareport.report.view import View

PASTED = ("paper", "references")  # the sections that make up text-for-paper.txt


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


def paper_section(text: PaperText) -> Section:
    results = [
        Paragraph(outcome and not place and Strong(f"{outcome}."), paragraph)
        for outcome, paragraphs in text.results.items()
        for place, paragraph in enumerate(paragraphs)
    ]
    blocks = (Heading("Methods"), map(Paragraph, text.methods), Heading("Results"), results, Exhibits())
    return Section("paper", "Text for the paper", blocks, audience=AUTHORS)


def references_section(text: PaperText) -> Section:
    return Section("references", "References", References(text.references), audience=AUTHORS)
