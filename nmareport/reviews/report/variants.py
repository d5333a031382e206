"""The section that sets each variant's key comparisons beside the main analysis's."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nmareport.batch.jobs import cause_for_readers
from nmareport.network.estimability import Pair
from nmareport.publish.figures.style import ACCENT, AMBER, GREY
from nmareport.publish.numbers import Estimate
from nmareport.publish.sections import BOTH, Blocks, Bullets, Heading, Paragraph, Section, Strong, Text
from nmareport.publish.strips import IntervalStrip
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, effect_cell, interval_cell
from nmareport.report.sensitivity.forest import effect_axis, threshold_marks
from nmareport.report.sensitivity.grades import ALARMING, graded
from nmareport.report.sensitivity.sides import rules_out
from nmareport.report.view import View, versus
from nmareport.reviews.changes import Variation, estimate_in
from nmareport.reviews.protocol import Variant
from nmareport.reviews.report import variant_words
from nmareport.reviews.report.forest import across_priors
from nmareport.reviews.report.view import OutcomeView, ReviewView
from nmareport.words import capitalised, count, join, sentence

_ACROSS = 3  # variants in one table
_MOST_PRINTED, _MOST_TRIALS_NAMED = 15, 40
# The variants or the priors move an interval further only by this share of its width, well beyond Monte Carlo error.
_CLEAR_LEAD = 0.05


def build(review: ReviewView) -> Section | None:
    if not review.varied:
        return None
    return Section(
        "variants",
        "Variants",
        Paragraph(
            "A variant repeats the contrast-based analysis on other data, or with other options. If it cuts the "
            "network in two, the part with the reference treatment is analysed."
        ),
        Bullets([_description(variant, review) for variant in review.variants]),
        Paragraph(
            "A conclusion changes if the 95% credible interval includes no effect in one analysis and not in the "
            "other, or lies on opposite sides of it. A clinical threshold and its mirror image are each judged in the "
            "same way. Changes are in amber, and variant_changes.csv lists them for every comparison. "
            "Fewer trials widen an interval, so a lost difference need not mean "
            "that the estimate has moved."
        ),
        map(_of_outcome, review.varied),
    )


def _description(variant: Variant, review: ReviewView) -> Text:
    runs = [each.variants[variant.name] for each in review.varied if variant.name in each.variants]
    left_out = dict.fromkeys(
        study for run in runs for study in run.main.network.studies if study not in run.view.network.studies
    )
    where = " of at least one outcome" * (len(runs) > 1)
    return [
        Strong(f"{variant.name}."),
        sentence(capitalised(variant_words.definition(variant, review.primaries(variant)))),
        bool(left_out)
        and f"It leaves {count(len(left_out), 'trial')} out{where}: {join(left_out, _MOST_TRIALS_NAMED)}.",
    ]


def _of_outcome(outcome: OutcomeView) -> Iterator[Blocks]:
    yield Heading(outcome.name)
    for name, variation in outcome.variants.items():
        yield Paragraph(*variant_words.results(name, variation), *_warnings(variation))
    for name, why in outcome.failures.items():
        yield Paragraph(f"The variant “{name}” could not be analysed.", cause_for_readers(why))
    names, first = list(outcome.variants), f"variants-{outcome.number}"
    for start in range(0, len(names), _ACROSS):
        shown = {name: outcome.variants[name] for name in names[start : start + _ACROSS]}
        main = outcome.variants[names[0]].main
        yield _table(outcome, main, shown).titled(
            f"{first}-{start}" if start else first,
            f"{outcome.name}: {main.scale.name}s{f', in {main.unit},' * bool(main.unit)} in each variant",
            not start and main.direction(),
            not start
            and len(main.main("cb")) > 1
            and "“Priors” spans the main analysis’s intervals under all but the extreme prior. Variants or priors "
            f"“move it more” if they move an end of the interval further, by at least {_CLEAR_LEAD:.0%} of its width.",
            outcome.view.lead != "cb" and "The main analysis is here the contrast-based one.",
            next((each.dagger_note for each in (main, *(one.view for one in shown.values())) if each.resting), ""),
            rest="the HTML report and tables.xlsx",
            continues=first if start else "",
            audience=BOTH,
            subject=outcome.name,
        )


def _warnings(variation: Variation) -> Iterator[str]:
    """Yield what reading and fitting the variant raised, and the main analysis did not."""
    view, earlier = variation.view, variation.main.network.notes
    new = [note for note in view.network.notes if note.kind == "warning" and note not in earlier]
    yield from (sentence(note.message) for note in new[:3] if not variation.left_nothing_out)
    if failed := [fit.label for fit in view.matrix("cb") if fit.status == "failed"]:
        yield f"There was no usable result under {join(failed)}."


def _table(outcome: OutcomeView, main: View, variants: Mapping[str, Variation]) -> Table:
    new = dict.fromkeys(pair for each in variants.values() for pair in each.new_pairs)
    pairs = [*main.key_pairs, *new]
    drawn = [each for each in variants.values() if each.same_measure]
    axis = effect_axis(main, [estimate_in(view, pair) for view in (main, *(v.view for v in drawn)) for pair in pairs])
    strip = IntervalStrip(axis, threshold_marks(main), width=30)
    depending = {each: graded(each.view, "cb", *ALARMING) for each in variants.values()}

    def cells(pair: Pair) -> Cells:
        band, own = across_priors(main, pair), _estimate_cell(main, pair)
        lines = [(estimate_in(each.view, pair), AMBER if pair in each.changes else GREY) for each in drawn]
        if band.defined:
            spread = interval_cell(main, band)
            ends = {f"over the priors, {end}": value for end, value in (spread.values or {}).items()}
            own = replace(
                own, below=f"priors: {spread.text}", below_label="range", values={**(own.values or {}), **ends}
            )
        return [
            Cell(versus(pair), below=_mover(main, drawn, pair), below_label="note"),
            Cell("", picture=strip.stack([(estimate_in(main, pair), ACCENT), *lines], band)),
            own,
            *(_variant_cell(each, pair, {pair, pair[::-1]} & depending[each].keys()) for each in variants.values()),
        ]

    def heading(name: str, view: View) -> Column:
        measure = "" if view.scale.measure == main.scale.measure else f", {view.scale.abbreviation}"
        trials = count(len(view.network.studies), "trial").replace(" ", "\u00a0")
        return Column(f"{name} ({trials}{measure})")

    note = "The lines follow the columns" + ", without a variant in another measure" * (len(drawn) < len(variants))
    note += "." + " The pale band is the span of the priors." * (len(main.main("cb")) > 1)
    columns = [Column(outcome.name, "name"), Column("", "picture", picture=strip.heading(), note=note)]
    columns += [heading("Main analysis", main), *(heading(name, each.view) for name, each in variants.items())]
    if len(pairs) > _MOST_PRINTED and not main.settings.key:  # the PDF must not cut off what the variants found
        pairs.sort(key=lambda pair: pair not in new and pair not in outcome.changed_keys)
    printed = len(pairs) if main.settings.key else max(_MOST_PRINTED, len(new) + len(outcome.changed_keys))
    return make_table(columns, map(cells, pairs), printed)


def _estimate_cell(view: View, pair: Pair) -> Cell:
    if not set(pair) <= set(view.network.treatments):
        return Cell("not in the network", tone="quiet")
    if not estimate_in(view, pair).defined:
        return Cell("no estimate", tone="quiet")
    return replace(effect_cell(view, view.run.primary, pair), strong=False)


def _variant_cell(variation: Variation, pair: Pair, depends_on_the_prior: object) -> Cell:
    view, cell, changes = variation.view, _estimate_cell(variation.view, pair), variation.changes.get(pair, ())
    if cell.values is None:
        return cell
    notes = [variant_words.change_words(variation.main, change) for change in changes]
    own_thresholds = (each for each in view.clinical_thresholds if each not in variation.thresholds)
    notes += [rules_out(view, estimate_in(view, pair), threshold) for threshold in own_thresholds]
    notes += ["depends on the prior"] * bool(depends_on_the_prior)
    note = "; ".join(notes)
    values = {**cell.values, "note": note}
    return replace(cell, below=note, below_label="note", values=values, tone="caution" if changes else "")


def _mover(main: View, variants: Sequence[Variation], pair: Pair) -> str:
    """Say whether the variants, which must be in the main measure, or the priors move the interval further."""
    own, band = estimate_in(main, pair), across_priors(main, pair)
    alike = (estimate_in(each.view, pair) for each in variants)
    if not (band.defined and (varied := [each for each in alike if each.defined])):
        return ""

    def furthest(others: list[Estimate]) -> float:
        return max(max(abs(other.lower - own.lower), abs(other.upper - own.upper)) for other in others)

    lead = furthest(varied) - furthest([main.effect(analysis, pair) for analysis in main.main("cb")])
    return "" if abs(lead) < _CLEAR_LEAD * own.width else f"{'variants' if lead > 0 else 'priors'} move it more"
