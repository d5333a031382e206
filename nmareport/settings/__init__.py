"""The settings of a run, from options, keywords or a TOML file."""

from nmareport.settings.analysis import (
    DEFAULT_SEED,
    DESCRIPTIONS,
    Area,
    ComparisonType,
    OutcomeType,
    RhodesOutcome,
    Settings,
    TurnerOutcome,
)
from nmareport.settings.description import Description
from nmareport.settings.reading import Condition, ReadingSettings, option, parse_condition
from nmareport.settings.stored import SETTINGS_VERSION, read_config, to_toml
from nmareport.settings.values import as_options, combined, make_settings

__all__ = [
    "DEFAULT_SEED",
    "DESCRIPTIONS",
    "SETTINGS_VERSION",
    "Area",
    "ComparisonType",
    "Condition",
    "Description",
    "OutcomeType",
    "ReadingSettings",
    "RhodesOutcome",
    "Settings",
    "TurnerOutcome",
    "as_options",
    "combined",
    "make_settings",
    "option",
    "parse_condition",
    "read_config",
    "to_toml",
]
