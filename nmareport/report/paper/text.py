"""Methods and results for the authors to paste, for one outcome or for several."""

from collections.abc import Mapping
from dataclasses import dataclass

from nmareport.report.paper.methods import methods_paragraphs
from nmareport.report.paper.references import Citations
from nmareport.report.paper.results import results_paragraphs
from nmareport.report.section import Content
from nmareport.report.view import View


@dataclass(frozen=True)
class PaperText:
    methods: list[str]  # paragraphs
    results: dict[str, list[str]]  # by outcome; the name is empty if there is only one
    references: list[str]

    def as_file(self) -> str:
        results = [part for name, paragraphs in self.results.items() for part in (name, *paragraphs) if part]
        listed = "\n".join(f"{number}. {reference}" for number, reference in enumerate(self.references, 1))
        return "\n\n".join(["Methods", *self.methods, "Results", *results, "References", listed]) + "\n"


def paper_text(views: Mapping[str, View]) -> PaperText:
    """`views` are by the outcomes' names."""
    cite = Citations()
    methods = methods_paragraphs(views, cite)
    several = len(views) > 1
    results = {name if several else "": results_paragraphs(view, brief=several) for name, view in views.items()}
    return PaperText(methods, results, cite.cited)


def build(view: View) -> Content:
    text = paper_text({view.outcome_name: view})
    return Content({"text": text}, files={"text-for-paper.txt": text.as_file().encode()})
