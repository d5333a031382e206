"""What it takes to repeat the run."""

from nmareport.report.sections.content import Content
from nmareport.report.view import View
from nmareport.report.wording.command import command


def build(view: View) -> Content:
    return Content({"command": command(view.settings, view.network.source.name)})
