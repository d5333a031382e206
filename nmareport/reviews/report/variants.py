"""The key comparisons under each variant, beside the main analysis: tables and words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nmareport.network.estimability import Pair
from nmareport.outcomes.scales import SCALES
from nmareport.publish import numbers
from nmareport.publish.drawing import IntervalStrip
from nmareport.publish.drawing.style import ACCENT, AMBER, GREY
from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells, dagger
from nmareport.report.consistency.words import may_be_inconsistent
from nmareport.report.sensitivity.forest import effect_axis, threshold_marks
from nmareport.report.sensitivity.grades import ALARMING, calls_made, finding_words, grade, key_pairs
from nmareport.report.view import View, versus
from nmareport.reviews.protocol import Variant
from nmareport.reviews.report.changes import (
    DIFFERING,
    Change,
    Mover,
    across_priors,
    change,
    changes,
    estimate_in,
    mover,
    movers,
)
from nmareport.reviews.report.findings import printed_rows
from nmareport.reviews.report.view import OutcomeView, ReviewView
from nmareport.sequences import grouped
from nmareport.settings import parse_condition
from nmareport.words import agree, capitalised, count, every, join, plural, sentence

_ACROSS = 3  # variants in one table
_MOST_NAMED = 4
_CHANGES: dict[Change, str] = {
    "reversed": "the conclusion was reversed for {}",
    "lost": "a clear difference was lost for {}",
    "gained": "a clear difference appeared for {}",
    "too-close": "a change could not be ruled out for {}",
}
_MOVERS: dict[Mover, str] = {
    "variants": "variants matter more",
    "priors": "priors matter more",
    "neither": "both matter alike",
}


def variant_tables(outcome: OutcomeView) -> list[Table]:
    names = list(outcome.variants) if outcome.baseline.primary.converged and outcome.baseline.estimable else []
    groups = (names[start : start + _ACROSS] for start in range(0, len(names), _ACROSS))
    return [_table(outcome, {name: outcome.variants[name] for name in group}) for group in groups]


def _table(outcome: OutcomeView, variants: Mapping[str, View]) -> Table:
    main, pairs = outcome.baseline, key_pairs(outcome.baseline)
    drawn = [view for view in variants.values() if view.scale.measure == main.scale.measure]
    axis = effect_axis(main, [estimate_in(view, pair) for view in (main, *drawn) for pair in pairs])
    strip = IntervalStrip(axis, threshold_marks(main), width=30)

    def cells(pair: Pair) -> Cells:
        own, band, moved = estimate_in(main, pair), across_priors(main, pair), mover(outcome, pair)
        lines = [(estimate_in(view, pair), AMBER if change(main, view, pair) in DIFFERING else GREY) for view in drawn]
        below = f"priors: {main.even_notation.interval(band)}" if own.defined and len(main.main("cb")) > 1 else ""
        return [
            Cell(versus(pair), below=_MOVERS[moved] if moved else ""),
            Cell("", picture=strip.stack([(own, ACCENT), *lines], band)),
            Cell(main.even_notation.estimate(own) + dagger(main, pair), own.median, below=below),
            *(_variant_cell(main, view, pair) for view in variants.values()),
        ]

    def heading(name: str, view: View) -> Column:
        measure = "" if view.scale.measure == main.scale.measure else f", {view.scale.abbreviation}"
        studies = count(len(view.network.studies), "study").replace(" ", "\u00a0")
        return Column(f"{name} ({studies}{measure})")

    columns = [Column(outcome.name, "name"), Column("", "picture", picture=strip.heading())]
    columns += [heading("Main analysis", main), *(heading(name, view) for name, view in variants.items())]
    return make_table(columns, map(cells, pairs), printed_rows(main))


def _variant_cell(main: View, view: View, pair: Pair) -> Cell:
    estimate, kind = estimate_in(view, pair), change(main, view, pair)
    if not set(pair) <= set(view.network.treatments):
        return Cell("not in the network", tone="quiet")
    if not estimate.defined:
        return Cell("no estimate", tone="quiet")
    below = "may have changed" if kind == "too-close" else ""
    if kind in DIFFERING:
        (call,) = calls_made(view, [view.run.primary], pair, view.scale.null)
        below = finding_words(view, call, view.scale.null)
    elif grade(view, "cb", pair) in ALARMING:
        below = "depends on the prior"
    text = view.even_notation.estimate(estimate) + dagger(view, pair)
    return Cell(text, estimate.median, below=below, tone="caution" if kind in DIFFERING else "")


def results_sentences(outcome: OutcomeView) -> Iterator[str]:
    """In the past tense, since the paper has them too."""
    for result, names in grouped(outcome.variants, lambda name: _result(outcome, name)).items():
        described = join(f"“{name}” ({_extent(outcome, name)})" for name in names)
        yield f"In the {agree(len(names), 'variant', 'variants')} {described}, {result}."
    if outcome.failures:
        yield f"There was no result for {join(f'“{name}”' for name in outcome.failures)}."
    yield from _movers_sentence(outcome)


def _extent(outcome: OutcomeView, name: str) -> str:
    main, network = outcome.view.network, outcome.variants[name].network
    if network.arms == main.arms:
        return "same data"
    lost = outcome.lost[name]
    return count(len(network.studies), "study") + f"; {join(lost, 12)} {agree(len(lost), 'was', 'were')} lost" * bool(
        lost
    )


def _result(outcome: OutcomeView, name: str) -> str:
    view = outcome.variants[name]
    if not view.primary.converged:
        return "the analysis did not converge"
    found = changes(outcome, name)
    if set(found) == {"unknown"}:
        return "no key comparison could be set beside the main analysis"
    clauses = [words.format(_named(found[kind])) for kind, words in _CHANGES.items() if kind in found]
    if not clauses:
        clauses = [f"no {'remaining ' * ('unknown' in found)}key conclusion changed"]
    if may_be_inconsistent(view) and not may_be_inconsistent(outcome.baseline):
        clauses.append("direct and indirect evidence may have disagreed")
    return "; ".join(clauses)


def _named(pairs: Sequence[Pair]) -> str:
    return join(map(versus, pairs)) if len(pairs) <= _MOST_NAMED else count(len(pairs), "key comparison")


def _movers_sentence(outcome: OutcomeView) -> Iterator[str]:
    found = movers(outcome)
    if not (total := found.total()):
        return
    varied = agree(len(outcome.variants), "variant", "variants")
    checked = " that could be checked" * (total < len(outcome.baseline.run.key_pairs))
    statements: dict[Mover, str] = {
        "variants": f"the {varied} moved the interval further than the main priors did",
        "priors": f"the main priors moved the interval further than the {varied} did",
        "neither": f"the {varied} and the main priors moved the interval about equally",
    }
    (first, number), *others = found.most_common()
    if not others:
        yield f"For {every(total, 'key comparison')}{checked}, {statements[first]}."
        return
    shorter: dict[Mover, str] = {
        "variants": f"the {varied} moved it further",
        "priors": "the priors moved it further",
        "neither": "they were alike",
    }
    rest = "".join(f"; for {times:,}, {shorter[kind]}" for kind, times in others)
    yield f"For {number:,} of the {total:,} key comparisons{checked}, {statements[first]}{rest}."


def definition(variant: Variant, review: ReviewView) -> str:
    """What it does, to follow its name."""
    own = dict(variant.own)
    views = [outcome.variants[variant.name] for outcome in review.varied if variant.name in outcome.variants]
    clauses = [f"only rows where {_condition(text)}" for text in own.pop("where", ())]
    for key, noun in (("exclude_study", "study"), ("exclude_treatment", "treatment")):
        if names := own.pop(key, ()):
            clauses.append(f"without the {agree(len(names), noun, plural(noun))} {join(names, 30)}")
    reasons = own.pop("reason", {})
    clauses += [_option(key, value, views) for key, value in own.items()]
    return "; ".join([*clauses, *(f"reason for {name}: {why.rstrip('.')}" for name, why in reasons.items())])


def _option(key: str, value: Any, views: Sequence[View]) -> str:
    """The usual ones in a reader's words. `views` are the variant's results."""
    match key:
        case "measure":
            return f"as {SCALES[value].name}s"
        case "effect_prior_sd":
            return f"with a prior SD of {_plain(value)} on every effect"
        case "primary" if views:
            return f"with {join(dict.fromkeys(view.primary.label for view in views), word='or')} as the primary prior"
    return f"{key.replace('_', ' ')}: {_plain(value)}"


def _condition(text: str) -> str:
    column, values, keeps = parse_condition(text)
    alternatives = join((f"“{value}”" if value else "empty" for value in values), word="or")
    return f"{column} is {'' if keeps else 'not '}{alternatives}"


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return join(f"{key} = {item}" for key, item in value.items())
    if isinstance(value, list):
        return join(map(_plain, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return numbers.as_given(value) if isinstance(value, float) else str(value)


def descriptions(review: ReviewView, most_studies: int | None) -> dict[str, str]:
    """Of each variant that applies to an analysed outcome: what it does, and the studies that it leaves out."""
    described = {}
    for variant in applied(review):
        analysed = [each for each in review.varied if variant.name in each.variants]
        left_out = dict.fromkeys(
            study
            for each in analysed
            for study in each.view.network.studies
            if study not in each.variants[variant.name].network.studies
        )
        parts = [sentence(capitalised(definition(variant, review)))]
        if left_out:
            where = " of at least one outcome" * (len(analysed) > 1)
            parts.append(f"It leaves {count(len(left_out), 'study')} out{where}: {join(left_out, most_studies)}.")
        described[variant.name] = " ".join(parts)
    return described


def applied(review: ReviewView) -> list[Variant]:
    return [
        variant
        for variant in review.review.protocol.variants
        if any(each.name in variant.settings for each in review.varied)
    ]


def warnings(outcome: OutcomeView) -> dict[str, list[str]]:
    """By variant: why it failed, or what its reading and fitting raised that the main analysis's did not."""
    found = {name: [f"It could not be analysed. {why}"] for name, why in outcome.failures.items()}
    for name, view in outcome.variants.items():
        new = (note for note in view.network.notes if note not in outcome.view.network.notes)
        found[name] = [note.message for note in new if note.kind == "warning"]
        if failed := [fit.label for fit in view.matrix("cb") if fit.status == "failed"]:
            found[name].append(f"There was no usable result under {join(failed)}.")
    return {name: messages for name, messages in found.items() if messages}
