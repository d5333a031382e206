"""A network of trials, as every later stage sees it."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, cast

from nmareport.outcomes.base import Arm, Outcome
from nmareport.outcomes.kinds import OUTCOMES, AnyArm
from nmareport.outcomes.scales import Measure
from nmareport.sequences import grouped

NoteKind = Literal["left-out", "merged", "assumed", "warning", "info"]


@dataclass(frozen=True)
class Note:
    """Something the user should know about how their data were read."""

    kind: NoteKind
    message: str


@dataclass(frozen=True)
class Source:
    """Where the arms came from. `name` is a file's name, never its folder."""

    name: str = "data"
    sha256: str = ""
    sheet: str | None = None
    layout: str = "one row per arm"
    columns: dict[str, str] = field(default_factory=dict)  # role -> the header or headers read as it
    outcome: str | None = None  # the one that was picked, of several in the file
    analysed: str = ""  # a sentence that names the columns whose numbers were analysed
    example: str = ""  # for reported effects, a sentence that gives one of them in words


@dataclass(frozen=True)
class Covariate:
    """A column about the trials, holding either numbers or categories. A trial with no value is not in `values`."""

    name: str
    values: dict[str, float | str]  # by study; where a trial's arms differ, their mean by size

    @property
    def categories(self) -> tuple[str, ...]:
        """The categories in alphabetical order. A covariate of numbers has none."""
        return tuple(sorted({value for value in self.values.values() if isinstance(value, str)}, key=str.casefold))


Level = Literal[1, 2, 3]  # low, moderate or unclear, and high


@dataclass(frozen=True)
class Judgement:
    """The authors' rating of every trial, for its risk of bias or its indirectness."""

    name: str  # the column's header
    levels: dict[str, Level]  # by study


@dataclass(frozen=True)
class Network:
    """The trials of one outcome. All arms are of one type, which together with `measure` decides the likelihood."""

    arms: tuple[AnyArm, ...]
    notes: tuple[Note, ...] = ()
    source: Source = field(default_factory=Source)
    measure: Measure = "or"
    # These three may still hold studies that were dropped after reading, so look them up by `studies`.
    covariates: tuple[Covariate, ...] = ()
    risk_of_bias: Judgement | None = None
    indirectness: Judgement | None = None

    @cached_property
    def outcome(self) -> Outcome[Any]:
        return next(kind for kind in OUTCOMES if kind.arm_type is type(self.arms[0]))(self.measure)

    @cached_property
    def treatments(self) -> tuple[str, ...]:
        """The treatments in "treatment order": by most studies, then by most patients, then by name."""
        studies = Counter(arm.treatment for arm in self.arms)
        sizes = dict.fromkeys(studies, 0.0)
        for arm in self.arms:
            sizes[arm.treatment] += arm.size
        return tuple(sorted(studies, key=lambda name: (-studies[name], -sizes[name], name)))

    @cached_property
    def studies(self) -> dict[str, tuple[AnyArm, ...]]:
        """Each study's arms, in the order of the file."""
        return {study: tuple(arms) for study, arms in grouped(self.arms, lambda arm: arm.study).items()}

    @cached_property
    def uninformative_studies(self) -> tuple[str, ...]:
        """The studies that say nothing about any comparison, such as one with no events."""
        return tuple(study for study, arms in self.studies.items() if not self.outcome.informs(arms))

    @cached_property
    def modelled(self) -> "Network":
        """The network with independent arms, as the likelihood takes them. Its studies can safely be split up."""
        arms = tuple(arm for study in self.studies.values() for arm in self.outcome.modelled(study))
        return replace(self, arms=cast(tuple[AnyArm, ...], arms))

    @property
    def tallies(self) -> dict[str, float]:
        return tallies_of(self.arms)

    def plain_form(self) -> list[tuple[object, ...]]:
        """Return the data in the plain form: the headers first, and then the rows."""
        return [self.outcome.roles, *self.outcome.plain_rows(self.studies.values())]

    def log_notes(self, prefix: str = "") -> None:
        """Log the notes. Any that changes the data is a warning, so that it shows with --quiet and in Python too."""
        for note in self.notes:
            level = logging.INFO if note.kind == "info" else logging.WARNING
            logging.getLogger("nmareport").log(level, "%s%s", prefix, note.message)


def tallies_of(arms: Sequence[Arm]) -> dict[str, float]:
    """Add up the tallies that all of the arms have, as in {"patient": 350, "event": 41}."""
    each = [arm.tallies for arm in arms]
    return {noun: sum(one[noun] for one in each) for noun in each[0] if all(noun in one for one in each)}
