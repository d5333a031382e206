"""The report of one analysis: its sections, figures and files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

from nmareport.publish.document import Document
from nmareport.publish.exports import exported_files, table_csv
from nmareport.report.sections import (
    agreement,
    arm_based,
    comparisons,
    convergence,
    data,
    dominance,
    estimates,
    fit,
    network,
    paper,
    primary,
    priors,
    prisma,
    record,
    summary,
    widths,
)
from nmareport.report.sections.content import Content
from nmareport.report.view import MODELS, View
from nmareport.report.wording.cautions import cautions
from nmareport.report.wording.paper import paper_text
from nmareport.results.record import AnalysisRecord

DEFAULT_TITLE = "Sensitivity of a network meta-analysis to its priors"


@dataclass(frozen=True)
class Section:
    """Its template is templates/sections/ID.html, where the values that `build` returns are `this`."""

    id: str
    number: str
    title: str
    build: Callable[[View], Content]


SECTIONS = (
    Section("summary", "", "Summary", summary.build),
    Section("network", "1", "Network", network.build),
    Section("estimates", "2", "Estimates under every prior", estimates.build),
    Section("widths", "3", "Interval widths", widths.build),
    Section("agreement", "4", "Agreement", agreement.build),
    Section("dominance", "5", "Prior dominance", dominance.build),
    Section("arm-based", "6", "Arm-based results", arm_based.build),
    Section("primary", "7", "Primary analysis", primary.build),
    Section("fit", "8", "Fit and consistency", fit.build),
    Section("paper", "9", "Text for the paper", paper.build),
    Section("prisma", "10", "PRISMA-NMA", prisma.build),
    Section("priors", "A", "Models and priors", priors.build),
    Section("convergence", "B", "Convergence", convergence.build),
    Section("comparisons", "C", "Comparisons", comparisons.build),
    Section("data", "D", "Data as read", data.build),
    Section("record", "E", "Repeating the run", record.build),
)


def report_document(results: AnalysisRecord) -> Document:
    view = View(results)
    contents = {section.id: section.build(view) for section in SECTIONS}
    files = exported_files(results) | {"text-for-paper.txt": paper_text(view).as_file().encode()}
    # results.json repeats the tables, and can be many times the size of the PDF.
    attached = {PurePosixPath(name).name: content for name, content in files.items() if name != "results.json"}
    attached |= {name: table_csv(table) for content in contents.values() for name, table in content.attached.items()}
    context = {
        "title": results.settings.title or DEFAULT_TITLE,
        "view": view,
        "models": MODELS,
        "sections": {section.id: section for section in SECTIONS},
        "values": {name: content.values for name, content in contents.items()},
        "cautions": cautions(view),
    }
    figures = {name: parts for content in contents.values() for name, parts in content.figures.items()}
    return Document("report.html", context, figures, files, attached)
