"""Step 2: the reader's questions, one at a time, above the cells that each is about."""

from flask import request
from werkzeug.wrappers import Response as Redirect

from nmareport.errors import InputError
from nmareport.page.grid import around
from nmareport.page.spreadsheets import settle
from nmareport.page.steps.common import folder, go, overview, show, steps
from nmareport.page.steps.data import grids_of


@steps.get("/questions")
def questions() -> str:
    if not (open_questions := overview().questions):
        return show("questions", "answered.html")
    asked = open_questions[0]
    cells, sheets = asked.question.cells, grids_of(asked.file, next(iter(asked.outcomes), None))
    marked = [grid for grid in sheets if any(cell.sheet == grid.sheet for cell in cells)]
    read = [each.found.outcome.sheet for each in asked.outcomes if each.found]
    shown = marked or [grid for grid in sheets if grid.sheet in read] or sheets[:1]
    return show("questions", asked=asked, excerpts=[around(grid, asked.question) for grid in shown])


@steps.post("/questions")
def answer() -> Redirect:
    asked = next((each for each in overview().questions if each.id == request.form.get("question")), None)
    number = request.form.get("choice", type=int)
    if asked is None:
        folder().notices.append("That question had already been settled, in another tab or in review.toml.")
    elif number is None or number not in range(len(asked.question.choices)):
        raise InputError("Choose one of the answers first.")
    else:
        settings = {subject: question.choices[number].settings for subject, question in asked.questions.items()}
        with folder().editing() as answers:
            answers.answer(asked.question.text, asked.question.choices[number].label, settings)
        settle(folder())
    if "from_plan" in request.args and not overview().questions:
        return go("plan", onward=1)
    return go("questions", **request.args)


@steps.post("/questions/undo")
def take_back() -> Redirect:
    with folder().editing() as answers:
        answers.take_back(request.form["answer"])
    return go("questions")


@steps.post("/questions/leave-out")
def leave_out() -> Redirect:
    with folder().editing() as answers:
        answers.untick(request.form["outcome"])
    return go("questions")
