"""Reads and writes settings.toml."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from nmareport.errors import InputError
from nmareport.settings.analysis import Settings

SETTINGS_VERSION = 3


def to_toml(settings: Settings) -> str:
    given = {key: value for key, value in msgspec.to_builtins(settings).items() if value is not None}
    header = "# Repeats the run: nmareport analyze DATA --config settings.toml\n"
    return header + tomli_w.dumps({"settings_version": SETTINGS_VERSION, **given})


def read_config(path: Path) -> dict[str, Any]:
    """Return the values in a settings file, to be `combined` with options and then given to `make_settings`."""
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
    if version < 3 or values.get("review_version") == 1:
        _add_confirmations(values)
    return {key.replace("-", "_"): value for key, value in values.items()}


def _add_confirmations(table: dict[str, Any]) -> None:
    """In release 0.2.0, renaming a name to itself answered every question about it. Now each has its own answer."""
    rename = table.get("rename")
    pairs = rename.items() if isinstance(rename, dict) else ()
    names = [old for old, new in pairs if old.strip().casefold() == str(new).strip().casefold()]
    if names and isinstance(earlier := table.get("confirm", []), list):
        table["confirm"] = earlier + [
            f"{kind}={name}" for name in names for kind in ("trial", "treatment", "one-trial")
        ]
    for inner in (table.get("outcomes"), table.get("variants")):  # a review's tables hold settings too
        for each in inner if isinstance(inner, list) else ():
            if isinstance(each, dict):
                _add_confirmations(each)


def _faulty_line(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Quote the line at fault, with a hint at the slips that people make when they edit the file by hand."""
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
