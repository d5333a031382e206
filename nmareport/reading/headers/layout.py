"""A layout: the columns that one outcome is read from, arm by arm."""

from dataclasses import dataclass
from typing import Any

from nmareport.outcomes.base import Outcome
from nmareport.outcomes.binomial import Binomial
from nmareport.outcomes.contrasts import Contrasts
from nmareport.outcomes.means import Means
from nmareport.outcomes.rates import Rates
from nmareport.outcomes.scales import Measure
from nmareport.reading.headers.columns import Column, Missing
from nmareport.reading.headers.fields import Field
from nmareport.reading.headers.vocabulary import Role, Roles, measure_named, splits

FieldsByRole = dict[Role, list[Field]]  # where several fit a role, they must agree


@dataclass(frozen=True)
class Form:
    """The roles that a kind of outcome needs."""

    outcome: type[Outcome[Any]]
    description: str
    lead: Role  # each column of this role is an outcome of its own
    needs: tuple[Roles, ...]  # beside the lead, any one of these sets
    optional: Roles = ()

    @property
    def companions(self) -> Roles:
        return tuple(dict.fromkeys(role for roles in (*self.needs, self.optional) for role in roles))


BINARY = Form(Binomial, "events and totals", "events", (("total",),))
RATES = Form(Rates, "events and person-time", "events", (("person_time",),))
MEANS = Form(Means, "means", "mean", (("sd", "total"), ("se",)), optional=("median",))
CONTRASTS = Form(
    Contrasts,
    "effects with their errors",
    "estimate",
    (("se",), ("lower", "upper"), ("interval",), ("variance",)),
    optional=("total",),
)
FORMS = (BINARY, RATES, MEANS, CONTRASTS)  # where a table fits several, the earlier is read


@dataclass(frozen=True)
class ArmColumns:
    suffix: str  # what follows a role in --column: "", "2" or ".control"
    fields: FieldsByRole
    name: str = ""  # the treatment, where the headers give it and no column does
    is_baseline: bool = False  # the arm that the row's estimates are against

    def columns(self, *roles: Role) -> list[Column]:
        return [field.column for role in roles for field in self.fields.get(role, [])]


@dataclass(frozen=True)
class Layout:
    form: Form
    arms: list[ArmColumns]
    headed: bool = True  # false for a column that may count events, although its header does not say so
    is_pair: bool = False  # a row is one estimate: of its first arm, against its second

    @property
    def wide(self) -> bool:
        return len(self.arms) > 1

    @property
    def leads(self) -> list[Field]:
        """A median stands in for a mean, so that it can be refused for what it is."""
        return [field for arm in self.arms for field in arm.fields.get(self.form.lead) or arm.fields.get("median", [])]

    @property
    def treatments(self) -> list[Column]:
        return [column for arm in self.arms for column in arm.columns("treatment")]

    @property
    def numbers(self) -> list[Column]:
        return [column for arm in self.arms for column in arm.columns(*(r for r in arm.fields if r != "treatment"))]

    @property
    def columns(self) -> list[Column]:
        return [*self.treatments, *self.numbers]

    @property
    def measure_named(self) -> Measure | None:
        if self.form is not CONTRASTS or not self.leads:
            return None
        lead = self.leads[0]
        stems = [lead.stem, *(stem for stem, tag in splits(lead.stem) if tag == lead.tag)]
        return next(filter(None, map(measure_named, stems)), None)

    def naming_role(self, arm: ArmColumns) -> Role:
        return "comparator" if self.is_pair and arm.is_baseline else "treatment"

    @property
    def missing(self) -> list[Missing]:
        missing: list[Missing] = []
        for arm in self.arms:
            suffix = "" if self.is_pair else arm.suffix
            if "treatment" not in arm.fields and not arm.name:
                missing.append((self.naming_role(arm), suffix))
            if not arm.is_baseline and (self.form.lead in arm.fields or "median" not in arm.fields):
                wanted = [(self.form.lead, *roles) for roles in self.form.needs]
                fewest = min(([role for role in roles if role not in arm.fields] for roles in wanted), key=len)
                missing += [(role, suffix) for role in fewest]
        if not self.wide and (only_arm := self.arms[0].suffix):
            missing.append(("treatment", "1" if only_arm == "2" else "2"))
        return missing
