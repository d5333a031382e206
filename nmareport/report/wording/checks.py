"""Convergence, consistency and what was left out, in words."""

from nmareport.report.document import numbers
from nmareport.report.view import View
from nmareport.report.wording.caution import Caution
from nmareport.report.wording.grammar import agree, count, every, join, sentence
from nmareport.report.wording.zero_cells import uninformative_studies

DIC_MARGIN = 5


def failure_cautions(view: View) -> list[Caution]:
    cautions = []
    for status, verbs in (("failed", ("did not converge",) * 2), ("skipped", ("was skipped", "were skipped"))):
        lost = [fit for fit in view.fits.values() if fit.status == status]
        lost.sort(key=lambda fit: fit.analysis != view.run.primary)
        if not lost:
            continue
        facts = f"No result rests on {join((fit.label for fit in lost), limit=3)}."
        if len(reasons := {fit.reason for fit in lost}) == 1 and all(reasons):
            facts = f"{facts[:-1]}: {sentence(_lowered(lost[0].reason))}"
        if any(fit.role == "matrix" for fit in lost):
            facts += " No comparison of that model can be called robust."
        cautions.append(
            Caution(f"{count(len(lost), 'analysis')} {agree(len(lost), *verbs)}.", facts, section="convergence")
        )
    return cautions


def _lowered(text: str) -> str:
    first_word = text.split(" ")[0]
    return (
        text[0].lower() + text[1:] if first_word.isalpha() and first_word.istitle() and first_word != "Stan" else text
    )


def convergence(view: View) -> str:
    good = [fit for fit in view.fits.values() if fit.converged]
    if not good:
        return "No analysis converged."
    if len(good) == len(view.fits):
        which = every(len(good), "analysis")
        roles = [fit.role for fit in good]
        extra = len(good) - roles.count("matrix")
        parts = f" ({count(len(good) - extra, 'prior')} and {count(extra, 'check')})" if extra else ""
        opening = f"{which[0].upper()}{which[1:]}{parts} converged"
    else:
        opening = f"Only {len(good)} of {len(view.fits)} analyses converged"
    rhat = max(fit.rhat for fit in good)
    size = min(min(fit.ess_bulk, fit.ess_tail) for fit in good)
    return f"{opening}: largest R-hat {numbers.fixed(rhat, 3)}, smallest effective sample size {numbers.whole(size)}."


def left_out(view: View) -> str:
    """What of the file did not reach a model as it stood, short enough for page one."""
    notes = [note.message for note in view.network.notes if note.kind in ("left-out", "merged")]
    shown = notes if sum(map(len, notes)) <= 260 else [note for note in notes[:1] if len(note) <= 260]
    parts = [*map(sentence, shown)]
    if hidden := len(notes) - len(shown):
        noun = "further note" if shown else "note"
        parts.append(
            f"{count(hidden, noun)} on data left out or merged {agree(hidden, 'is', 'are')} in the Network section."
        )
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


def _gap(gain: float) -> str:
    """Cut, not rounded, so that 4.96 never reads as the margin of 5."""
    size = int(abs(gain) * 10) / 10
    return f"{size:.1f} {'lower than' if gain > 0 else 'higher than'}" if size else "the same as"


def consistency(view: View) -> str:
    if view.run.closed_loops == 0:
        return "The network has no closed loop formed by more than one study, so consistency cannot be checked."
    gain = dic_gain(view, "cb-ume")
    if gain is None:
        fitted = "cb-ume" in view.fits
        cause = "a fit that the check needs failed" if fitted else "the check was not run"
        return f"Consistency was not checked: {cause}."
    fact = f"The unrelated-mean-effects model’s DIC is {_gap(gain)} the consistency model’s"
    if gain >= DIC_MARGIN:
        return f"{fact}, which suggests that direct and indirect evidence disagree."
    return f"{fact}, so this global check does not point to inconsistency."


def inconsistency_caution(view: View) -> Caution | None:
    gain = dic_gain(view, "cb-ume")
    if gain is None or gain < DIC_MARGIN:
        return None
    advice = "Look at the studies furthest below the line for errors or effect modifiers before using any estimate."
    return Caution("The network may be inconsistent.", consistency(view), advice, "fit")


def common_effect(view: View) -> str:
    gain = dic_gain(view, "cb-common")
    if gain is None:
        return ""
    reading = "so DIC does not tell the two apart"
    if abs(gain) >= DIC_MARGIN:
        reading = "so the data do not call for heterogeneity" if gain > 0 else "so the data call for heterogeneity"
    return f"The common-effect model’s DIC is {_gap(gain)} the random-effects model’s, {reading}."
