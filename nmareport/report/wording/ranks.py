"""Who leads the ranking, and whether the prior changes that. Nothing is best unless the user gave the direction."""

from nmareport.report.view import MODELS, View, rows
from nmareport.report.wording.caution import Caution
from nmareport.report.wording.grammar import join
from nmareport.report.wording.priors import name_priors


def rank_order(view: View) -> str:
    return {
        None: "Rank 1 has the fewest events. No direction of benefit was given, so no treatment is called best.",
        "bad": "Events are harmful, so rank 1 has the fewest events and is best.",
        "good": "Events are beneficial, so rank 1 has the most events and is best.",
    }[view.settings.events]


def leader_sentences(view: View, family: str, only_changes: bool = False) -> list[str]:
    places = (
        {"first": "ranks best"}
        if view.settings.events
        else {"first": "ranks first (fewest events)", "last": "ranks last (most events)"}
    )
    sentences = []
    for end, place in places.items():
        leaders = rows(view.results.leaders, family=family, end=end)
        leader = next((row.treatment for row in leaders if row.analysis == view.reference(family)), None)
        if leader is None:
            continue
        rivals: dict[str, list[str]] = {}
        for row in leaders:
            if row.changed:
                rivals.setdefault(row.treatment, []).append(row.analysis)
        if only_changes and not rivals:
            continue
        opening = f"In the {MODELS[family]} model, {leader} {place}"
        close = list(dict.fromkeys(row.treatment for row in leaders if row.treatment != leader))
        if rivals:
            changes = "; ".join(f"{name} does under {name_priors(view, ids)}" for name, ids in rivals.items())
            sentences.append(
                f"{opening} under the {view.primary_word if family == view.lead else 'reference'} prior, but {changes}."
            )
        elif close:
            level = join(close, limit=3, word="or")
            sentences.append(f"{opening}, though under some priors {level} is level with it within simulation error.")
        elif len(leaders) == 1:
            sentences.append(f"{opening} under the only prior with a result.")
        else:
            complete = len(leaders) == len(view.matrix(family))
            sentences.append(f"{opening} under every prior{'' if complete else ' with a result'}.")
    return sentences


def rank_caution(view: View, family: str) -> Caution | None:
    changes = leader_sentences(view, family, only_changes=True)
    title = (
        "The top treatment depends on the prior."
        if view.settings.events
        else "An end of the ranking depends on the prior."
    )
    return Caution(title, " ".join(changes), section="primary") if changes else None
