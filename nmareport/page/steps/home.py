"""The first screen, where a review is begun or reopened."""

import re
from datetime import datetime

from flask import Blueprint, abort, render_template, request
from werkzeug.wrappers import Response as Redirect

from nmareport.page.folder import check_spreadsheet
from nmareport.page.spreadsheets import add_spreadsheet
from nmareport.page.steps.common import Screen, go, shelf, uploaded
from nmareport.resources import EXAMPLES

home = Blueprint("home", __name__)


def _examples() -> dict[str, str]:
    """Return each published example's file and what it is about, from the table that gives their sources."""
    table = (EXAMPLES / "README.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^\| `(.+?\.csv)` \| ([^|]+; \d+ trials) \|", table, re.MULTILINE))


@home.get("/")
def start() -> Screen:
    if only := shelf().only:
        return go("resume", review=only.name)
    reviews = {review: datetime.fromtimestamp(review.file.stat().st_mtime) for review in shelf().reviews.values()}
    return render_template("home.html", reviews=reviews, examples=_examples())


@home.post("/")
def begin() -> Redirect:
    example = request.form.get("example")
    if shelf().only or example not in (None, *_examples()):
        abort(404)
    name, content = (example, (EXAMPLES / example).read_bytes()) if example else uploaded()
    check_spreadsheet(name, content)
    review = shelf().begin(name)
    add_spreadsheet(review, name, content)
    return go("data", review=review.name)
