"""The results of the paper, for one outcome."""

from collections.abc import Iterator

from nmareport.publish import numbers
from nmareport.report.arm_based.words import other_model_sentence
from nmareport.report.consistency.words import consistency_summary, fits_better_without_consistency, global_check
from nmareport.report.estimates.absolute import absolute_effects, absolute_words, baseline_words
from nmareport.report.heterogeneity.words import median_range, tau_statement
from nmareport.report.network.content import size_words
from nmareport.report.network.zero_cells import direct_counts, uninformative_studies
from nmareport.report.ranks.words import leader_sentence, rank_cautions
from nmareport.report.sensitivity.grades import (
    Assessment,
    assess,
    calls_made,
    finding_words,
    key_comparisons,
)
from nmareport.report.sensitivity.words import tally_sentence, threshold_sentence
from nmareport.report.view import MODELS, View
from nmareport.sequences import grouped
from nmareport.words import join

_MOST_IN_A_PARAGRAPH = 8  # estimates
# `names` are the treatments with their numbers, and `pairs` the same with their comparator.
_SENTENCES = {
    "material": "The conclusion depended materially on the prior for {pairs}.",
    "ungraded": "The conclusion changed with the prior, or nearly, for {pairs}.",
    "marginal": "The result was borderline for {pairs}.",
    "robust": "Under every prior, {names} had {finding} than {comparator}.",
    "inconclusive": "No prior showed a clear difference from {comparator} for {names}.",
    "stress-only": "Under every main prior, {names} had {finding} than {comparator}; only the stress test cast doubt.",
    "stress-only, inconclusive": (
        "No main prior showed a clear difference from {comparator} for {names}; the stress test did, or nearly did."
    ),
    "incomplete": "Sensitivity to the prior was not fully checked for {pairs}.",
    "not-estimable": "Zero cells left no estimate for {pairs}.",
}


def results_paragraphs(view: View, brief: bool = False) -> list[str]:
    """`brief` is for one outcome among several."""
    keys = list(_key_comparisons(view))
    parts = [
        _network(view),
        *([keys] if len(view.run.key_pairs) <= _MOST_IN_A_PARAGRAPH else ([each] for each in keys)),
        [] if brief else _absolute_effects(view),
        _all_comparisons(view),
        _checks(view, brief),
    ]
    return [paragraph for part in parts if (paragraph := " ".join(filter(None, part)))]


def _network(view: View) -> Iterator[str]:
    studies, treatments, *tallies = size_words(view)
    yield f"The network comprised {studies} of {treatments}{f', with {join(tallies)}' if tallies else ''}."
    yield uninformative_studies(view, past=True)
    if not view.primary.converged:
        yield f"The {view.primary_word} analysis gave no usable result."
    if (tau := view.parameter(view.run.primary, "tau")).defined:
        across = f"; across the main priors, its median was {median_range(view)}" if len(view.main("cb")) > 1 else ""
        estimate = numbers.with_interval(tau, view.even_notation.sd, "95% CrI")
        yield f"Under the {view.primary_word} prior, τ was {estimate}{across}."
        yield tau_statement(view)


def _key_comparisons(view: View) -> Iterator[str]:
    if not view.primary.converged:
        return

    def sentence_of(key: Assessment) -> tuple[str, str, str]:
        calls = calls_made(view, view.main(view.lead), key.pair, view.scale.null)
        stressed = key.grade == "stress-only" and calls == ["spanning"]
        template = _SENTENCES["stress-only, inconclusive" if stressed else key.grade]
        if key.grade in ("robust", "inconclusive", "stress-only"):
            return template, key.pair[1], finding_words(view, calls[0], view.scale.null)
        return template, "", ""

    for (template, comparator, finding), keys in grouped(key_comparisons(view), sentence_of).items():
        names = join(f"{key.pair[0]}{_numbers(view, key)}" for key in keys)
        pairs = join(f"{' versus '.join(key.pair)}{_numbers(view, key)}" for key in keys)
        yield template.format(names=names, pairs=pairs, comparator=comparator, finding=finding)


def _numbers(view: View, key: Assessment) -> str:
    """In brackets: the estimate, and its range across the main priors."""
    if not key.estimate.defined:
        comparison = view.comparison(key.pair)
        parts = [f"{direct_counts(comparison)} events"] if comparison.direct_studies else []
        parts += [f"the counts pointed to {comparison.direction} events"] if comparison.direction else []
        return f" ({'; '.join(parts)})" if parts else ""
    notation = view.even_notation
    parts = [
        f"{view.scale.abbreviation} {notation.value(key.estimate.median)}, 95% CrI {notation.interval(key.estimate)}"
    ]
    if key.least_favourable.defined and len(view.main(view.lead)) > 1:
        parts.append(f"least favourable {notation.interval(key.least_favourable)}")
        if key.grade in ("material", "marginal"):
            side = view.scale.less if key.estimate.median < 0 else view.scale.more
            parts.append(f"probability of {side} {key.probabilities} across the main priors")
    if frozenset(key.pair) in view.resting:
        parts.append("resting on the prior for effects")
    return f" ({'; '.join(parts)})"


def _absolute_effects(view: View) -> Iterator[str]:
    rows = (effect.primary for key in key_comparisons(view) for effect in absolute_effects(view, key.pair))
    model = "" if view.lead == "cb" else "in the contrast-based model "
    by_baseline = grouped(rows, lambda row: row.baseline_risk).values()
    if any(len(found) > _MOST_IN_A_PARAGRAPH for found in by_baseline):
        baselines = ", and of ".join(baseline_words(found[0]) for found in by_baseline)
        yield f"The supplement gives the absolute effects at a risk of {baselines}."
        return
    for found in by_baseline:
        effects = join(f"{absolute_words(row)} with {row.treatment}" for row in found)
        yield f"At a risk of {baseline_words(found[0])}, the absolute difference in events {model}was {effects}."


def _all_comparisons(view: View) -> Iterator[str]:
    if len(view.pairs) > 1:
        yield tally_sentence(view, view.lead, past=True)
    yield threshold_sentence(view, past=True)
    for threshold in view.clinical_thresholds:
        changed = (pair for pair in view.run.key_pairs if assess(view, pair, threshold).grade == "material")
        if names := join(" versus ".join(pair) for pair in changed):
            yield f"The material changes at {view.notation.threshold(threshold)} were for {names}."
    if len(view.pairs) > 1:
        yield leader_sentence(view, past=True)
        yield "The order at an end of the ranking depended on the prior." * any(
            not each.minor for each in rank_cautions(view)
        )
    for family in view.families[1:] if view.estimable else ():
        yield f"The supplement also reports the {MODELS[family]} model. {other_model_sentence(view, family, past=True)}"


def _checks(view: View, brief: bool) -> Iterator[str]:
    if len(view.pairs) > 1:
        yield consistency_summary(view, past=True)
        yield global_check(view, past=True) if fits_better_without_consistency(view) or not brief else ""
    if failed := [fit.label for fit in view.fits.values() if fit.status == "failed"]:
        yield f"There was no usable result under {join(failed)}."
    elif not view.run.exact and view.primary.converged and not brief:
        yield "All analyses that were run converged."
