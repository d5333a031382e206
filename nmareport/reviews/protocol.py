"""Reads review.toml into its outcomes and variants, each with valid settings, and lists every fault in it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import count, product
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import asdict

from nmareport.batch.files import RESERVED_FOLDERS
from nmareport.errors import InputError
from nmareport.network.names import name_key, tidy
from nmareport.reading.overview import SUFFIXES
from nmareport.reviews.names import changed
from nmareport.settings import DESCRIPTIONS, Settings, combined, make_settings, parse_condition, read_config
from nmareport.words import did_you_mean, quoted, quoted_list

REVIEW_VERSION = 2
MAIN = "main"  # the variant's name that an outcome's own analysis has in the tables
BLANK = ""
STORED = "stored"  # the folder that keeps review.toml and the variants' results
# A variant is set beside the main analysis, so they share what is compared and how it is shown.
_SHARED_WITH_MAIN = ("title", "format", "figure_format", "order", "key", "only", "events", "better")
# Only the main analysis looks at these, so a variant never needs their columns.
MAIN_ONLY = ("covariate", "risk_of_bias", "indirectness")
VARIANT_SETTINGS = tuple(key for key in DESCRIPTIONS if key not in (*_SHARED_WITH_MAIN, *MAIN_ONLY))
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_LONGEST_FOLDER = 60
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)

Values = dict[str, Any]


class Fault(NamedTuple):
    """Something wrong in review.toml. With no outcome and no variant, it is at the top of the file."""

    message: str
    outcomes: tuple[str, ...] = ()
    variant: str = ""
    key: str = ""

    def __str__(self) -> str:
        outcomes = quoted_list(self.outcomes, 3)
        if self.variant:
            return f"Variant {quoted(self.variant)}{f', for {outcomes}' * bool(outcomes)}: {self.message}"
        place = f"Outcome{'s' * (len(self.outcomes) > 1)} {outcomes}" if outcomes else "At the top"
        return f"{place}: {self.message}"


@dataclass(frozen=True)
class PlannedOutcome:
    """One [[outcomes]] table, with what it takes from the top of the file."""

    name: str
    folder: str
    data: Path | None
    settings: Settings


@dataclass(frozen=True)
class Variant:
    """One [[variants]] table. `settings` has, for each outcome that it applies to, that outcome's with its own."""

    name: str
    settings: dict[str, Settings]
    own: Values  # the settings that its table gives
    data: Path | None = None  # if it reads another file


@dataclass(frozen=True)
class Protocol:
    path: Path
    content: bytes
    settings: Settings  # only the review's own title and formats
    outcomes: list[PlannedOutcome]
    variants: list[Variant]
    faults: list[Fault]

    @property
    def folders(self) -> dict[str, str]:
        return {outcome.name: outcome.folder for outcome in self.outcomes}

    @property
    def inputs(self) -> list[Path]:
        """The files that the review reads, which its report must never replace."""
        settings = [each.settings for each in self.outcomes]
        settings += [each for variant in self.variants for each in variant.settings.values()]
        data = [each.data for each in self.outcomes] + [each.data for each in self.variants]
        return [self.path, *filter(None, data), *(self.path.parent / each.trials for each in settings if each.trials)]


def report_folder(path: Path) -> Path:
    """Return where the review in the file `path` is written by default."""
    return path.with_name(f"{path.stem}-report")


def folder_of(name: str, taken: Collection[str] = ()) -> str:
    """Return a name for an outcome's folder that every system accepts, and that differs from those `taken`."""
    folder = "-".join(re.findall(r"\w+", name))[:_LONGEST_FOLDER].rstrip("-") or "outcome"
    if _WINDOWS_DEVICE.fullmatch(folder) or folder.casefold() in (*RESERVED_FOLDERS, STORED):
        folder += "-outcome"
    numbered = (f"{folder}-{number}" if number > 1 else folder for number in count(1))
    return next(each for each in numbered if name_key(each) not in map(name_key, taken))


def read_protocol(path: Path) -> Protocol:
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path} is not a review.toml. `nmareport plan` writes one for your data files.")
    values = read_config(path)
    version = values.pop("review_version", 1)
    if type(version) is not int or version < 1:
        raise InputError(f"In {path}, review_version is {version!r}, which no nmareport writes. Remove that line.")
    if version > REVIEW_VERSION:
        raise InputError(f"{path} was written by a newer nmareport. Upgrade to use it.")

    reader = _Reader(path.parent, version)
    outcome_tables, variant_tables = (reader.tables(values.pop(key, []), key) for key in ("outcomes", "variants"))
    top = reader.part(values, Fault(""), ("data", *DESCRIPTIONS), also_offered=("outcomes", "variants"))
    if not outcome_tables:
        top.fault("There is no outcome. Start each with a line [[outcomes]].")
    outcomes: list[PlannedOutcome] = []
    for table in outcome_tables:
        outcomes.append(reader.outcome(table, top, outcomes))
    variants: list[Variant] = []
    for table in variant_tables:
        variants.append(reader.variant(table, outcomes, variants))
    shown = _settings(top, only=("title", "format", "figure_format"))
    return Protocol(path, path.read_bytes(), shown, outcomes, variants, list(dict.fromkeys(reader.faults)))


@dataclass(frozen=True)
class _Part:
    """The top of the file, or one of its tables. `place` is a fault with no message, which says where that is."""

    values: Values
    place: Fault
    faults: list[Fault]

    def fault(self, message: str, key: str = "") -> None:
        self.faults.append(self.place._replace(message=message, key=key))


class _Reader:
    """Reads the parts of one file. A part with faults is read as far as it can be, so that all are found at once."""

    def __init__(self, folder: Path, version: int) -> None:
        self.folder, self.version = folder, version
        self.faults: list[Fault] = []

    def tables(self, value: object, key: str) -> list[Values]:
        if isinstance(value, list) and all(isinstance(table, dict) for table in value):
            return [{key.replace("-", "_"): item for key, item in table.items()} for table in value]
        self.faults.append(Fault(f"Start each of the {key} with a line [[{key}]], in double brackets."))
        return []

    def part(self, values: Values, place: Fault, keys: Collection[str], also_offered: Collection[str] = ()) -> _Part:
        """Keep the usable values, and note a fault for each key that is unknown or left blank."""
        part = _Part({}, place, self.faults)
        for key, value in values.items():
            if key in DESCRIPTIONS and key not in keys:
                part.fault(f"{key} cannot differ from the main analysis. Set it for the outcome instead.", key)
            elif key not in keys:
                part.fault(f"There is no key {quoted(key)}. {did_you_mean(key, [*keys, *also_offered])}".rstrip(), key)
            elif value == BLANK:
                part.fault(f"{key} is still blank. Fill it in, or delete the line.", key)
            elif key in ("name", "data", "trials") and not (isinstance(value, str) and tidy(value)):
                part.fault(f"{key} must be text, in quotes.", key)
            else:
                part.values[key] = value
                if key == "data" or (key == "trials" and Path(value).suffix.lower() in SUFFIXES):
                    self._look_for(part, key)
        return part

    def _look_for(self, part: _Part, key: str) -> None:
        if not (path := self.folder / part.values[key]).is_file():
            hint = did_you_mean(path.name, (file.name for file in path.parent.glob("*")))
            part.fault(f"There is no file {path}. {hint or 'The path starts from the folder of review.toml.'}", key)

    def outcome(self, values: Values, top: _Part, earlier: list[PlannedOutcome]) -> PlannedOutcome:
        name = _text(values, "name", "outcome", "sheet") or Path(_text(values, "data")).stem
        name = name or _text(top.values, "outcome", "sheet") or Path(_text(top.values, "data")).stem
        name = name or f"Outcome {len(earlier) + 1}"
        own = self.part(values, Fault("", (name,)), ("name", "data", *DESCRIPTIONS))
        if any(name_key(each.name) == name_key(name) for each in earlier):
            own.fault('Another outcome has that name. Give this one its own, with name = "...".', "name")
        if not (data := (top.values | own.values).get("data")):
            own.fault('No file is named. Add a line such as data = "extraction.xlsx", here or at the top.', "data")
        folder = folder_of(name, [each.folder for each in earlier])
        return PlannedOutcome(name, folder, data and self.folder / data, _settings(top, own))

    def variant(self, values: Values, outcomes: list[PlannedOutcome], earlier: list[Variant]) -> Variant:
        name = _text(values, "name") or f"Variant {len(earlier) + 1}"
        part = self.part(values, Fault("", variant=name), ("name", "outcomes", "data", *VARIANT_SETTINGS))
        if "name" not in values:
            part.fault('It needs a name, such as name = "Low risk of bias".', "name")
        if name_key(name) in (MAIN, *(name_key(each.name) for each in earlier)):
            part.fault("That name is taken. Choose another.", "name")
        if not values.keys() - {"name", "outcomes"}:
            part.fault('It changes nothing. Add a line such as where = ["rob=low"].')
        names = set(_outcomes_of(part, outcomes))
        own = combined({}, {key: value for key, value in part.values.items() if key in DESCRIPTIONS})
        data = self.folder / part.values["data"] if "data" in part.values else None
        settings = {
            outcome.name: _settings(part, base=self._inherited(outcome.settings, own, data))
            for outcome in outcomes
            if outcome.name in names
        }
        return Variant(name, settings, own, data)

    def _inherited(self, main: Settings, own: Values, data: Path | None) -> Settings:
        """Return what a variant keeps of its outcome's settings, before its `own` are added."""
        where = tuple(text for text in main.where if not self._is_replaced(text, own.get("where", ())))
        changes: Values = {"where": where, **{key: getattr(Settings(), key) for key in MAIN_ONLY}}
        if data and data.suffix.lower() not in _WORKBOOKS:
            changes["sheet"] = None
        if self.version > 1:  # in version 1, an empty list added nothing and took nothing away
            changes |= {key: getattr(Settings(), key) for key, value in own.items() if value in ([], {})}
        return changed(main, **changes)

    def _is_replaced(self, condition: str, others: Collection[object]) -> bool:
        """Say whether a variant's conditions name other rows of the column that an outcome's `condition` tests."""
        old = parse_condition(condition)
        for text in others:
            try:
                new = parse_condition(str(text))
            except InputError:  # the variant's settings report it
                continue
            if new.keeps and name_key(new.column) == name_key(old.column):
                # In version 1 both conditions held, and they still do unless that would leave no row at all.
                no_row = old.keeps and not set(map(name_key, old.values)) & set(map(name_key, new.values))
                return self.version > 1 or no_row
        return False


def _settings(*parts: _Part, base: Settings | None = None, only: Collection[str] = DESCRIPTIONS) -> Settings:
    """Later parts override earlier ones. Keys go in one by one, each after those it needs, so every fault is found."""
    settings = base or Settings()
    for key, part in product(only, parts):
        if key in part.values:
            try:
                settings = make_settings(combined(asdict(settings), {key: part.values[key]}))
            except InputError as error:
                part.fault(str(error), key)
    return settings


def _text(values: Values, *keys: str) -> str:
    """Return the first of these keys' values that is text."""
    return next((tidy(values[key]) for key in keys if isinstance(values.get(key), str) and tidy(values[key])), "")


def _outcomes_of(variant: _Part, outcomes: list[PlannedOutcome]) -> Iterator[str]:
    """Yield the names of the outcomes that a variant is for. It may give their names in the report or in the data."""
    typed = variant.values.get("outcomes", [each.name for each in outcomes])
    if outcomes and not typed:
        variant.fault("outcomes is empty. Delete the line to apply the variant to every outcome.", "outcomes")
    names = [name for each in outcomes for name in (each.name, each.settings.outcome) if name]
    for text in map(str, typed if isinstance(typed, list) else [typed]):
        named = [each.name for each in outcomes if name_key(each.name) == name_key(text)]
        named = named or [each.name for each in outcomes if name_key(each.settings.outcome or "") == name_key(text)]
        if not named:
            hint = did_you_mean(text, names) or f"They are {quoted_list(each.name for each in outcomes)}."
            variant.fault(f"{quoted(text)} is none of the review’s outcomes. {hint}", "outcomes")
        yield from named
