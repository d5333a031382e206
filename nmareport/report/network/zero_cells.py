"""What zero cells do to the network, in words. Only counts have them."""

from collections import Counter
from collections.abc import Collection

from nmareport.network.estimability import Pair, largest_estimable_set
from nmareport.network.trials import tallies_of
from nmareport.publish.numbers import as_given
from nmareport.publish.sections import Caution
from nmareport.report.view import View, pair_of, versus
from nmareport.results.calls import Side
from nmareport.results.comparisons import ComparisonRow
from nmareport.sequences import grouped
from nmareport.words import agree, count, join, opening

_CAUSE = "since nobody, or everybody, had the event in some arms"


def zero_cell_cautions(view: View) -> list[Caution]:
    by_evidence = grouped(map(view.comparison, view.pairs), lambda row: row.evidence)
    one_sided, unknown = by_evidence.get("one-sided", []), by_evidence.get("no-information", [])
    if not (one_sided or unknown):
        return []
    facts = []
    if one_sided:
        facts.append(
            f"For {count(len(one_sided), 'comparison')}, zero cells {_causes(view, one_sided)} leave one end of the "
            "interval open. Such an effect can be the strongest in the network, or chance."
        )
        if direct := [row for row in one_sided if row.direct_studies]:
            largest = max(direct, key=lambda row: row.treatment_total + row.comparator_total)
            facts.append(f"{versus(pair_of(largest))} has {direct_counts(largest)} events in direct comparison.")
    if unknown:
        facts.append(
            f"For {count(len(unknown), 'comparison')}, zero cells {_causes(view, unknown)} leave both ends open."
        )
    number = len(one_sided) + len(unknown)
    if view.resting:
        title = f"{count(number, 'estimate')} {agree(number, 'rests', 'rest')} on the prior for effects, {_CAUSE}."
        advice = "Report the counts beside any such estimate."
    else:
        title = f"{count(number, 'comparison')} cannot be estimated, {_CAUSE}."
        advice = "Report the counts in place of an estimate."
    return [Caution(opening(title), " ".join(facts), advice, "table-zero-cells")]


def evidence_words(view: View, row: ComparisonRow) -> str:
    """A direction is given only where the regularised estimate supports it."""
    if row.evidence != "one-sided":
        return "no information"
    side = counts_side(row)
    return f"one-sided: {view.finding(side) if side else 'no clear direction'}"


def counts_side(row: ComparisonRow) -> Side | None:
    """The side of no effect to which one-sided counts point, if they point to either."""
    return None if not row.direction else "below" if row.direction == "fewer" else "above"


def direct_counts(row: ComparisonRow) -> str:
    sides = ((row.treatment_events, row.treatment_total), (row.comparator_events, row.comparator_total))
    return " vs ".join(f"{as_given(events)}/{as_given(total)}" for events, total in sides)


def uninformative_studies(view: View, limit: int = 3, past: bool = False, in_detail: bool = False) -> str:
    network, studies = view.network, view.network.uninformative_studies
    if not studies:
        return ""
    kinds = {"only events" if tallies_of(network.studies[study])["event"] else "no events" for study in studies}
    what = f"{join(sorted(kinds), word='or')} ({join(studies, limit)})"
    which = f"Of the {count(len(network.studies), 'trial')}, {len(studies):,} with {what}"
    verb = agree(len(studies), *(("was", "were") if past else ("is", "are")))
    if view.families == ["cb"] or (view.lead == "cb" and not in_detail):
        return f"{which} {verb} left out{' of the main model' if len(view.families) > 1 else ''}."
    fates = {"cb": "left out of the contrast-based model", "ab": "kept in the arm-based model"}
    return f"{which} {verb} {join(fates[family] for family in view.families)}."


def _causes(view: View, rows: list[ComparisonRow]) -> str:
    """Name a few treatments whose zero cells account for all the `rows`, first those with one in every trial."""
    network, core = view.network, set(largest_estimable_set(view.network))
    arms = grouped(network.arms, lambda arm: arm.treatment)
    cut_off = [name for name in network.treatments if name not in core]
    pairs = [pair_of(row) for row in rows]
    extreme = _accounting_for(pairs, [name for name in arms if not network.outcome.informs(arms[name])])
    linked = _accounting_for([pair for pair in pairs if not set(pair) & set(extreme)], cut_off)

    def with_counts(name: str) -> str:
        events, size = tallies_of(arms[name])["event"], sum(arm.size for arm in arms[name])
        return f"{name} ({as_given(events)}/{as_given(size)} in {count(len(arms[name]), 'trial')})"

    causes = [f"for {join(map(with_counts, extreme), limit=3)}"] if extreme else []
    causes += [f"in the trials that link {join(linked, limit=3)} to the rest"] if linked else []
    return ", and ".join(causes)


def _accounting_for(pairs: list[Pair], candidates: Collection[str]) -> list[str]:
    """Pick the candidate that is in the most pairs, drop those pairs, and repeat until no candidate is in any."""
    chosen = []
    while found := Counter(name for pair in pairs for name in pair if name in candidates):
        chosen.append(max(found, key=found.__getitem__))
        pairs = [pair for pair in pairs if chosen[-1] not in pair]
    return chosen
