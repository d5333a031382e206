"""How a row's columns fall into arms: one arm in a row, numbered arms, repeated headers, or named arms."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.reading.headers.columns import Choice, Column
from nmareport.reading.headers.fields import Field, fields_of, having
from nmareport.reading.headers.vocabulary import (
    NUMBER_ROLES,
    Role,
    letters,
    numberings,
    qualified_roles,
    roles_in_any_arm,
    roles_of,
    splits,
    without_each_word,
)
from nmareport.sequences import grouped
from nmareport.settings import option

_ARM_ROLES = {"treatment", "group", "events", "total", "person_time", "mean", "median", "sd", "se", "estimate"}
_NAMES_AN_ARM = {"treatment", "group", "comparator"}
# Headers such as `events.e` and `Control N` name a side of the comparison, not a treatment.
_TREATED = re.compile(
    "(?:exp|experimental|exposed|trt|treat|treated|treatment|int|intervention|active|test|study|drug)(?: arm| group)?"
)
_CONTROL = re.compile("(?:control|ctrl|ctl|con|cont|comparator|comp)(?: arm| group)?")
_INITIALS_OF_SIDES = ({"e", "c"}, {"t", "c"}, {"i", "c"})
_NO_TREATMENT = re.compile("all|overall|both|study|trial")

Stems = dict[str, dict[Column, str]]  # by arm, each of its columns' headers without the arm's number or name


@dataclass(frozen=True)
class Arrangement:
    arms: dict[str, list[Field]]  # by number or name; the only arm in a row is ""
    row: list[Field]  # the columns of no arm, or of the only one
    treatments: dict[str, str]  # by arm, where the headers name them and no column does
    treated: str | None = None  # of two arms, the one that the headers call the experimental one

    @property
    def is_certain(self) -> bool:
        """Whether its headers cannot be one arm's several outcomes, as `events_pain` and `events_nausea` are."""
        named = sum(bool(treatments_in(fields)) for fields in self.arms.values())
        return bool(named > 1 or self.treated or ({"1", "2"} == set(self.arms) and having("comparator", self.row)))


def treatments_in(fields: list[Field], tag: str = "") -> list[Field]:
    roles: tuple[Role, ...] = ("treatment", "group")
    found = ([f for f in having(role, fields) if letters(f.tag) == key] for key in (tag, "") for role in roles)
    return next(filter(None, found), [])


def arrangements_of(columns: Sequence[Column], choices: Sequence[Choice]) -> list[Arrangement]:
    """Each that the headers allow, with one arm in a row first."""
    numbered = [choice for choice in choices if choice.arm.isdigit()]
    named = [choice for choice in choices if choice.arm and choice not in numbered]
    of_row = [choice for choice in choices if not choice.arm]
    free = [column for column in columns if all(column != choice.column for choice in of_row)]

    def arranged(stems: Stems, of_arms: list[Choice]) -> Arrangement:
        for choice in of_arms:
            own = stems.get(choice.arm, {}).get(choice.column, choice.column.header)
            for group in stems.values():
                group.pop(choice.column, None)
            stems.setdefault(choice.arm, {})[choice.column] = own
        arms = _with_choices({arm: fields_of(group, in_arm=True) for arm, group in stems.items()}, of_arms)
        taken = {column for group in stems.values() for column in group} - {choice.column for choice in of_row}
        rest = fields_of({column: column.header for column in columns if column not in taken}, in_arm=False)
        return Arrangement(arms, _with_choices({"": rest}, of_row)[""], {})

    several = []
    if (stems := ({} if choices else _repeated_headers(free)) or _numbered(free)) or numbered:
        found = arranged(stems, numbered)
        found = replace(found, arms=dict(sorted(found.arms.items(), key=lambda item: int(item[0]))))
        several.append(_with_treatments(found, names) if (names := _statas_names(found)) else found)
    stems, names = _named(free, {choice.arm for choice in named})
    if stems or named:
        several.append(_with_treatments(_with_sides(arranged(stems, named)), names))
    certain: Stems = {
        "": {f.column: f.stem for each in several if each.is_certain for arm in each.arms.values() for f in arm}
    }
    row = arranged(certain, []).row
    return [Arrangement({"": row}, row, {}), *several]


def _with_choices(arms: dict[str, list[Field]], choices: Sequence[Choice]) -> dict[str, list[Field]]:
    """What is chosen for one arm holds for the same header in the others, so that no arm keeps another outcome."""
    for role in dict.fromkeys(choice.role for choice in choices):
        picked = {choice.arm: choice.column for choice in choices if choice.role == role}
        stems = {f.stem for arm, column in picked.items() for f in arms[arm] if f.column == column}
        passed_over = {f.stem for arm in picked for f in having(role, arms[arm])} - stems
        for arm, fields in arms.items():
            column = picked.get(arm) or next((f.column for f in fields if f.stem in stems), None)
            for place, old in enumerate(fields):
                if old.column == column:
                    own = (*old.roles, role) if old.chosen else old.roles if role in old.roles else (role,)
                    fields[place] = replace(old, roles=own, tag=old.tag if role in NUMBER_ROLES else "", chosen=True)
                elif column or old.stem in passed_over:
                    fields[place] = replace(old, roles=tuple(other for other in old.roles if other != role))
    return arms


def _numbered(columns: Sequence[Column]) -> Stems:
    readings = {column: list(numberings(column.header)) for column in columns if not roles_of(column.header)}
    numbers = {arm for each in readings.values() for stem, arm in each if _ARM_ROLES & set(roles_of(stem))}
    siblings = Counter(letters(stem) for each in readings.values() for stem, arm in each if arm in numbers)
    stems: Stems = defaultdict(dict)
    for column, each in readings.items():
        if possible := [(stem, arm) for stem, arm in each if arm in numbers]:
            stem, arm = max(possible, key=lambda reading: siblings[letters(reading[0])])
            stems[arm][column] = stem
    return dict(stems)


def _statas_names(numbered: Arrangement) -> dict[str, str]:
    """In `d1 n1 d2 n2`, what follows the `d` is a treatment, not a place in the row."""
    events = [(arm, field) for arm, fields in numbered.arms.items() for field in having("events", fields)]
    if not all(field.stem.casefold() == "d" and not field.chosen for _, field in events):
        return {}
    return {arm: field.column.header[1:].strip(" ._") for arm, field in events}


def _repeated_headers(columns: Sequence[Column]) -> Stems:
    """`Treatment, Events, Total` once for each arm, as under merged headings."""
    same = grouped(columns, lambda column: column.header)
    names = [column for column in columns if _NAMES_AN_ARM.intersection(roles_in_any_arm(column.header))]
    if any(group[1:] for header, group in same.items() if roles_of(header) == ("study",)):
        return {}  # whole tables side by side
    repeated = [
        group for header, group in same.items() if header and len(group) == len(names) and group[0] not in names
    ]
    numbers = [group for group in repeated if _number_role(group[0])]
    if len(names) < 2 or len(numbers) < 2 - any(len(roles_of(group[0].header)) > 1 for group in numbers):
        return {}
    blocks = list(zip(names, *numbers, strict=True))
    if any(max(c.index for c in left) > min(c.index for c in right) for left, right in pairwise(blocks)):
        options = [
            option("--column", f"{_number_role(column) or 'treatment'}{arm}={column.label}")
            for arm, block in enumerate(blocks, start=1)
            for column in block
        ]
        raise InputError(
            "The headers of the numbers are repeated, and do not say which treatment each belongs to. "
            f"If they are in the order of the treatments, give {' '.join(options)}."
        )
    return {
        str(arm): {name: "treatment", **{column: column.header for column in rest}}
        for arm, (name, *rest) in enumerate(zip(names, *repeated, strict=True), start=1)
    }


def _number_role(column: Column) -> Role | None:
    roles = roles_of(column.header) or qualified_roles(column.header)[0]
    return next((role for role in roles if role in NUMBER_ROLES), None)


def _name_readings(header: str) -> Iterator[tuple[str, str]]:
    """`nA` is also WinBUGS's number of arms, and `Se` a standard error, so a short header's role rules nothing out."""
    if not roles_of(header) or len(letters(header)) == 2:
        yield from splits(header)
        yield from without_each_word(header)
        if header[1:2].isalpha():
            yield header[0], header[1:]


def _roles_in_arm(stem: str) -> set[Role]:
    return {"sd"} if stem in ("s", "S") else {role for role in roles_of(stem) if role in _ARM_ROLES}


def _named(columns: Sequence[Column], chosen: set[str]) -> tuple[Stems, dict[str, str]]:
    """The arms in `dA nA`, `mean.e` or `Control N`, and their names as typed."""
    readings = {column: list(_name_readings(column.header)) for column in columns}
    roles: dict[str, set[Role]] = defaultdict(set)
    for each in readings.values():
        for stem, name in each:
            roles[name_key(name)] |= _roles_in_arm(stem)
            if stem == "n" and any(("N", name) in other for other in readings.values()):  # Cochrane's n out of N
                roles[name_key(name)].add("events")
    arms = {name for name, found in roles.items() if len(found) > 1 and found - _NAMES_AN_ARM and not name.isdigit()}
    arms |= {name for name, found in roles.items() if "treatment" in found and name in ("a", "b")} | chosen
    if len(arms) < 2:
        sides = {name for name, found in roles.items() if found - _NAMES_AN_ARM}
        arms |= {name for name in sides if _TREATED.fullmatch(name) or _CONTROL.fullmatch(name)}
        arms |= next((pair for pair in _INITIALS_OF_SIDES if pair <= sides), set())
    stems: Stems = defaultdict(dict)
    names: dict[str, str] = {}
    for column, each in readings.items():
        if possible := [(stem, name) for stem, name in each if name_key(name) in arms]:
            stem, name = min(possible, key=lambda reading: (not _roles_in_arm(reading[0]), len(reading[1])))
            stems[name_key(name)][column] = stem
            names.setdefault(name_key(name), name)
    return (dict(stems), names) if len(stems.keys() | chosen) > 1 else ({}, {})


def _with_sides(named: Arrangement) -> Arrangement:
    """Beside `events.e` and `events.c`, a plain `treatment` and `comparator` name the two sides."""
    if len(named.arms) != 2:
        return named
    initials = set(named.arms) in _INITIALS_OF_SIDES
    treated = [arm for arm in named.arms if (arm != "c" if initials else _TREATED.fullmatch(arm))]
    if len(treated) != 1:
        return named
    comparators = [replace(field, roles=("treatment",)) for field in having("comparator", named.row)]
    arms = {
        arm: fields if treatments_in(fields) else fields + (treatments_in(named.row) if arm in treated else comparators)
        for arm, fields in named.arms.items()
    }
    return replace(named, arms=arms, treated=treated[0])


def _with_treatments(found: Arrangement, names: dict[str, str]) -> Arrangement:
    """Takes them from the headers, as in Stata's `dA nA dB nB`, unless some column may hold them."""
    fields = [field for arm in found.arms.values() for field in arm]
    if len(found.arms) < 2 or treatments_in([*fields, *found.row]) or having("comparator", found.row):
        return found
    unknown = [{letters(field.stem) for field in arm if not field.roles} for arm in found.arms.values()]
    if set.intersection(*unknown) or _has_a_suffixed_column(found):
        return found
    only_names = all(set(f.roles) & {"study", "id", "author", "year"} for f in found.row if f.stem)
    if (found.treated or set(found.arms) == {"1", "2"}) and not only_names:
        return found  # these are places in the row
    halves = _half_arms(found.row, {letters(field.stem) for field in fields if field.roles})
    arms = found.arms | halves
    return replace(found, arms=arms, treatments={arm: names.get(arm, arm) for arm in arms})


def _has_a_suffixed_column(found: Arrangement) -> bool:
    """As in `meda` and `medb`, which no word break parts from their arms' names."""
    headers = [name_key(field.column.header) for field in found.row]
    return bool(set.intersection(*({h.removesuffix(arm) for h in headers if h.endswith(arm)} for arm in found.arms)))


def _half_arms(row: list[Field], stems: set[str]) -> dict[str, list[Field]]:
    """A treatment of which one header is misspelt must be missed aloud."""
    halves = {}
    for column in (field.column for field in row if not roles_of(field.stem) or re.fullmatch("[a-z][A-Z]", field.stem)):
        for stem, name in splits(column.header):
            if letters(stem) in stems and not _NO_TREATMENT.fullmatch(name_key(name)):
                halves[name_key(name)] = fields_of({column: stem}, in_arm=True)
    return halves
