"""Writes the output folder of one analysis."""

from pathlib import Path

from nmareport.publish.document import publish
from nmareport.report.document import report_document
from nmareport.results.record import AnalysisRecord


def write_report(results: AnalysisRecord, out: Path, settings_were_read: bool = False) -> list[Path]:
    """Write the report, its figures and its tables into `out`, and return the paths of the HTML and the PDF."""
    return publish(lambda: report_document(results), out, results.settings.format, settings_were_read)
