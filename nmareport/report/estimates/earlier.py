"""What a report written from an earlier release's results must say of the faults that those results have."""

from collections.abc import Iterator

from nmareport.network.loops import splittable_pairs
from nmareport.outcomes.means import Means
from nmareport.priors.empirical import RHODES_CORRECTIONS
from nmareport.publish import numbers
from nmareport.publish.sections import Caution
from nmareport.report.view import View


def earlier_release_cautions(view: View) -> list[Caution]:
    facts = list(_faults(view)) if view.run.computed_for < 3 else []
    title = f"These results are from nmareport {view.run.versions['nmareport']}, and a new analysis would differ."
    return [Caution(title, facts, "Analyse the data again before reporting them.", "estimates")] if facts else []


def _faults(view: View) -> Iterator[str]:
    settings = view.settings
    if isinstance(view.network.outcome, Means) and view.network.measure == "smd":
        yield "The variance of Hedges’ g lacked its g² term, so the intervals of large effects are too narrow."
    for (area, outcome, comparison), location in RHODES_CORRECTIONS.items():
        chosen = comparison == (settings.comparison_type or "drug-drug")
        analysis = "cb-rhodes" if chosen else f"cb-rhodes-{comparison}"
        if (area, outcome) == ("other", settings.outcome_type) and analysis in view.fits:
            yield f"The location of {view.label(analysis)} was a slip for {numbers.as_given(location)}."
    if view.run.graded and set(view.run.splittable_pairs) != set(splittable_pairs(view.network)):
        yield "Some comparisons were split although their indirect evidence runs through their own trials."
    if view.clinical_thresholds:
        yield (
            "A threshold and its mirror image were judged as one. This report judges each on its own from the stored "
            "intervals, but lacks their probabilities and some of their tipping points."
        )
    if not view.run.graded:
        yield "Probabilities, most cautious intervals, absolute effects and node-splitting were not computed."
