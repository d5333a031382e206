"""Step 1: the user's own sheet, with each column's role."""

from flask import abort, request
from werkzeug.wrappers import Response as Redirect

from nmareport.errors import InputError
from nmareport.page.answers import short_id
from nmareport.page.grid import column_letters, rows_from
from nmareport.page.overview import ListedOutcome, reading_part
from nmareport.page.spreadsheets import add_spreadsheet, correct_spreadsheet, remove_spreadsheet, settle
from nmareport.page.steps.common import folder, go, overview, show, steps, uploaded
from nmareport.reading.overview import Grid, grids
from nmareport.settings import make_settings
from nmareport.words import quoted


def grids_of(file: str, outcome: ListedOutcome | None) -> list[Grid]:
    """The roles are those of one outcome, or else those that hold for the whole file."""
    values = reading_part(outcome.values) if outcome else overview().file_settings(file)
    try:
        return grids(folder().path / file, make_settings(values))
    except InputError:  # an answer no longer fits, and the sheet must still be seen in order to change it
        return grids(folder().path / file, make_settings({}))


def _asked_for() -> tuple[str, list[ListedOutcome], ListedOutcome | None, list[Grid], Grid]:
    """Return the file that the address asks for, its outcomes, the one whose roles are shown, and its sheets."""
    now = overview()
    file = request.args.get("file", "")
    file = file if file in now.answers.files else now.answers.files[0]
    outcomes = [each for each in now.outcomes.values() if each.file == file]
    outcome = next((each for each in outcomes if each.id == request.args.get("outcome")), next(iter(outcomes), None))
    sheets = grids_of(file, outcome)
    read = outcome.found.outcome.sheet if outcome and outcome.found else None
    by_name = {grid.sheet: grid for grid in sheets}
    grid = by_name.get(request.args.get("sheet", read)) or max(sheets, key=_roles_found)
    return file, outcomes, outcome, sheets, grid


def _roles_found(grid: Grid) -> int:
    return sum(bool(column.role) for column in grid.columns)


@steps.get("/data")
def data() -> str:
    if overview().unreachable or not overview().answers.files:
        return show("data", "no-data.html")
    file, outcomes, outcome, sheets, grid = _asked_for()
    here = {"file": file, "sheet": grid.sheet, "outcome": outcome.id if outcome else None}
    excerpt = rows_from(grid, request.args.get("row", 1, type=int))
    return show("data", here=here, outcomes=outcomes, sheets=sheets, excerpt=excerpt)


@steps.post("/data/roles")
def change_roles() -> Redirect:
    file, outcomes, outcome, _, grid = _asked_for()
    with folder().editing() as answers:
        subject = outcome.id if outcome and len(outcomes) > 1 else answers.file_id(file)
        for column in grid.columns:
            if wanted := request.form.get(f"role.{column.number}"):
                choice = next((each for each in column.choices if short_id(each) == wanted), None)
                if choice is None:
                    raise InputError("The columns’ roles were changed in another tab. Reload this one, and try again.")
                question = f"What does column {column_letters(column.number)}, {quoted(column.header)}, hold?"
                answers.answer(question, choice.label, {subject: choice.settings})
    settle(folder())
    if "go_on" not in request.form:
        return go("data", **request.args)
    return go("questions" if overview().is_in_doubt else "outcomes")


@steps.post("/data/upload")
def upload() -> Redirect:
    name, content = uploaded()
    if (old := request.form.get("replaces")) is None:
        return go("data", file=add_spreadsheet(folder(), name, content))
    if old not in (*overview().answers.files, *overview().unreachable):
        raise InputError("That spreadsheet was replaced in another tab. Reload this one, and try again.")
    return go("data", file=correct_spreadsheet(folder(), old, name, content))


@steps.post("/data/remove")
def remove_file() -> Redirect:
    if (file := request.form.get("file")) not in overview().answers.files:
        abort(404)
    remove_spreadsheet(folder(), str(file))
    return go("data")
