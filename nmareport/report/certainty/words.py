"""The section's sentences."""

from collections.abc import Callable

from nmareport.network.estimability import Pair
from nmareport.publish.sections import Caution
from nmareport.report.view import View


def methods(view: View, cite: Callable[[str], str]) -> list[str]:
    return []


def results(view: View) -> list[str]:
    return []


def cautions(view: View) -> list[Caution]:
    return []


def concerns(view: View, pair: Pair) -> str:
    return ""


def not_assessed(view: View) -> list[str]:
    return ["risk of bias", "small-study effects", "transitivity", "the certainty of the evidence"]
