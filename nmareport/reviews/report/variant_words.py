"""The variants in words: what each does, what was compared, and what changed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from nmareport.network.estimability import Pair
from nmareport.outcomes.scales import SCALES
from nmareport.publish import numbers
from nmareport.report.consistency.words import may_be_inconsistent
from nmareport.report.sensitivity.sides import line_words
from nmareport.report.view import View, versus
from nmareport.reviews.changes import Change, Variation, estimate_in
from nmareport.reviews.protocol import Variant
from nmareport.reviews.report.view import OutcomeView
from nmareport.sequences import grouped
from nmareport.settings import DESCRIPTIONS, parse_condition
from nmareport.words import agree, count, every, join, opening, plural

_MOST_NAMED, _MOST_QUOTED = 4, 10


def overall(outcomes: Sequence[OutcomeView]) -> str:
    """Sum up the variants of these outcomes, and say what was compared."""
    runs = [each for outcome in outcomes for each in outcome.variants.values()]
    names = list(dict.fromkeys(name for outcome in outcomes for name in outcome.variants))
    compared, changed = Counter[bool](), Counter[bool]()  # by whether the comparison is a key one
    for outcome in outcomes:
        keys, variations = set(outcome.view.key_pairs), outcome.variants.values()
        compared.update(pair in keys for pair in {pair for each in variations for pair in each.compared})
        changed.update(pair in keys for pair in {pair for each in variations for pair in each.changes})
    sentences = []
    if compared[True]:
        subject = f"“{names[0]}” changes" if len(names) == 1 else f"The {len(names):,} variants change"
        parts = [
            f"{changed[is_key] or 'none'} of {count(compared[is_key], noun)}"
            for is_key, noun in ((True, "key result"), (False, "other comparison"))
            if compared[is_key]
        ]
        with_thresholds = sum(bool(each.thresholds) for each in runs)
        against = "no effect only"
        if with_thresholds:
            against = "no effect and the clinical thresholds" + ", where those apply" * (with_thresholds < len(runs))
        sentences.append(f"{subject} {join(parts)}, judged against {against}.")
    elif runs:
        sentences.append("No key result could be compared with the main analysis’s.")
    failed = sum(len(each.failures) for each in outcomes) + sum(not each.view.primary.converged for each in runs)
    remarks = [
        (len({name for each in runs for name in each.lost}), "treatment is lost", "treatments are lost"),
        (len({name for each in runs for name in each.new}), "treatment is new", "treatments are new"),
        (sum(each.left_nothing_out for each in runs), "run of a variant left nothing out", "runs left nothing out"),
        (failed, "run of a variant has no result", "runs have no result"),
    ]
    said = [f"{number:,} {agree(number, one, many)}" for number, one, many in remarks if number]
    return " ".join([*sentences, *[f"{opening(join(said))}."] * bool(said)])


def change_words(view: View, change: Change) -> str:
    """Say for a table's cell where the variant's interval now lies."""
    if change.after == "spanning":
        return f"now includes {line_words(view, change.line)}"
    return (
        f"now wholly {change.after} {line_words(view, change.line)}"
        if change.line
        else f"now {view.finding(change.after)}"
    )


def results(name: str, variation: Variation) -> Iterator[str]:
    """Say what one variant found for one outcome. The paper has these sentences too, so they are in the past tense."""
    main, view = variation.main, variation.view
    yield f"The variant “{name}” had {_extent(variation)}."
    if not view.primary.converged:
        yield "Its analysis did not converge."
        return
    keys = variation.compared_keys
    others = [pair for pair in variation.compared if pair not in keys]
    at = "at no effect" + "".join(f", and at {main.notation.threshold(each)}" for each in variation.thresholds)
    if keys:
        which = every(len(keys), "key comparison")
        if len(keys) < len(main.key_pairs):
            which = f"{len(keys):,} of the {len(main.key_pairs):,} key comparisons"
        by_kind = grouped(variation.key_changes, lambda change: _what_happened(main, change))
        clauses = [f"{what} for {_named([change.pair for change in found])}" for what, found in by_kind.items()]
        yield f"It was set beside the main analysis for {which}, {at}: {'; '.join(clauses) or 'no conclusion changed'}."
    else:
        yield "No key comparison could be set beside the main analysis."
    if others:
        changed = [pair for pair in others if pair in variation.changes]
        names = f" ({join(map(versus, changed))})" * (0 < len(changed) <= _MOST_NAMED)
        yield f"Of {count(len(others), 'other comparison')}, {len(changed) or 'none'} changed{names}."
    if may_be_inconsistent(view) and not may_be_inconsistent(main):
        yield "In this variant, direct and indirect evidence may have disagreed."


def estimates(variation: Variation) -> str:
    """Quote a variant's key estimates and those of its new treatments. Of very many, only the changed are quoted."""
    view = variation.view
    pairs = [pair for pair in (*variation.main.key_pairs, *variation.new_pairs) if estimate_in(view, pair).defined]
    quoted = (
        pairs if len(pairs) <= _MOST_QUOTED else [pair for pair in pairs if pair in variation.changes][:_MOST_QUOTED]
    )
    listed = join(f"{view.notation.estimate(estimate_in(view, pair))} for {' versus '.join(pair)}" for pair in quoted)
    measure = f"{view.scale.abbreviation} (95% CrI{f'; {view.unit}' * bool(view.unit)})"
    rest = "The table of this outcome’s variants has all its key estimates." * (len(quoted) < len(pairs))
    return (f"Its {measure} was {listed}. " * bool(quoted) + rest).strip()


def _extent(variation: Variation) -> str:
    main, network = variation.main.network, variation.view.network
    if network.arms == main.arms:
        return "the same data" + ", since it left nothing out" * variation.left_nothing_out
    parts = [count(len(network.studies), "trial")]
    for olds, news in grouped(variation.new, lambda new: tuple(variation.new[new])).items():
        parts.append(f"{join(news, 12)} {f'in place of {join(olds)}' if olds else 'as well'}")
    text = ", with ".join([parts[0], "; ".join(parts[1:])] if parts[1:] else parts)
    lost = variation.lost
    return text + f"; {join(lost, 12)} {agree(len(lost), 'was', 'were')} lost" * bool(lost)


def _what_happened(view: View, change: Change) -> str:
    if change.is_reversal:
        return "the conclusion was reversed"
    if not change.line:
        return f"a clear difference {'was lost' if change.after == 'spanning' else 'appeared'}"
    where = "include" if change.after == "spanning" else f"lie wholly {change.after}"
    return f"the interval came to {where} {line_words(view, change.line)}"


def _named(pairs: Sequence[Pair]) -> str:
    return join(map(versus, pairs)) if len(pairs) <= _MOST_NAMED else count(len(pairs), "key comparison")


def definition(variant: Variant, primaries: Sequence[str]) -> str:
    """Say what a variant does, in words that can follow its name. `primaries` label its primary priors."""
    own = dict(variant.own)
    clauses = [f"with the data in {variant.data.name}"] if variant.data else []
    if emptied := [key for key, value in own.items() if value in ([], {})]:
        labels = (f"“{DESCRIPTIONS[key].about.label.lower()}”" for key in emptied)
        clauses.append(f"with nothing set for {join(labels, word='or')}")
    clauses += [f"only rows where {_condition(text)}" for text in own.pop("where", ())]
    for key, noun in (("exclude_study", "trial"), ("exclude_treatment", "treatment")):
        if names := own.pop(key, ()):
            clauses.append(f"without the {agree(len(names), noun, plural(noun))} {join(names, 30)}")
    reasons = own.pop("reason", {})
    clauses += [_setting(key, value, primaries) for key, value in own.items() if key not in emptied]
    return "; ".join([*clauses, *(f"reason for {name}: {why.rstrip('.')}" for name, why in reasons.items())])


def _setting(key: str, value: Any, primaries: Sequence[str]) -> str:
    if key == "measure":
        return f"as {SCALES[value].name}s"
    if key == "primary" and primaries:
        return f"with {join(dict.fromkeys(primaries), word='or')} as the primary prior"
    if key in ("outcome", "sheet"):
        return f"with the data of the {key} “{value}”"
    if key == "column":
        return "with " + join(
            f"the column “{header}” as the {role.replace('_', ' ')}" for role, header in value.items()
        )
    if key == "rename":
        return "with " + join(f"{old} counted as {new}" for old, new in value.items())
    label = DESCRIPTIONS[key].about.label
    return f"{label[0].lower()}{label[1:]}: {_plain(value)}"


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
