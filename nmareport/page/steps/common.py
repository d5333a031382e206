"""What the steps of one review share: their address, the bar that lists them, and how a form is saved."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, current_app, g, redirect, render_template, request, url_for
from matplotlib.figure import Figure
from werkzeug.wrappers import Response as Redirect

from nmareport.errors import InputError
from nmareport.page.answers import settings_in
from nmareport.page.editing import TomlTable, merged, plain, put
from nmareport.page.fields import changes_in
from nmareport.page.folder import ReviewFolder, Shelf
from nmareport.page.overview import Overview, overview_of
from nmareport.publish.figures.formats import pictures_of
from nmareport.reviews.protocol import BLANK
from nmareport.settings import DESCRIPTIONS
from nmareport.words import quoted

steps = Blueprint("steps", __name__, url_prefix="/reviews/<review>")
Screen = str | Redirect
_WITHOUT_DATA = ("steps.resume", "steps.data", "steps.upload", "steps.remove_file", "steps.stop")
_FIGURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data:"


class Step(NamedTuple):
    name: str
    is_done: bool
    is_open: bool = True


def shelf() -> Shelf:
    return current_app.config["SHELF"]


def folder() -> ReviewFolder:
    return g.folder


def overview() -> Overview:
    return overview_of(folder())


def from_script() -> bool:
    return "X-Script" in request.headers


def go(step: str, **values: Any) -> Redirect:
    return redirect(url_for(f"steps.{step}", **values), 303)


@steps.url_value_preprocessor
def _find_review(endpoint: str | None, values: dict[str, Any] | None) -> None:
    """The name in the address is looked up among the reviews, and never used as a path."""
    g.folder = shelf().reviews.get((values or {}).pop("review")) or abort(404)
    # Requests take turns, so that each sees one state of the files, and Windows never has one open that is replaced.
    g.turn = ExitStack()
    g.turn.enter_context(folder().turn)


@steps.teardown_request
def _end_turn(error: BaseException | None = None) -> None:
    if "turn" in g:
        g.turn.close()


@steps.url_defaults
def _name_review(endpoint: str, values: dict[str, Any]) -> None:
    if "review" not in values:
        values["review"] = folder().name


@steps.before_request
def _need_data() -> Redirect | None:
    if request.endpoint not in _WITHOUT_DATA and (overview().unreachable or not overview().answers.files):
        if request.method == "POST":
            raise InputError("A spreadsheet of this review is missing from its folder. Go back to the step Data.")
        return go("data")
    return None


@steps.get("/")
def resume() -> Redirect:
    """Reopen the review where it was left."""
    place = folder().place
    is_a_step = place.partition("/")[0] in ("data", "questions", "outcomes", "plan", "run", "report")
    if is_a_step and place.replace("/", "").isalnum():
        return redirect(url_for("steps.resume") + place, 303)
    return go("report" if folder().has_report else "data")


def show(step: str, template: str = "", **values: Any) -> str:
    """Render one of a step's screens, and remember it as the place at which the review was left."""
    review, now = folder(), overview()
    notices: list[str] = []
    if not (from_script() and step == "run"):  # a run's screen asks for itself every second
        review.place = request.path.split("/", 3)[3]
        notices, review.notices = review.notices, []
    title = now.answers.review.get("title") or review.name
    return render_template(
        template or f"{step}.html", step=step, steps=_steps(now, step), title=title, notices=notices, now=now, **values
    )


def _steps(now: Overview, current: str) -> list[Step]:
    has_data = bool(now.answers.files) and not now.unreachable
    readable = has_data and any(each.network for each in now.outcomes.values())
    planned = readable and now.is_planned
    every = [
        Step("data", has_data),
        Step("questions", has_data and not now.is_in_doubt, has_data),
        Step("outcomes", readable and not now.questions, has_data),
        Step("plan", planned, readable),
        Step("run", has_data and folder().report_is_current(now.answers.files), planned or bool(folder().run)),
        Step("report", False, has_data and folder().has_report),
    ]
    # A step that needs nothing is not ticked until the user has passed it.
    passed = len(every) if planned else [each.name for each in every].index(current)
    return [each._replace(is_done=each.is_done and index < passed) for index, each in enumerate(every)]


def save_form(table: TomlTable, keys: Collection[str], inherited: TomlTable | None = None) -> list[str]:
    """Save the fields that the user changed, and return their keys. `inherited` has what the table falls back on."""
    changed = []
    for key, was, new in changes_in(request.form):
        if key not in keys:
            abort(400)
        current = plain(table).get(key, settings_in(inherited or {}).get(key))
        if isinstance(was or new, list) and isinstance(current, str | int | float) and current != BLANK:
            current = [current]
        value = merged(None if current == BLANK else current, None if was == BLANK else was, new)
        if current not in (was, new, None, BLANK) and not isinstance(current, list | dict):
            label = DESCRIPTIONS[key].about.label
            folder().notices.append(
                f"Another tab, or an edit by hand, had set {quoted(label)} to {quoted(str(current))}. "
                "Your answer here has replaced that."
            )
        put(table, key, value)
        changed.append(key)
    return changed


def figure(draw: Callable[[], list[Figure]]) -> Response:
    """A figure's address holds an id of what is drawn, so the browser may keep it."""
    _end_turn()  # the next screen need not wait for the drawing
    headers = {"Content-Security-Policy": _FIGURE_POLICY, "Cache-Control": "private, max-age=3600"}
    return Response(pictures_of(draw())[0].svg, mimetype="image/svg+xml", headers=headers)


def uploaded() -> tuple[str, bytes]:
    """Return the name and the content of the file that was chosen."""
    file = request.files.get("file")
    if not (file and file.filename):
        raise InputError("Choose a spreadsheet first.")
    return file.filename, file.read()
