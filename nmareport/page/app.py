"""The Flask application: its steps, the headers of every response, and how any fault is shown."""

import errno
import io
import logging
import traceback
from typing import IO, Any

from flask import Flask, Request, Response, abort, make_response, render_template, request, send_from_directory
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from nmareport.errors import InputError, explanation
from nmareport.page.answers import short_id
from nmareport.page.folder import TOO_LARGE, Shelf
from nmareport.page.grid import column_letters
from nmareport.page.overview import in_page_words
from nmareport.page.steps import data, home, outcomes, plan, questions, report, run
from nmareport.page.steps.common import from_script, steps
from nmareport.reading import limits
from nmareport.reading.overview import SUFFIXES
from nmareport.resources import TEMPLATES
from nmareport.reviews.protocol import MAIN
from nmareport.version import __version__
from nmareport.words import capitalised, count, join

_MODULES_WITH_ROUTES = (data, questions, outcomes, plan, run, report)
# Windows takes a file's type from its registry, where other programs leave wrong ones.
_ASSETS = {".css": ("page", "text/css"), ".js": ("page", "text/javascript"), ".ttf": ("fonts", "font/ttf")}
_ONLY_OUR_OWN = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
_ROOM_FOR_THE_FORM = 2**16
_DISK_FULL = "The disk is full, so this could not be saved. Free some space and try again. Earlier answers are safe."


class _InMemoryRequest(Request):
    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        """Werkzeug would put a large upload in a temporary file, before its limits have been checked."""
        return io.BytesIO()


def create_app(shelf: Shelf) -> Flask:
    app = Flask(__name__, static_folder=None, template_folder=TEMPLATES / "page")
    app.request_class = _InMemoryRequest
    app.config.update(SHELF=shelf, MAX_CONTENT_LENGTH=limits.FILE_BYTES + _ROOM_FOR_THE_FORM, MAX_FORM_PARTS=100_000)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(counted=count, listed=join, capitalised=capitalised)
    app.jinja_env.filters.update(in_page_words=in_page_words, column_letters=column_letters)
    app.jinja_env.globals.update(version=__version__, shelf=shelf, short_id=short_id, main=MAIN)
    app.jinja_env.globals.update(suffixes=SUFFIXES, largest_file=limits.FILE_BYTES, too_large=TOO_LARGE)
    app.register_blueprint(home.home)
    app.register_blueprint(steps)
    app.add_url_rule("/assets/<name>", "asset", _asset)
    app.after_request(_finished)
    app.register_error_handler(Exception, _explained)
    return app


def _asset(name: str) -> Response:
    folder, mimetype = _ASSETS.get(name[name.rfind(".") :]) or abort(404)
    return send_from_directory(TEMPLATES / folder, name, mimetype=mimetype, max_age=24 * 3600)


def _finished(response: Response) -> Response:
    if request.method == "POST" and from_script() and response.location:
        # The script goes there itself, or stays if the form was only being saved.
        response = Response(status=204, headers={"X-Next": response.location})
    response.headers.setdefault("Content-Security-Policy", _ONLY_OUR_OWN)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers.update({"Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"})
    return response


def _explained(error: Exception) -> Response:
    """The script shows the cause above the form, which keeps what was typed. Otherwise it has its own screen."""
    status, cause = 422 if isinstance(error, InputError) else 500, in_page_words(explanation(error))
    if isinstance(error, RequestEntityTooLarge):
        status, cause = 413, TOO_LARGE
    elif isinstance(error, HTTPException):
        status, cause = error.code or 400, "There is nothing at this address. It may have been renamed or removed."
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        status, cause = 507, _DISK_FULL
    logging.getLogger("nmareport").debug("".join(traceback.format_exception(error)))
    if from_script():
        return Response(cause, status, mimetype="text/plain")
    return make_response(render_template("fault.html", cause=cause), status)
