"""Brings what earlier releases stored in `results.json` up to today's form.

What they stored stays as it is. What follows from it is worked out, and what would need the draws stays undefined.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from itertools import compress, product
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from nmareport.network.estimability import Pair
from nmareport.network.trials import Network
from nmareport.outcomes.scales import Scale
from nmareport.plan import plan_for
from nmareport.priors.tau import Family
from nmareport.results.assemble import run_facts
from nmareport.results.calls import CallRow, calls_at, make_sides
from nmareport.results.fits import FitRow, planned_fits
from nmareport.results.fitted import Intervals
from nmareport.results.frames import frame
from nmareport.results.verdicts import LineRow, judge
from nmareport.settings import Settings

Head = dict[str, Any]  # the settings, network, scale and run, as JSON has them
Tables = dict[str, pd.DataFrame]


def from_version_1(head: Head, tables: Tables) -> None:
    """Release 0.1.0 had counts and odds ratios only, and stored fewer facts about the run and its priors."""
    for arm in head["network"]["arms"]:
        arm["kind"] = "counts"
    plan = plan_for(msgspec.convert(head["network"], Network), msgspec.convert(head["settings"], Settings))
    head["scale"] = msgspec.to_builtins(plan.scale)
    head["run"] = msgspec.to_builtins(run_facts(plan, [], {})) | head["run"] | {"graded": False, "computed_for": 1}
    planned = frame(FitRow, planned_fits(plan)).set_index("analysis")
    tables["fits"] = tables["fits"].join(planned[planned.columns.difference(tables["fits"].columns)], on="analysis")


def from_version_2(head: Head, tables: Tables) -> None:
    """Release 0.2.0 judged a threshold's two lines as one. Its intervals are judged here at each line."""
    run, scale = head["run"], msgspec.convert(head["scale"], Scale)
    run.setdefault("computed_for", 2)
    calls: list[CallRow] = []
    lines: list[LineRow] = []
    for family in run["references"]:
        model = _StoredModel(family, run["references"][family], scale, tables)
        for threshold in run["thresholds"]:
            calls += calls_at(threshold, scale, family, model.analyses, model.pairs, model.intervals)
            lines += model.line_rows(threshold) if threshold != scale.null else ()
    sides = frame(CallRow, calls).drop(columns=["call", "firm"])
    tables["calls"] = tables["calls"].merge(sides, how="left")
    tables["line_verdicts"] = frame(LineRow, lines)
    tables["tipping_points"] = _with_lines(tables["tipping_points"], tables["tau_curves"], scale)


class _StoredModel:
    """The stored intervals of one model's analyses."""

    def __init__(self, family: Family, reference: str, scale: Scale, tables: Mapping[str, pd.DataFrame]) -> None:
        fits, comparisons = tables["fits"], tables["comparisons"]
        members = fits[(fits.family == family) & (fits.role == "matrix")]
        self.family, self.scale = family, scale
        self.analyses: list[str] = members.analysis[members.converged].tolist()
        self.complete = len(self.analyses) == len(members)
        self.reference = self.analyses.index(reference) if reference in self.analyses else None
        estimable = comparisons[comparisons.estimable]
        self.pairs: list[Pair] = list(zip(estimable.treatment, estimable.comparator, strict=True))
        effects = tables["effects"].set_index(["measure", "analysis", "treatment", "comparator"])
        wanted = effects.loc[[(scale.measure, name, *pair) for name, pair in product(self.analyses, self.pairs)]]
        shape = len(self.analyses), len(self.pairs)
        self.intervals = Intervals(*(wanted[field.name].to_numpy().reshape(shape) for field in fields(Intervals)))
        self.verdicts = tables["verdicts"].set_index(["family", "threshold", "treatment", "comparator"])

    def line_rows(self, threshold: float) -> Iterator[LineRow]:
        """Yields the verdict on each line.

        A degree cannot be worked out without the draws. The threshold's stored degree is kept for a line where the
        other line is robust, since it can then only have been about this one.
        """
        lines = self.scale.lines(threshold)
        judged = [judge(make_sides(self.intervals, line), self.reference, self.complete) for line in lines]
        degrees = self.verdicts["degree"].to_dict() if "degree" in self.verdicts else {}
        for line, own, other in zip(lines, judged, reversed(judged), strict=True):
            for index, pair in enumerate(self.pairs):
                is_alone = own.verdict[index] in ("sensitive", "too-close") and other.verdict[index] == "robust"
                yield LineRow(
                    *(self.family, threshold, self.scale.written_line(threshold, line)),
                    *pair,
                    own.verdict[index],
                    degrees.get((self.family, threshold, *pair), "") if is_alone else "",
                    ";".join(compress(self.analyses, own.changed_by[:, index])),
                )


def _with_lines(points: pd.DataFrame, curves: pd.DataFrame, scale: Scale) -> pd.DataFrame:
    """Adds the line that each tipping point crosses, which is the one nearest to an interval's end at that tau."""
    by_pair = dict(list(curves.groupby(["treatment", "comparator"])))

    def crossing(point: Any) -> Sequence[Any]:
        curve = by_pair[point.treatment, point.comparator]
        ends = [np.interp(point.tau, curve.tau, curve[end]) for end in ("lower", "upper")]
        _, line = min((abs(end - line), line) for end, line in product(ends, scale.lines(point.threshold)))
        between = "above" if line < 0 else "below"
        sides = (between if call == "between" else call for call in (point.call_below, point.call_above))
        return scale.written_line(point.threshold, line), *sides

    found = [crossing(point) for point in points.itertuples()]
    return points.join(pd.DataFrame(found, columns=["line", "side_below", "side_above"]))
