"""Where `analyze` writes without --out.

A run replaces an earlier report only if it is of the same file, outcome, measure and selection of trials. Any other
run gets a new folder.
"""

import hashlib
import logging
import os
import re
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from nmareport.network.names import name_key
from nmareport.plan import Plan

_LONGEST_LABEL = 40
_SELECTING = ("column", "where", "exclude_study", "exclude_treatment", "drop_zero_event_studies", "reverse")
# results.json names the data file but not its folder. This hidden file tells two files of one name apart.
_ORIGIN = ".nmareport-origin"


class _Source(msgspec.Struct):
    name: str
    sha256: str
    sheet: str | None = None
    outcome: str | None = None


class _Network(msgspec.Struct):
    arms: list[dict[str, Any]]
    source: _Source
    measure: str = "or"


class _Subject(msgspec.Struct):
    """The part of a `results.json`, of any version, that says what was analysed."""

    settings: dict[str, Any]
    network: _Network

    @property
    def labels(self) -> tuple[str | None, ...]:
        return self.network.source.sheet, self.network.measure

    @property
    def choices(self) -> tuple[object, ...]:
        selection = (self.settings.get(key) or None for key in _SELECTING)
        unordered = (set(map(name_key, value)) if isinstance(value, list) else value for value in selection)
        return self.network.source.name, self.network.source.outcome, *self.labels, *unordered

    @property
    def numbers(self) -> Counter[tuple[float, ...]]:
        return Counter(tuple(x for x in arm.values() if isinstance(x, int | float)) for arm in self.network.arms)

    @property
    def treatments(self) -> int:
        return len({arm["treatment"] for arm in self.network.arms})


def default_folder(data: Path, plan: Plan) -> Path:
    subject = msgspec.json.decode(
        msgspec.json.encode({"settings": plan.settings, "network": plan.network}), type=_Subject
    )
    outcome = plan.network.source.outcome
    usual = _folder(data, outcome)
    if _may_replace(usual, data, subject):
        return usual
    taken = _subject_in(usual) or subject
    differences = [label for label in subject.labels if label not in taken.labels]
    others = (_folder(data, outcome, *differences, str(number) if number > 1 else None) for number in count(1))
    out = next(folder for folder in others if _may_replace(folder, data, subject))
    logging.getLogger("nmareport").warning(
        "%s holds the report of another file, outcome, measure or selection, so this one goes to %s.", usual, out
    )
    return out


def record_origin(out: Path, data: Path, plan: Plan) -> None:
    """Note which file the report in `out` came from, so that a run on that file, once corrected, may replace it."""
    with suppress(OSError):  # without the note, the next run only takes a new folder
        (out / _ORIGIN).write_bytes(_origin(out, data, plan.network.source.sha256))


def _origin(out: Path, data: Path, sha256: str) -> bytes:
    """A checksum of where the file is and what it held. The folder can be shared without giving away a path."""
    try:
        place = os.path.relpath(data.resolve(), out.resolve())
    except ValueError:  # the file is on another of Windows's drives
        place = str(data.resolve())
    return hashlib.sha256(os.fsencode(place) + sha256.encode()).hexdigest().encode()


def _folder(data: Path, *labels: str | None) -> Path:
    words = [word for label in labels if label for word in re.findall(r"\w+", name_key(label)[:_LONGEST_LABEL])]
    return Path("-".join([data.stem, *words, "report"]))


def _subject_in(folder: Path) -> _Subject | None:
    try:
        return msgspec.json.decode((folder / "results.json").read_bytes(), type=_Subject)
    except (OSError, msgspec.DecodeError):
        return None


def _may_replace(folder: Path, data: Path, subject: _Subject) -> bool:
    if not (earlier := _subject_in(folder)):
        return not os.path.lexists(folder / "results.json")
    if earlier.choices != subject.choices:
        return False
    if earlier.network.source.sha256 == subject.network.source.sha256:
        # The file is unchanged, so any difference comes from how it was read, as when arms are merged.
        return (earlier.numbers, earlier.treatments) == (subject.numbers, subject.treatments)
    note = folder / _ORIGIN
    if not note.is_file() or note.read_bytes() != _origin(folder, data, earlier.network.source.sha256):
        return False
    # A corrected file keeps most of its numbers. One that was saved over with other data does not.
    shared = (earlier.numbers & subject.numbers).total()
    return 2 * shared > min(earlier.numbers.total(), subject.numbers.total())
