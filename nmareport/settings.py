"""The settings of a run, from options, keywords or a TOML file."""

import math
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import msgspec
import tomli_w

from nmareport.errors import InputError

OutcomeType = Literal["mortality", "semi-objective", "subjective"]
ComparisonType = Literal["drug-placebo", "drug-drug", "non-drug"]

DEFAULT_SEED = 20210401
SETTINGS_VERSION = 1
_REPEATABLE = ("only", "prior", "threshold", "exclude_study", "exclude_treatment", "format")
_COMMA_SEPARATED = ("only", "format")


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """All that decides a report. Each field is the option of the same name."""

    outcome_type: OutcomeType | None = None
    comparison_type: ComparisonType | None = None
    events: Literal["good", "bad"] | None = None
    reference: str | None = None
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
            raise InputError("--comparison-type picks one of Turner's priors for an outcome: give --outcome-type too.")
        if not all(math.isfinite(ratio) and ratio > 0 for ratio in self.threshold):
            raise InputError("--threshold is an odds ratio above 0, such as 0.8.")
        if self.effect_prior_sd is not None and not 0.01 <= self.effect_prior_sd <= 1000:
            raise InputError("--effect-prior-sd is the SD of a log odds ratio, from 0.01 to 1000, such as 2.5.")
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
    if values.pop("settings_version", SETTINGS_VERSION) != SETTINGS_VERSION:
        raise InputError(f"{path} was written by a newer nmareport. Upgrade to use it.")
    return {key.replace("-", "_"): value for key, value in values.items()}
