"""Interval widths under each prior, over those under the reference prior."""

from nmareport.publish import numbers
from nmareport.report.figures.widths import width_ratios
from nmareport.report.sections.content import Content
from nmareport.report.view import MODELS, Pair, View, versus

_MEASURES = {"log_or": "Credible intervals", "predicted_log_or": "Prediction intervals"}


def build(view: View) -> Content:
    families = [family for family in view.families if view.reference(family) and len(view.priors(family)) > 1]
    if not (families and view.estimable):
        return Content({"ranges": []})
    priors = view.priors(*families)
    panels: dict[str, dict[str, list[float]]] = {}
    ranges = []
    for family in families:
        for measure, title in _MEASURES.items():
            others = [prior.id for prior in view.priors(family) if not prior.is_reference]
            ratios = {analysis: _ratios(view, analysis, measure) for analysis in others}
            found = [(ratio, analysis, pair) for analysis in others for pair, ratio in ratios[analysis].items()]
            if found:
                panels.setdefault(title, {}).update({analysis: list(ratios[analysis].values()) for analysis in others})
                (low, _, _), (high, analysis, pair) = min(found), max(found)
                subject = f"{MODELS[family]} {title.lower()}"
                ranges.append(
                    (
                        subject,
                        numbers.span(*(numbers.fixed(end, 2 if end < 2 else 1) for end in (low, high))),
                        versus(pair),
                        view.label(analysis),
                    )
                )
    return Content({"ranges": ranges}, {"widths": width_ratios(panels, priors)})


def _ratios(view: View, analysis: str, measure: str) -> dict[Pair, float]:
    reference = view.effects(view.reference(view.fits[analysis].family), measure)
    return {
        pair: (estimate.upper - estimate.lower) / (reference[pair].upper - reference[pair].lower)
        for pair, estimate in view.effects(analysis, measure).items()
        if estimate.defined
    }
