"""Who leads the ranking, and whether the prior changes that. Nothing is best unless the user gave the direction."""

from collections.abc import Iterator

from nmareport.priors.tau import Family
from nmareport.publish import numbers
from nmareport.publish.sections import Caution
from nmareport.report.priors.words import name_priors
from nmareport.report.view import MODELS, View
from nmareport.results.ranks import End, LeaderRow, RankRow
from nmareport.sequences import grouped


def first_place(view: View) -> str:
    """What the treatment that ranks first has, as in "lowest odds of Stroke"."""
    higher = view.scale.better == "more"
    if not view.outcome_name:
        return view.scale.most if higher else view.scale.least
    quantity = view.has("above" if higher else "below").removeprefix("a ").partition(" ")[2]
    return f"{'highest' if higher else 'lowest'} {quantity}"


def ranking(view: View, analysis: str) -> list[RankRow]:
    """The treatments' ranks under one analysis, from first to last by SUCRA."""
    return sorted((row for row in view.rows(RankRow) if row.analysis == analysis), key=lambda row: -row.sucra)


def leader_sentence(view: View, past: bool = False) -> str:
    """Say which treatment is likely to be first under the primary prior, if one is; empty if nothing was ranked."""
    ranked = ranking(view, view.run.primary)
    if not ranked:
        return ""
    among = f"Of the {len(ranked)} treatments that could be ranked, " * (len(ranked) < len(view.treatments))
    place = "being the best" if view.scale.better else f"having the {first_place(view)}"
    leader, *others = sorted(ranked, key=lambda row: -row.p_first)
    has, verb = ("had", "was") if past else ("has", "is")
    if leader.p_first <= 0.5:
        return f"{among + 'none' if among else 'No treatment'} {has} more than an even chance of {place}."
    main, chance = view.main(view.lead), numbers.probability
    chances = [row.p_first for row in view.rows(RankRow) if row.treatment == leader.treatment and row.analysis in main]
    across = f" ({numbers.span(chance(min(chances)), chance(max(chances)))} over the priors)" if len(main) > 1 else ""
    # A treatment is clearly ahead of another only if the interval between the two shows it.
    leads = (view.effect(view.run.primary, (leader.treatment, other.treatment)) for other in others)
    ahead = [lead.lower > 0 if view.scale.better == "more" else lead.upper < 0 for lead in leads]
    doubt = "" if all(ahead) else f", but {verb} not clearly ahead of {'all' if any(ahead) else 'any of'} the others"
    return f"{among}{leader.treatment} {has} a probability of {chance(leader.p_first)} of {place}{across}{doubt}."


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
        yield Caution(title, facts, "Draw no conclusion from the order of those treatments.", "figure-ranks", minor)


def _leaders(view: View, family: Family, end: End) -> str:
    """Every treatment that has the place under some prior, however narrowly."""
    rows = (row for row in view.rows(LeaderRow) if (row.family, row.end) == (family, end))
    by_leader = grouped(rows, lambda row: row.treatment).items()
    places = (f"{name} under {name_priors(view, (row.analysis for row in found))}" for name, found in by_leader)
    return f"By SUCRA, the {end} is {'; '.join(places)}."
