"""Page one, for a clinician: the answer, the key comparisons, any warnings, and a few facts."""

from collections.abc import Iterator
from dataclasses import replace

from nmareport.priors.tau import Family
from nmareport.publish.sections import SCREEN, Callout, Cautions, Facts, Paragraph, Section, See, Text
from nmareport.publish.strips import IntervalStrip
from nmareport.publish.tables import Cell, Column, Table, switched_table
from nmareport.report.agreement.widths import agreement_sentence, width_range
from nmareport.report.arm_based.words import other_model_sentences
from nmareport.report.cells import Cells, effect_cell, effect_heading, interval_cell, prior_choice
from nmareport.report.certainty.words import not_assessed
from nmareport.report.consistency.words import consistency_summary
from nmareport.report.heterogeneity.words import dominance_sentence
from nmareport.report.network.notes import statement_and_advice
from nmareport.report.network.zero_cells import uninformative_studies
from nmareport.report.priors.words import primary_formula, primary_origin
from nmareport.report.ranks.words import leader_sentence
from nmareport.report.sensitivity.forest import effect_axis, threshold_marks
from nmareport.report.sensitivity.grades import (
    ALARMING,
    GRADE_NAMES,
    GRADES,
    Assessment,
    assess,
    graded,
    key_pairs,
    tally,
)
from nmareport.report.slopes.words import small_trials
from nmareport.report.summary.actions import cautions
from nmareport.report.summary.box import (
    comparisons_sentence,
    key_sentences,
    other_clear_pairs,
    priors_sentence,
)
from nmareport.report.summary.headline import headline
from nmareport.report.trials.words import reliance_legend, rests_on
from nmareport.report.view import View, leaning, versus
from nmareport.words import capitalised, count, join, sentence

_MOST_NOTES, _MOST_NAMED = 2, 2
_LONGEST_REPEATED = 20  # characters of a comparator's name
_SECOND_MODELS = {
    "ab": "An “arm-based” model, which also compares patients across trials,",
    "cb": "A “contrast-based” model, which compares patients within trials only,",
}


def build(view: View) -> Section:
    top, has_results = headline(view), view.primary.converged and bool(view.estimable)
    found = {*tally(view, view.lead), *["material" for _ in graded(view, view.lead, *ALARMING)]}
    links = [
        See("table-comparisons", GRADE_NAMES[each], each) for each in GRADES if each in found and each != "ungraded"
    ]
    box = [
        Paragraph(priors_sentence(view), has_results and list(key_sentences(view))),
        Paragraph(
            has_results and len(links) > 1 and ["List the comparisons:", _separated(links)],
            style="note",
            audience=SCREEN,
        ),
    ]
    return Section(
        "summary",
        "Summary",
        Callout(top.tone, top.text, box),
        _key_table(view) if has_results else None,
        Cautions(cautions(view), brief=True),
        Facts({**(_results(view) if has_results else {}), **_basis(view)}),
    )


def _key_table(view: View) -> Table:
    """Picking a prior of the other model switches every column to that model."""
    pairs = key_pairs(view)
    keys = {family: [assess(view, pair, family=family) for pair in pairs] for family in view.families}
    axis = effect_axis(view, [each for key in keys[view.lead] for each in (key.estimate, key.most_cautious)])
    strip = IntervalStrip(axis, threshold_marks(view), width=22)
    trials = {pair: rests_on(view, pair) for pair in pairs}
    has_trials = any(trials.values())
    # Room is short. What the intervals rule out takes the probability's place, and a long comparator is named once.
    has_probability, comparators = not view.clinical_thresholds, {comparator for _, comparator in pairs}
    against = next((name for name in comparators if len(comparators) == 1 and len(name) > _LONGEST_REPEATED), "")

    def rows(analysis: str) -> Iterator[Cells]:
        family = view.fits[analysis].family
        for key in keys[family]:
            estimate = view.effect(analysis, key.pair)
            yield [
                key.pair[0] if against else versus(key.pair),
                replace(effect_cell(view, analysis, key.pair), strong=False),
                Cell("", picture=strip.row(estimate, key.most_cautious)) if estimate.defined else "",
                interval_cell(view, key.most_cautious),
                *[key.probability] * has_probability,
                verdict_cell(view, key, family),
                *[trials[key.pair] if family == "cb" else "Not assessed"] * has_trials,
            ]

    columns = [
        Column("Treatment" if against else "Comparison", "name"),
        Column(effect_heading(view)),
        Column("", "picture", picture=strip.heading(), note="The pale band is the most cautious interval."),
        Column("Most cautious"),
        *[Column("Probability")] * has_probability,
        Column("Across the priors", "text"),
        *[Column("Rests on", "text")] * has_trials,
    ]
    return switched_table(columns, [prior_choice(view)], rows).titled(
        "key",
        f"Key comparisons{f', each against {against}' if against else ''}",
        view.direction("the treatment" if against else "the first treatment"),
        "The true effect lies in the credible interval (CrI) with 95% probability. “Most cautious” is the priors’ "
        "interval that reaches furthest against the estimate’s direction.",
        has_probability and "“Probability” is that of this direction, over the priors.",
        view.stress_tests(view.lead) and "“Every prior” includes the extreme one, and a count of priors does not.",
        any(key.grade == "inconclusive" for key in keys[view.lead])
        and "“No clear difference” does not mean that there is none.",
        has_trials and reliance_legend(view),
        view.dagger_note,
        rest="the summary of findings",
    )


def verdict_cell(view: View, key: Assessment, family: Family | None = None) -> Cell:
    """What the priors say at no effect, with a second line for what they rule out at the clinical thresholds."""
    at = [assess(view, key.pair, each, family) for each in view.clinical_thresholds if key.estimate.defined]
    tone = "caution" if any(each.grade in ALARMING for each in at) else key.tone
    below = "; ".join(each.phrase for each in at)
    return Cell(key.words, below=capitalised(below), below_label="at the thresholds", tone=tone)


def _results(view: View) -> dict[str, Text]:
    """The lines that sum up the rest of the report, each with a link to its evidence."""
    several = len(view.pairs) > 1
    lines = {
        "Agreement": (agreement_sentence(view), "table-agreement"),
        "Widths": (width_range(view, view.lead), "figure-widths"),
        "Heterogeneity": (dominance_sentence(view), "table-tau" if view.lead == "cb" else "figure-sds"),
        "All comparisons": (
            _all_comparisons(view) if len(view.pairs) > len(view.key_pairs) else "",
            "table-comparisons",
        ),
        "Ranking": (leader_sentence(view) if several else "", "table-ranks"),
        "Consistency": (consistency_summary(view) if several else "", "consistency"),
        "Small trials": (small_trials(view), "slopes"),
    }
    for family in view.families[1:]:
        lines["Other model"] = (other_model_sentences(view, family, _SECOND_MODELS[family]), "table-comparisons")
    return {label: [text, See(anchor, "Details")] for label, (text, anchor) in lines.items() if text}


def _all_comparisons(view: View) -> str:
    clear = other_clear_pairs(view)
    named = (
        f"{treatment} {view.than(leaning(estimate), comparator)}: {view.quote(estimate)}."
        for treatment, comparator in (clear if len(clear) <= _MOST_NAMED else [])
        for estimate in [view.effect(view.run.primary, (treatment, comparator))]
    )
    return " ".join([comparisons_sentence(view), *named])


def _basis(view: View) -> dict[str, Text]:
    """The lines on what was assumed, what was analysed and what was not."""
    source = view.network.source
    return {
        f"{capitalised(view.primary_word)} prior": _primary_prior(view),
        "Data": [source.analysed, source.example, _left_out(view)],
        "Not assessed": f"{capitalised(join(not_assessed(view)))}.",
    }


def _primary_prior(view: View) -> str:
    origin, given = primary_origin(view), view.settings.rationale and sentence(view.settings.rationale)
    name = view.primary.label
    if view.primary.prior_family == "own":
        name += f" ({primary_formula(view)}, where τ is the SD between trials)"
    if view.settings.primary:
        choice = f" The authors chose it.{f' Their rationale: {given}' if given else ''}"
    else:
        choice = f" The authors’ note: {given}" if given else ""
    return f"{capitalised(name)}{f', which {origin}' if origin else ''}.{choice}"


def _left_out(view: View) -> Text:
    """Say which of the file's data did not reach the model as they stood."""
    notes = [statement_and_advice(note)[0] for note in view.network.notes if note.kind in ("left-out", "merged")]
    more = len(notes[_MOST_NOTES:])
    rest: Text = more and [
        f"For {count(more, 'more note')} of this kind, see",
        See("notes", "the notes on the data"),
        ".",
    ]
    silent = uninformative_studies(view)
    return [notes[:_MOST_NOTES], rest, silent] if notes or silent else "No data were left out."


def _separated(links: list[See]) -> Text:
    return [[link, place < len(links) and "·"] for place, link in enumerate(links, 1)]
