"""The results of the paper, for one outcome.

No sentence changes its form when one prior's interval crosses a line, since another seed could move it back.
"""

from collections.abc import Iterator

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.report.arm_based.words import other_model_sentences
from nmareport.report.certainty import words as certainty
from nmareport.report.consistency.words import consistency_summary, fits_better_without_consistency, global_check
from nmareport.report.estimates.absolute import absolute_effects, absolute_words, baseline_words
from nmareport.report.heterogeneity.words import median_range, tau_statement
from nmareport.report.network.content import size_words
from nmareport.report.network.zero_cells import counts_side, direct_counts, uninformative_studies
from nmareport.report.ranks.words import first_place, leader_sentence, rank_cautions, ranking
from nmareport.report.sensitivity.grades import CHANGES, Assessment, assess, fact_words, graded, standings
from nmareport.report.slopes import words as slopes
from nmareport.report.summary.box import comparisons_sentence, other_clear_pairs
from nmareport.report.trials import words as trials
from nmareport.report.view import MODELS, View, leaning, versus
from nmareport.results.calls import SIDES, Side
from nmareport.sequences import grouped
from nmareport.words import capitalised, join

_MOST_IN_A_PARAGRAPH = 8  # estimates
_PAST = {"rules": "ruled", "includes": "included"}


def results_paragraphs(view: View, brief: bool = False) -> list[str]:
    """Write the paragraphs. With `brief`, for one outcome among several, checks that found nothing are left out."""
    keys = list(_key_comparisons(view)) if view.primary.converged else []
    parts = [
        _network(view),
        *([keys] if len(view.key_pairs) <= _MOST_IN_A_PARAGRAPH else ([each] for each in keys)),
        _thresholds(view) if view.primary.converged else [],
        _absolute_effects(view),
        _all_comparisons(view),
        [*trials.results(view), *slopes.results(view)],
        _checks(view, brief),
        certainty.results(view),
    ]
    return [paragraph for part in parts if (paragraph := " ".join(filter(None, part)))]


def _network(view: View) -> Iterator[str]:
    studies, treatments, *tallies = size_words(view)
    yield f"The network comprised {studies} of {treatments}{f', with {join(tallies)}' if tallies else ''}."
    yield uninformative_studies(view, past=True)
    if not view.primary.converged:
        yield f"The {view.primary_word} analysis gave no usable result."
    if (tau := view.parameter(view.run.primary, "tau")).defined:
        across = f"; across the priors, its median was {median_range(view)}" if len(view.main("cb")) > 1 else ""
        estimate = numbers.with_interval(tau, view.notation.sd, "95% CrI")
        yield f"Under the {view.primary_word} prior, τ was {estimate}{across}."
        yield tau_statement(view)


def _key_comparisons(view: View) -> Iterator[str]:
    keys = [assess(view, pair) for pair in view.key_pairs]

    def having(*grades: str) -> list[Assessment]:
        return [key for key in keys if key.grade in grades]

    for clause in _differences(view, having("robust")):
        yield f"Under every prior, {clause}."
    for key in having(*CHANGES):
        yield _differing(view, key)
    for comparator, found in grouped(having("inconclusive"), lambda key: key.pair[1]).items():
        yield f"No prior showed a clear difference from {comparator} for {_treatments(view, found, in_full=False)}."
    for grade, start in (
        ("incomplete", "Sensitivity to the prior was not fully checked for"),
        ("not-estimable", "Zero cells left no estimate for"),
    ):
        if found := having(grade):
            yield f"{start} {join(versus(key.pair) + _numbers(view, key) for key in found)}."


def _differences(view: View, keys: list[Assessment], in_full: bool = True) -> Iterator[str]:
    """Yield a clause for each comparator and direction, as in "A (...) and B (...) were better than C"."""
    for (side, comparator), found in grouped(keys, lambda key: (leaning(key.estimate), key.pair[1])).items():
        yield f"{_treatments(view, found, in_full)} {view.than(side, comparator, past=True, many=len(found) > 1)}"


def _differing(view: View, key: Assessment) -> str:
    """A prior can show a difference on the other side from the primary estimate, so each side has its own count."""
    (standing,) = standings(view, view.lead, key.pair)

    def claim(side: Side) -> str:
        than = f"{key.pair[0]} {view.than(side, key.pair[1], past=True)}"
        if not standing.sides[side]:
            return f"only under the extreme prior, {than}"
        extreme = ", and under the extreme one" if standing.extreme == side else ", but not under the extreme one"
        return f"under {view.of_priors(standing.sides[side])}{extreme * bool(standing.extreme)}, {than}"

    shown = (side for side in SIDES if side != "spanning" and (standing.sides[side] or standing.extreme == side))
    claims = capitalised("; ".join(map(claim, shown)))
    if set(standing.sides) == {"spanning"}:
        return f"{claims}; no other showed a clear difference{_numbers(view, key)}."
    estimate = _numbers(view, key).strip(" ()")
    return f"{claims}: {estimate}.{' That conclusion depended on the prior.' * (key.grade == 'material')}"


def _treatments(view: View, keys: list[Assessment], in_full: bool = True) -> str:
    return join(key.pair[0] + _numbers(view, key, in_full) for key in keys)


def _numbers(view: View, key: Assessment, in_full: bool = True) -> str:
    """The estimate in brackets. `in_full` adds how far the other priors move it."""
    if not key.estimate.defined:
        comparison = view.comparison(key.pair)
        parts = [f"{direct_counts(comparison)} events"] if comparison.direct_studies else []
        parts += [f"the counts pointed to {view.has(side)}"] if (side := counts_side(comparison)) else []
        return f" ({'; '.join(parts)})" if parts else ""
    parts = [view.quote(key.estimate)]
    if in_full and key.most_cautious.defined and len(view.main(view.lead)) > 1:
        parts.append(f"most cautious {view.notation.interval(key.most_cautious)}")
        if key.grade in CHANGES:
            parts.append(f"probability of that direction {key.probabilities}")
    if frozenset(key.pair) in view.resting:
        parts.append("resting on the prior for effects")
    return f" ({'; '.join(parts)})"


def _thresholds(view: View) -> Iterator[str]:
    """Say what the key comparisons' intervals rule out, and under how many priors."""
    pairs = [pair for pair in view.key_pairs if assess(view, pair).grade not in ("incomplete", "not-estimable")]
    for threshold in view.clinical_thresholds:
        facts = {pair: fact_words(view, standings(view, view.lead, pair, threshold)) for pair in pairs}
        start = f"Against the clinical thresholds {view.notation.threshold(threshold)}, the interval"
        for fact, found in grouped(pairs, facts.__getitem__).items():
            yield f"{start} {', and '.join(map(_in_the_past, fact.split('; ')))} for {_by_comparator(found)}."
            start = "It"
    if depending := [pair for pair, at in graded(view, view.lead, "material").items() if at != view.scale.null]:
        yield f"At a clinical threshold, the conclusion depended on the prior for {join(map(versus, depending), 8)}."


def _in_the_past(fact: str) -> str:
    """Turn a table's "rules out 1.25 or more" or "below 0.8" into what an interval did."""
    first, _, rest = fact.partition(" ")
    return f"{_PAST.get(first, f'lay {first}')} {rest}"


def _by_comparator(pairs: list[Pair]) -> str:
    groups = grouped(pairs, lambda pair: pair[1]).items()
    return ", and for ".join(f"{join(pair[0] for pair in found)} against {comparator}" for comparator, found in groups)


def _absolute_effects(view: View) -> Iterator[str]:
    rows = (effect.primary for pair in view.key_pairs for effect in absolute_effects(view, pair))
    by_baseline = grouped(rows, lambda row: row.baseline_risk).values()
    if any(len(found) > _MOST_IN_A_PARAGRAPH for found in by_baseline):
        baselines = ", and of ".join(baseline_words(found[0]) for found in by_baseline)
        yield f"The supplement gives the absolute effects at a risk of {baselines}."
        return
    for found in by_baseline:
        effects = join(f"{absolute_words(row)} with {row.treatment}" for row in found)
        what = f"for {view.outcome_name}" if view.outcome_name else "in events"
        what += trials.in_model(view)
        yield f"At a risk of {baseline_words(found[0])}, the absolute difference {what} was {effects}."


def _all_comparisons(view: View) -> Iterator[str]:
    if len(view.pairs) > len(view.key_pairs):
        yield comparisons_sentence(view, past=True)
        clear = [assess(view, pair) for pair in other_clear_pairs(view)]
        if 0 < len(clear) <= _MOST_IN_A_PARAGRAPH:
            clauses = "; ".join(_differences(view, clear, in_full=False))
            yield f"Besides the key comparisons, every prior showed that {clauses}."
        yield "The supplement lists every comparison."
    if len(view.pairs) > 1:
        yield _sucras(view)
        yield leader_sentence(view, past=True)
        if any(not each.minor for each in rank_cautions(view)):
            yield "The order at an end of the ranking depended on the prior."
    for family in view.families[1:] if view.estimable else ():
        yield other_model_sentences(view, family, f"The {MODELS[family]} model", past=True)


def _sucras(view: View) -> str:
    """The treatments are in their usual order, because a seed can swap two whose ranks are close."""
    sucras = {row.treatment: numbers.probability(row.sucra) for row in ranking(view, view.run.primary)}
    if len(sucras) > _MOST_IN_A_PARAGRAPH:
        return "The supplement gives each treatment’s rank."
    listed = join(f"{sucras[name]} for {name}" for name in view.treatments if name in sucras)
    meaning = "" if view.scale.better else f", which is highest for the {first_place(view)},"
    return listed and f"SUCRA{meaning} was {listed}."


def _checks(view: View, brief: bool) -> Iterator[str]:
    if len(view.pairs) > 1:
        yield consistency_summary(view, past=True)
        yield global_check(view, past=True) if fits_better_without_consistency(view) or not brief else ""
    if failed := [fit.label for fit in view.fits.values() if fit.status == "failed"]:
        yield f"There was no usable result under {join(failed)}."
    elif not view.run.exact and view.primary.converged and not brief:
        yield "All analyses that were run converged."
