"""review.toml: its outcomes and variants, each with valid settings, and a line for each fault in it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from nmareport.batch.files import RESERVED_FOLDERS
from nmareport.errors import InputError
from nmareport.network.names import name_key, tidy
from nmareport.settings import Settings, combined, make_settings, read_config
from nmareport.words import did_you_mean, quoted, quoted_list

REVIEW_VERSION = 1
MAIN = "main"  # in the column `variant`
BLANK = ""
_SETTINGS = Settings.__struct_fields__
# A variant is set beside the main analysis, so they share what is compared and how it is shown.
_NOT_IN_A_VARIANT = ("outcome", "title", "format", "reference", "key", "only", "events", "better")
_VARIANT_SETTINGS = tuple(key for key in _SETTINGS if key not in _NOT_IN_A_VARIANT)
_LONGEST_FOLDER = 60
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)

Values = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """Of [[outcomes]]."""

    name: str
    data: Path | None
    settings: Settings


@dataclass(frozen=True)
class Variant:
    name: str
    settings: dict[str, Settings]  # for each outcome that it applies to, that outcome's with its own added
    own: Values


@dataclass(frozen=True)
class Protocol:
    path: Path
    content: bytes
    settings: Settings  # only the title and the formats
    entries: list[Entry]
    variants: list[Variant]
    faults: list[str]


def folder_of(name: str) -> str:
    """A name that every system takes."""
    folder = "-".join(re.findall(r"\w+", name))[:_LONGEST_FOLDER].rstrip("-") or "outcome"
    return f"{folder}-outcome" if _WINDOWS_DEVICE.fullmatch(folder) or folder.casefold() in RESERVED_FOLDERS else folder


def read_protocol(path: Path) -> Protocol:
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path} is not a review.toml. `nmareport plan` writes one for your data files.")
    values = read_config(path)
    version = values.pop("review_version", 1)
    if type(version) is not int or version < 1:
        raise InputError(f"In {path}, review_version is {version!r}, which no nmareport writes. Remove that line.")
    if version > REVIEW_VERSION:
        raise InputError(f"{path} was written by a newer nmareport. Upgrade to use it.")

    faults: list[str] = []
    outcomes, variants = (_tables(values.pop(key, []), key, faults) for key in ("outcomes", "variants"))
    shared = _Table("At the top", values, ("data", *_SETTINGS), faults, also_offered=("outcomes", "variants"))
    if not outcomes:
        faults.append("There is no outcome. Start each with a line [[outcomes]].")
    entries = [_entry(table, number, shared, path.parent) for number, table in enumerate(outcomes, 1)]
    planned = [_variant(table, number, entries, faults) for number, table in enumerate(variants, 1)]
    faults += _clashes(entries, planned)
    shown = _settings(shared, only=("title", "format"))
    return Protocol(path, path.read_bytes(), shown, entries, planned, faults)


def _tables(value: object, key: str, faults: list[str]) -> list[Values]:
    if isinstance(value, list) and all(isinstance(table, dict) for table in value):
        return [{key.replace("-", "_"): item for key, item in table.items()} for table in value]
    faults.append(f"Start each of the {key} with a line [[{key}]], in double brackets.")
    return []


class _Table:
    """A part of the file. Keys that are unknown or left blank are noted as faults, and dropped."""

    def __init__(
        self, place: str, values: Values, keys: Collection[str], faults: list[str], also_offered: Collection[str] = ()
    ) -> None:
        self.place, self.faults = place, faults
        self.values: Values = {}
        for key, value in values.items():
            if key in _SETTINGS and key not in keys:
                self.fault(f"{key} cannot differ from the main analysis. Set it for the outcome instead.")
            elif key not in keys:
                self.fault(f"There is no key {quoted(key)}. {did_you_mean(key, [*keys, *also_offered])}".rstrip())
            elif value == BLANK:
                self.fault(f"{key} is still blank. Fill it in, or delete the line.")
            elif key in ("name", "data") and not (isinstance(value, str) and tidy(value)):
                self.fault(f"{key} must be text, in quotes.")
            else:
                self.values[key] = value

    def fault(self, message: str) -> None:
        self.faults.append(f"{self.place}: {message}")


def _settings(*tables: _Table, base: Settings | None = None, only: Collection[str] = _SETTINGS) -> Settings:
    """Later tables override earlier ones. Keys go in one by one, each after those it needs, so every fault is found."""
    settings = base or Settings()
    for key, table in product(only, tables):
        if key in table.values:
            try:
                settings = make_settings(combined(asdict(settings), {key: table.values[key]}))
            except InputError as error:
                table.fault(str(error))
    return settings


def _name(values: Values, keys: Collection[str]) -> str:
    return next((tidy(values[key]) for key in keys if isinstance(values.get(key), str) and tidy(values[key])), "")


def _entry(values: Values, number: int, shared: _Table, folder: Path) -> Entry:
    name = _name(values, ("name", "outcome", "sheet")) or Path(_name(values, ["data"])).stem
    name = name or _name(shared.values, ("outcome", "sheet")) or Path(_name(shared.values, ["data"])).stem
    own = _Table(f"Outcome {quoted(name) if name else number}", values, ("name", "data", *_SETTINGS), shared.faults)
    settings = _settings(shared, own)
    data = _data_file(own if "data" in own.values or "data" not in shared.values else shared, folder)
    return Entry(name or f"Outcome {number}", data, settings)


def _data_file(table: _Table, folder: Path) -> Path | None:
    if "data" not in table.values:
        table.fault('No file is named. Add a line such as data = "extraction.xlsx", here or at the top.')
        return None
    path = folder / table.values["data"]
    if path.is_file():
        return path
    hint = did_you_mean(path.name, (file.name for file in path.parent.glob("*")))
    table.fault(f"There is no file {path}. {hint or 'The path starts from the folder of review.toml.'}")
    return None


def _variant(values: Values, number: int, entries: list[Entry], faults: list[str]) -> Variant:
    name = _name(values, ["name"])
    keys = ("name", "outcomes", *_VARIANT_SETTINGS)
    table = _Table(f"Variant {quoted(name) if name else number}", values, keys, faults)
    if "name" not in values:
        table.fault('It needs a name, such as name = "Low risk of bias".')
    if not values.keys() - {"name", "outcomes"}:
        table.fault('It changes nothing. Add a line such as where = ["rob=low"].')
    outcomes = set(_outcomes_of(table, entries))
    settings = {entry.name: _settings(table, base=entry.settings) for entry in entries if entry.name in outcomes}
    own = combined({}, {key: value for key, value in table.values.items() if key in _SETTINGS})
    return Variant(name or f"Variant {number}", settings, own)


def _outcomes_of(table: _Table, entries: list[Entry]) -> Iterator[str]:
    """An outcome answers to its name, and to what the data call it."""
    typed = table.values.get("outcomes", [entry.name for entry in entries])
    if entries and not typed:
        table.fault("outcomes is empty. Delete the line to apply the variant to every outcome.")
    names = [name for entry in entries for name in (entry.name, entry.settings.outcome) if name]
    for text in map(str, typed if isinstance(typed, list) else [typed]):
        named = [entry.name for entry in entries if name_key(entry.name) == name_key(text)]
        named = named or [entry.name for entry in entries if name_key(entry.settings.outcome or "") == name_key(text)]
        if not named:
            hint = did_you_mean(text, names) or f"They are {quoted_list(entry.name for entry in entries)}."
            table.fault(f"{quoted(text)} is none of the review’s outcomes. {hint}")
        yield from named


def _clashes(entries: list[Entry], variants: list[Variant]) -> Iterator[str]:
    folders: dict[str, Entry] = {}
    for entry in entries:
        if (rival := folders.setdefault(name_key(folder_of(entry.name)), entry)) is not entry:
            yield (
                f"The outcomes {quoted(rival.name)} and {quoted(entry.name)} would share a folder. "
                'Give one a name of its own, with name = "...".'
            )
    taken = {MAIN}
    for variant in variants:
        if name_key(variant.name) in taken:
            yield f"Variant {quoted(variant.name)}: That name is taken. Choose another."
        taken.add(name_key(variant.name))
