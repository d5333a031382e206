"""The settings of a run, from options, keywords or a TOML file."""

import math
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
import tomli_w

from nmareport.errors import InputError
from nmareport.outcomes.scales import Measure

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
SETTINGS_VERSION = 2  # version 1 lacks some keys, and otherwise means the same
_REPEATABLE = ("only", "prior", "threshold", "exclude_study", "exclude_treatment", "format", "key", "baseline_risk")
_COMMA_SEPARATED = ("only", "format")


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
    title: str | None = None
    outcome: str | None = None
    rationale: str | None = None
    seed: int = DEFAULT_SEED
    format: tuple[Literal["html", "pdf"], ...] = ("html", "pdf")
    column: dict[str, str] = {}

    def __post_init__(self) -> None:
        if self.comparison_type and not self.outcome_type:
            raise InputError("--comparison-type picks an empirical prior for an outcome: give --outcome-type too.")
        if not all(map(math.isfinite, self.threshold)):
            raise InputError("--threshold is a ratio such as 0.8, or a difference such as 2.")
        for option, sd in (("--effect-prior-sd", self.effect_prior_sd), ("--outcome-sd", self.outcome_sd)):
            if sd is not None and not 0 < sd < math.inf:
                raise InputError(f"{option} is a standard deviation, above 0.")
        if not all(0 < risk < 1 for risk in self.baseline_risk):
            raise InputError("--baseline-risk is a share between 0 and 1: give 5% as 0.05.")
        if not 0 <= self.seed < 2**63:
            raise InputError("--seed is a whole number from 0 to 2^63 - 1.")
        if not self.format:
            raise InputError("--format needs html, pdf or both.")

    def to_toml(self) -> str:
        given = {key: value for key, value in msgspec.to_builtins(self).items() if value is not None}
        header = "# Repeats the run: nmareport analyze DATA --config settings.toml\n"
        return header + tomli_w.dumps({"settings_version": SETTINGS_VERSION, **given})


def make_settings(values: Mapping[str, Any]) -> Settings:
    """Settings from loosely typed values: one item stands for a list of one, and None for the default."""
    given = {key.replace("-", "_"): value for key, value in values.items() if value is not None}
    for key in given.keys() & _REPEATABLE:
        items = [given[key]] if isinstance(given[key], str | int | float) else given[key]
        if key in _COMMA_SEPARATED and isinstance(items, list | tuple):
            items = [part.strip().lower() for item in items for part in str(item).split(",") if part.strip()]
        given[key] = items
    try:
        return msgspec.convert(given, Settings)
    except msgspec.ValidationError as error:
        raise InputError(str(error.__cause__ or f"A setting is not valid: {error}".replace("$.", ""))) from None


def read_config(path: Path) -> dict[str, Any]:
    """The values in a settings file, to be overridden by options and then given to `make_settings`."""
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the settings in {path}: {error}") from None
    version = values.pop("settings_version", SETTINGS_VERSION)
    if type(version) is not int or version < 1:
        raise InputError(f"In {path}, settings_version is {version!r}, which no nmareport writes. Remove that line.")
    if version > SETTINGS_VERSION:
        raise InputError(f"{path} was written by a newer nmareport. Upgrade to use it.")
    return {key.replace("-", "_"): value for key, value in values.items()}
