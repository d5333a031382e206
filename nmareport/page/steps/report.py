"""Step 6: the report, to read and to download."""

import io
import zipfile
from pathlib import Path

from flask import Response, abort, send_file
from werkzeug.security import safe_join

from nmareport.page.steps.common import Screen, folder, go, overview, show, steps

_DOCUMENTS = {
    "report.pdf": ("PDF", "The supplement, for your readers and referees."),
    "manuscript.docx": ("Word file", "Methods, results, tables and figures, for your paper."),
    "tables.xlsx": ("workbook", "The report’s tables for Excel, with numbers as numbers."),
}
# A folder can come from someone else, so its pages are kept apart from ours, and can send nothing anywhere.
_REPORT_POLICY = (
    "sandbox allow-scripts allow-downloads allow-modals; default-src 'none'; img-src data:; font-src data:; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'; base-uri 'none'"
)


@steps.get("/report")
def report() -> Screen:
    review = folder()
    if not review.has_report:
        return go("run")
    news = review.run.news if review.run and review.run.news.state == "done" else None
    planned = overview().checked.protocol.outcomes
    return show(
        "report",
        documents={name: words for name, words in _DOCUMENTS.items() if (review.report / name).is_file()},
        has_html=(review.report / "report.html").is_file(),
        is_current=review.report_is_current(overview().answers.files),
        news=news,
        own_reports={each.name: each.folder for each in planned if (review.report / each.folder).is_dir()},
    )


@steps.get("/report/files/<path:name>")
def report_file(name: str) -> Response:
    review = folder()
    file = Path(safe_join(str(review.report), name) or abort(404))
    if not (file.is_file() and review.holds(file)):
        abort(404)
    if file.suffix == ".html":
        response = send_file(file, "text/html")
    else:
        response = send_file(file, as_attachment=True, download_name=f"{review.name}-{name.replace('/', '-')}")
    response.headers["Content-Security-Policy"] = _REPORT_POLICY
    return response


@steps.get("/report/all.zip")
def everything() -> Response:
    """The plan and the data go with the report, so that whoever gets the zip can open the review and run it again."""
    review, answers = folder(), overview().answers
    named = [*answers.files, *(str(table.get(key, "")) for table in answers.tables for key in ("data", "trials"))]
    files = {review.file, *(review.path / name for name in named), *review.report.rglob("*")}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for file in sorted(file for file in files if review.holds(file) and file.is_file()):
            archive.write(file, Path(review.name) / file.resolve().relative_to(review.path.resolve()))
    content.seek(0)
    return send_file(content, "application/zip", as_attachment=True, download_name=f"{review.name}.zip")
