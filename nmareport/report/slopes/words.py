"""The section's sentences."""

from collections.abc import Callable

from nmareport.publish.sections import Caution
from nmareport.report.view import View


def methods(view: View, cite: Callable[[str], str]) -> list[str]:
    return []


def results(view: View) -> list[str]:
    return []


def cautions(view: View) -> list[Caution]:
    return []


def small_trials(view: View) -> str:
    return ""
