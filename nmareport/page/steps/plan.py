"""Step 4: the plan, with a screen for each outcome, one for the whole review, and one for each variant."""

from typing import Any

from flask import Response, abort, request
from werkzeug.wrappers import Response as Redirect

from nmareport.errors import InputError
from nmareport.network.names import name_key, tidy
from nmareport.page import plan_fields
from nmareport.page.answers import Answers, settings_in, short_id
from nmareport.page.background import Background
from nmareport.page.editing import plain, put, remove
from nmareport.page.fields import changes_in
from nmareport.page.overview import ListedOutcome, Overview
from nmareport.page.plan_fields import OUTCOME_GROUPS, REVIEW_GROUPS, VARIANT_GROUPS, Groups, keys_of
from nmareport.page.spreadsheets import settle
from nmareport.page.steps.common import Screen, figure, folder, go, overview, save_form, shelf, show, steps, uploaded
from nmareport.report.priors.figure import implied_spread, spread_sentence
from nmareport.reviews.protocol import MAIN, Fault
from nmareport.reviews.report.protocol import protocol_paragraphs
from nmareport.settings import DESCRIPTIONS
from nmareport.words import count, quoted

# One answer to each of these often suits every outcome.
_SHAREABLE = ("reference", "comparison_type")


def unfinished_screen(now: Overview) -> Redirect | None:
    """Lead to the first thing that stops the review from being run."""
    if now.questions:
        return go("questions", from_plan=1)
    if not any(each.network for each in now.outcomes.values()):
        return go("outcomes")
    for outcome in _to_plan(now):
        if outcome.unanswered or _faults_of(outcome, now):
            return go("plan_outcome", outcome_id=outcome.id, insist=1)
    return None if now.is_planned else go("plan_review")


def _to_plan(now: Overview) -> list[ListedOutcome]:
    return [each for each in now.outcomes.values() if each.network or _faults_of(each, now)]


def _faults_of(outcome: ListedOutcome, now: Overview) -> list[Fault]:
    faults = [fault for fault in now.faults if outcome.name in fault.outcomes and not fault.variant]
    return faults + _refusal_of(outcome, now)


def _refusal_of(outcome: ListedOutcome, now: Overview) -> list[Fault]:
    """The data can be read, but not with a column that the plan asks for, such as a covariate that never varies."""
    is_explained = outcome.questions or any(outcome.name in fault.outcomes for fault in now.faults)
    if outcome.network and not outcome.plan and not is_explained:
        return [Fault(f"{outcome.name}: {outcome.result}", (outcome.name,))]
    return []


def _show(template: str, groups: Groups, faults: list[Fault], **values: Any) -> str:
    now = overview()
    _get_toolchain_ready(now)
    beside_a_field = {field.key for fields in groups.values() for field in fields}
    return show(
        "plan",
        template,
        groups={title: fields for title, fields in groups.items() if fields},
        faults=[fault for fault in faults if fault.key not in beside_a_field],
        tabs=[(each, not (each.unanswered or _faults_of(each, now))) for each in _to_plan(now)],
        folded=plan_fields.MORE,
        **values,
    )


def _get_toolchain_ready(now: Overview) -> None:
    """On a first run the sampler is fetched and compiled while the user plans, if any outcome will need it."""
    needed = any(each.network and not each.network.outcome.exact for each in now.outcomes.values())
    if needed and not shelf().toolchain:
        shelf().toolchain = Background("toolchain")


@steps.get("/plan")
def plan() -> Redirect:
    now = overview()
    if not (outcomes := _to_plan(now)):
        return go("questions" if now.questions else "outcomes")
    unanswered = [each for each in outcomes if each.unanswered]
    if "onward" in request.args and not unanswered:
        return go("plan_review")
    return go("plan_outcome", outcome_id=(unanswered or outcomes)[0].id)


@steps.get("/plan/outcome/<outcome_id>")
def plan_outcome(outcome_id: str) -> Screen:
    now = overview()
    if not (outcome := now.outcomes.get(outcome_id)):
        return go("plan")
    faults, prior = _faults_of(outcome, now), None
    if outcome.plan:
        drawn = outcome.plan.matrix.check_prior, outcome.plan.scale
        prior = {"label": drawn[0].label, "sentence": spread_sentence(*drawn), "version": short_id(drawn)}
    groups = plan_fields.outcome_fields(outcome, faults, "insist" in request.args)
    shareable = _SHAREABLE if len(now.outcomes) > 1 else ()
    return _show("plan-outcome.html", groups, faults, outcome=outcome, prior=prior, shareable=shareable)


@steps.post("/plan/outcome/<outcome_id>")
def save_outcome(outcome_id: str) -> Redirect:
    offered = overview().outcomes[outcome_id].offers if outcome_id in overview().outcomes else {}
    with folder().editing() as answers:
        for key, _, new in changes_in(request.form):
            if new is None and key in DESCRIPTIONS and not DESCRIPTIONS[key].about.adds_up:
                answers.hand_down(key)
        inherited = {key: value for key, value in settings_in(answers.review).items() if _is_replaced(key)}
        changed = save_form(answers.outcome(outcome_id), keys_of(OUTCOME_GROUPS), inherited)
    if "measure" in changed:
        _follow_the_measure(outcome_id, set(offered), changed)
    if request.form.get("share", "") in _SHAREABLE:
        _share(outcome_id, request.form["share"])
    now = overview()
    if "go_on" not in request.form or outcome_id not in now.outcomes:
        return go("plan_outcome", outcome_id=outcome_id, **request.args)
    outcome, ids = now.outcomes[outcome_id], [each.id for each in _to_plan(now)]
    if outcome.questions:
        return go("questions", from_plan=1)
    if outcome.unanswered or _faults_of(outcome, now):
        return go("plan_outcome", outcome_id=outcome_id, insist=1)
    later = ids[ids.index(outcome_id) + 1 :] if outcome_id in ids else []
    return go("plan_outcome", outcome_id=later[0]) if later else go("plan_review")


def _is_replaced(key: str) -> bool:
    """An outcome's value replaces the one at the top of review.toml, unless the two add up."""
    return not DESCRIPTIONS[key].about.adds_up


def _follow_the_measure(outcome_id: str, offered_before: set[str], changed: list[str]) -> None:
    """Drop what only the former measure had, such as a unit, and ask for what the new one needs."""
    if outcome := overview().outcomes.get(outcome_id):
        if outcome.values.get("threshold") and "threshold" not in changed:
            folder().notices.append("The measure has changed, so check that the smallest important effect still suits.")
        with folder().editing() as answers:
            for key in offered_before - outcome.offers.keys() if outcome.network else ():
                answers.hand_down(key)
                put(answers.outcome(outcome_id), key, None)
    settle(folder())


def _share(outcome_id: str, key: str) -> None:
    outcomes = overview().outcomes
    value = outcomes[outcome_id].values.get(key) if outcome_id in outcomes else None
    if value is None:
        raise InputError(f"Choose the {DESCRIPTIONS[key].about.label.lower()} first.")
    suited = [each for each in outcomes.values() if key in each.offers and value in each.offers[key].choices]
    with folder().editing() as answers:
        for outcome in suited:
            put(answers.outcome(outcome.id), key, value)
    others = f" The data of the other {len(outcomes) - len(suited)} lack it." * (len(suited) < len(outcomes))
    folder().notices.append(f"{DESCRIPTIONS[key].about.label} is now set for {count(len(suited), 'outcome')}.{others}")


@steps.get("/plan/outcome/<outcome_id>/<version>.svg")
def prior_figure(outcome_id: str, version: str) -> Response:
    outcome = overview().outcomes.get(outcome_id)
    planned = (outcome and outcome.plan) or abort(404)
    return figure(lambda: implied_spread(planned.matrix.check_prior, planned.scale))


@steps.get("/plan/review")
def plan_review() -> str:
    now = overview()
    top = settings_in(now.answers.review)
    faults = [fault for fault in now.faults if fault.variant or not fault.outcomes or fault.key in top]
    paragraphs = protocol_paragraphs(now.checked) if now.is_planned else []
    groups = plan_fields.review_fields(now, [fault for fault in faults if not fault.variant])
    faults = [fault._replace(key="") if fault.variant else fault for fault in faults]
    faults += [fault for outcome in now.outcomes.values() for fault in _refusal_of(outcome, now)]
    return _show("plan-review.html", groups, faults, paragraphs=paragraphs)


@steps.post("/plan/review")
def save_review() -> Redirect:
    name = tidy(request.form.get("variant", ""))
    with folder().editing() as answers:
        defaults = {"format": list(DESCRIPTIONS["format"].choices)}
        save_form(answers.review, keys_of(REVIEW_GROUPS), defaults)
        if "add_variant" in request.form or (name and "go_on" in request.form):
            _check_variant_name(answers, name)
            answers.add_variant(name)
            return go("plan_variant", variant_id=short_id(name))
    return (unfinished_screen(overview()) or go("run")) if "go_on" in request.form else go("plan_review")


@steps.post("/plan/trials")
def upload_trials() -> Redirect:
    file = None if "remove" in request.form else folder().store(*uploaded())
    with folder().editing() as answers:
        put(answers.review, "trials", file)
    return go("questions", from_plan=1) if overview().questions else go("plan_review")


def _check_variant_name(answers: Answers, name: str) -> None:
    if not name:
        raise InputError("Give the variant a name first, such as “Low risk of bias only”.")
    if name_key(name) in (MAIN, *(name_key(str(each.get("name"))) for each in answers.variants.values())):
        raise InputError(f"The name {quoted(name)} is taken. Give the variant another.")


@steps.get("/plan/variant/<variant_id>")
def plan_variant(variant_id: str) -> Screen:
    now = overview()
    if variant_id not in now.answers.variants:
        return go("plan_review")
    values = plain(now.answers.variants[variant_id])
    name = str(values.get("name", ""))
    changes_something = bool(values.keys() - {"name", "outcomes"})
    faults = [fault for fault in now.faults if fault.variant == name and changes_something]
    results = {each.outcome: plan for each, plan in now.checked.plans.items() if each.variant == name}
    groups = plan_fields.variant_fields(now, values, faults)
    return _show("plan-variant.html", groups, faults, name=name, results=results if changes_something else {})


@steps.post("/plan/variant/<variant_id>")
def save_variant(variant_id: str) -> Redirect:
    every = [each.name for each in overview().outcomes.values()]
    name = tidy(request.form.get("name", ""))
    with folder().editing() as answers:
        table = answers.variant(variant_id)
        if "remove" in request.form:
            remove(answers.review, "variants", list(answers.variants).index(variant_id))
            return go("plan_review")
        if "outcomes" in save_form(table, keys_of(VARIANT_GROUPS), {}) and "outcomes" in request.form:
            ticked = request.form.getlist("outcomes")
            put(table, "outcomes", None if set(ticked) == set(every) else ticked)
        elif "was.outcomes" in request.form and "outcomes" not in request.form:
            raise InputError("Tick at least one outcome, or remove the variant.")
        if "go_on" not in request.form:
            return go("plan_variant", variant_id=variant_id)
        if not plain(table).keys() - {"name", "outcomes"}:
            raise InputError("This variant changes nothing yet. Choose what it leaves out, or remove it.")
        if name_key(name) != name_key(str(table.get("name"))):
            _check_variant_name(answers, name)
        put(table, "name", name)
    return go("plan_review")
