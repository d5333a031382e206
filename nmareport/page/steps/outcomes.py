"""Step 3: which outcomes to analyse, and what to call them."""

from pathlib import Path

from flask import Response, abort, request
from werkzeug.wrappers import Response as Redirect

from nmareport.errors import Choice, InputError
from nmareport.network.names import name_key
from nmareport.page.answers import short_id
from nmareport.page.editing import put
from nmareport.page.fields import changes_in
from nmareport.page.spreadsheets import settle
from nmareport.page.steps.common import figure, folder, go, overview, show, steps
from nmareport.report.network.graph import network_graph
from nmareport.words import quoted

_GRAPH_WIDTH = 110  # mm


@steps.get("/outcomes")
def outcomes() -> str:
    now = overview()
    graphs = {each.id: short_id(each.network.arms) for each in now.listed if each.network}
    # A choice's label shows some of the outcome's own numbers, which helps to tell it from others.
    picks = {
        (file, each.settings.get("outcome")): each for file in now.answers.files for each in now.ways_to_pick(file)
    }
    samples = {
        each.id: pick.label for each in now.listed if (pick := picks.get((each.file, each.own.get("outcome", ""))))
    }
    return show("outcomes", graphs=graphs, samples=samples, others=_other_readings())


def _other_readings() -> dict[str, tuple[str, Choice]]:
    """Return what the reader offers beyond the listed outcomes, such as to take all rows as one. Each has its file."""
    now = overview()
    listed = {(each.file, each.own.get("outcome")) for each in now.listed}
    return {
        short_id(file, choice): (file, choice)
        for file in now.answers.files
        for choice in now.ways_to_pick(file)
        if "sheet" not in choice.settings and (file, choice.settings.get("outcome", "")) not in listed
    }


@steps.post("/outcomes/other")
def read_otherwise() -> Redirect:
    file, choice = _other_readings().get(request.form.get("choice", "")) or abort(404)
    with folder().editing() as answers:
        if name := choice.settings.get("outcome"):
            entry = {"name": answers.free_name(name, Path(file).stem), **choice.settings}
            answers.tick(answers.outcome_id(file, entry), file, entry)
        else:  # the file's outcomes are no longer those that were listed
            answers.untick_all_of(file)
            answers.answer(
                "Which outcomes does the sheet hold?", choice.label, {answers.file_id(file): choice.settings}
            )
            answers.note_file(file)["new"] = True
    settle(folder())
    return go("outcomes")


@steps.post("/outcomes")
def choose_outcomes() -> Redirect:
    listed = {each.id: each for each in overview().listed}
    changes = {key: new for key, _, new in changes_in(request.form)}
    with folder().editing() as answers:
        for outcome_id in reversed(listed):
            if not changes.get(f"tick.{outcome_id}", True):
                answers.untick(outcome_id)
        for outcome_id, outcome in listed.items():
            name = changes.get(f"name.{outcome_id}")
            if (changes.get(f"tick.{outcome_id}") or name) and outcome_id not in answers.outcomes:
                free = answers.free_name(outcome.name, Path(outcome.file).stem)
                put(answers.tick(outcome_id, outcome.file, outcome.own), "name", free)
                if not request.form.get(f"tick.{outcome_id}"):  # it was only named, and is set aside with its name
                    answers.untick(outcome_id)
            if name:
                if name_key(name) != name_key(outcome.name) and answers.is_taken(name):
                    raise InputError(f"Two outcomes cannot both be called {quoted(name)}. Give one another name.")
                put(answers.outcome(outcome_id), "name", name)
                answers.rename_in_variants(outcome.name, name)
    settle(folder())
    if "go_on" not in request.form:
        return go("outcomes")
    if overview().questions:
        return go("questions")
    if not any(each.network for each in overview().outcomes.values()):
        raise InputError("Tick at least one outcome whose data can be read.")
    return go("plan")


@steps.get("/outcomes/<outcome_id>/<version>.svg")
def graph(outcome_id: str, version: str) -> Response:
    network = next((each.network for each in overview().listed if each.id == outcome_id), None) or abort(404)
    return figure(lambda: network_graph(network, width=_GRAPH_WIDTH))
