"""The columns that each kind of outcome is read from."""

from dataclasses import dataclass
from typing import Any

from nmareport.outcomes.base import Outcome
from nmareport.outcomes.binomial import Binomial
from nmareport.outcomes.contrasts import Contrasts
from nmareport.outcomes.means import Means
from nmareport.outcomes.rates import Rates
from nmareport.reading.headers.vocabulary import Role, Roles


@dataclass(frozen=True)
class Form:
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
