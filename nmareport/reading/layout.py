"""A layout says which column has which role. It is all that strict reading is told about a sheet's headers."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from nmareport.errors import InputError, UnknownName
from nmareport.network.names import name_key
from nmareport.outcomes.base import Outcome
from nmareport.outcomes.binomial import Binomial
from nmareport.outcomes.contrasts import Contrasts
from nmareport.outcomes.means import Means
from nmareport.outcomes.rates import Rates
from nmareport.outcomes.scales import Measure
from nmareport.reading.sheet import Sheet, SheetColumn
from nmareport.words import did_you_mean, join, quoted

# The roles that --column takes, and how a message speaks of each.
ROLES = {
    "study": "the study",
    "treatment": "the treatment",
    "comparator": "the comparator",
    "against": "the arm that each effect is against",
    "outcome": "the outcome’s name",
    "events": "the events",
    "total": "the number of patients",
    "non_events": "the patients without the event",
    "person_time": "the person-time",
    "mean": "the mean",
    "sd": "the SD",
    "squared_sd": "the square of the SD",
    "se": "the standard error",
    "estimate": "the estimate",
    "variance": "the square of the standard error",
    "lower": "the interval’s lower end",
    "upper": "the interval’s upper end",
    "interval": "the interval",
}
NAME_ROLES = ("study", "treatment", "comparator", "against", "outcome")
ROOT_OF = {"squared_sd": "sd", "variance": "se"}
_ROLE_AND_ARM = re.compile(rf"({'|'.join(ROLES)})(?:[ ._]*(\d{{1,3}})|[ ._]+(.+))?")
_IN_ONE_CELL = ({"events", "total"}, {"mean", "sd"}, {"mean", "se"}, {"estimate", "se"}, {"estimate", "interval"})
COUNTS = ("events", "total")
MEDIANS = (
    "A median with its IQR or range is not a mean with its SD. Estimate those first (Cochrane Handbook, section "
    "6.5.2), or leave the study out."
)


@dataclass(frozen=True)
class Form:
    """The roles that a kind of outcome needs."""

    outcome: type[Outcome[Any]]
    description: str
    lead: str  # each column of this role is an outcome of its own
    needs: tuple[tuple[str, ...], ...]  # an arm needs any one of these sets of roles beside the lead
    lacking: str  # why an arm without them is left out

    def is_complete(self, roles: Collection[str]) -> bool:
        return self.lead in roles and any(all(role in roles for role in needed) for needed in self.needs)


_NO_COUNT = "the events or the {} is missing; no events must be written as 0"
_ERRORS = (("se",), ("variance",), ("lower", "upper"))
_SPREADS = (("sd", "total"), ("squared_sd", "total"), *_ERRORS)
BINARY = Form(Binomial, "events and totals", "events", (("total",),), _NO_COUNT.format("total"))
RATES = Form(Rates, "events and person-time", "events", (("person_time",),), _NO_COUNT.format("person-time"))
MEANS = Form(Means, "means", "mean", _SPREADS, "the mean, its SD or SE, or the total is missing")
CONTRASTS = Form(Contrasts, "effects", "estimate", _ERRORS, "the estimate or its error is missing")


@dataclass(frozen=True)
class ArmColumns:
    key: str  # the arm's number or name in a row that has several; otherwise ""
    treatment: SheetColumn | str  # a name, where the headers give it and no column does
    numbers: dict[str, SheetColumn]  # by role; a column that has two roles has two numbers in each cell
    is_baseline: bool = False  # whether the row's estimates are against this arm

    @cached_property
    def sharing_a_cell(self) -> list[tuple[str, str]]:
        return [(a, b) for a, b in combinations(self.numbers, 2) if self.numbers[a] is self.numbers[b]]


@dataclass(frozen=True)
class Layout:
    form: Form
    measure: Measure
    arms: list[ArmColumns]
    is_pair: bool = False  # a row is one estimate: of its first arm, against its second
    preferred_spread: str = ""  # "sd" or "se", if the user said which to use where a row has both
    level: float = 95.0  # of the intervals, in per cent
    level_column: SheetColumn | None = None  # where each row states its own
    against: SheetColumn | None = None  # in a pair, where each row says which of its two arms is the baseline

    @property
    def is_wide(self) -> bool:
        return len(self.arms) > 1

    @cached_property
    def treatments(self) -> list[SheetColumn]:
        return [arm.treatment for arm in self.arms if isinstance(arm.treatment, SheetColumn)]

    def having(self, *roles: str) -> list[SheetColumn]:
        return [arm.numbers[role] for role in roles for arm in self.arms if role in arm.numbers]

    @property
    def leads(self) -> list[SheetColumn]:
        return self.having(self.form.lead)

    @cached_property
    def numbers(self) -> list[SheetColumn]:
        return self.having(*ROLES)

    @cached_property
    def columns(self) -> list[SheetColumn]:
        return [*self.treatments, *self.numbers]


def role_key(role: str, arm: str) -> str:
    """Write a role as --column takes it: `events`, `events2` or `events.control`."""
    return role + (arm if arm.isdigit() or not arm else f".{arm}")


@dataclass(frozen=True)
class Given:
    """The roles that the user has given to columns. An empty value says that no column has the role."""

    of_arms: dict[tuple[str, str], SheetColumn | None]  # by role and arm
    study: list[SheetColumn] | None  # several columns may name a study or an outcome together
    outcome: list[SheetColumn] | None

    @cached_property
    def columns(self) -> set[SheetColumn]:
        return {*filter(None, self.of_arms.values()), *(self.study or ()), *(self.outcome or ())}


def given_roles(sheet: Sheet, chosen: Mapping[str, str]) -> Given:
    """Find the columns that --column names."""
    of_arms: dict[tuple[str, str], SheetColumn | None] = {}
    joined: dict[str, list[SheetColumn]] = {}
    for typed, header in chosen.items():
        role, arm = _role_and_arm(typed)
        may_be_several = role in ("study", "outcome")
        parts = header.split("+") if may_be_several and not sheet.headed(header) else [header]
        columns = [sheet.column(part, f"--column {typed}") for part in parts if part.strip()]
        if may_be_several:
            joined[role] = columns
        else:
            of_arms[role, arm] = next(iter(columns), None)
    uses: dict[SheetColumn | None, list[str]] = {column: ["study"] for column in joined.get("study", ())}
    for (role, _), column in of_arms.items():
        uses.setdefault(column, []).append(role)
    for column, roles in uses.items():
        # A treatment's column may have an arm's number, and also say which way round the effects are.
        if column and roles[1:] and set(roles) not in _IN_ONE_CELL and not set(roles) <= {"treatment", "comparator"}:
            raise InputError(f"--column gives more than one role to {quoted(column.label)}.")
    return Given(of_arms, joined.get("study"), joined.get("outcome"))


def _role_and_arm(typed: str) -> tuple[str, str]:
    match = _ROLE_AND_ARM.fullmatch(name_key(typed).replace("person-time", "person_time"))
    if not match or (match[1] in NAME_ROLES and match[1] != "treatment" and match[1] != match[0]):
        hint = did_you_mean(typed, ROLES) or f"The roles are {join(ROLES)}, with an arm’s number if a row has several."
        raise UnknownName(f"--column has no role {quoted(typed)}. {hint}", "--column", typed)
    return match[1], str(int(match[2])) if match[2] else match[3] or ""
