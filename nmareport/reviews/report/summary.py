"""Page one: the review's answer, a row for each outcome, and what to do."""

from collections.abc import Callable, Iterator
from typing import Literal

from nmareport.publish.tables import Cell, Column, Table, make_table
from nmareport.report.cells import Cells
from nmareport.report.consistency.words import may_be_inconsistent
from nmareport.report.network.content import size_words
from nmareport.report.priors.words import dropped_priors
from nmareport.report.section import Caution
from nmareport.report.sensitivity.grades import ALARMING, calls_made, finding_words, grade, graded
from nmareport.report.sensitivity.words import RATING_DOWN
from nmareport.report.summary.actions import cautions
from nmareport.report.summary.headline import ASSUMPTION, Headline, headline
from nmareport.report.view import View
from nmareport.reviews.report.changes import DIFFERING, changed_pairs
from nmareport.reviews.report.view import OutcomeView, ReviewView
from nmareport.reviews.results import Review
from nmareport.sequences import grouped
from nmareport.words import agree, capitalised, count, join

_MOST_NAMED = 4
_ROWS_FOR_A_WARNING, _ROWS_FOR_A_NAME = 6, 3  # of those that page one is offered


def _is_material(outcome: OutcomeView) -> bool:
    return headline(outcome.view).tone != "failed" and bool(graded(outcome.view, outcome.view.lead, *ALARMING))


def _is_unjudged(outcome: OutcomeView) -> bool:
    view = outcome.view
    complete = len(view.analyses(view.lead)) == len(view.matrix(view.lead)) and len(view.main(view.lead)) > 1
    return not (_is_material(outcome) or (complete and view.estimable))


def _is_borderline(outcome: OutcomeView) -> bool:
    return bool(graded(outcome.view, outcome.view.lead, "marginal"))


def _has_doubtful_data(outcome: OutcomeView) -> bool:
    return any(note.kind == "warning" for note in outcome.view.network.notes)


def _is_inconsistent(outcome: OutcomeView) -> bool:
    return may_be_inconsistent(outcome.view)


def _has_failed_fit(outcome: OutcomeView) -> bool:
    views = (outcome.view, *outcome.variants.values())
    return any(fit.status == "failed" for view in views for fit in view.fits.values())


def _is_reversed(outcome: OutcomeView) -> bool:
    return bool(changed_pairs(outcome, "reversed"))


def _is_changed(outcome: OutcomeView) -> bool:
    return bool(changed_pairs(outcome, *DIFFERING))


def _those(review: ReviewView, test: Callable[[OutcomeView], bool]) -> list[str]:
    return [outcome.name for outcome in review.outcomes if test(outcome)]


def _named(names: list[str]) -> str:
    return join(names) if len(names) <= _MOST_NAMED else count(len(names), "outcome")


def review_headline(review: ReviewView) -> Headline:
    """It alarms where an outcome's own does, for a failure, and for a variant that reverses a conclusion."""
    material, unjudged = len(_those(review, _is_material)), len(_those(review, _is_unjudged))
    judged = len(review.outcomes) - unjudged
    whole = count(judged, "outcome") + " checked" * bool(unjudged or review.failed_outcomes)
    if not judged:
        answer = "The check is incomplete for every outcome"
    elif material:
        some = f"{material:,} of {whole}" if judged > 1 else f"the {whole.removeprefix('1 ')}"
        answer = f"For {some}, a conclusion depends materially on {ASSUMPTION}"
    else:
        where = f"Across the {whole}" if judged > 1 else f"For the {whole.removeprefix('1 ')}"
        answer = f"{where}, no conclusion depends materially on {ASSUMPTION}"
    # The box has the others, so that the headline stays short.
    reservations = list(_reservations(review))
    tone: Literal["calm", "caution", "failed"] = "caution" if material or reservations or not judged else "calm"
    if review.failed_outcomes or any(headline(outcome.view).tone == "failed" for outcome in review.outcomes):
        tone = "failed"
    return Headline(tone, f"{answer}{'; ' if material else ', but '}{reservations[0]}" if reservations else answer)


def _reservations(review: ReviewView) -> Iterator[str]:
    """The gravest first."""
    if review.failed_outcomes:
        yield f"{count(len(review.failed_outcomes), 'outcome')} could not be analysed"
    unjudged = _those(review, _is_unjudged)
    for words, names in (
        ("the check is incomplete for", unjudged if len(unjudged) < len(review.outcomes) else []),
        ("a variant reverses a conclusion for", _those(review, _is_reversed)),
        ("direct and indirect evidence may disagree for", _those(review, _is_inconsistent)),
        ("a variant could not be analysed for", _those(review, lambda outcome: bool(outcome.failures))),
        ("some analyses did not converge for", _those(review, _has_failed_fit)),
    ):
        if names:
            yield f"{words} {count(len(names), 'outcome') if len(names) > 1 else names[0]}"


def box_sentences(review: ReviewView) -> Iterator[str]:
    fewer = _those(review, lambda outcome: bool(dropped_priors(outcome.view)))
    dropped = {dropped_priors(outcome.view) for outcome in review.outcomes} - {""}
    whose = f"for {_named(fewer)}, " * (len(fewer) < len(review.outcomes))
    which = f"; {whose}{dropped.pop() if len(dropped) == 1 else 'built-in priors were left out, as the methods list'}"
    yield (
        "Each outcome’s model needs an assumption, or “prior”, about how much the trials truly differ. "
        f"This report checks whether other priors give other conclusions{which if fewer else ''}."
    )
    if others := list(_reservations(review))[1:]:
        yield f"Also, {join(others)}."
    if compared := [each for each in review.varied if changed_pairs(each, *DIFFERING, "too-close", "none")]:
        changed = sum(map(_is_changed, compared))
        outcomes = f"{changed:,} of {len(compared):,} outcomes" if len(compared) > 1 else compared[0].name
        clear = "clear " * any(changed_pairs(each, "too-close") for each in compared)
        result = (
            f"changes a key conclusion for {outcomes}" if changed else f"makes no {clear}change to a key conclusion"
        )
        where = "Where it was done, repeating" if len(compared) < len(review.outcomes) else "Repeating"
        yield f"{where} the analysis on other trials or with other options (the “variants”) {result}."


def outcomes_table(review: ReviewView, rows: int | None) -> Table:
    """The fewer `rows` that page one has room for, the fewer treatments and warnings it spells out."""
    by_name = {outcome.name: outcome for outcome in review.outcomes}
    most_warnings, most_names = (rows // _ROWS_FOR_A_WARNING, rows // _ROWS_FOR_A_NAME) if rows else (None, None)

    def cells(name: str) -> Cells:
        if name not in by_name:
            why = Cell("", see=[("failures", "Why")])
            return [name, "", Cell("Not analysed", tone="failed"), *[""] * bool(review.varied), why]
        outcome = by_name[name]
        size = ", ".join(words.replace(" ", "\u00a0") for words in size_words(outcome.view)[:3])
        return [
            Cell(name, below=size, link=f"#{outcome.anchor}"),
            _clear_differences(outcome.view, most_names),
            Cell(_answer(outcome.view), tone=headline(outcome.view).tone),
            *([_variants_cell(outcome)] if review.varied else []),
            _warnings_cell(outcome, most_warnings),
        ]

    headings = ["What holds", "Answer", *["Variants"] * bool(review.varied), "Warnings"]
    columns = [Column("Outcome", "name"), *(Column(heading, "text") for heading in headings)]
    return make_table(columns, (cells(entry.name) for entry in review.review.protocol.outcomes), print_rows=1000)


def _answer(view: View) -> str:
    """Its own report's headline, in the shorter words that the box has explained."""
    return headline(view).text.replace(ASSUMPTION, "the prior")


def _clear_differences(view: View, most_names: int | None) -> Cell:
    """The key comparisons that show a difference under every main prior, and not narrowly."""
    main, null = view.main(view.lead), view.scale.null
    if headline(view).tone == "failed" or len(main) < 2 or len(view.analyses(view.lead)) < len(view.matrix(view.lead)):
        return Cell("Not checked", tone="quiet")
    steady = (pair for pair in view.run.key_pairs if grade(view, view.lead, pair) in ("robust", "stress-only"))
    sentences = []
    for (call, comparator), pairs in grouped(
        steady, lambda pair: (calls_made(view, main, pair, null)[0], pair[1])
    ).items():
        if call == "spanning":
            continue
        finding = finding_words(view, call, null)
        if view.scale.better:
            finding = "better" if (call == "below") == (view.scale.better == "less") else "worse"
        names = join((pair[0] for pair in pairs), most_names)
        sentences.append(f"{capitalised(finding)} than {comparator}: {names}.")
    return Cell(" ".join(sentences)) if sentences else Cell("No firm difference", tone="quiet")


def _variants_cell(outcome: OutcomeView) -> Cell:
    if not outcome.is_varied:
        return Cell("None run", tone="quiet")
    changed, words = len(changed_pairs(outcome, *DIFFERING)), "No result to compare"
    if changed:
        words = f"{count(changed, 'key conclusion')} {agree(changed, 'changes', 'change')}"
    elif changed_pairs(outcome, "too-close", "none"):
        words = "No clear change" if changed_pairs(outcome, "too-close") else "No change"
    lost = set().union(*outcome.lost.values())
    below = [f"{count(len(lost), 'treatment')} lost"] * bool(lost)
    below += [f"{count(len(outcome.unchanged), 'variant')} left nothing out"] * bool(outcome.unchanged)
    below += [f"{count(len(outcome.failures), 'variant')} failed"] * bool(outcome.failures)
    return Cell(words, below="; ".join(below), tone="caution" if _is_reversed(outcome) or outcome.failures else "")


def _warnings_cell(outcome: OutcomeView, most: int | None) -> Cell:
    titles = [caution.title for caution in cautions(outcome.view)]
    if not titles:
        return Cell("None", tone="quiet")
    shown = titles[:most]
    more = len(titles) - len(shown)
    link = "Details" if not more else f"{more:,} more" if shown else count(more, "warning")
    return Cell(" ".join(shown), see=[(outcome.anchor, link)])


def actions(review: ReviewView) -> Iterator[Caution]:
    """For the review as a whole. Each outcome's section has its own."""
    if failed := [*review.failed_outcomes, *map(str, review.failed_variants)]:
        advice = "Mend the cause and run the review again, or say in the paper what is missing."
        yield Caution(f"There is no result for {join(failed, _MOST_NAMED)}.", "", advice, "failures")
    for test, title, advice, section in (
        (_has_failed_fit, "Some analyses did not converge for", "Say so, and quote none of them.", "outcomes"),
        (_has_doubtful_data, "Check the data for", "Something in the file looks doubtful.", "outcomes"),
        (_is_unjudged, "The check is incomplete for", "Do not call those results robust.", "outcomes"),
        (
            _is_inconsistent,
            "Direct and indirect evidence may disagree for",
            f"Check the trials concerned, and {RATING_DOWN.format('incoherence')}.",
            "outcomes",
        ),
        (
            _is_material,
            "A conclusion depends on the prior for",
            f"Quote the least favourable interval beside its estimate, and {RATING_DOWN.format('imprecision')}.",
            "findings",
        ),
        (
            _is_borderline,
            "A result is borderline for",
            "Report the range of its probability, and rest no claim on an interval that only just clears the line.",
            "outcomes",
        ),
        (
            _is_changed,
            "A variant changes a key conclusion for",
            "Report both results. Where fewer trials only widen the interval, say so: that is no evidence of bias.",
            "variants",
        ),
    ):
        if names := _those(review, test):
            yield Caution(f"{title} {_named(names)}.", "", advice, section)


def headline_of(results: Review) -> str:
    return review_headline(ReviewView(results)).text


def notebook_html(results: Review) -> str:
    return results.tables["outcomes"].to_html()


def summary_lines(results: Review) -> Iterator[str]:
    """For the terminal. Names are as typed: print the lines without markup."""
    review = ReviewView(results)
    yield f"{review_headline(review).text}."
    for outcome in review.outcomes:
        parts = [f"{_answer(outcome.view)}."]
        parts += [f"Variants: {_variants_cell(outcome).text.lower()}."] * bool(outcome.variants)
        if warnings := cautions(outcome.view):
            parts.append(f"{count(len(warnings), 'warning')}.")
        yield f"  {outcome.name}: {' '.join(parts)}"
    yield from (f"Not analysed: {analysis}. {why.splitlines()[0]}" for analysis, why in results.failures.items())
