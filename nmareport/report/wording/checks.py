"""Convergence, consistency and what was left out, in words."""

from nmareport.priors.matrix import FLAT_TAU, NARROW_FLAT_TAU
from nmareport.publish import numbers
from nmareport.report.view import MODELS, View
from nmareport.report.wording.caution import Caution
from nmareport.report.wording.zero_cells import uninformative_studies
from nmareport.words import agree, capitalised, count, every, join, opening, sentence

DIC_MARGIN, _STRICTER_DIC_MARGIN = 5, 3


def failure_cautions(view: View) -> list[Caution]:
    cautions = []
    for status, verbs in (("failed", ("did not converge",) * 2), ("skipped", ("was skipped", "were skipped"))):
        lost = [fit for fit in view.fits.values() if fit.status == status]
        lost.sort(key=lambda fit: fit.analysis != view.run.primary)
        if not lost:
            continue
        facts = f"There is no result under {join((fit.label for fit in lost), limit=3)}"
        if len(reasons := {fit.reason for fit in lost}) == 1 and all(reasons):
            facts += f": {lost[0].reason}"
        facts = sentence(facts)
        models = dict.fromkeys(MODELS[fit.family] for fit in lost if fit.role == "matrix")
        if models and view.estimable:
            facts += f" No {join(models, word='or')} comparison can be called robust."
        if status == "failed" and any(fit.analysis in (FLAT_TAU, NARROW_FLAT_TAU) for fit in lost):
            facts += " A finding about τ that needs a flat prior to compare with may be missing."
        title = opening(f"{count(len(lost), 'analysis')} {agree(len(lost), *verbs)}.")
        cautions.append(Caution(title, facts, section="convergence"))
    return cautions


def convergence(view: View) -> str:
    good = [fit for fit in view.fits.values() if fit.converged]
    run = sum(fit.status != "skipped" for fit in view.fits.values())
    if not good:
        return "No analysis converged." if run else "No analysis could be run."
    if len(good) == len(view.fits):
        checks = sum(fit.role != "matrix" for fit in good)
        parts = f" ({count(len(good) - checks, 'prior')} and {count(checks, 'check')})" if checks else ""
        which = f"{capitalised(every(run, 'analysis'))}{parts} converged:"
    elif len(good) == run:
        which = f"{capitalised(every(run, 'analysis'))} that {agree(run, 'was', 'were')} run converged:"
    else:
        which = f"Only {len(good)} of {run} analyses converged; {agree(len(good), 'in it', 'among them')},"
    rhat = numbers.fixed(max(fit.rhat for fit in good), 3)
    size = numbers.whole(min(min(fit.ess_bulk, fit.ess_tail) for fit in good))
    return f"{which} largest R-hat {rhat}, smallest effective sample size {size}."


def left_out(view: View) -> str:
    """What of the file did not reach a model as it stood, short enough for page one."""
    notes = [note.message for note in view.network.notes if note.kind in ("left-out", "merged")]
    shown = notes if sum(map(len, notes)) <= 260 else [note for note in notes[:1] if len(note) <= 260]
    parts = [*map(sentence, shown)]
    if hidden := len(notes) - len(shown):
        noun = "further note" if shown else "note"
        parts.append(f"The Network section has {count(hidden, noun)} on data left out or merged.")
    return " ".join(filter(None, [*parts, uninformative_studies(view)])) or "No data were left out."


def data_caution(view: View) -> Caution | None:
    warnings = [sentence(note.message) for note in view.network.notes if note.kind == "warning"]
    if not warnings:
        return None
    more = f" The Network section has {count(len(warnings) - 1, 'more warning')}." if len(warnings) > 1 else ""
    return Caution("Check the data.", warnings[0] + more, section="network")


def dic_gain(view: View, check: str) -> float | None:
    """By how much the check's DIC is lower than that of the analysis it is set beside."""
    baseline = view.run.consistency_baseline
    if not (view.converged(check) and view.converged(baseline)):
        return None
    return view.fits[baseline].dic - view.fits[check].dic


def dic_difference(gap: float) -> str:
    """To one decimal, unless 4.96 would then read as the margin of 5."""
    near_margin = DIC_MARGIN - 0.05 <= gap < DIC_MARGIN
    return numbers.fixed(min(gap, DIC_MARGIN - 0.01), 2) if near_margin else numbers.fixed(gap, 1)


def _gap(gain: float) -> str:
    size = dic_difference(abs(gain))
    return f"{size} {'lower' if gain > 0 else 'higher'} than" if float(size) else "the same as"


def consistency(view: View) -> str:
    if view.run.consistency_constraints == 0:
        across = " across studies" if any(len(arms) > 2 for arms in view.network.studies.values()) else ""
        estimable = " among its estimable comparisons" if len(view.estimable) < len(view.comparisons) else ""
        return f"The network has no closed loop{across}{estimable}, so consistency cannot be checked."
    gain = dic_gain(view, "cb-ume")
    if gain is None:
        fitted = "cb-ume" in view.fits
        cause = "a fit that the check needs failed" if fitted else "the check was not run"
        return f"Consistency was not checked: {cause}."
    fact = f"The unrelated-mean-effects model’s DIC is {_gap(gain)} the consistency model’s"
    if gain >= DIC_MARGIN:
        return f"{fact}, which suggests that direct and indirect evidence disagree."
    if gain >= _STRICTER_DIC_MARGIN:
        return f"{fact}. That is short of this report’s margin of 5, but some take 3 as a sign of inconsistency."
    return f"{fact}, so this global check does not point to inconsistency."


def inconsistency_caution(view: View) -> Caution | None:
    gain = dic_gain(view, "cb-ume")
    if gain is None or gain < DIC_MARGIN:
        return None
    advice = "Before using any estimate, look for errors or effect modifiers in the studies that form the loops."
    return Caution("The network may be inconsistent.", consistency(view), advice, "fit")


def common_effect(view: View) -> str:
    gain = dic_gain(view, "cb-common")
    if gain is None:
        return ""
    reading = "so DIC does not tell the two apart"
    if abs(gain) >= DIC_MARGIN:
        reading = "so the data do not call for heterogeneity" if gain > 0 else "so the data call for heterogeneity"
    return f"The common-effect model’s DIC is {_gap(gain)} the random-effects model’s, {reading}."
