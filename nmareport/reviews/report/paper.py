"""The authors' part: what to do before submitting, one text for the paper, and one PRISMA-NMA table."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from nmareport.publish.numbers import UNDEFINED
from nmareport.publish.sections import AUTHORS, Bullets, Caution, Cautions, Code, Paragraph, Section, Text
from nmareport.publish.tables import Cell
from nmareport.publish.text import plain
from nmareport.report.certainty.words import cautions as certainty_cautions
from nmareport.report.paper.text import PaperText, paper_text
from nmareport.report.prisma.content import Item, prisma_section
from nmareport.report.slopes.words import cautions as slope_cautions
from nmareport.report.summary.actions import missing_settings
from nmareport.reviews.report import variant_words
from nmareport.reviews.report.outcomes import within_review
from nmareport.reviews.report.view import OutcomeView, ReviewView
from nmareport.words import count, join

# For each section of an outcome's report, where the review's has its gist.
_PLACES = {
    "summary": ("summary",),
    "estimates": ("findings",),
    "certainty": ("findings",),
    "sensitivity": ("findings", "variants"),
    "paper": ("paper",),
    **dict.fromkeys(("network", "heterogeneity", "consistency", "slopes"), ("outcomes",)),
}


def actions(review: ReviewView) -> Section:
    asking: dict[str, tuple[Text, list[str]]] = {}
    for outcome in review.outcomes:
        for text in missing_settings(outcome.view):
            asking.setdefault(plain(text), (text, []))[1].append(outcome.name)
    missing = [
        [text, len(names) < len(review.outcomes) and f"This is for {join(names)}."] for text, names in asking.values()
    ]
    spelling: Text = [
        "In review.toml an option has no dashes:",
        Code("--unit hours"),
        "is",
        Code('unit = "hours"'),
        ".",
    ]
    return Section(
        "actions",
        "Before you submit",
        Cautions(list(_cautions(review))) or Paragraph("The checks raise no major warning."),
        Paragraph("Each outcome’s own report has a full list, with its minor warnings too."),
        bool(missing)
        and [Paragraph("These would make the documents clearer or more complete.", spelling), Bullets(missing)],
        Paragraph(
            "Attach report.pdf as a supplement. It has the findings, and none of the advice given here. Each outcome’s "
            "own PDF is attached to it, but some journals strip attachments, so upload those from their folders too."
        )
        if "pdf" in review.protocol.settings.format
        else None,
        audience=AUTHORS,
    )


def _cautions(review: ReviewView) -> Iterator[Caution]:
    for analysis, why in review.review.failures.items():
        advice = "Mend the cause and run the review again, or say in the paper what is missing."
        place = "summary" if analysis.outcome in review.failed_outcomes else "variants"
        yield Caution(f"There is no result for {analysis}.", why[:1200], advice, place)
    for outcome in review.outcomes:
        # Page one leaves out the minor warnings, but these two kinds bear on the authors' rating of certainty.
        found = (*outcome.cautions, *slope_cautions(outcome.view), *certainty_cautions(outcome.view))
        for caution in {each.title: each for each in found}.values():
            yield replace(within_review(outcome, caution), title=f"{outcome.name}: {caution.title}")
        for name in (name for name, each in outcome.variants.items() if each.left_nothing_out):
            advice = "Check that it names the rows that you meant."
            yield Caution(f"{outcome.name}: The variant “{name}” left nothing out.", "", advice, "variants")
    if changed := [outcome.name for outcome in review.outcomes if outcome.changed_keys]:
        advice = "Report both results. Where fewer trials only widen the interval, say so: that is no evidence of bias."
        yield Caution(f"A variant changes a key result for {join(changed)}.", "", advice, "variants")


def review_text(review: ReviewView) -> PaperText:
    text = paper_text({outcome.name: outcome.view for outcome in review.outcomes})
    results = {
        outcome.name: [*paragraphs, *_variant_results(outcome)]
        for outcome, paragraphs in zip(review.outcomes, text.results.values(), strict=True)
    }
    results |= {name: ["This outcome could not be analysed."] for name in review.failed_outcomes}
    names = [outcome.name for outcome in review.outcomes]
    opening = f"We analysed {count(len(names), 'outcome')}{', each on its own' * (len(names) > 1)}: {join(names)}."
    opening += " The supplement includes a full report on each." * (len(names) > 1)
    first, *others = text.methods
    return replace(text, methods=[f"{opening} {first}", *others, *_variant_methods(review)], results=results)


def _variant_results(outcome: OutcomeView) -> Iterator[str]:
    for name, variation in outcome.variants.items():
        yield " ".join([*variant_words.results(name, variation), variant_words.estimates(variation)]).rstrip()
    if outcome.failures:
        yield f"There was no result for {join(f'the variant “{name}”' for name in outcome.failures)}."


def _variant_methods(review: ReviewView) -> Iterator[str]:
    described = []
    for variant in review.variants:
        names = [outcome.name for outcome in review.outcomes if outcome.name in variant.settings]
        scope = f", for {join(names)}" * (len(names) < len(review.outcomes))
        described.append(f"“{variant.name}” ({variant_words.definition(variant, review.primaries(variant))}){scope}")
    if not described:
        return
    runs = [each for outcome in review.varied for each in outcome.variants.values()]
    lost = " Treatments that were then no longer connected to the reference treatment were left out."
    at = " We judged each clinical threshold and its mirror image in the same way." * any(
        each.thresholds for each in runs
    )
    yield (
        f"As further sensitivity analyses, we ran {count(len(described), 'variant')} of the contrast-based analysis, "
        f"under the same priors unless stated: {join(described)}.{lost * any(each.lost for each in runs)} We took a "
        f"conclusion to change if its 95% CrI included no effect in one analysis and not in the other, or lay on "
        f"opposite sides of it.{at}"
    )


def prisma(review: ReviewView, titles: Mapping[str, str]) -> Section:
    """`titles` has the sections of the review's report, by their ids."""

    def answered(item: Item) -> Cell:
        here = dict.fromkeys(place for name in item.sections for place in _PLACES.get(name, ()) if place in titles)
        there = "Each outcome’s own report" * bool(set(item.sections) - {"paper", "summary"})
        links = [(place, titles[place]) for place in here]
        return Cell(f"{there};" if there and links else there or "" if links or there else UNDEFINED, see=links)

    return prisma_section((outcome.view for outcome in review.outcomes), answered)
