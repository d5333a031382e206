"""Who leads the ranking, and whether the prior changes that. Nothing is best unless the user gave the direction."""

from collections.abc import Iterator

from nmareport.publish import numbers
from nmareport.report.view import MODELS, View, rows
from nmareport.report.wording.caution import Caution
from nmareport.words import capitalised, count, join


def rank_order(view: View) -> str:
    return {
        None: "Rank 1 has the fewest events. No direction of benefit was given, so no treatment is called best.",
        "bad": "Events are harmful, so rank 1 has the fewest events and is best.",
        "good": "Events are beneficial, so rank 1 has the most events and is best.",
    }[view.settings.events]


def leader_sentences(view: View, family: str) -> list[str]:
    clauses = [clause for clause, _ in _ends(view, family)]
    if not clauses:
        return []
    scope = [f"in the {MODELS[family]} model"] if len(view.families) > 1 else []
    if (ranked := view.results.ranks["treatment"].nunique()) < len(view.network.treatments):
        scope.append(f"among the {ranked} treatments that can be ranked")
    clauses[0] = ", ".join([capitalised(", ".join(scope)), clauses[0]]) if scope else clauses[0]
    return clauses


def rank_caution(view: View, family: str) -> Caution | None:
    changes = [clause for clause, changed in _ends(view, family) if changed]
    what = "the top treatment" if view.settings.events else "an end of the ranking"
    model = "Arm-based model: " if family == "ab" else "Contrast-based model: " if family != view.lead else ""
    title = capitalised(f"{model}{what} depends on the prior.")
    return Caution(title, " ".join(changes), section="primary") if changes else None


def _ends(view: View, family: str) -> Iterator[tuple[str, bool]]:
    """A sentence on each end of the ranking that is reported, and whether the prior changes that end."""
    places = {"first": "ranks best"} if view.settings.events else {"first": "ranks first, with the fewest events,"}
    if not view.settings.events and view.results.ranks["treatment"].nunique() > 2:
        places["last"] = "ranks last"
    reference = view.reference(family)
    for end, place in places.items():
        leaders = rows(view.results.leaders, family=family, end=end)
        leader = next((row.treatment for row in leaders if row.analysis == reference), None)
        if reference is None or leader is None:
            continue
        rivals: dict[str, list[str]] = {}
        for row in leaders:
            if row.changed:
                rivals.setdefault(row.treatment, []).append(row.analysis)
        if rivals:
            changes = (
                f"{name} {'' if index else 'does '}under "
                + (view.label(ids[0]) if len(ids) == 1 else count(len(ids), "other prior"))
                for index, (name, ids) in enumerate(rivals.items())
            )
            under = f"{view.label(reference)}, but {join(changes)}"
        elif close := dict.fromkeys(row.treatment for row in leaders if row.treatment != leader):
            others = join(close, limit=3, word="or")
            under = (
                f"{view.label(reference)}; {others} does under another prior, but simulation error could explain that"
            )
        elif len(leaders) == 1:
            under = view.label(reference)
        else:
            under = "every prior" if len(leaders) == len(view.matrix(family)) else "every prior with a result"
        # A lead can hold under every prior and still be next to nothing, so its size is given.
        sucras = sorted((row.sucra for row in rows(view.results.ranks, analysis=reference)), reverse=end == "first")
        own, runner_up = (numbers.fixed(100 * sucra, 0) for sucra in sucras[:2])
        lead = "" if rivals else f" (SUCRA {own}%; the next has {runner_up}%)"
        yield f"{leader}{lead} {place} under {under}.", bool(rivals)
