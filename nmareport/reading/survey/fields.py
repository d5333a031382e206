"""What a column may hold for its arm, judged by its header, its values and its neighbours."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from nmareport.reading.sheet import SheetColumn
from nmareport.reading.survey.contents import Contents, Values
from nmareport.reading.survey.vocabulary import ERROR_ROLES, Meaning, letters, meaning_of, tag_key, without, words_of

_SMALL_N = re.compile(r"(?<![A-Za-z])n(?![A-Za-z])")
_TOTAL_WORD = re.compile(r"(?i)(?<![a-z])(?:total|n)(?![a-z])")


@dataclass(frozen=True, eq=False)
class Field:
    column: SheetColumn
    stem: str  # the header without its arm's mark
    meaning: Meaning
    values: Values
    is_assumed: bool = False  # whether only its position says which arm it belongs to

    @property
    def role(self) -> str:
        return self.meaning.role

    def is_tagged_like(self, lead: "Field") -> bool:
        """Whether its header names the outcome that `lead` holds, as `sd_pain` does for `mean_pain` or `pain`."""
        own = tag_key(self.meaning.tag)
        return bool(own) and self is not lead and own in (tag_key(lead.meaning.tag), tag_key(lead.stem))


def fields_of(stems: Mapping[SheetColumn, str], contents: Contents) -> list[Field]:
    """Return the fields of one arm, or of a whole row, from left to right."""
    columns = sorted(stems, key=lambda column: column.index)
    fields = [Field(column, stems[column], meaning_of(stems[column]), contents[column]) for column in columns]
    return [replace(field, meaning=_in_company(field, fields)) for field in fields]


def _in_company(field: Field, fields: list[Field]) -> Meaning:
    """A few headers take their meaning from their cells, or from the headers beside them."""
    meaning, stems = field.meaning, {other.stem for other in fields}
    if meaning.role in ("sd", "se", "interval") and field.values.has_pairs:  # as under "Pain (SD)" or "HR (SE)"
        first = meaning_of(before := re.split(r"[(±]", field.stem)[0].strip())
        first = first if first.role in ("mean", "estimate") else Meaning("mean", before)
        return first._replace(second=meaning.role)
    events = [other for other in fields if other.role == "events" and other.stem.casefold() != field.stem.casefold()]
    # Cochrane heads the events and the total as n and N.
    for small in (stem for stem in stems if _SMALL_N.search(stem) and _SMALL_N.sub("N", stem) in stems):
        tag = _SMALL_N.sub("", small).strip(" ._-()")
        has_other_events = any(tag_key(each.meaning.tag) == tag_key(tag) for each in events)
        if field.stem in (small, _SMALL_N.sub("N", small)) and not has_other_events:
            return Meaning("events" if field.stem == small else "total", tag, "n")
    if meaning.role == "events" and (word := _TOTAL_WORD.search(field.stem)):  # `death_total`, beside `death_events`
        total = replace(field, meaning=Meaning("total", without(field.stem, *word.span()), word[0]))
        if any(total.is_tagged_like(other) for other in events if other.meaning.tag or not other.meaning.is_generic):
            return total.meaning
    if field.stem == "E" and any(other.meaning.is_plain("events") for other in events):  # in multinma and WinBUGS
        return Meaning("person_time", core="E")
    has_spread = any(other.meaning.is_plain("sd", "se") for other in fields)
    return Meaning() if letters(field.stem) in ("m", "mi") and not has_spread else meaning  # MI may count infarctions


def errors_of(lead: Field, fields: list[Field], *roles: str) -> list[Field]:
    """Return the columns of errors that belong to `lead`, by their headers or else by their places."""
    fitting = [field for field in fields if field.role in roles and field.values.cells]
    own_words = set(words_of(lead.stem))  # `SD wk24` may repeat only a part of `HbA1c wk24`
    plain = [field for field in fitting if own_words.issuperset(words_of(field.meaning.tag))]
    # A plain SD belongs to the mean before it, unless this sheet puts its SDs first.
    order = fields if plain and _centre_before(plain[0], fields) else fields[::-1]
    return [f for f in fitting if f.is_tagged_like(lead)] or [f for f in plain if _centre_before(f, order) is lead]


def _centre_before(error: Field, fields: list[Field]) -> Field | None:
    """Return the mean or the estimate that comes before an error, or the unknown numbers just before an SD or SE."""
    of_effects = error.role == "se" and meaning_of(error.stem[2:].strip(" ._-()")).role == "estimate"  # as in seTE
    centres = ("mean",) if error.role == "sd" else ("estimate",) if of_effects else ("mean", "estimate", "median")
    is_adjacent = error.role in ("sd", "se") and not of_effects
    for field in reversed(fields[: fields.index(error)]):
        is_unknown = field.values.is_numeric and field.role not in (*ERROR_ROLES, "total", "median", "estimate")
        if field.values.cells and (field.role in centres or (is_adjacent and is_unknown)):
            return field
        is_adjacent &= field.role in ERROR_ROLES
    return None
