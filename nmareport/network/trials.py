"""A network of trials, as every later stage sees it."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class Arm:
    study: str
    treatment: str
    events: int
    total: int


def has_both_outcomes(arms: Sequence[Arm]) -> bool:
    return 0 < sum(arm.events for arm in arms) < sum(arm.total for arm in arms)


@dataclass(frozen=True)
class Note:
    """Something the user should know about how their data were read."""

    kind: str  # "left-out", "merged", "warning" or "info"
    message: str


@dataclass(frozen=True)
class Source:
    """Where the arms came from. `name` is a file's name, never its folder."""

    name: str = "data"
    sha256: str = ""
    sheet: str | None = None
    layout: str = "one row per arm"
    columns: dict[str, str] = field(default_factory=dict)  # role -> the header or headers read as it


@dataclass(frozen=True)
class Network:
    arms: tuple[Arm, ...]
    notes: tuple[Note, ...] = ()
    source: Source = field(default_factory=Source)

    @cached_property
    def treatments(self) -> tuple[str, ...]:
        """In treatment order: most studies first, then most patients, then by name."""
        studies = Counter(arm.treatment for arm in self.arms)
        patients: Counter[str] = Counter()
        for arm in self.arms:
            patients[arm.treatment] += arm.total
        return tuple(sorted(studies, key=lambda name: (-studies[name], -patients[name], name)))

    @cached_property
    def studies(self) -> dict[str, tuple[Arm, ...]]:
        """Each study's arms, in the order of the file."""
        grouped: dict[str, list[Arm]] = {}
        for arm in self.arms:
            grouped.setdefault(arm.study, []).append(arm)
        return {study: tuple(arms) for study, arms in grouped.items()}

    @cached_property
    def uninformative_studies(self) -> tuple[str, ...]:
        """Studies with no events, or only events: they say nothing about odds ratios."""
        return tuple(study for study, arms in self.studies.items() if not has_both_outcomes(arms))

    @property
    def patients(self) -> int:
        return sum(arm.total for arm in self.arms)

    @property
    def events(self) -> int:
        return sum(arm.events for arm in self.arms)

    def log_notes(self, prefix: str = "") -> None:
        """What changes the data is a warning, so that it shows with --quiet and in Python too."""
        for note in self.notes:
            level = logging.INFO if note.kind == "info" else logging.WARNING
            logging.getLogger("nmareport").log(level, "%s%s", prefix, note.message)
