"""Where `analyze` writes without --out: never over the report of another sheet, outcome or measure."""

import logging
import os
import re
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from nmareport.network.names import name_key
from nmareport.network.trials import Source
from nmareport.plan import Plan
from nmareport.settings import Settings

_LONGEST_LABEL = 40


class _Network(msgspec.Struct):
    arms: list[dict[str, Any]]
    source: Source
    measure: str = "or"


class _Subject(msgspec.Struct):
    """The part of a `results.json`, of any version, that says what was analysed."""

    settings: Settings
    network: _Network

    @property
    def labels(self) -> tuple[str | None, ...]:
        return self.network.source.sheet, self.network.measure

    @property
    def names(self) -> tuple[object, ...]:
        return *self.labels, self.network.source.outcome, self.settings.column, set(self.settings.where)

    @property
    def numbers(self) -> Counter[tuple[float, ...]]:
        return Counter(tuple(x for x in arm.values() if isinstance(x, int | float)) for arm in self.network.arms)


def default_folder(data: Path, plan: Plan) -> Path:
    subject = msgspec.convert(msgspec.to_builtins({"settings": plan.settings, "network": plan.network}), _Subject)
    outcome = plan.network.source.outcome
    usual = _folder(data, outcome)
    if not _holds_another(usual, subject):
        return usual
    taken = _subject_in(usual) or subject
    differences = [label for label in subject.labels if label not in taken.labels]
    others = (_folder(data, outcome, *differences, str(number) if number > 1 else None) for number in count(1))
    out = next(folder for folder in others if not _holds_another(folder, subject))
    logging.getLogger("nmareport").warning(
        "%s holds the report of other data or another measure, so this one goes to %s.", usual, out
    )
    return out


def _folder(data: Path, *labels: str | None) -> Path:
    words = [word for label in labels if label for word in re.findall(r"\w+", name_key(label)[:_LONGEST_LABEL])]
    return Path("-".join([data.stem, *words, "report"]))


def _subject_in(folder: Path) -> _Subject | None:
    try:
        return msgspec.json.decode((folder / "results.json").read_bytes(), type=_Subject)
    except (OSError, msgspec.DecodeError):
        return None


def _holds_another(folder: Path, subject: _Subject) -> bool:
    """Data that were corrected, added to or cut down keep most of their numbers. Another outcome's do not."""
    if not (earlier := _subject_in(folder)):
        return os.path.lexists(folder / "results.json")
    shared = (earlier.numbers & subject.numbers).total()
    return earlier.names != subject.names or 2 * shared <= min(earlier.numbers.total(), subject.numbers.total())
