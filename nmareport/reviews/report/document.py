"""Composes the review's report, and the report of each of its outcomes."""

from collections.abc import Mapping
from dataclasses import replace

from nmareport.publish.sections import Code, Document, Facts, Link, Paragraph, Section
from nmareport.report.document import report_document
from nmareport.report.paper.text import PASTED, paper_section, references_section
from nmareport.results.record import AnalysisRecord
from nmareport.reviews.protocol import Protocol
from nmareport.reviews.report import outcomes, paper, summary, variants
from nmareport.reviews.report.forest import forest_parts
from nmareport.reviews.report.view import ReviewView
from nmareport.reviews.results import Review
from nmareport.words import count, join

_DEFAULT_TITLE = "Prior sensitivity of a review’s network meta-analyses"
_ATTACHED = ("outcomes", "verdicts", "absolute", "variant_changes", "data")


def outcome_document(results: AnalysisRecord, protocol: Protocol) -> Document:
    shown, title = protocol.settings, protocol.settings.title or _DEFAULT_TITLE
    parent = Link(f"../report.{'pdf' if 'pdf' in shown.format and 'html' not in shown.format else 'html'}", title)
    document = report_document(results, parent)
    has_own_title = results.settings.title not in (None, shown.title)
    return replace(document, title=results.settings.title or "") if has_own_title else document


def review_document(results: Review, pdfs: Mapping[str, bytes]) -> Document:
    """`pdfs` are the outcomes' own reports, by their names. They are attached to the review's."""
    review, protocol, files = ReviewView(results), results.protocol, results.files
    forest, text = forest_parts(review.outcomes), paper.review_text(review)
    built = (
        summary.build(review, forest),
        outcomes.findings(review),
        variants.build(review),
        outcomes.details(review),
        paper.actions(review),
        paper_section(text),
        outcomes.leagues(review),
    )
    sections = [section for section in built if section]
    prisma = paper.prisma(review, {section.id: section.title for section in sections})
    attached = {f"{protocol.folders[name]}.pdf": pdf for name, pdf in pdfs.items()}
    attached |= {f"{name}.csv": files[f"tables/{name}.csv"] for name in _ATTACHED if name in results.tables}
    attached |= {"review.toml": protocol.content} if protocol.content else {}
    sizes = [
        count(len(protocol.outcomes), "outcome"),
        *[count(len(protocol.variants), "variant")] * bool(protocol.variants),
    ]
    data = join(dict.fromkeys(outcome.view.network.source.name for outcome in review.outcomes), 3)
    return Document(
        protocol.settings.title or _DEFAULT_TITLE,
        [*sections, prisma, references_section(text), _record(results, attached)],
        kicker="Bayesian network meta-analysis · prior sensitivity report for a review",
        subtitle=" · ".join([*sizes, data]),
        subject="review",
        one_page=len(forest) <= 1,
        pasted=PASTED,
        files=files,
        attached=attached,
    )


def _record(results: Review, attached: Mapping[str, bytes]) -> Section:
    analyses = [*results.outcomes.values(), *results.variants.values()]
    sources = dict.fromkeys(f"{each.network.source.name}: {each.network.source.sha256}" for each in analyses)
    versions = {name: number for each in analyses for name, number in each.run.versions.items()}
    facts = {
        "Data SHA-256": "; ".join(sources),
        "Versions": ", ".join(f"{name}\u00a0{number}" for name, number in versions.items()),
        "Files": [
            "The output folder has a folder for each outcome, and under tables/ the results of every analysis.",
            "pdf" in results.protocol.settings.format and f"Attached to the PDF are {join(attached, 20)}.",
        ],
    }
    repeat = Paragraph(
        "With the same data, versions and review.toml,", Code("nmareport review"), "gives the same numbers."
    )
    return Section("record", "Repeating the run", repeat, Facts(facts), appendix=True)
