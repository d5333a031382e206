"""Finds the columns that could each be an outcome, and ranks them. A header's words only raise or lower the rank."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import permutations

from nmareport.outcomes.scales import Measure
from nmareport.reading.layout import ROOT_OF, role_key
from nmareport.reading.sheet import Record, SheetColumn
from nmareport.reading.survey import vocabulary
from nmareport.reading.survey.arrangement import Arrangement
from nmareport.reading.survey.contents import Contents, has_words, mostly
from nmareport.reading.survey.fields import Field, errors_of
from nmareport.reading.survey.vocabulary import ERROR_ROLES, is_background, is_percentage, letters, tag_key

Group = dict[str, Field]  # by arm; a column that serves the whole row has the key ""
_COMPANIONS = (*ERROR_ROLES, "total", "person_time", "median", "year", "arms", "id")
_FEW_EVENTS = 20  # so few may be equal in the arms of every trial by chance


class Rank(IntEnum):
    GIVEN = 0  # the user named the column
    KNOWN = 1  # every word of its header is known
    HINTED = 2  # some words are
    POSSIBLE = 3  # only its values speak for it
    UNLIKELY = 4  # it can be chosen, but casts no doubt on another


@dataclass(frozen=True, eq=False)
class Lead:
    """The column of an outcome's events, means or estimates, or one such column for each arm."""

    role: str
    rank: Rank
    arrangement: Arrangement
    fields: Group
    name: str = ""
    twin: Field | None = None  # the same estimates as logarithms, or as ratios
    effects: "Lead | None" = None  # the estimates that trials give in place of these arms
    counterpart: "Lead | None" = None  # the changes that trials give in place of these final means, or the reverse

    @property
    def first(self) -> Field:
        return next(iter(self.fields.values()))

    @property
    def columns(self) -> list[SheetColumn]:
        return [each.column for each in self.fields.values()]

    @property
    def roles(self) -> dict[str, SheetColumn]:
        """Its columns, as --column would name them."""
        return {role_key(self.role, arm): each.column for arm, each in self.fields.items()}

    @property
    def is_pair(self) -> bool:
        return self.role == "estimate" and self.arrangement.is_wide and "" in self.fields

    @property
    def has_no_name(self) -> bool:
        return self.first.meaning.is_generic and not self.first.meaning.tag

    @property
    def measure(self) -> Measure | None:
        """The measure that its header names."""
        own, twin = (vocabulary.measure_named(f.meaning.core if f else "") for f in (self.first, self.twin))
        return (own or (twin and vocabulary.LOGARITHM_OF.get(twin))) if self.role == "estimate" else None

    def beside(self, arm: str | None = None) -> list[Field]:
        """Return the fields among which an arm's other numbers are looked for, by default the first arm's."""
        return self.arrangement.arms.get(next(iter(self.fields)) if arm is None else arm, self.arrangement.row)


class LeadFinder:
    def __init__(self, arrangement: Arrangement, contents: Contents, trials: list[list[Record]]) -> None:
        self.arrangement, self.contents, self.trials = arrangement, contents, trials

    def leads(self) -> list[Lead]:
        found, given = self._ranked(), list(self._given())
        if given:
            estimates = [] if given[-1].role == "estimate" else [lead for lead in found if lead.role == "estimate"]
            leads = _with_effects([*given, *_without_twins(estimates)])[:1]
        else:
            leads = _with_effects(_without_twins(self._without_copies(found)))
        return _named([replace(lead, counterpart=_counterpart(lead, found)) for lead in leads])

    def _given(self) -> Iterator[Lead]:
        """A column that is given for one arm stands for the same header in the others."""
        arms, given = self.arrangement.arms, self.arrangement.given
        for role in ("events", "mean", "estimate"):
            pools = ({"": self.arrangement.row} | arms).items()
            if chosen := {arm: f for arm, pool in pools for f in pool if f.column is given.get((role, arm))}:
                stems = {each.stem for arm, each in chosen.items() if arm}
                alike = {arm: each for arm, pool in arms.items() for each in pool[::-1] if each.stem in stems}
                yield Lead(role, Rank.GIVEN, self.arrangement, alike | chosen)

    def _ranked(self) -> list[Lead]:
        arrangement = self.arrangement
        readings = [(*each, group) for group in self._groups() for each in self._of_arms(group)]
        of_row = [f for f in arrangement.row if f.values.is_numeric and f.column not in arrangement.given.values()]
        if len(arrangement.names) == 2:
            readings += [("estimate", rank, {"": each}) for each in of_row if (rank := self._of_pair(each))]
        is_headed = any(rank <= Rank.HINTED and not is_background(_first(group).stem) for _, rank, group in readings)
        if arrangement.is_wide and not is_headed and not any(arrangement.arms.values()):
            groups = ({next(iter(arrangement.names)): each} for each in of_row)  # the other arms' will be asked for
            readings += [(*each, group) for group in groups for each in self._of_arms(group)]
        leads = []
        for role, rank, group in readings:
            first = _first(group)
            if rank > Rank.KNOWN and (first.column in self.contents.aside or is_background(first.stem)):
                rank = Rank.UNLIKELY
            if rank < Rank.UNLIKELY or role != "estimate" or first.role == role or not is_headed:
                leads.append(Lead(role, rank, arrangement, group))
        return leads

    def _groups(self) -> list[Group]:
        """Group the arms' columns that have the same stem. An arm that has numbers comes first."""
        groups: dict[object, Group] = defaultdict(dict)
        for arm, fields in self.arrangement.arms.items():
            seen: Counter[object] = Counter()
            for each in (f for f in fields if not _has_words(f) and f.column not in self.arrangement.given.values()):
                seen[key := (letters(each.stem), each.role)] += 1
                groups[key, seen[key]][arm] = each
        ordered = (dict(sorted(own.items(), key=lambda item: not item[1].values.cells)) for own in groups.values())
        return [group for group in ordered if _first(group).values.cells]

    def _of_arms(self, group: Group) -> Iterator[tuple[str, Rank]]:
        """Yield each role that the group could have, with its rank."""
        field, fields = _first(group), self._beside(group)
        role, by_header = field.role, Rank.KNOWN if field.meaning.is_known else Rank.HINTED
        is_anothers = role in ("sd", "se") or not field.meaning.tag or any(map(field.is_tagged_like, _centres(fields)))
        if role in _COMPANIONS and is_anothers:
            if role == "sd" and field.values.is_whole and all(each.role != "mean" for each in fields):
                yield "events", Rank.UNLIKELY  # "SD" is also stable disease
            return
        is_no_centre = role == "total" or field.meaning.is_plain("time")
        has_error = [] if is_no_centre else errors_of(field, fields, "sd", "se", "lower")
        after = fields[fields.index(field) + 1 :][:1]
        after = [f for f in after if f.values.is_positive and not (f.meaning.is_known or is_percentage(f.stem))]
        has_spread = has_error or after or field.values.has_pairs
        is_plainly = field.meaning.is_known and len(field.stem) > 1
        if role != "events" and has_spread and self._lacks_one_arm(group) and not (role == "mean" and is_plainly):
            yield "estimate", by_header if role in ("estimate", "mean") else Rank.POSSIBLE
        elif role == "estimate" and is_plainly and not (field.values.is_whole and not has_error):
            yield from [("estimate", by_header)] * (not self.arrangement.is_wide)
        elif has_error or (role == "mean" and (is_plainly or field.values.has_pairs)):
            yield "mean", by_header if role == "mean" else Rank.HINTED
            if role != "mean" and all(each.values.is_whole for each in has_error):
                yield from [("events", rank)] if (rank := self._as_counts(group)) else []
        else:
            yield from [("events", rank)] if (rank := self._as_counts(group)) else []
            rank = rank if rank and rank < Rank.UNLIKELY else None
            are_whole = field.values.is_whole and all(f.values.is_whole or is_background(f.stem) for f in after)
            is_likely = (after or (has_spread and not rank)) and (role == "mean" or not are_whole or not rank)
            could_be_a_mean = has_spread or role == "mean" or any(f.role in ("sd", "se") for f in fields)
            are_counts = field.values.is_whole or field.meaning.is_known or is_percentage(field.stem)
            if could_be_a_mean and not (role in ("events", "non_events") and are_counts):
                yield "mean", Rank.POSSIBLE if is_likely and self._differs_by_arm(group) else Rank.UNLIKELY

    def _of_pair(self, field: Field) -> Rank | None:
        """Rank a column of the whole row as an estimate of one arm against the other."""
        row = self.arrangement.row
        after = [each.values for each in row[row.index(field) + 1 :][:2]]
        has_error = errors_of(field, row, *ERROR_ROLES[1:]) or field.values.has_intervals
        has_error = has_error or (len(after) == 2 and field.values.is_between(*after))
        if field.role == "estimate" or letters(field.stem) == "y":
            return Rank.KNOWN if field.meaning.is_known else Rank.HINTED if has_error else Rank.UNLIKELY
        is_an_arms = any(field.column is each.column for own in self.arrangement.arms.values() for each in own)
        is_anothers = any(each.role in ("", "estimate") and field.is_tagged_like(each) for each in row)
        if is_an_arms or (field.role in _COMPANIONS and (is_anothers or not (field.meaning.tag and has_error))):
            return None
        return Rank.POSSIBLE if has_error else Rank.UNLIKELY

    def _beside(self, group: Group) -> list[Field]:
        return self.arrangement.arms[next(iter(group))] or self.arrangement.row

    def _lacks_one_arm(self, group: Group) -> bool:
        """Whether most trials leave the column empty for exactly one arm, which the others are then compared with."""
        if self.arrangement.is_wide:
            return list(group) == list(self.arrangement.names)[1:] and _first(group).role in ("mean", "estimate")
        gaps = ([row not in group[""].values.cells for row in rows] for rows in self.trials)
        return mostly((sum(own) == 1 for own in gaps if not all(own)), 0.6)

    def _differs_by_arm(self, group: Group) -> bool:
        first, *others = (each.values for each in group.values())
        if self.arrangement.is_wide:
            return not others or first.cells != others[0].cells
        return any(first.varies_within(self.trials))

    def _as_counts(self, group: Group) -> Rank | None:
        field, numbers = _first(group), list(_first(group).values.numbers.values())
        others = [each for each in self._beside(group) if each is not field and each.values.is_numeric]
        is_an_arms = self._differs_by_arm(group) or (field.role == "events" and sum(set(numbers)) < _FEW_EVENTS)
        if is_percentage(field.stem):
            return None
        if field.role == "events" and field.meaning.is_known:
            has_rivals = any(
                f.values.is_whole and f.role in ("", "events") and not is_background(f.stem) for f in others
            )
            return Rank.HINTED if has_rivals and not is_an_arms else Rank.KNOWN  # they may be the whole trial's
        if field.role != "events" and not _lies_within_a_size(field, others):  # but they could be events in person-time
            return Rank.UNLIKELY if field.values.is_whole and is_an_arms and not field.values.has_pairs else None
        counts_the_rows = numbers[3:] and numbers == [*range(1, len(numbers) + 1)]
        is_a_code = counts_the_rows or field.meaning.is_plain("treatment", "group", "time", "study")
        if is_a_code or not (is_an_arms and field.values.is_whole) or _is_a_complement(field, others):
            return Rank.UNLIKELY
        return Rank.HINTED if field.role == "events" else Rank.POSSIBLE

    def _without_copies(self, leads: list[Lead]) -> list[Lead]:
        """Some programs write a column twice, as netmeta does with `event.orig1`."""
        kept: dict[object, Lead] = {}
        for lead in sorted(leads, key=lambda lead: lead.rank):
            cells = (frozenset(row[column] for column in lead.columns) for row in self.contents.rows)
            kept.setdefault((lead.role, tuple(cells) if lead.rank <= Rank.HINTED and leads[1:] else lead), lead)
        return list(kept.values())


def _first(group: Group) -> Field:
    return next(iter(group.values()))


def _has_words(field: Field) -> bool:
    """Under a known header, digits that cannot be read are still the outcome, and strict reading says what is wrong."""
    return field.values.is_text and (not field.meaning.is_known or has_words(field.values.distinct))


def _centres(fields: list[Field]) -> list[Field]:
    numbers = (each for each in fields if each.values.is_numeric and not is_percentage(each.stem))
    return [each for each in numbers if each.role not in (*ERROR_ROLES, "total")]


def _lies_within_a_size(field: Field, others: list[Field]) -> bool:
    """Whether the numbers could be events, since they are whole and some column could be their arms' size."""
    has_total = any(each.meaning.is_plain("total") for each in others)
    sizes = (field.values.beside(f.values) for f in others if f.role == "total" or not (has_total or f.role == "year"))
    fits = any(mostly(own <= size for own, size in pairs) and any(a < b for a, b in pairs) for pairs in sizes)
    has_own_size = field.values.has_slashes or any(each.role == "person_time" for each in others)
    return field.values.is_whole and (fits or has_own_size)


def _is_a_complement(field: Field, others: list[Field]) -> bool:
    """Whether the column counts the patients without the events that another column counts."""
    events, totals = ([f.values.numbers for f in others if f.meaning.is_plain(role)] for role in ("events", "total"))
    own = field.values.numbers
    return any(all(own[row] + e.get(row, -1) == total.get(row) for row in own) for e in events for total in totals)


def _without_twins(leads: list[Lead]) -> list[Lead]:
    """A ratio and its logarithm are one outcome. An interval belongs to the ratio, and an SE to the logarithm."""
    for ratio, logarithm in permutations([e for e in leads if e.role == "estimate" and e.rank <= Rank.POSSIBLE], 2):
        pairs = ratio.first.values.beside(logarithm.first.values)
        are_twins = mostly(abs(own - math.exp(min(log, 50))) < 0.006 + own / 100 for own, log in pairs)  # as rounded
        if are_twins and ratio in leads and logarithm in leads:
            errors = {f.role for each in (ratio, logarithm) for f in errors_of(each.first, each.beside(), *ERROR_ROLES)}
            has_own = errors_of(ratio.first, ratio.beside(), "lower", "interval") or ratio.first.values.has_intervals
            kept, other = (ratio, logarithm) if has_own or "se" not in errors else (logarithm, ratio)
            merged = replace(kept, twin=other.first, rank=min(kept.rank, other.rank))
            leads = [merged if lead is kept else lead for lead in leads if lead is not other]
    return leads


def _with_effects(leads: list[Lead]) -> list[Lead]:
    """An outcome that has both arms and estimates is read by its arms, and by its estimates where those are lacking."""
    estimates = [lead for lead in leads if lead.role == "estimate" and lead.rank <= Rank.HINTED]

    def effects_of(lead: Lead) -> Lead | None:
        tags = (tag_key(lead.first.meaning.tag), tag_key(lead.first.stem))
        alike = [each for each in estimates if tag_key(each.first.meaning.tag) in tags or each.rank == Rank.GIVEN]
        return alike[0] if len(alike) == 1 and lead.role != "estimate" and lead.rank <= Rank.HINTED else None

    return [replace(lead, effects=effects_of(lead)) for lead in leads]


def _counterpart(lead: Lead, leads: list[Lead]) -> Lead | None:
    """Of the means that could give the same outcome in the other way, return those that fill most of its gaps."""
    if lead.role != "mean" or lead.rank == Rank.UNLIKELY:
        return None
    means = (each for each in leads if each.role == "mean" and each.rank <= Rank.POSSIBLE)
    alike = (each for each in means if vocabulary.are_change_and_final(lead.first.stem, each.first.stem))
    filled = {each: len(each.first.values.numbers.keys() - lead.first.values.numbers.keys()) for each in alike}
    if not any(filled.values()):
        return None
    # The columns that the user gave to this lead's errors are not those of the other's.
    given = {key: column for key, column in lead.arrangement.given.items() if key[0] not in (*ERROR_ROLES, *ROOT_OF)}
    return replace(max(filled, key=filled.__getitem__), arrangement=replace(lead.arrangement, given=given))


def _named(leads: list[Lead]) -> list[Lead]:
    """An outcome is called by its header, or by the tag that its columns share: `pain` for `mean_pain, sd_pain`."""

    def name(lead: Lead) -> str:
        meaning = lead.first.meaning
        has_partner = any(each.role and each.is_tagged_like(lead.first) for each in lead.beside())
        has_sibling = sum(bool(e.first.meaning.tag) and e.first.meaning.core == meaning.core for e in leads) > 1
        is_by_tag = meaning.role == lead.role and meaning.is_generic and not meaning.is_known and meaning.tag[1:]
        return meaning.tag if is_by_tag and (has_partner or has_sibling) else lead.first.stem

    uses = Counter((name(lead).casefold(), lead.role) for lead in leads)
    named: dict[str, Lead] = {}
    for lead in sorted(leads, key=lambda lead: lead.rank):
        own = name(lead) if uses[name(lead).casefold(), lead.role] == 1 else lead.first.column.label
        own = f"{own} ({lead.role.removesuffix('s')}s)" if own.casefold() in named else own
        named[own.casefold()] = replace(lead, name=own)
    return sorted(named.values(), key=lambda lead: (lead.rank == Rank.UNLIKELY, lead.first.column.index))
