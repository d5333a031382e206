"""Makes settings from the values that people type, and writes such values as a command's options."""

from collections.abc import Iterator, Mapping
from os import PathLike, fspath
from typing import Any

import msgspec

from nmareport.errors import InputError
from nmareport.settings.analysis import DESCRIPTIONS, Settings
from nmareport.words import did_you_mean, join, quoted

_MAY_BE_CODES = ("exclude_study", "exclude_treatment", "order")


def make_settings(values: Mapping[str, Any]) -> Settings:
    """Check loosely typed values, in which one item stands for a list of one and None for the default."""
    given = _tidied(values)
    for key, value in given.items():
        if key not in DESCRIPTIONS:
            raise InputError(f"There is no setting {quoted(key)}. {did_you_mean(key, DESCRIPTIONS)}".rstrip())
        choices = DESCRIPTIONS[key].choices
        for item in value if isinstance(value, list) else [value]:
            if choices and item not in choices:
                hint = did_you_mean(str(item), choices) or f"It can be {join(choices, word='or')}."
                raise InputError(f"The setting {key} cannot be {quoted(str(item))}. {hint}")
    try:
        return msgspec.convert(given, Settings)
    except msgspec.ValidationError as error:
        raise InputError(str(error.__cause__ or f"A setting is not valid: {error}".replace("$.", ""))) from None


def combined(stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Let `given` override `stored`, except that it adds to the settings that say which data are read."""
    values = _tidied(stored)
    for key, new in _tidied(given).items():
        old = values.get(key) if key in DESCRIPTIONS and DESCRIPTIONS[key].about.adds_up else None
        if isinstance(old, dict) and isinstance(new, dict):
            new = old | new
        elif isinstance(old, list) and isinstance(new, list):
            new = old + [item for item in new if item not in old]
        values[key] = new
    return values


def as_options(values: Mapping[str, Any]) -> Iterator[str]:
    """Yield the words of a command line that give these values, not yet quoted for a shell."""
    for name, value in _tidied(values).items():
        setting = DESCRIPTIONS[name]
        if setting.shape == "flag":
            yield from [setting.option] * value
            continue
        if setting.shape == "pairs":
            value = [f"{key}={item}" for key, item in value.items()]
        elif setting.about.comma_separated and value:
            value = ",".join(value)
        for item in value if isinstance(value, list) else [value]:
            yield from (setting.option, str(item))


def _tidied(values: Mapping[str, Any]) -> dict[str, Any]:
    given = {key.replace("-", "_"): _builtin(value) for key, value in values.items() if value is not None}
    for key in given.keys() & DESCRIPTIONS.keys():
        if DESCRIPTIONS[key].shape == "list" and not isinstance(given[key], list):
            given[key] = [given[key]]
        if DESCRIPTIONS[key].about.comma_separated:
            given[key] = [part.strip().lower() for item in given[key] for part in str(item).split(",") if part.strip()]
        if key in _MAY_BE_CODES:
            given[key] = [str(item) if type(item) is int else item for item in given[key]]
    return given


def _builtin(value: Any) -> Any:
    """Turn paths, and the scalars and arrays of NumPy and pandas, into Python's plain types."""
    if isinstance(value, PathLike):
        return fspath(value)
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_builtin(key): _builtin(item) for key, item in value.items()}
    return [_builtin(item) for item in value] if isinstance(value, list | tuple) else value
