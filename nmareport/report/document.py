"""The report of one analysis: its sections, in their order, and its files."""

from collections.abc import Callable
from pathlib import PurePosixPath

from nmareport.publish.exports import exported_files
from nmareport.publish.sections import Chart, Document, Link, Section
from nmareport.report.agreement import content as agreement
from nmareport.report.arm_based import content as arm_based
from nmareport.report.certainty import content as certainty
from nmareport.report.comparisons import content as comparisons
from nmareport.report.consistency import content as consistency
from nmareport.report.convergence import content as convergence
from nmareport.report.data import content as data
from nmareport.report.estimates import content as estimates
from nmareport.report.fit import content as fit
from nmareport.report.heterogeneity import content as heterogeneity
from nmareport.report.network import content as network
from nmareport.report.paper.text import PASTED, paper_section, paper_text, references_section
from nmareport.report.priors import content as priors
from nmareport.report.prisma import content as prisma
from nmareport.report.ranks import content as ranks
from nmareport.report.record import content as record
from nmareport.report.sensitivity import content as sensitivity
from nmareport.report.slopes import content as slopes
from nmareport.report.summary import actions
from nmareport.report.summary import content as summary
from nmareport.report.tipping import content as tipping
from nmareport.report.trials import content as trials
from nmareport.report.view import View
from nmareport.results.record import AnalysisRecord

DEFAULT_TITLE = "Sensitivity of a network meta-analysis to its priors"
# The readers' sections after page one, with the appendices last. A section that has nothing to say gives None.
SECTIONS: tuple[Callable[[View], Section | None], ...] = (
    network.build,
    estimates.build,
    sensitivity.build,
    heterogeneity.build,
    consistency.build,
    trials.build,
    slopes.build,
    certainty.build,
    priors.build,
    ranks.build,
    comparisons.build,
    tipping.build,
    agreement.build,
    trials.appendix,
    slopes.appendix,
    certainty.appendix,
    arm_based.build,
    fit.build,
    convergence.build,
    data.build,
    record.build,
)


def report_document(results: AnalysisRecord, parent: Link | None = None) -> Document:
    """Compose the report. `parent` leads back to the review, if the results are those of one of its outcomes."""
    view = View(results)
    page_one, readers, text = summary.build(view), readers_sections(view), paper_text({view.outcome_name: view})
    paper = paper_section(text, readers)
    sections = [
        page_one,
        *(section for section in readers if not section.appendix),
        actions.build(view, readers),
        paper,
        prisma.build(view, [page_one, *readers, paper]),
        references_section(text),
        *(section for section in readers if section.appendix),
    ]
    title, files = results.settings.title or DEFAULT_TITLE, exported_files(results)
    about = f"Outcome: {view.outcome_name}" if view.outcome_name else f"Data: {view.network.source.name}"
    return Document(
        f"{view.outcome_name}: {title}" if parent else title,
        sections,
        kicker="Bayesian network meta-analysis · prior sensitivity report",
        subtitle=" · ".join([about, *network.size_words(view)]),
        subject=view.outcome_name,
        parent=parent,
        one_page=True,
        pasted=PASTED,
        files=files,
        # results.json repeats the tables, and can be many times the size of the PDF.
        attached={PurePosixPath(name).name: content for name, content in files.items() if name != "results.json"},
    )


def readers_sections(view: View) -> list[Section]:
    return [section for build in SECTIONS if (section := build(view))]


def report_charts(results: AnalysisRecord) -> dict[str, Chart]:
    """The report's figures by the names of their files. None is drawn until its `draw` is called."""
    return Document("", readers_sections(View(results))).charts
