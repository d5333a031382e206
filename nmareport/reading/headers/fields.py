"""What each column holds for its arm, judged beside the arm's other headers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from nmareport.reading.headers.columns import Column
from nmareport.reading.headers.vocabulary import (
    Role,
    Roles,
    is_generic,
    letters,
    names_a_trait,
    qualified_roles,
    roles_of,
    splits,
)

_SMALL_N = re.compile(r"(?<![A-Za-z])n(?![A-Za-z])")


@dataclass(frozen=True)
class Field:
    column: Column
    stem: str  # the header without its arm's number or name
    roles: Roles
    tag: str = ""  # the words that say which outcome it belongs to: "pain" in `mean_pain`
    chosen: bool = False  # named by --column

    @property
    def name(self) -> str:
        return self.tag or self.stem


def fields_of(stems: Mapping[Column, str], in_arm: bool) -> list[Field]:
    """Of one of the arms in a row, or of the whole row."""
    fields = [_alone(column, stem, in_arm) for column, stem in stems.items()]
    for rule in (
        _n_out_of_n,
        _totals_named_like_events,
        _exposure,
        _spreads_after_their_mean,
        _means_named_by_their_sd,
    ):
        fields = rule(fields)
    return fields


def having(role: Role, fields: list[Field]) -> list[Field]:
    return [field for field in fields if role in field.roles]


def _alone(column: Column, stem: str, in_arm: bool) -> Field:
    if in_arm and stem in ("s", "S"):  # Me, Se and Ne
        return Field(column, stem, ("sd",))
    if roles := roles_of(stem):
        return Field(column, stem, roles)
    return Field(column, stem, *qualified_roles(stem))


def _n_out_of_n(fields: list[Field]) -> list[Field]:
    """Cochrane's way to head the events and the total, where nothing else is headed as those events."""
    stems = {field.stem for field in fields}
    settled: dict[str, tuple[Roles, str]] = {}
    for small in filter(_SMALL_N.search, stems):
        large, tag = _SMALL_N.sub("N", small), _SMALL_N.sub("", small).strip(" ._-()")
        rivals = [
            f for f in having("events", fields) if f.stem not in (small, large) and letters(f.tag) == letters(tag)
        ]
        if large in stems and not rivals:
            settled |= {small: (("events",), tag), large: (("total",), tag)}
    return [Field(f.column, f.stem, *settled[f.stem]) if f.stem in settled else f for f in fields]


def _totals_named_like_events(fields: list[Field]) -> list[Field]:
    """`death_total` is the total of `death_events`, and of `death` if nothing else could be."""
    names = {letters(field.tag) for field in having("events", fields) if field.tag}
    if all(field.tag for field in having("total", fields)):
        names |= {letters(field.stem) for field in fields if not is_generic(field.stem)}

    def reread(field: Field) -> Field:
        tags = [tag for stem, tag in splits(field.stem) if roles_of(stem) == ("total",) and letters(tag) in names]
        return replace(field, roles=("total",), tag=tags[0]) if tags else field

    return [reread(field) if field.roles == ("events",) and not field.tag else field for field in fields]


def _exposure(fields: list[Field]) -> list[Field]:
    """Beside `r`, the `E` of multinma and WinBUGS is person-time."""
    if not any(field.stem != "E" and not field.tag for field in having("events", fields)):
        return fields
    return [replace(field, roles=("person_time",)) if field.stem == "E" else field for field in fields]


def _spreads_after_their_mean(fields: list[Field]) -> list[Field]:
    """A plain `SD` is of the column before it, as in `Age, SD`, and so must not serve a mean that is further off."""
    at = {field.column.index: field for field in fields}
    has_named_means = any(mean.tag and not names_a_trait(mean.tag) for mean in having("mean", fields))

    def reread(field: Field) -> Field:
        before = at.get(field.column.index - 1)
        if not before or field.tag or field.roles not in (("sd",), ("se",)):
            return field
        if before.roles == ("mean",):
            return replace(field, tag=before.tag)
        may_be_a_mean = not before.roles and (has_named_means or names_a_trait(before.stem))
        return replace(field, tag=before.stem) if may_be_a_mean else field

    return list(map(reread, fields))


def _means_named_by_their_sd(fields: list[Field]) -> list[Field]:
    """`pain` is a mean beside `pain_sd`. So is metafor's `mi` beside `sdi`, but elsewhere it counts infarctions."""
    spreads = [*having("sd", fields), *having("se", fields)]
    unclaimed = {letters(f.tag) for f in spreads if f.tag} - {letters(f.tag) for f in having("mean", fields)}

    def reread(field: Field) -> Field:
        if letters(field.stem) in unclaimed and field.roles in ((), ("events",)):
            return replace(field, roles=("mean",), tag=field.stem)
        if letters(field.stem) in ("m", "mi"):
            return replace(field, roles=("mean",) if any(not spread.tag for spread in spreads) else ())
        return field

    return list(map(reread, fields))
