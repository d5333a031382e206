"""The review's report: its sections, figures and files."""

from collections.abc import Mapping
from typing import NamedTuple

from nmareport.publish.document import Document
from nmareport.report.document import report_document
from nmareport.report.network.graph import MOST_NAMED, network_graph
from nmareport.report.summary import content as page_one
from nmareport.results.record import AnalysisRecord
from nmareport.reviews.protocol import Protocol
from nmareport.reviews.report import changes, findings, paper, summary, variants
from nmareport.reviews.report.outcomes import graphs_across, heterogeneity, left_out
from nmareport.reviews.report.view import ReviewView
from nmareport.reviews.results import Review

_DEFAULT_TITLE = "Prior sensitivity of a review’s network meta-analyses"
_ATTACHED = ("outcomes", "verdicts", "absolute", "data")


class Section(NamedTuple):
    """Its template is ID.html."""

    id: str
    title: str


_SECTIONS = (
    Section("summary", "Summary"),
    Section("failures", "Not analysed"),
    Section("findings", "Summary of findings"),
    Section("variants", "Variants"),
    Section("outcomes", "Each outcome"),
    Section("paper", "Text for the paper"),
    Section("prisma", "PRISMA-NMA"),
    Section("record", "Files and versions"),
)


def outcome_document(results: AnalysisRecord, protocol: Protocol) -> Document:
    return report_document(results)


def review_document(results: Review, pdfs: Mapping[str, bytes]) -> Document:
    """`pdfs` are the outcomes' own reports, which are attached to the review's."""
    review = ReviewView(results)
    is_empty = {"failures": not results.failures, "variants": not review.varied}
    sections = [section for section in _SECTIONS if not is_empty.get(section.id)]
    text = paper.review_text(review)
    files = results.files
    attached = {f"{results.protocol.folders[name]}.pdf": pdf for name, pdf in pdfs.items()}
    attached |= {f"{name}.csv": files[f"tables/{name}.csv"] for name in _ATTACHED}
    attached["review.toml"] = results.protocol.content
    files["text-for-paper.txt"] = attached["text-for-paper.txt"] = text.as_file().encode()
    # A larger network's graph takes half a page, and is left to the outcome's own report.
    drawn = [outcome for outcome in review.outcomes if len(outcome.view.network.treatments) <= MOST_NAMED]
    context = {
        "title": results.protocol.settings.title or _DEFAULT_TITLE,
        "review": review,
        "sections": sections,
        "headline": summary.review_headline(review),
        "sentences": list(summary.box_sentences(review)),
        "actions": list(summary.actions(review)),
        "outcomes_table": summary.outcomes_table,
        "findings": {outcome: findings.findings_tables(outcome.name, outcome.view) for outcome in review.outcomes},
        "variant_tables": {outcome: variants.variant_tables(outcome) for outcome in review.varied},
        "variants": variants,
        "clear_lead": f"{changes.CLEAR_LEAD:.0%}",
        "page_ones": {outcome: page_one.build(outcome.view).values for outcome in review.outcomes},
        "text": text,
        "printed_text": paper.printed_text(review, text),
        "drawn": drawn,
        "graphs_across": graphs_across,
        "heterogeneity": heterogeneity,
        "left_out": left_out,
        "prisma": paper.prisma_table(review, dict(sections)),
        "attached_reports": list(pdfs),
        "versions": {name: number for each in review.outcomes for name, number in each.view.run.versions.items()},
    }
    figures = {f"network-{outcome.number}": network_graph(outcome.view.network) for outcome in drawn}
    return Document("reviews/report/report.html", context, figures, files, attached)
