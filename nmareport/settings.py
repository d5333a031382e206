"""The settings of a run, from options, keywords or a TOML file."""

import math
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

import msgspec
import tomli_w

from nmareport.errors import InputError
from nmareport.outcomes.scales import Measure
from nmareport.shell import quote
from nmareport.words import did_you_mean, join, quoted

TurnerOutcome = Literal["mortality", "semi-objective", "subjective"]
RhodesOutcome = Literal[
    "obstetric",
    "resource-use",
    "structure",
    "physical-health",
    "signs-symptoms",
    "mental-health",
    "biological-marker",
    "subjective",
]
OutcomeType = TurnerOutcome | RhodesOutcome
ComparisonType = Literal["drug-placebo", "drug-drug", "non-drug"]

DEFAULT_SEED = 20210401
SETTINGS_VERSION = 2
_COMMA_SEPARATED = ("only", "format")
_ADDING_UP = ("exclude_study", "exclude_treatment", "where", "column", "rename", "reason")
_CONDITION = re.compile(r"(?P<column>[^=]*?)\s*(?P<sign>!=|==?)(?P<values>.*)", re.DOTALL)


def option(name: str, value: str) -> str:
    """For a message, as it can be pasted into a shell."""
    return f"{name} {quote(value)}"


class Condition(NamedTuple):
    """Of --where."""

    column: str
    values: tuple[str, ...]
    keeps: bool  # the rows that have one of the values; otherwise all the others


def parse_condition(text: str) -> Condition:
    found = _CONDITION.fullmatch(text.strip())
    if not found or not found["column"] or found["column"].endswith(("<", ">")):
        raise InputError(
            f"--where {quoted(text)} is not COLUMN=VALUE or COLUMN!=VALUE. Join alternatives with |, as in "
            '"rob=low|unclear". For a range of numbers, add a column that says yes or no.'
        )
    values = tuple(value.strip() for value in found["values"].split("|"))
    return Condition(found["column"], values, keeps=found["sign"] != "!=")


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """All that decides a report. Each field is the option of the same name."""

    measure: Measure | None = None
    outcome_type: OutcomeType | None = None
    comparison_type: ComparisonType | None = None
    events: Literal["good", "bad"] | None = None
    better: Literal["higher", "lower"] | None = None
    outcome_sd: float | None = None
    reference: str | None = None
    key: tuple[str, ...] = ()
    baseline_risk: tuple[float, ...] = ()
    primary: str | None = None
    only: tuple[str, ...] = ()
    prior: tuple[str, ...] = ()
    threshold: tuple[float, ...] = ()
    effect_prior_sd: float | None = None
    drop_zero_event_studies: bool = False
    sheet: str | None = None
    merge_arms: bool = False
    exclude_study: tuple[str, ...] = ()
    exclude_treatment: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    hidden_rows: Literal["keep", "drop"] | None = None
    title: str | None = None
    outcome: str | None = None
    rationale: str | None = None
    seed: int = DEFAULT_SEED
    format: tuple[Literal["html", "pdf"], ...] = ("html", "pdf")
    column: dict[str, str] = {}
    rename: dict[str, str] = {}
    reason: dict[str, str] = {}

    def __post_init__(self) -> None:
        if self.comparison_type and not self.outcome_type:
            raise InputError("--comparison-type picks an empirical prior for an outcome: give --outcome-type too.")
        if not all(map(math.isfinite, self.threshold)):
            raise InputError("--threshold is a ratio such as 0.8, or a difference such as 2.")
        for name, sd in (("--effect-prior-sd", self.effect_prior_sd), ("--outcome-sd", self.outcome_sd)):
            if sd is not None and not 0 < sd < math.inf:
                raise InputError(f"{name} is a standard deviation, above 0.")
        if not all(0 < risk < 1 for risk in self.baseline_risk):
            raise InputError("--baseline-risk is a share between 0 and 1: give 5% as 0.05.")
        if not 0 <= self.seed < 2**63:
            raise InputError("--seed is a whole number from 0 to 2^63 - 1.")
        if not self.format:
            raise InputError("--format needs html, pdf or both.")
        if not all(old.strip() and new.strip() for old, new in self.rename.items()):
            raise InputError("--rename takes two names, as OLD=NEW.")
        self._check_reasons([parse_condition(text).column for text in self.where])

    def _check_reasons(self, filtered_columns: list[str]) -> None:
        subjects = [*self.exclude_study, *self.exclude_treatment, *filtered_columns]
        for name in self.reason:
            if name.strip().casefold() not in {subject.strip().casefold() for subject in subjects}:
                hint = did_you_mean(name, subjects) or "Name an excluded study or treatment, or a column of --where."
                raise InputError(f"--reason is given for {quoted(name)}, which leaves nothing out. {hint}")

    def to_toml(self) -> str:
        given = {key: value for key, value in msgspec.to_builtins(self).items() if value is not None}
        header = "# Repeats the run: nmareport analyze DATA --config settings.toml\n"
        return header + tomli_w.dumps({"settings_version": SETTINGS_VERSION, **given})


_TYPES = get_type_hints(Settings)


def make_settings(values: Mapping[str, Any]) -> Settings:
    """Settings from loosely typed values: one item stands for a list of one, and None for the default."""
    given = _tidied(values)
    for key, value in given.items():
        if key not in _TYPES:
            raise InputError(f"There is no setting {quoted(key)}. {did_you_mean(key, _TYPES)}".rstrip())
        choices = list(dict.fromkeys(_choices(_TYPES[key])))
        for item in value if isinstance(value, list) else [value]:
            if choices and item not in choices:
                hint = did_you_mean(str(item), choices) or f"It can be {join(choices, word='or')}."
                raise InputError(f"The setting {key} cannot be {quoted(str(item))}. {hint}")
    try:
        return msgspec.convert(given, Settings)
    except msgspec.ValidationError as error:
        raise InputError(str(error.__cause__ or f"A setting is not valid: {error}".replace("$.", ""))) from None


def combined(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """`given` overrides `stored`, but adds to what says which data are read, so that nothing left out comes back."""
    values = _tidied(stored)
    for key, new in _tidied(given).items():
        old = values.get(key) if key in _ADDING_UP else None
        if isinstance(old, dict) and isinstance(new, dict):
            new = old | new
        elif isinstance(old, list) and isinstance(new, list):
            new = old + [item for item in new if item not in old]
        values[key] = new
    return values


def _tidied(values: Mapping[str, Any]) -> dict[str, Any]:
    given = {key.replace("-", "_"): _builtin(value) for key, value in values.items() if value is not None}
    for key, value in given.items():
        if get_origin(_TYPES.get(key)) is tuple:
            given[key] = value if isinstance(value, list) else [value]
        if key in _COMMA_SEPARATED:
            given[key] = [part.strip().lower() for item in given[key] for part in str(item).split(",") if part.strip()]
        if key in ("exclude_study", "exclude_treatment"):  # names may be codes
            given[key] = [str(item) if type(item) is int else item for item in given[key]]
    return given


def _builtin(value: Any) -> Any:
    """NumPy's and pandas's scalars and arrays as Python's."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_builtin(key): _builtin(item) for key, item in value.items()}
    return [_builtin(item) for item in value] if isinstance(value, list | tuple) else value


def _choices(annotation: Any) -> Iterator[str]:
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    else:
        for part in get_args(annotation):
            yield from _choices(part)


def read_config(path: Path) -> dict[str, Any]:
    """The values in a settings file, to be `combined` with options and then given to `make_settings`."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        values = tomllib.loads(text)
    except OSError as error:
        raise InputError(f"Cannot read the settings in {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"Cannot read the settings in {path}. Save it as plain text, in UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"Cannot read the settings in {path}: {error}.{_faulty_line(text, error)}") from None
    version = values.pop("settings_version", SETTINGS_VERSION)
    if type(version) is not int or version < 1:
        raise InputError(f"In {path}, settings_version is {version!r}, which no nmareport writes. Remove that line.")
    if version > SETTINGS_VERSION:
        raise InputError(f"{path} was written by a newer nmareport. Upgrade to use it.")
    # Version 2 only added keys, whose defaults do what version 1 did.
    return {key.replace("-", "_"): value for key, value in values.items()}


def _faulty_line(text: str, error: tomllib.TOMLDecodeError) -> str:
    """With the slips that people make when they edit the file by hand."""
    number = re.search(r"at line (\d+)", str(error))
    lines = text.split("\n")
    line = "".join(filter(str.isprintable, lines[int(number[1]) - 1 if number else -1]))
    if line.startswith("{\\rtf"):
        return " It is rich text: save it as plain text."
    if "\\" in line:
        hint = "Write a path with / in place of \\."
    elif set(line) & set("“”„‘’"):
        hint = 'Use straight quotation marks ("), not curly ones.'
    else:
        hint = 'Each setting is given once. Words go in quotation marks, as in events = "bad", and lists in [ ].'
    return f"\n  {line[:200]}\n{hint}"
