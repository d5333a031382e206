"""Where `analyze` writes without --out: never over the report of another sheet, outcome or measure."""

import logging
import re
from collections import Counter
from itertools import chain, count
from pathlib import Path
from typing import Any

import msgspec

from nmareport.network.names import name_key
from nmareport.network.trials import Source
from nmareport.plan import Plan
from nmareport.settings import Settings

_LONGEST_OUTCOME = 40


class _Network(msgspec.Struct):
    arms: list[dict[str, Any]]
    source: Source
    measure: str = "or"


class _Subject(msgspec.Struct):
    """The part of a `results.json`, of any version, that says what was analysed."""

    settings: Settings
    network: _Network

    @property
    def names(self) -> tuple[object, ...]:
        source = self.network.source
        return source.sheet, source.outcome, self.network.measure, self.settings.column, set(self.settings.where)

    @property
    def numbers(self) -> Counter[tuple[float, ...]]:
        return Counter(tuple(x for x in arm.values() if isinstance(x, int | float)) for arm in self.network.arms)


def default_folder(data: Path, plan: Plan) -> Path:
    outcome = "-".join(re.findall(r"\w+", name_key(plan.network.source.outcome or "")[:_LONGEST_OUTCOME]))
    stem = f"{data.stem}-{outcome}" if outcome else data.stem
    usual = Path(f"{stem}-report")
    others = chain([f"{stem}-{plan.network.measure}-report"], (f"{stem}-{number}-report" for number in count(2)))
    subject = msgspec.convert(msgspec.to_builtins({"settings": plan.settings, "network": plan.network}), _Subject)
    out = next(folder for folder in chain([usual], map(Path, others)) if not _holds_another(folder, subject))
    if out != usual:
        logging.getLogger("nmareport").warning(
            "%s holds the report of other data or another measure, so this one goes to %s.", usual, out
        )
    return out


def _holds_another(folder: Path, subject: _Subject) -> bool:
    """Data that were corrected, added to or cut down keep most of their numbers. Another outcome's do not."""
    try:
        earlier = msgspec.json.decode((folder / "results.json").read_bytes(), type=_Subject)
    except OSError:
        return False
    except msgspec.DecodeError:
        return True
    shared = (earlier.numbers & subject.numbers).total()
    return earlier.names != subject.names or 2 * shared <= min(earlier.numbers.total(), subject.numbers.total())
