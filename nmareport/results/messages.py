"""Each finding's message, which says what was found, why, which comparisons it touches, and what to do."""

from collections import Counter
from collections.abc import Sequence

from nmareport.models.posterior import Absent
from nmareport.plan import Plan
from nmareport.priors.matrix import FLAT_TAU
from nmareport.priors.tau import INFORMATIVE_FAMILIES
from nmareport.results.comparisons import ComparisonRow
from nmareport.results.fits import FitRow
from nmareport.results.parameters import ParameterRow
from nmareport.sampling.model import Label
from nmareport.words import count

# The data press against a uniform prior's limit if the median is above this share of it. With no data it is at half.
PRESSED_SHARE = 0.75


class Messages:
    def __init__(self, plan: Plan, fits: Sequence[FitRow]) -> None:
        self.measure = plan.scale.name
        self.labels = {fit.analysis: fit.label for fit in fits}
        self.informative = {fit.analysis for fit in fits if fit.prior_family in INFORMATIVE_FAMILIES}
        # The trials are counted for each treatment, and under "" for the whole network.
        self.trials = Counter(arm.treatment for arm in plan.network.arms) + Counter({"": len(plan.network.studies)})

    def absent(self, analysis: str, outcome: Absent) -> str:
        what = "did not converge" if outcome.status == "failed" else "was not run"
        return (
            f"The analysis under {self.labels[analysis]} {what}: {outcome.reason}. It enters no verdict or statistic."
        )

    def not_estimable(self, pair: ComparisonRow) -> str:
        counts = (
            f"{pair.treatment_events}/{pair.treatment_total:.10g} against "
            f"{pair.comparator_events}/{pair.comparator_total:.10g} "
            f"in {count(pair.direct_studies, 'direct trial')}"
            if pair.direct_studies
            else "no direct trial"
        )
        start = f"The {self.measure} of {pair.treatment} against {pair.comparator} cannot be estimated ({counts})"
        if pair.evidence == "no-information":
            return f"{start}: zero cells leave no information on it. Report the counts."
        direction = f"the data point to {pair.direction} events, but " if pair.direction else ""
        return (
            f"{start}: {direction}zero cells leave one end of the interval open. "
            "Report the counts, and the regularised estimate as resting on its prior."
        )

    def dominated(self, row: ParameterRow, judged: ParameterRow, share: float) -> str:
        """Words a prior-dominated finding. `judged` is `row`, unless a uniform prior was judged in its place."""
        facts = (
            f"its 95% interval under {self.labels[judged.analysis]}, {_interval(judged)}, "
            f"is {share:.0%} as wide as that prior's"
        )
        if row.analysis in self.informative:
            return f"As is usual with an informative prior, {self._subject(row)} rests largely on it: {facts}. Say so."
        return f"The data say little about {self._subject(row)}: {facts}. {_touches(row)} {_advice(row)}"

    def bound(self, row: ParameterRow, limit: float) -> str:
        too_low = "The data press against that limit, so the limit is too low: do not rely on this prior."
        advice = too_low if row.median > PRESSED_SHARE * limit else _advice(row)
        return (
            f"Under {self.labels[row.analysis]}, the 95% interval of {self._subject(row)} reaches {row.upper:.3g}, "
            f"close to the prior's limit of {limit:.3g}. {_touches(row)} {advice}"
        )

    def conflict(self, row: ParameterRow, flat: ParameterRow) -> str:
        return (
            f"Under {self.labels[row.analysis]}, the median of {self._subject(row)} is {row.median:.3g}, outside its "
            f"95% interval under {self.labels[flat.analysis]}, {_interval(flat)}. {_touches(row)} "
            + (
                "Report that the prior and the data differ."
                if row.analysis in self.informative
                else "Do not rely on this prior alone."
            )
        )

    def floor(self, row: ParameterRow, share: float) -> str:
        return (
            f"Under {self.labels[row.analysis]}, values of τ below {row.lower:.3g} are all but ruled out, though the "
            f"data allow them: they have {share:.0%} of the probability under {self.labels[FLAT_TAU]}. "
            f"{_touches(row)} Do not take this prior for a vague one."
        )

    def width(self, label: Label, widest: str, narrowest: str, ratio: float) -> str:
        treatment, comparator = label
        subject = f"{treatment} against {comparator}" if comparator else f"the risk on {treatment}"
        thinnest = min(filter(None, label), key=self.trials.__getitem__)
        return (
            f"The interval for {subject} is {ratio:.1f} times as wide under {self.labels[widest]} as under "
            f"{self.labels[narrowest]}; {thinnest} is in {count(self.trials[thinnest], 'trial')}. "
            "Report its precision as depending on the prior."
        )

    def _subject(self, row: ParameterRow) -> str:
        if row.comparator:
            return f"the correlation of {row.treatment} with {row.comparator}"
        name = f"the SD of {row.treatment}" if row.treatment else {"tau": "τ"}.get(row.parameter)
        name = name or f"the common {'SD' if row.parameter == 'sd' else 'correlation'}"
        return f"{name} (in {count(self.trials[row.treatment], 'trial')})"


def _interval(row: ParameterRow) -> str:
    return f"{row.lower:.3g} to {row.upper:.3g}"


def _touches(row: ParameterRow) -> str:
    if row.comparator:
        return "This touches the arm-based comparison of the two."
    if row.treatment:
        return f"This touches every arm-based comparison with {row.treatment}."
    return f"This touches every {'contrast' if row.parameter == 'tau' else 'arm'}-based comparison."


def _advice(row: ParameterRow) -> str:
    if row.parameter == "tau":
        return "Prefer a justified informative prior, and report the others beside it."
    return (
        "Set the equal-SD analyses beside it."
        if row.treatment and not row.comparator
        else "Report the prior with the result."
    )
