"""The report of one analysis: its sections, figures and files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from nmareport.publish.exports import exported_files, table_csv
from nmareport.publish.legacy import from_template
from nmareport.publish.sections import Document, Link
from nmareport.report.agreement import content as agreement
from nmareport.report.arm_based import content as arm_based
from nmareport.report.comparisons import content as comparisons
from nmareport.report.consistency import content as consistency
from nmareport.report.convergence import content as convergence
from nmareport.report.data import content as data
from nmareport.report.estimates import content as estimates
from nmareport.report.fit import content as fit
from nmareport.report.heterogeneity import content as heterogeneity
from nmareport.report.network import content as network
from nmareport.report.paper import text as paper
from nmareport.report.priors import content as priors
from nmareport.report.prisma import content as prisma
from nmareport.report.ranks import content as ranks
from nmareport.report.record import content as record
from nmareport.report.section import Content
from nmareport.report.sensitivity import content as sensitivity
from nmareport.report.summary import content as summary
from nmareport.report.tipping import content as tipping
from nmareport.report.view import MODELS, View
from nmareport.results.record import AnalysisRecord

DEFAULT_TITLE = "Sensitivity of a network meta-analysis to its priors"


@dataclass(frozen=True)
class Section:
    """Its template is the section.html of the folder that `id` names. `build` gives None if it has nothing to say."""

    id: str
    title: str
    build: Callable[[View], Any]
    in_main_part: bool = True


SECTIONS = (
    Section("summary", "Summary", summary.build),
    Section("network", "Network", network.build),
    Section("estimates", "Main results", estimates.build),
    Section("sensitivity", "Sensitivity to the prior", sensitivity.build),
    Section("heterogeneity", "Heterogeneity", heterogeneity.build),
    Section("consistency", "Consistency", consistency.build),
    Section("paper", "Text for the paper", paper.build),
    Section("prisma", "PRISMA-NMA", prisma.build),
    Section("priors", "Models and priors", priors.build, in_main_part=False),
    Section("ranks", "Ranks", ranks.build, in_main_part=False),
    Section("comparisons", "Every comparison", comparisons.build, in_main_part=False),
    Section("tipping", "Tipping points", tipping.build, in_main_part=False),
    Section("agreement", "Widths and agreement", agreement.build, in_main_part=False),
    Section("arm-based", "Arm-based model", arm_based.build, in_main_part=False),
    Section("fit", "Model fit", fit.build, in_main_part=False),
    Section("convergence", "Computation", convergence.build, in_main_part=False),
    Section("data", "Data as read", data.build, in_main_part=False),
    Section("record", "Repeating the run", record.build, in_main_part=False),
)


def report_document(results: AnalysisRecord, parent: Link | None = None) -> Document:
    view = View(results)
    contents = {section: content for section in SECTIONS if (content := section.build(view)) is not None}
    files, title = exported_files(results), results.settings.title or DEFAULT_TITLE
    titles = {section.id: section.title for section in contents}
    context = {"title": title, "view": view, "models": MODELS, "contents": contents, "titles": titles}
    sections = [
        from_template(
            entry.id,
            entry.title,
            f"report/{entry.id.replace('-', '_')}/section.html",
            context | {"this": built.values, "cautions": built.cautions},
            built.figures,
            appendix=not entry.in_main_part,
            files=built.files,
            attached={name: table_csv(table) for name, table in built.attached.items()},
        )
        if isinstance(built, Content)
        else built
        for entry, built in contents.items()
    ]
    attached = {PurePosixPath(name).name: content for name, content in files.items() if name != "results.json"}
    return Document(title, sections, parent=parent, one_page=True, files=files, attached=attached)
