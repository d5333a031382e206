"""The sentences on small trials and on covariates."""

import math
from collections.abc import Callable, Iterator

from nmareport.publish import numbers
from nmareport.publish.numbers import Estimate, Format
from nmareport.publish.sections import Caution
from nmareport.report.slopes.regressions import Regression, on_covariates, on_size
from nmareport.report.trials.words import in_model
from nmareport.report.view import View, estimate_of
from nmareport.results.calls import Side
from nmareport.results.evidence.regression import FLAG_LEVEL, LEAST_TRIALS
from nmareport.words import agree, count, join, plural

NO_PROOF = "A link with size is not proof of publication bias, and the lack of one does not rule such bias out."


def p_is(p: float, lines: tuple[float, ...] = (FLAG_LEVEL,)) -> str:
    """As in "p = 0.03" or "p < 0.001"."""
    written = numbers.p_value(p, lines=lines)
    return f"p\u00a0<\u00a0{written[1:]}" if written.startswith("<") else f"p\u00a0=\u00a0{written}"


def small_trials(view: View, past: bool = False) -> str:
    """What the regression on the trials' size found. It is empty if there was none."""
    if not ((size := on_size(view)) and size.slopes()):
        return ""
    reference, smaller = view.run.reference_treatment, "smaller" if size.row.kind == "size" else "less precise"
    if not size.row.flagged:
        return (
            f"There {'was' if past else 'is'} no clear sign that the effects against {reference} differ in the "
            f"{smaller} trials ({_evidence(size)})."
        )
    side: Side = "below" if size.slopes()[0].median < 0 else "above"
    others = [name for name in view.treatments if name != reference]
    who, verb = (others[0], "looks") if len(others) == 1 else ("the other treatments", "look")
    merit = view.merit(side)
    return (
        f"Against {reference}, the {smaller} trials {'found' if past else 'find'} "
        f"{'lower' if side == 'below' else 'higher'} {plural(view.scale.name)} than the rest ({_evidence(size)})"
        + (f", so that {who} {'looked' if past else verb} {merit} in them." if merit else ".")
    )


def why_untested(view: View, past: bool = False) -> str:
    """Says why there is no regression on the trials' size. It is empty if there is one."""
    if not (size := on_size(view)) or size.slopes():
        return ""
    reference = view.run.reference_treatment
    if size.row.status == "not-tested":
        return (
            f"Small trials were not compared with large ones, because fewer than {LEAST_TRIALS} trials "
            f"{'gave' if past else 'give'} a comparison with {reference}."
        )
    return f"The effect of a trial’s size {'could not' if past else 'cannot'} be estimated from these trials."


def covariate_sentences(view: View, found: Regression, past: bool = False) -> Iterator[str]:
    """What the regression on one covariate found, and what limits it."""
    row, name, slopes = found.row, f"“{found.name}”", found.slopes()
    effects = f"effects against {view.run.reference_treatment}"
    if not slopes:
        yield (
            f"No slope {'could' if past else 'can'} be estimated for {name}. That takes several trials that compare "
            f"one treatment with {view.run.reference_treatment}, and that differ in it."
        )
    elif row.kind == "category":
        differ = ("differed" if past else "differ") if row.flagged else f"{'did' if past else 'do'} not clearly differ"
        yield f"The {effects} {differ} between the categories of {name} ({_evidence(found)})."
    else:
        verb = ("changed" if past else "change") if row.flagged else f"{'did' if past else 'do'} not clearly change"
        slope = numbers.with_interval(estimate_of(slopes[0]), slope_format(view, estimate_of(slopes[0])), "95% CrI")
        how = ("was multiplied", "is multiplied") if view.scale.is_ratio else ("changed", "changes")
        yield (
            f"The {effects} {verb} with {name} ({_evidence(found)}): for each unit more, the {view.scale.name} "
            f"{how[0] if past else how[1]} by {slope}."
        )
    if slopes and row.status == "few-trials":
        yield f"That {'came' if past else 'comes'} from only {count(row.informing, 'trial')}, too few to be reliable."
    if lacking := found.lacking:
        verb = "had" if past else agree(len(lacking), "has", "have")
        left = f", and {agree(len(lacking), 'was', 'were')} left out of this analysis" if slopes else ""
        yield f"{join(lacking, 3 if past else 8)} {verb} no value of {name}{left}."


def slope_format(view: View, slope: Estimate) -> Format:
    """A slope for one unit can be very small, so it has as many decimals as its interval needs."""
    decimals = max(2, 1 - math.floor(math.log10(slope.width))) if 0 < slope.width < math.inf else 2

    def form(value: float) -> str:
        natural = view.scale.natural(value)
        if view.scale.is_ratio and decimals == 2:
            return numbers.positive(natural, lines=[view.scale.null])
        return numbers.fixed(natural, decimals, lines=[view.scale.null])

    return form


def cautions(view: View) -> list[Caution]:
    found, reference = [], view.run.reference_treatment
    if (size := on_size(view)) and size.row.flagged:
        advice = (
            "Look for a cause, such as unpublished trials or a higher risk of bias in the small ones, and weigh it "
            "when you judge reporting bias."
        )
        # Page one has a line of its own for this.
        found.append(Caution("Small and large trials find different effects.", NO_PROOF, advice, "slopes", minor=True))
    if names := [f"“{each.name}”" for each in on_covariates(view) if each.row.flagged]:
        facts = (
            "This compares trials, not patients, so it does not show a cause. If the trials of different comparisons "
            "differ in this way, indirect evidence can mislead."
        )
        advice = (
            "Say whether the analysis was planned, and look at the spread over the comparisons to judge transitivity."
        )
        found.append(
            Caution(f"The effects against {reference} vary with {join(names, 3)}.", facts, advice, "table-slopes")
        )
    return found


def methods(view: View, cite: Callable[[str], str]) -> list[str]:
    """The paper's sentences. Every run gives as many, so that a review can say once what its outcomes share."""
    size, names = on_size(view), [f"“{each.name}”" for each in on_covariates(view)]
    shared = f"one slope shared by all treatments against {view.run.reference_treatment}"
    small = covariates = ""
    if size and size.slopes():
        on = "the inverse square root of their size" if size.row.kind == "size" else "their standard errors"
        small = (
            f"we looked for small-study effects by regressing the trials’ effects on {on}, with {shared}, and with a "
            f"comparison-adjusted funnel plot {cite('chaimani2012')}."
        )
    if names:
        covariates = (
            f"we fitted a network meta-regression on {join(names)}{', one at a time' * (len(names) > 1)}, with "
            f"{shared} {cite('dias2013b')}, under every prior on τ."
        )
    return [small, covariates]


def results(view: View) -> list[str]:
    sentences = [small_trials(view, past=True), why_untested(view, past=True)]
    return [
        *sentences,
        *(each for found in on_covariates(view) for each in covariate_sentences(view, found, past=True)),
    ]


def _evidence(found: Regression) -> str:
    """The p-value, and for a single slope under how many priors it is significant, if they disagree about that."""
    view = found.view
    tests = [slopes[0].p < FLAG_LEVEL for analysis in view.main("cb") if len(slopes := found.slopes(analysis)) == 1]
    across = (
        f"; below {FLAG_LEVEL} under {view.of_priors(sum(tests), 'cb')}" if set(tests) - {found.row.flagged} else ""
    )
    return f"{p_is(found.row.p)}{in_model(view)}{across}"
