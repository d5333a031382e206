"""What zero cells do to the network, in words."""

from collections import Counter
from collections.abc import Iterator

from nmareport.report.view import Row, View, pair_of, versus
from nmareport.report.wording.caution import Caution
from nmareport.words import agree, count, join, opening


def zero_cell_cautions(view: View) -> list[Caution]:
    cautions = []
    for evidence in ("one-sided", "no-information"):
        pairs = [row for row in view.comparisons.values() if row.evidence == evidence]
        if not pairs:
            continue
        subject, number = count(len(pairs), "comparison"), len(pairs)
        causes = _causes(view, pairs)
        if evidence == "one-sided":
            title = opening(f"{subject} {agree(number, 'is', 'are')} one-sided.")
            facts = f"Zero cells {causes} give a direction, but no limit to the size of the effect."
            if direct := [row for row in pairs if row.direct_studies]:
                largest = max(direct, key=lambda row: row.treatment_total + row.comparator_total)
                facts += f" {versus(pair_of(largest))} has {direct_counts(largest)} events in direct comparison."
            advice = "Such an effect can be the strongest in the network, or chance: report the counts."
        else:
            title = f"The data hold no information on {subject}."
            facts = f"Zero cells {causes} leave even the direction unknown."
            advice = "Report the counts, and no odds ratio."
        if any(row.estimable for row in pairs):
            facts += f" The estimates rest on the effect prior (SD {view.settings.effect_prior_sd:g})."
            advice = "Report the counts beside any such estimate."
        cautions.append(Caution(title, facts, advice, "network"))
    return cautions


def direct_counts(row: Row) -> str:
    return f"{row.treatment_events:,}/{row.treatment_total:,} vs {row.comparator_events:,}/{row.comparator_total:,}"


def _causes(view: View, pairs: list[Row]) -> str:
    """Few treatments that account for all the `pairs`: first those with no events, or only events, in any trial."""
    events: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for arm in view.network.arms:
        events[arm.treatment] += arm.events
        totals[arm.treatment] += arm.total
    extreme = [name for name in view.network.treatments if events[name] in (0, totals[name])]
    left = [pair_of(row) for row in pairs]

    def accounting(candidates: list[str]) -> Iterator[str]:
        while found := Counter(name for pair in left for name in pair if name in candidates):
            name = max(found, key=lambda name: (found[name], name in view.cut_off))
            left[:] = [pair for pair in left if name not in pair]
            yield name

    counted = [
        f"{name} ({events[name]:,}/{totals[name]:,} in {count(view.studies_of[name], 'trial')})"
        for name in accounting(extreme)
    ]
    linked = list(accounting(view.cut_off))
    causes = [f"for {join(counted, limit=3)}"] if counted else []
    causes += [f"in the trials that link {join(linked, limit=3)} to the rest"] if linked else []
    return ", and ".join(causes)


def uninformative_studies(view: View, limit: int = 3, verbs: tuple[str, str] = ("is", "are")) -> str:
    studies = view.network.uninformative_studies
    if not studies:
        return ""
    kinds = {any(arm.events for arm in view.network.studies[study]) for study in studies}
    what = join((("no events", "only events")[kind] for kind in sorted(kinds)), word="or")
    fates = {"cb": "left out of the contrast-based model", "ab": "kept in the arm-based model"}
    fate = join(fates[family] for family in fates if family in view.families)
    which = opening(count(len(studies), "study"))
    return f"{which} with {what} ({join(studies, limit)}) {agree(len(studies), *verbs)} {fate}."
