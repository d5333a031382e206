"""Who leads the ranking, and whether the prior changes that. Nothing is best unless the user gave the direction."""

from collections.abc import Iterator

from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.report.priors.words import name_priors
from nmareport.report.section import Caution
from nmareport.report.view import MODELS, View
from nmareport.results.ranks import End, LeaderRow, RankRow
from nmareport.sequences import grouped


def first_place(view: View) -> str:
    """What the treatment that ranks first has."""
    return view.scale.most if view.scale.better == "more" else view.scale.least


def ranking(view: View, analysis: str) -> list[RankRow]:
    """From first to last."""
    return sorted((row for row in view.rows(RankRow) if row.analysis == analysis), key=lambda row: -row.sucra)


def clear_leader(view: View) -> RankRow | None:
    """The first by SUCRA, if its interval against the next, and against the next likeliest to be first, shows it."""
    if not (ranked := ranking(view, view.run.primary)):
        return None
    first, *others = ranked
    rivals = (others[0], max(others, key=lambda row: row.p_first))
    leads = (view.effect(view.run.primary, (first.treatment, rival.treatment)) for rival in rivals)
    return first if all(lead.lower > 0 if view.scale.better == "more" else lead.upper < 0 for lead in leads) else None


def leader_sentence(view: View, past: bool = False) -> str:
    """Under the primary prior; empty if nothing was ranked."""
    ranked = len(ranking(view, view.run.primary))
    if not ranked:
        return ""
    among = f" of the {ranked} that could be ranked" if ranked < len(view.network.treatments) else ""
    place = "being the best" if view.scale.better else f"having the {first_place(view)}"
    if leader := clear_leader(view):
        chance = numbers.probability(leader.p_first)
        verb = "was" if past else "is"
        return f"The top-ranked treatment{among} {verb} {leader.treatment}, with a probability of {chance} of {place}."
    stands, verb = ("stood", "was") if past else ("stands", "is")
    return f"No treatment{among} {stands} out as {place}: the top-ranked one {verb} not clearly ahead of the rest."


def rank_cautions(view: View) -> Iterator[Caution]:
    """Without a direction of benefit, either end of the ranking may be the one that matters."""
    ends: tuple[End, ...] = ("first",) if view.scale.better else ("first", "last")
    for family in view.families:
        changed = [row for row in view.rows(LeaderRow) if row.family == family and row.end in ends and row.changed]
        if not changed:
            continue
        what = "The top of the ranking" if view.scale.better else "An end of the ranking"
        title = f"{what} depends on the prior{'' if family == view.lead else f' in the {MODELS[family]} model'}."
        facts = " ".join(_leaders(view, family, end) for end in dict.fromkeys(row.end for row in changed))
        minor = family != view.lead or all(view.fits[row.analysis].stress_test for row in changed)
        yield Caution(title, facts, "Draw no conclusion from the order of those treatments.", "ranks", minor)


def _leaders(view: View, family: Family, end: End) -> str:
    """Every treatment that has the place under some prior, however narrowly."""
    rows = (row for row in view.rows(LeaderRow) if (row.family, row.end) == (family, end))
    by_leader = grouped(rows, lambda row: row.treatment).items()
    places = (f"{name} under {name_priors(view, (row.analysis for row in found))}" for name, found in by_leader)
    return f"By SUCRA, the {end} is {'; '.join(places)}."
