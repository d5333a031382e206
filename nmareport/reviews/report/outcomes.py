"""The sections that go through the outcomes: their findings, and their warnings and checks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from nmareport.publish import numbers
from nmareport.publish.sections import (
    AUTHORS,
    BOTH,
    SCREEN,
    Blocks,
    Caution,
    Cautions,
    Chart,
    Facts,
    Gallery,
    Heading,
    Link,
    Paragraph,
    Section,
    See,
    Strong,
)
from nmareport.publish.text import plain
from nmareport.report.agreement.widths import agreement_sentence, width_range
from nmareport.report.consistency.words import consistency_summary
from nmareport.report.estimates.content import league_table
from nmareport.report.estimates.findings import findings_table
from nmareport.report.heterogeneity.words import dominance_sentence
from nmareport.report.network.content import size_words
from nmareport.report.network.graph import MOST_NAMED, network_graph
from nmareport.report.network.zero_cells import uninformative_studies
from nmareport.report.ranks.words import leader_sentence
from nmareport.report.slopes.words import small_trials
from nmareport.report.summary.box import comparisons_sentence
from nmareport.report.summary.headline import headline
from nmareport.report.view import View
from nmareport.reviews.report.view import OutcomeView, ReviewView
from nmareport.words import capitalised, join, sentence

_LONGEST_LIST = 80  # characters
_GRAPH_WIDTH = 84.0  # mm, so that two fit side by side


def findings(review: ReviewView) -> Section:
    return Section("findings", "Summary of findings", map(_findings, review.outcomes))


def _findings(outcome: OutcomeView) -> Blocks:
    if not outcome.has_results:
        return Paragraph(Strong(f"{outcome.name}."), f"{headline(outcome.view).text}.", See(outcome.anchor, "Details"))
    table = findings_table(outcome.view)
    # A table may run on to the next page without its caption, so its heading names the outcome.
    columns = [replace(table.columns[0], heading=outcome.name), *table.columns[1:]]
    return replace(table, columns=columns, name=f"findings-{outcome.number}", subject=outcome.name)


def leagues(review: ReviewView) -> Section | None:
    """Readers find these in each outcome's own report. The authors get them in one place."""
    tables = [
        replace(
            league_table(each.view),
            name=f"league-{each.number}",
            subject=each.name,
            audience=None,
            pickers=(),
            rows_for=None,
        )
        for each in review.outcomes
        if each.has_results and len(each.view.treatments) > 2
    ]
    return Section("leagues", "League tables", tables, audience=AUTHORS) if tables else None


def details(review: ReviewView) -> Section:
    # A larger network's graph takes half a page, and is left to the outcome's own report.
    graphs = [_graph(outcome) for outcome in review.outcomes if len(outcome.view.treatments) <= MOST_NAMED]
    return Section(
        "outcomes",
        "Checks by outcome",
        Paragraph(
            "Each outcome has a full report of its own, with every comparison, every check and the data as read."
        ),
        (_details(outcome, review.protocol.folders[outcome.name]) for outcome in review.outcomes),
        graphs
        and [
            Heading("The networks", "networks"),
            Paragraph("A line is wider with more trials.", style="note"),
            Gallery(graphs, audience=BOTH),
        ],
    )


def within_review(outcome: OutcomeView, caution: Caution) -> Caution:
    """An outcome's warning links to places in its own report, which the review's does not have."""
    return Caution(caution.title, plain(caution.facts), plain(caution.advice), outcome.anchor)


def _details(outcome: OutcomeView, folder: str) -> Iterator[Blocks]:
    view, source, formats = outcome.view, outcome.view.network.source, outcome.view.settings.format
    yield Heading(outcome.name, outcome.anchor)
    yield Paragraph(Strong(f"{headline(view).text}."), f"The network has {join(size_words(view))}.")
    if kind := next((kind for kind in ("html", "pdf") if kind in formats), None):
        yield Paragraph(Link(f"./{quote(folder)}/report.{kind}", f"Full report on {outcome.name}"), audience=SCREEN)
    yield Cautions([within_review(outcome, each) for each in outcome.cautions])
    notes = [_shortened(view, note.message) for note in view.network.notes if note.kind in ("left-out", "merged")]
    left_out = [*notes, uninformative_studies(view)]
    data = [
        f"From {source.name}.",
        source.analysed,
        source.example,
        left_out if any(left_out) else "No data were left out.",
    ]
    yield Facts({**(_checks(view) if outcome.has_results else {}), "Data": data})


def _shortened(view: View, note: str) -> str:
    """A long list of names is left to the outcome's own report, unless the authors' reason comes with it."""
    what, colon, names = note.partition(": ")
    has_reason = any(reason.rstrip(".") in note for reason in view.settings.reason.values())
    return sentence(what if colon and len(names) > _LONGEST_LIST and not has_reason else note)


def _checks(view: View) -> dict[str, str]:
    several, tau = len(view.pairs) > 1, view.parameter(view.run.primary, "tau")
    spread = f" With it, the SD between trials (τ) is {numbers.with_interval(tau, view.notation.sd, '95% CrI')}."
    return {
        f"{capitalised(view.primary_word)} prior": f"{capitalised(view.primary.label)}.{spread * tau.defined}",
        "Heterogeneity": dominance_sentence(view),
        "Agreement": " ".join(filter(None, (agreement_sentence(view), width_range(view, view.lead)))),
        "All comparisons": comparisons_sentence(view) if len(view.pairs) > len(view.key_pairs) else "",
        "Ranking": leader_sentence(view) if several else "",
        "Consistency": consistency_summary(view) if several else "",
        "Small trials": small_trials(view),
    }


def _graph(outcome: OutcomeView) -> Chart:
    view = outcome.view
    return Chart(
        f"network-{outcome.number}",
        partial(network_graph, view.network, order=view.treatments, width=_GRAPH_WIDTH),
        f"The network for {outcome.name}",
        alt=f"Graph of the treatments for {outcome.name}, joined where a trial compares them.",
    )
