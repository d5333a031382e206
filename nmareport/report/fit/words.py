"""Differences in DIC, in words."""

from nmareport.publish import numbers
from nmareport.report.view import View

DIC_MARGIN, STRICTER_DIC_MARGIN = 5, 3


def dic_gain(view: View, check: str) -> float | None:
    """By how much the check's DIC is lower than that of the analysis it is set beside."""
    baseline = view.run.consistency_baseline
    if not (view.converged(check) and view.converged(baseline)):
        return None
    return view.fits[baseline].dic - view.fits[check].dic


def dic_difference(gap: float) -> str:
    return numbers.fixed(gap, 1, lines=[DIC_MARGIN, STRICTER_DIC_MARGIN])


def dic_gap(gain: float) -> str:
    """Say how a check's DIC compares with another. A gap that decides nothing is mostly noise, so it has no number."""
    if -DIC_MARGIN < gain < STRICTER_DIC_MARGIN:
        return f"within {DIC_MARGIN} of"
    return f"{dic_difference(abs(gain))} {'lower' if gain > 0 else 'higher'} than"
