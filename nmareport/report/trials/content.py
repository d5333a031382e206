"""The section's content."""

from nmareport.publish.sections import Section
from nmareport.report.view import View


def build(view: View) -> Section | None:
    return None


def appendix(view: View) -> Section | None:
    return None
