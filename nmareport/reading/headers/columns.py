"""A table's columns, and the roles that --column gives them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nmareport.errors import InputError, UnknownName
from nmareport.network.names import name_key
from nmareport.reading.headers.vocabulary import (
    Role,
    is_percentage,
    qualified_roles,
    roles_in_any_arm,
    roles_of,
    words_of,
)
from nmareport.words import did_you_mean, join, quoted

# The roles that --column takes, and how a message speaks of each.
MEANINGS: dict[Role, str] = {
    "study": "the study",
    "treatment": "the treatment",
    "comparator": "the comparator",
    "outcome": "the outcome’s name",
    "events": "the events",
    "total": "the total of patients",
    "person_time": "the person-time",
    "mean": "the mean",
    "sd": "the SD",
    "se": "the standard error",
    "estimate": "the estimate",
    "variance": "the variance",
    "lower": "the interval’s lower end",
    "upper": "the interval’s upper end",
    "interval": "the interval",
}
_ROLE_AND_ARM = re.compile(rf"({'|'.join(MEANINGS)})(?:[ ._]*(\d{{1,3}})|[ ._]+(.+))?")
_WHOLE_ROW = ("study", "comparator", "outcome")
_IN_ONE_CELL = ({"events", "total"}, {"mean", "sd"}, {"mean", "se"}, {"estimate", "se"}, {"estimate", "interval"})
_HEADERS_SHOWN, _ROLES_SHOWN = 30, 10

Missing = tuple[Role, str]  # a role that no column has, and its arm's suffix


@dataclass(frozen=True)
class Column:
    index: int
    header: str
    label: str  # the header, with its position if that alone does not identify it


class Choice(NamedTuple):
    role: Role
    arm: str  # a number, a name, or "" for the whole row
    column: Column


@dataclass
class Choices:
    of_arms: list[Choice] = field(default_factory=list)
    study: list[Column] = field(default_factory=list)  # several, for --column study=A+B
    outcome: list[Column] | None = None  # empty, to say that no column names outcomes


def columns_of(headers: Sequence[str]) -> list[Column]:
    uses = Counter(headers)
    return [
        Column(index, header, header if header and uses[header] == 1 else f"{header} (column {index + 1})".strip())
        for index, header in enumerate(headers)
    ]


def find_column(columns: Sequence[Column], typed: str, option: str) -> Column:
    if column := _headed(columns, typed):
        return column
    hint = did_you_mean(typed, [column.label for column in columns if column.header]) or headers_are(columns)
    raise UnknownName(f"{option}: no single column is headed {quoted(typed)}. {hint}", option.split()[0], typed)


def _headed(columns: Sequence[Column], typed: str) -> Column | None:
    exact = [column for column in columns if column.label == typed.strip()]
    alike = exact or [column for column in columns if name_key(column.label) == name_key(typed)]
    return alike[0] if len(alike) == 1 else None


def read_choices(columns: Sequence[Column], chosen: Mapping[str, str]) -> Choices:
    choices = Choices()
    for typed, header in chosen.items():
        role, arm = _role_and_arm(typed)
        option = f"--column {typed}"
        if role == "study":
            parts = [header] if _headed(columns, header) else header.split("+")
            choices.study = [find_column(columns, part, option) for part in parts]
        elif role == "outcome":
            choices.outcome = [find_column(columns, header, option)] if header.strip() else []
        else:
            choices.of_arms.append(Choice(role, arm, find_column(columns, header, option)))
            _refuse_contradiction(choices.of_arms[-1], option)
    _refuse_two_roles(choices)
    return choices


def _role_and_arm(typed: str) -> tuple[Role, str]:
    match = _ROLE_AND_ARM.fullmatch(name_key(typed).replace("person-time", "person_time"))
    if not match or (match[1] in _WHOLE_ROW and match[1] != match[0]):
        hint = did_you_mean(typed, MEANINGS) or (
            f"The roles are {join(MEANINGS)}; "
            "with several arms in a row they are treatment1, events1, total1, treatment2 and so on."
        )
        raise UnknownName(f"--column has no role {quoted(typed)}. {hint}", "--column", typed)
    role = next(role for role in MEANINGS if role == match[1])
    return role, str(int(match[2])) if match[2] else match[3] or ""


def _refuse_contradiction(choice: Choice, option: str) -> None:
    header = choice.column.header
    if choice.role == "events" and is_percentage(header):
        raise InputError(
            f"{option}: {quoted(header)} holds percentages, and the events are numbers of patients. "
            "Work out the numbers in a new column, or correct the header."
        )
    if choice.role == "total" and "person_time" in roles_in_any_arm(header):
        raise InputError(
            f"{option}: {quoted(header)} holds person-time, which is not a number of patients. "
            "Without this option, events in person-time are analysed as rates."
        )


def _refuse_two_roles(choices: Choices) -> None:
    uses: dict[Column, list[Role]] = {column: ["study"] for column in choices.study}
    for role, _, column in choices.of_arms:
        uses.setdefault(column, []).append(role)
    twice = [quoted(column.label) for column, roles in uses.items() if roles[1:] and set(roles) not in _IN_ONE_CELL]
    if twice:
        raise InputError(f"--column gives more than one role to {join(twice)}.")


def missing_roles(missing: Sequence[Missing], columns: Sequence[Column]) -> InputError:
    if not missing:
        return InputError(f"The roles given with --column do not belong to one kind of data. {headers_are(columns)}")
    what = [MEANINGS[role] + (f" of arm {suffix.lstrip('.')}" if suffix else "") for role, suffix in missing]
    options = " ".join(f"--column {role}{suffix}=HEADER" for role, suffix in missing[:_ROLES_SHOWN])
    roles = {role for role, _ in missing}
    hint = ""
    if roles == {"total"}:
        hint = " Person-time is no total: its role is person_time."
    elif roles == {"sd"}:
        hint = " Where a cell holds two numbers, as in 12.3 (4.1), give its header to both roles."
    elif "events" in roles and any(is_percentage(column.header) for column in columns):
        hint = " Percentages are not read as events: work out the numbers of patients."
    return InputError(
        f"No header says which column holds {join(what, _ROLES_SHOWN, 'or')}. {headers_are(columns)} "
        f"Say which with {options}, or add what is missing.{hint}"
    )


def headers_are(columns: Sequence[Column]) -> str:
    """Among many, those that may have a role."""
    headed = [column for column in columns if column.header]
    if len(headed) <= _HEADERS_SHOWN:
        return f"The {'header is' if len(headed) == 1 else 'headers are'} {join(quoted(c.label) for c in headed)}."

    def unlikeliness(column: Column) -> tuple[bool, bool, bool]:
        header = column.header
        return not roles_in_any_arm(header), not qualified_roles(header)[0], not any(map(roles_of, words_of(header)))

    likeliest = sorted(sorted(headed, key=unlikeliness)[:_HEADERS_SHOWN], key=lambda column: column.index)
    return f"Of the {len(headed):,} headers, the likeliest are {join(quoted(c.label) for c in likeliest)}."
