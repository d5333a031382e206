"""Page one: the review's answer, the forest plot of its key comparisons, and its warnings."""

from collections.abc import Iterator

from nmareport.batch.jobs import cause_for_readers
from nmareport.notebook import summary_html
from nmareport.publish.sections import Callout, Facts, Paragraph, Section, See, Text
from nmareport.report.certainty.words import not_assessed
from nmareport.report.priors.words import dropped_priors
from nmareport.report.sensitivity.grades import DIFFERING, graded
from nmareport.report.slopes.regressions import on_size
from nmareport.report.summary.box import WHAT_A_PRIOR_IS, key_counts
from nmareport.report.summary.headline import ASSUMPTION, headline
from nmareport.report.trials.words import cautions as trial_cautions
from nmareport.report.trials.words import in_model
from nmareport.reviews.protocol import MAIN
from nmareport.reviews.report import variant_words
from nmareport.reviews.report.figure import OutcomeRows
from nmareport.reviews.report.forest import forest_chart
from nmareport.reviews.report.view import ReviewView
from nmareport.reviews.results import Review
from nmareport.sequences import grouped
from nmareport.words import agree, capitalised, count, every, join, opening

_MOST_NAMED, _MOST_WARNINGS = 4, 3


def build(review: ReviewView, forest: list[list[OutcomeRows]]) -> Section:
    top = review.headline
    failed = [[f"{name} was not analysed.", cause_for_readers(why)] for name, why in review.failed_outcomes.items()]
    empty: Text = [
        [f"{each.name} has no estimates.", See(each.anchor, "Why")] for each in review.outcomes if not each.has_results
    ]
    facts: dict[str, Text] = {
        "No result": [failed, empty],
        "Variants": _variants(review),
        "Warnings": _warnings(review),
        "Small trials": _small_trials(review),
        "Not assessed": _not_assessed(review),
    }
    return Section(
        "summary",
        "Summary",
        Callout(top.tone, top.text, [Paragraph(_priors(review), _key_results(review))]),
        # A forest plot of several pages must not push these off page one.
        Facts(facts) if len(forest) > 1 else None,
        forest_chart(review.outcomes, forest) if forest else None,
        Facts(facts) if len(forest) <= 1 else None,
    )


def _priors(review: ReviewView) -> str:
    views = [outcome.view for outcome in review.outcomes]
    tried = [len(view.main(view.lead)) for view in views]
    extreme = sum(bool(view.stress_tests(view.lead)) for view in views)
    each = ("Each outcome" if len(views) > 1 else "The outcome") + " analysed" * bool(review.failed_outcomes)
    number = f"{min(tried)} to " * (min(tried) < max(tried)) + count(max(tried), "prior")
    apart = f", and{' some' * (extreme < len(views))} under one deliberately extreme prior"
    dropped = {dropped_priors(view) for view in views}
    left_out = ""
    if any(dropped):
        left_out = (
            f" {opening(dropped.pop())}." if len(dropped) == 1 else " Not all priors were fitted for every outcome."
        )
    return f"{WHAT_A_PRIOR_IS} {each} has results under {number}{apart * bool(extreme)}.{left_out}"


def _key_results(review: ReviewView) -> str:
    if not (views := [outcome.view for outcome in review.outcomes if outcome.has_results]):
        return ""
    *kinds, resting = (sum(map(len, lists)) for lists in zip(*map(key_counts, views), strict=True))
    # Where only the extreme prior moves them, the box can still be green, and must say why.
    by_any = any(graded(view, view.lead, *DIFFERING).keys() & set(view.key_pairs) for view in views)
    differing = "between priors" if by_any else "only under the extreme prior"
    phrases = (
        ("is the same under every prior", "are the same under every prior"),
        (f"differs {differing}", f"differ {differing}"),
        ("is not fully checked", "are not fully checked"),
        ("cannot be estimated", "cannot be estimated"),
    )
    said = [(number, agree(number, *words)) for number, words in zip(kinds, phrases, strict=True) if number]
    has_thresholds = any(outcome.view.clinical_thresholds for outcome in review.outcomes)
    judged = ", judged at no effect and at the clinical thresholds" * has_thresholds
    if len(said) == 1:
        text = f"{opening(every(sum(kinds), 'key result'))} {said[0][1]}{judged}."
    else:
        text = f"Of the {sum(kinds):,} key results{judged}, {join(f'{number:,} {words}' for number, words in said)}."
    if resting:
        rests = agree(resting, "rests", "each rest")
        text += f" {opening(count(resting, 'key result'))} {rests} on one trial{in_model(*views)}."
    return text


def _variants(review: ReviewView) -> Text:
    if (stored := review.review.stored_tables) and (stored["outcomes"].variant != MAIN).any():
        return (
            "An earlier release ran them, and kept their results only in the tables. This report does not judge them."
        )
    return [variant_words.overall(review.varied), See("variants", "Details")] if review.varied else None


def _warnings(review: ReviewView) -> Text:
    """Give the gravest in full and count the rest. A trial that may have been mistyped comes before all else."""
    found = [(place, outcome, each) for outcome in review.outcomes for place, each in enumerate(outcome.cautions)]
    found.sort(key=lambda warning: (warning[2] not in trial_cautions(warning[1].view), warning[0]))
    by_title = list(grouped(found, lambda warning: warning[2].title).items())
    shown: Text = [
        [f"{join((each.name for _, each, _ in same), _MOST_NAMED)}: {title}", See(same[0][1].anchor, "Details"), "."]
        for title, same in by_title[:_MOST_WARNINGS]
    ]
    more = sum(len(same) for _, same in by_title[_MOST_WARNINGS:])
    rest: Text = [f"For {count(more, 'more warning')}, see", See("outcomes", "the checks by outcome"), "."]
    return [shown, rest] if more else shown


def _small_trials(review: ReviewView) -> Text:
    """A covariate that changes the effects is among the warnings, but this finding is not."""
    if not (found := [each for each in review.outcomes if (size := on_size(each.view)) and size.row.flagged]):
        return None
    names = join((each.name for each in found), _MOST_NAMED)
    fact = f"The treatments’ effects appear to vary with the size of the trials for {names}."
    return [fact, See(found[0].anchor, "Details"), "."]


def _not_assessed(review: ReviewView) -> str:
    lacking: dict[str, list[str]] = {}
    for outcome in review.outcomes:
        for topic in not_assessed(outcome.view):
            lacking.setdefault(topic, []).append(outcome.name)
    sentences = []
    for names, topics in grouped(lacking, lambda topic: tuple(lacking[topic])).items():
        whose = join(names) if len(names) <= _MOST_NAMED else count(len(names), "outcome")
        scope = f"for {whose}: " * (len(names) < len(review.outcomes))
        sentences.append((bool(scope), f"{capitalised(scope + join(topics))}."))
    return " ".join(text for _, text in sorted(sentences))


def headline_of(results: Review) -> str:
    return ReviewView(results).headline.text


def summary_lines(results: Review) -> Iterator[str]:
    """Yield the lines for a terminal. They hold names as the user typed them, so print them without markup."""
    review = ReviewView(results)
    yield f"{review.headline.text}."
    for outcome in review.outcomes:
        parts = [f"{headline(outcome.view).text.replace(ASSUMPTION, 'the prior')}."]
        parts += [variant_words.overall([outcome])] * (outcome in review.varied)
        parts += [f"{opening(count(len(outcome.cautions), 'warning'))}."] * bool(outcome.cautions)
        yield f"  {outcome.name}: {' '.join(parts)}"
    yield from (f"Not analysed: {analysis}. {why.splitlines()[0]}" for analysis, why in results.failures.items())


def notebook_html(results: Review) -> str:
    return summary_html(summary_lines(results), results.tables)
