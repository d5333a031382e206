"""The text for the paper."""

from nmareport.report.sections.content import Content
from nmareport.report.view import View
from nmareport.report.wording.paper import paper_text


def build(view: View) -> Content:
    return Content({"text": paper_text(view)})
