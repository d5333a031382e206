"""Whether the analyses gave a result, in words."""

from nmareport.priors.matrix import FLAT_TAU, NARROW_FLAT_TAU
from nmareport.publish.sections import Caution
from nmareport.report.view import View
from nmareport.words import agree, capitalised, count, every, join, opening, sentence

_VERBS = {"failed": ("did not converge", "did not converge"), "skipped": ("was skipped", "were skipped")}


def failure_cautions(view: View) -> list[Caution]:
    cautions = []
    for status, verbs in _VERBS.items():
        lost = [fit for fit in view.fits.values() if fit.status == status]
        if not lost:
            continue
        lost.sort(key=lambda fit: fit.analysis != view.run.primary)
        leading = any(fit in view.matrix(view.lead) for fit in lost) and bool(view.estimable)
        advice = f"Say that there is no result under {join((fit.label for fit in lost), limit=3)}"
        advice += ", and do not say that a result held under every prior." if leading else "."
        reasons = [sentence(capitalised(reason)) for reason in dict.fromkeys(fit.reason for fit in lost) if reason]
        if status == "failed" and any(fit.analysis in (FLAT_TAU, NARROW_FLAT_TAU) for fit in lost):
            reasons.append("A finding about τ that needs a flat prior to compare with may be missing.")
        title = opening(f"{count(len(lost), 'analysis')} {agree(len(lost), *verbs)}.")
        cautions.append(
            Caution(title, " ".join(reasons), advice, "table-convergence", status == "skipped" and not leading)
        )
    return cautions


def convergence_summary(view: View) -> str:
    fits = view.fits.values()
    good, run = sum(fit.converged for fit in fits), sum(fit.status != "skipped" for fit in fits)
    skipped = f" {opening(count(len(fits) - run, 'other'))} could not be run." if 0 < run < len(fits) else ""
    if not good:
        return "No analysis gave a result."
    if good < run:
        return f"Only {good} of {run} analyses, counting the checks, gave a result.{skipped}"
    if view.run.exact:
        return f"The estimates are exact: they needed no simulation.{skipped}"
    return f"The simulation converged in {every(run, 'analysis')}, counting every model and check.{skipped}"
