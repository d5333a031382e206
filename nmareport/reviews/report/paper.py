"""One methods and one results text, and one PRISMA-NMA table, for all the outcomes."""

from dataclasses import replace

from nmareport.publish.numbers import UNDEFINED
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells
from nmareport.report.document import SECTIONS
from nmareport.report.paper.text import PaperText, paper_text
from nmareport.report.prisma.content import Item, prisma_items
from nmareport.reviews.report.variants import applied, definition, results_sentences
from nmareport.reviews.report.view import ReviewView
from nmareport.words import count, join

# Where the review's report has what a section of an outcome's report has.
_PLACES = {
    "summary": ("summary",),
    "network": ("outcomes",),
    "estimates": ("findings",),
    "sensitivity": ("findings", "variants"),
    "heterogeneity": ("outcomes",),
    "consistency": ("outcomes",),
    "paper": ("paper",),
}
_MOST_PRINTED = 80  # key comparisons in the results, which then take about four pages


def review_text(review: ReviewView) -> PaperText:
    text = paper_text({outcome.name: outcome.view for outcome in review.outcomes})
    results = {
        outcome.name: [*paragraphs, *[" ".join(results_sentences(outcome))] * outcome.is_varied]
        for outcome, paragraphs in zip(review.outcomes, text.results.values(), strict=True)
    }
    results |= {name: ["This outcome could not be analysed."] for name in review.failed_outcomes}
    names = [outcome.name for outcome in review.outcomes]
    opening = f"We analysed {count(len(names), 'outcome')}{', each on its own' * (len(names) > 1)}: {join(names)}."
    first, *others = text.methods
    return replace(text, methods=[f"{opening} {first}", *others, *_variant_methods(review)], results=results)


def printed_text(review: ReviewView, text: PaperText) -> PaperText:
    if sum(len(outcome.view.run.key_pairs) for outcome in review.outcomes) <= _MOST_PRINTED:
        return text
    where = "They are too long to print here. They are in the HTML report, and attached to this PDF."
    return replace(text, results={"": [where]})


def _variant_methods(review: ReviewView) -> list[str]:
    described = []
    for variant in applied(review):
        names = [outcome.name for outcome in review.outcomes if outcome.name in variant.settings]
        scope = f", for {join(names)}" * (len(names) < len(review.outcomes))
        described.append(f"“{variant.name}” ({definition(variant, review)}){scope}")
    if not described:
        return []
    sentences = [
        f"As further sensitivity analyses, we ran {count(len(described), 'variant')} of the contrast-based analysis, "
        f"under the same priors unless stated: {join(described)}."
    ]
    if any(lost for outcome in review.varied for lost in outcome.lost.values()):
        sentences.append("Treatments that were then no longer connected to the reference treatment were left out.")
    sentences.append(
        "We called a difference clear if its 95% CrI excluded no effect, and compared how far the variants and the "
        "main priors moved the ends of each interval."
    )
    return [" ".join(sentences)]


def prisma_table(review: ReviewView, titles: dict[str, str]) -> Table:
    """`titles` has the sections that the review's report has."""

    def cells(item: Item) -> Cells:
        here = dict.fromkeys(place for name in item.sections for place in _PLACES.get(name, ()) if place in titles)
        there = [section.title for section in SECTIONS if section.id in item.sections and section.id != "paper"]
        links = Cell("", see=[(place, titles[place]) for place in here]) if here else UNDEFINED
        return [item.number, item.topic, links, "; ".join(there), item.left or UNDEFINED]

    headings = ("Asks for", "In this report", "In each outcome’s report", "Left to the authors")
    columns = [Column("Item", "id"), *(Column(heading, "text") for heading in headings)]
    return make_table(columns, map(cells, prisma_items(outcome.view for outcome in review.outcomes)))
