"""A finding in words that stand alone: what, why, which comparisons it touches, and what to do."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from nmareport.models.base import Label
from nmareport.models.posterior import Absent
from nmareport.network.estimability import Comparison
from nmareport.reading.phrases import counted

Row = Any  # of the table `parameters`


@dataclass(frozen=True)
class Messages:
    labels: Mapping[str, str]
    informative: Collection[str]
    trials: Mapping[str, int]  # by treatment; "" is the whole network

    def absent(self, analysis: str, outcome: Absent) -> str:
        what = "did not converge" if outcome.status == "failed" else "was not run"
        return (
            f"The analysis under {self.labels[analysis]} {what}: {outcome.reason}. It enters no verdict or statistic."
        )

    def not_estimable(self, pair: Comparison) -> str:
        counts = (
            f"{pair.treatment_events}/{pair.treatment_total} against {pair.comparator_events}/{pair.comparator_total} "
            f"in {counted(pair.direct_studies, 'direct trial')}"
            if pair.direct_studies
            else "no direct trial"
        )
        start = f"The odds ratio of {pair.treatment} against {pair.comparator} cannot be estimated ({counts})"
        if pair.evidence == "no-information":
            return f"{start}: zero cells leave no information on it. Report the counts."
        return (
            f"{start}: the data point to {pair.direction} events, but zero cells leave one end of the interval open. "
            "Report the counts, and the regularised estimate as resting on its prior."
        )

    def dominated(self, row: Row, judged: Row, share: float) -> str:
        """`judged` is `row`, or the analysis that stands in for a prior with no usable interval."""
        facts = (
            f"its 95% interval under {self.labels[judged.analysis]}, {_interval(judged)}, "
            f"is {share:.0%} as wide as that prior's"
        )
        if row.analysis in self.informative:
            return f"As is usual with an informative prior, {self._subject(row)} rests largely on it: {facts}. Say so."
        return f"The data say little about {self._subject(row)}: {facts}. {_touches(row)} {_advice(row)}"

    def bound(self, row: Row, limit: float) -> str:
        return (
            f"Under {self.labels[row.analysis]}, the 95% interval of {self._subject(row)} reaches {row.upper:.3g}, "
            f"close to the prior's limit of {limit:g}. {_touches(row)} {_advice(row)}"
        )

    def conflict(self, row: Row, flat: Row) -> str:
        return (
            f"Under {self.labels[row.analysis]}, the median of {self._subject(row)} is {row.median:.3g}, outside its "
            f"95% interval under {self.labels[flat.analysis]}, {_interval(flat)}. {_touches(row)} "
            + (
                "Report that the prior and the data differ."
                if row.analysis in self.informative
                else "Do not rely on this prior alone."
            )
        )

    def width(self, label: Label, widest: str, narrowest: str, ratio: float) -> str:
        treatment, comparator = label
        subject = f"{treatment} against {comparator}" if comparator else f"the risk on {treatment}"
        thinnest = min(filter(None, label), key=self.trials.__getitem__)
        return (
            f"The interval for {subject} is {ratio:.1f} times as wide under {self.labels[widest]} as under "
            f"{self.labels[narrowest]}; {thinnest} is in {counted(self.trials[thinnest], 'trial')}. "
            "Report its precision as depending on the prior."
        )

    def _subject(self, row: Row) -> str:
        if row.comparator:
            return f"the correlation of {row.treatment} with {row.comparator}"
        name = f"the SD of {row.treatment}" if row.treatment else {"tau": "τ"}.get(row.parameter)
        name = name or f"the common {'SD' if row.parameter == 'sd' else 'correlation'}"
        return f"{name} (in {counted(self.trials[row.treatment], 'trial')})"


def _interval(row: Row) -> str:
    return f"{row.lower:.3g} to {row.upper:.3g}"


def _touches(row: Row) -> str:
    if row.comparator:
        return "This touches the arm-based comparison of the two."
    if row.treatment:
        return f"This touches every arm-based comparison with {row.treatment}."
    return f"This touches every {'contrast' if row.parameter == 'tau' else 'arm'}-based comparison."


def _advice(row: Row) -> str:
    if row.parameter == "tau":
        return "Prefer a justified informative prior, and report the others beside it."
    return (
        "Set the equal-SD analyses beside it."
        if row.treatment and not row.comparator
        else "Report the prior with the result."
    )
