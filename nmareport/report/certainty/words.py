"""The sentences on risk of bias, and on the concerns that CINeMA's rules suggest."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from nmareport.network.estimability import Pair
from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate
from nmareport.publish.sections import Caution
from nmareport.report.slopes.regressions import on_covariates, on_size, restricted
from nmareport.report.slopes.words import p_is
from nmareport.report.trials.reliance import baseline_effect, reliances
from nmareport.report.trials.words import in_model
from nmareport.report.view import View, pair_of, versus
from nmareport.results.evidence.certainty import (
    COHERENT_P,
    DOUBTFUL_P,
    CertaintyRow,
    DesignTestRow,
    Domain,
)
from nmareport.results.evidence.contributions import LEVEL_NAMES
from nmareport.results.evidence.direct import TrialEffectRow
from nmareport.sequences import grouped
from nmareport.words import agree, capitalised, count, every, join

DOMAINS: dict[Domain, str] = {
    "within-study-bias": "within-study bias",
    "indirectness": "indirectness",
    "imprecision": "imprecision",
    "heterogeneity": "heterogeneity",
    "incoherence": "incoherence",
}
# Without a threshold, the rules have no answer where direct and indirect evidence seem to differ.
UNGRADED = "possible, not graded"
# The rules count incoherence that cannot be tested as a major concern, even where no evidence is indirect.
_NO_LOOP, _NO_INDIRECT = "major, as it cannot be tested", "cannot be tested"
CONCERN_WORDS = ("none", _NO_INDIRECT, UNGRADED, "some", _NO_LOOP, "major")  # the gravest is last
MAIN_ROWS = 12  # the most comparisons whose concerns the main part lists; an appendix has any more
_MOST_NAMED = 3


class Rating(NamedTuple):
    """One domain of one comparison, in `CONCERN_WORDS`. `others` counts the priors that give each other concern."""

    concern: str
    others: dict[str, int]


@lru_cache(maxsize=4)
def ratings(view: View) -> dict[Pair, dict[Domain, Rating]]:
    """The suggested concerns of each key comparison, in the domains that were assessed. Incoherence always is."""
    baseline, main = view.run.consistency_baseline, view.main("cb")
    rows = grouped(view.rows(CertaintyRow), lambda row: (pair_of(row), row.domain))
    found: dict[Pair, dict[Domain, Rating]] = {pair: {} for pair in reliances(view)}
    has_test = any(test.df for test in view.rows(DesignTestRow))
    for pair, domain in product(found, DOMAINS):
        by_prior: dict[str, str] = {row.analysis: row.concern for row in rows.get((pair, domain), [])}
        if domain == "incoherence" and not has_test:
            found[pair][domain] = Rating(_NO_LOOP if len(view.treatments) > 2 else _NO_INDIRECT, {})
        elif domain == "incoherence" or baseline in by_prior:
            own, counts = by_prior.get(baseline, UNGRADED), Counter(by_prior.get(each, UNGRADED) for each in main)
            others = {each: counts[each] for each in CONCERN_WORDS if each != own and counts[each]}
            found[pair][domain] = Rating(own, others)
    return found


def assessed_domains(view: View) -> list[Domain]:
    return [each for each in DOMAINS if any(each in found for found in ratings(view).values())]


def rated_domains(view: View) -> list[Domain]:
    """The assessed domains to which the rules apply. Two treatments have no indirect evidence to be incoherent."""
    return [each for each in assessed_domains(view) if each != "incoherence" or len(view.treatments) > 2]


def with_incoherence(view: View, *found: str) -> list[Pair]:
    """The key comparisons that have one of those concerns about incoherence."""
    return [pair for pair, each in ratings(view).items() if each["incoherence"].concern in found]


def concerns(view: View, pair: Pair) -> str:
    """A table's cell, as in "Imprecision*: major; 2 other domains: none". Another prior changes what has a *."""
    if (found := ratings(view).get(pair)) is None:
        return ""
    names: dict[str, list[str]] = {concern: [] for concern in reversed(CONCERN_WORDS)}
    for domain, rating in found.items():
        names[rating.concern].append(DOMAINS[domain] + "*" * bool(rating.others))
    if len(plain := [name for name in names["none"] if not name.endswith("*")]) > 1:
        rest = count(len(plain), "domain" if len(plain) == sum(map(len, names.values())) else "other domain")
        names["none"] = [*(name for name in names["none"] if name not in plain), rest]
    return capitalised("; ".join(f"{', '.join(listed)}: {concern}" for concern, listed in names.items() if listed))


def changed_pairs(view: View) -> list[Pair]:
    """The key comparisons for which another prior suggests another concern."""
    return [pair for pair, found in ratings(view).items() if any(rating.others for rating in found.values())]


def not_assessed(view: View) -> list[str]:
    """What bears on the certainty of the results, and this run did not look at."""
    size, assessed, covariates = on_size(view), assessed_domains(view), on_covariates(view)
    transitivity = (
        f"transitivity apart from {join((f'“{each.name}”' for each in covariates), 2)}"
        if covariates
        else "transitivity"
    )
    lacking = {
        "risk of bias": not trials_by_risk(view),
        "indirectness": "indirectness" not in assessed,
        transitivity: len(view.network.treatments) > 2,
        "the influence of single trials": not view.run.has_evidence,
        "small-study effects": not (size and size.slopes()),
        "reporting bias": True,
        "the overall certainty": True,
    }
    return [name for name, is_lacking in lacking.items() if is_lacking]


def concerns_sentences(view: View, past: bool = False) -> Iterator[str]:
    """Counts the major concerns, and the comparisons whose concerns another prior changes."""
    found, assessed, ungraded = ratings(view), rated_domains(view), with_incoherence(view, UNGRADED)
    if not found:
        return
    every_rating = [rated for each in found.values() for rated in each.items()]
    majors = Counter(domain for domain, rating in every_rating if rating.concern in ("major", _NO_LOOP))
    keys = count(len(found), "key comparison").removeprefix("1 ")
    about = [
        f"{DOMAINS[domain]} for {majors[domain]}" if len(found) > 1 else DOMAINS[domain]
        for domain in assessed
        if majors[domain]
    ]
    rules = f"CINeMA’s rules{in_model(view)} {'suggested' if past else 'suggest'}"
    if about:
        yield f"{rules} major concerns about {join(about)}{f' of the {keys} assessed' * (len(found) > 1)}."
    elif graded := [DOMAINS[domain] for domain in assessed if domain != "incoherence" or not ungraded]:
        none = "no major concern" if any(rating.concern == "some" for _, rating in every_rating) else "no concern"
        yield f"{rules} {none} about {join(graded, word='or')} in the {keys} assessed."
    if ungraded:
        yield (
            f"For {join(map(versus, ungraded), _MOST_NAMED)}, direct and indirect evidence may differ "
            f"(p\u00a0<\u00a0{COHERENT_P:.2f}, with no adjustment for the number of comparisons), which CINeMA’s rules "
            "cannot grade without a clinical threshold."
        )
    if changed := changed_pairs(view):
        names = join(map(versus, changed), _MOST_NAMED)
        yield f"Another prior {'changed' if past else 'changes'} the concerns for {names}."
    elif len(view.main("cb")) > 1 and "imprecision" in assessed:
        yield f"The concerns {'were' if past else 'are'} the same under {every(len(view.main('cb')), 'prior')} on τ."


def design_sentence(view: View, past: bool = False) -> str:
    if not (tests := view.rows(DesignTestRow)):
        return ""
    if not tests[0].df:
        verb = "could not" if past else "cannot"
        if len(view.treatments) == 2:
            return f"Incoherence {verb} be tested, since two treatments give no indirect evidence."
        rated = "; the rules count a lack of that test as a major concern" * bool(ratings(view))
        return f"The network’s incoherence {verb} be tested, for want of a loop of independent trials{rated}."
    q, df, p, _ = tests[0]
    return (
        f"The design-by-treatment test of incoherence {'gave' if past else 'gives'} "
        f"Q\u00a0=\u00a0{numbers.fixed(q, 1)} on {count(df, 'degree')} of freedom "
        f"({p_is(p, (DOUBTFUL_P, COHERENT_P))})."
    )


def trials_by_risk(view: View) -> dict[str, list[str]]:
    """The trials at each level of risk of bias. It is empty unless that was given and analysed."""
    judgement = view.network.risk_of_bias
    if not (judgement and view.run.has_evidence):
        return {}
    return {
        name: [study for study in view.network.studies if judgement.levels[study] == level]
        for level, name in enumerate(LEVEL_NAMES, 1)
    }


def without_high_risk(view: View, analysis: str, pair: Pair) -> Estimate:
    column = view.network.risk_of_bias.name if view.network.risk_of_bias else ""
    return restricted(view).get(("high-risk", column, analysis, pair), Estimate())


def bias_changes(view: View) -> dict[str, list[Pair]]:
    """The key comparisons whose result changes without the trials at high risk of bias, by what becomes of them."""

    def change(pair: Pair) -> str:
        before, after = baseline_effect(view, pair), without_high_risk(view, view.run.consistency_baseline, pair)
        if not after.defined:
            return "unestimated"
        if before.excludes_zero and after.excludes_zero:
            return "reversed" if before.median * after.median < 0 else ""
        return "lost" if before.excludes_zero else "gained" if after.excludes_zero else ""

    return grouped(reliances(view), change) if trials_by_risk(view).get("high") else {}


def bias_sentences(view: View, past: bool = False) -> Iterator[str]:
    if not (trials := trials_by_risk(view)):
        return
    low, moderate, high = (count(len(each), "trial") for each in trials.values())
    verb = "was" if past else "is"
    yield f"The risk of bias {verb} low in {low}, moderate or unclear in {moderate}, and high in {high}."
    if not (changes := bias_changes(view)):
        return
    phrases = {
        "reversed": f"the difference {verb} reversed for",
        "lost": f"the difference {verb} no longer clear for",
        "gained": f"a clear difference {'appeared' if past else 'appears'} for",
        "unestimated": f"there {verb} no estimate for",
    }
    found = [
        f"{phrase} {join(map(versus, changes[key]), _MOST_NAMED)}" for key, phrase in phrases.items() if key in changes
    ]
    same = f"no key comparison {'gained or lost' if past else 'gains or loses'} a clear difference"
    left_out = agree(len(trials["high"]), "trial", "trials")
    yield f"Without the {left_out} at high risk{in_model(view)}, {'; '.join(found) or same}."


def cautions(view: View) -> list[Caution]:
    found, changes = [], bias_changes(view)
    undone = {pair for key in ("reversed", "lost", "unestimated") for pair in changes.get(key, [])}
    if pairs := [pair for pair in view.key_pairs if pair in undone and baseline_effect(view, pair).excludes_zero]:
        found.append(
            Caution(
                f"The clear {agree(len(pairs), 'difference', 'differences')} for {join(map(versus, pairs), 2)} "
                f"{agree(len(pairs), 'needs', 'need')} the trials at high risk of bias.",
                "That can mean bias, or only that the other trials are too few.",
                "Report the estimates without those trials, and consider rating down for risk of bias.",
                "table-without-high-risk",
            )
        )
    if changed := changed_pairs(view):
        domains = {domain for pair in changed for domain, rating in ratings(view)[pair].items() if rating.others}
        found.append(
            Caution(
                f"The prior changes the suggested concerns about certainty for {join(map(versus, changed), 2)}.",
                f"It changes those about {join(name for domain, name in DOMAINS.items() if domain in domains)}.",
                "Before you rate the certainty, see whether the rating would be the same under the other priors.",
                "table-all-concerns" if len(ratings(view)) > MAIN_ROWS else "table-concerns",
            )
        )
    return found


def methods(view: View, cite: Callable[[str], str]) -> list[str]:
    """The paper's sentences. Every run gives as many, so that a review can say once what its outcomes share."""
    assessed = rated_domains(view)
    repeated = "we repeated the analysis without the trials at high risk of bias." * bool(bias_changes(view))
    rules = weights = design = ""
    if assessed:
        within = f", taking effects between {range_words(view)} to be unimportant" if view.clinical_thresholds else ""
        priors = f", under each prior on τ{' but the extreme one' * bool(view.stress_tests('cb'))}"
        rules = (
            f"we applied the rules of CINeMA {cite('nikolakopoulou2020')} for "
            f"{join(DOMAINS[each] for each in assessed)} to the key comparisons"
            f"{priors * (len(view.main('cb')) > 1)}{within}."
        )
    if {"within-study-bias", "indirectness"} & set(assessed):
        source = cite("papakonstantinou2018")
        weights = (
            f"for those rules, each trial’s judgements were weighted by its contribution to the estimate {source}."
        )
    if any(test.df for test in view.rows(DesignTestRow)):
        corrected = any(row.corrected for row in view.rows(TrialEffectRow))
        design = (
            f"we tested the whole network for incoherence with the design-by-treatment test {cite('higgins2012')}"
            f"{', for which zero cells had a continuity correction of 0.5' * corrected}."
        )
    return [repeated, rules, weights, design]


def results(view: View) -> list[str]:
    return [*bias_sentences(view, past=True), *concerns_sentences(view, past=True), design_sentence(view, past=True)]


def range_words(view: View) -> str:
    """The range of unimportant effects, which the first clinical threshold gives."""
    return f"{view.notation.threshold(view.clinical_thresholds[0])} {view.unit}".rstrip()
