"""Writes the output folder of one analysis."""

from pathlib import Path

from nmareport.publish.document import publish
from nmareport.report.document import report_document
from nmareport.results.record import AnalysisRecord


def write_report(results: AnalysisRecord, out: Path, settings_were_read: bool = False) -> list[Path]:
    """Write the documents, their figures and their tables into `out`, and return the paths of the documents."""
    settings = results.settings
    return publish(lambda: report_document(results), out, settings.format, settings_were_read, settings.figure_format)
