"""What the review says of each outcome, beyond page one of the outcome's own report."""

from nmareport.publish import numbers
from nmareport.report.view import View


def heterogeneity(view: View) -> str:
    """Empty without an estimate of τ, as when the arm-based model leads."""
    tau = view.parameter(view.run.primary, "tau")
    if not tau.defined:
        return ""
    return f"Under it τ, the SD between trials, is {numbers.with_interval(tau, view.even_notation.sd, '95% CrI')}."
