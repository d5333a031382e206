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


def rests_on(view: View, pair: Pair) -> str:
    return ""


def resting_pairs(view: View) -> list[Pair]:
    return []
