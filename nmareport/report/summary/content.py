"""Page one, for a clinician: the answer, the key comparisons, what to do, and a few facts."""

from collections.abc import Iterator

from nmareport.publish.drawing import IntervalStrip
from nmareport.publish.tables import Cell, Column, Table, switched_table
from nmareport.report.arm_based.words import other_model_sentence
from nmareport.report.cells import Cells, dagger, effect_heading, prior_choice
from nmareport.report.consistency.words import consistency_summary
from nmareport.report.convergence.words import convergence_summary
from nmareport.report.network.content import size_words
from nmareport.report.network.zero_cells import uninformative_studies
from nmareport.report.priors.words import primary_formula, primary_origin
from nmareport.report.section import Content
from nmareport.report.sensitivity.forest import effect_axis, threshold_marks
from nmareport.report.sensitivity.grades import (
    ALARMING,
    GRADE_NAMES,
    Assessment,
    assess,
    graded,
    key_comparisons,
    tally,
)
from nmareport.report.summary.actions import cautions
from nmareport.report.summary.headline import box_sentences, headline
from nmareport.report.view import View, versus
from nmareport.results.verdicts import MATERIAL_TAIL
from nmareport.words import sentence

_MOST_NOTES = 2
_SECOND_MODELS = {
    "ab": "A second, “arm-based” model also compares patients across trials.",
    "cb": "A second, “contrast-based” model compares patients within trials only.",
}


def build(view: View) -> Content:
    counts = {**tally(view, view.lead), "material": len(graded(view, view.lead, *ALARMING))}
    values = {
        "headline": headline(view),
        "sentences": box_sentences(view),
        "subsets": {each: name for each, name in GRADE_NAMES.items() if counts.get(each) and each != "ungraded"},
        "size": size_words(view),
        "key": _key_table(view) if view.primary.converged and view.estimable else None,
        "material_line": f"{1 - MATERIAL_TAIL:.0%}",
        "actions": cautions(view),
        "primary_prior": _primary_prior(view),
        "second_model": _second_model(view),
        "consistency": consistency_summary(view),
        "convergence": convergence_summary(view),
        "left_out": _left_out(view),
    }
    return Content(values)


def _key_table(view: View) -> Table:
    keys, notation = key_comparisons(view), view.even_notation
    axis = effect_axis(view, [each for key in keys for each in (key.estimate, key.least_favourable)])
    strip = IntervalStrip(axis, threshold_marks(view), width=30)
    verdicts = {key.pair: verdict_cell(view, key) for key in keys}

    def rows(analysis: str) -> Iterator[Cells]:
        for key in keys:
            estimate = view.effect(analysis, key.pair)
            yield [
                versus(key.pair),
                Cell(notation.estimate(estimate) + dagger(view, key.pair), estimate.median),
                Cell("", picture=strip.row(estimate, key.least_favourable)) if estimate.defined else "",
                Cell(notation.interval(key.least_favourable), key.least_favourable.median),
                key.probabilities,
                verdicts[key.pair],
            ]

    columns = [
        Column("Comparison", "name"),
        Column(effect_heading(view)),
        Column("", "picture", picture=strip.heading()),
        Column("Least favourable"),
        Column("Probability"),
        Column("Verdict across priors", "text"),
    ]
    return switched_table(columns, [prior_choice(view)], rows)


def verdict_cell(view: View, key: Assessment) -> Cell:
    """At the null, with a second line for the clinical thresholds."""
    at = {
        threshold: assess(view, key.pair, threshold) for threshold in view.clinical_thresholds if key.estimate.defined
    }
    below = " ".join(f"At {view.notation.threshold(threshold)}, {each.phrase}." for threshold, each in at.items())
    tone = "caution" if any(each.grade in ALARMING for each in at.values()) else key.tone
    return Cell(key.words, below=below, tone=tone)


def _primary_prior(view: View) -> str:
    origin, given = primary_origin(view), view.settings.rationale and sentence(view.settings.rationale)
    name = view.primary.label
    if view.primary.prior_family == "own":
        name += f" ({primary_formula(view)}, where τ is the SD between trials)"
    if view.settings.primary:
        choice = (
            f"The authors chose it. Their rationale: {given}" if given else "The authors chose it, and gave no reason."
        )
    else:
        choice = "The authors named no prior of their own." + (f" Their note: {given}" if given else "")
    return f"{name}{f', which {origin}' if origin else ''}. {choice}"


def _second_model(view: View) -> str:
    return " ".join(f"{_SECOND_MODELS[family]} {other_model_sentence(view, family)}" for family in view.families[1:])


def _left_out(view: View) -> str:
    """What of the file did not reach the model as it stood."""
    notes = [sentence(note.message) for note in view.network.notes if note.kind in ("left-out", "merged")]
    if more := len(notes[_MOST_NOTES:]):
        notes[_MOST_NOTES:] = [f"The notes on the data have {more:,} more of this kind."]
    return " ".join(filter(None, [*notes, uninformative_studies(view)])) or "No data were left out."
