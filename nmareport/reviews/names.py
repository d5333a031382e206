"""Takes out of the settings a name that an outcome's data lack, so that reading can go on and find the next."""

from typing import Any

from msgspec.structs import replace

from nmareport.errors import UnknownName
from nmareport.network.names import name_key
from nmareport.plan import VERSUS
from nmareport.settings import Condition, Settings, parse_condition


def key_of(unknown: UnknownName) -> str:
    """Return the setting that gave the name."""
    return unknown.option.removeprefix("--").replace("-", "_")


def without(settings: Settings, unknown: UnknownName) -> Settings:
    """The settings come back unchanged if they do not have the name, or if nothing can be read without it."""
    key, name = key_of(unknown), unknown.name
    kept: Any
    match key:
        case "exclude_study" | "exclude_treatment" | "order" | "covariate":
            kept = tuple(each for each in getattr(settings, key) if each != name)
        case "rename":
            kept = {old: new for old, new in settings.rename.items() if old != name}
        case "key":
            kept = tuple(each for each in settings.key if name not in VERSUS.split(each))
        case "where" | "reverse":
            kept = tuple(filter(None, (_condition_without(text, name) for text in getattr(settings, key))))
        case "reference" | "risk_of_bias" | "indirectness" if getattr(settings, key) == name:
            kept = None
        case _:
            return settings
    return changed(settings, **{key: kept})


def changed(settings: Settings, **changes: Any) -> Settings:
    """Apply the changes, and drop the reasons that were given for what is no longer left out."""
    fewer = replace(settings, **changes | {"reason": {}})
    subjects = [*fewer.exclude_study, *fewer.exclude_treatment, *(parse_condition(text).column for text in fewer.where)]
    keys, reasons = set(map(name_key, subjects)), changes.get("reason", settings.reason)
    return replace(fewer, reason={subject: why for subject, why in reasons.items() if name_key(subject) in keys})


def may_be_absent(unknown: UnknownName) -> bool:
    """Say whether one outcome may lack this name while others have it. It may lack a value, but never a column."""
    if key_of(unknown) in ("where", "reverse"):
        return "=" in unknown.name
    return key_of(unknown) not in ("reference", "covariate", "risk_of_bias", "indirectness")


def emptied_filter(before: Settings, after: Settings) -> str:
    """Return the column of a condition that kept only values which are gone, so that it now keeps no row."""
    left = [each.column for each in map(parse_condition, after.where) if each.keeps]
    for condition in map(parse_condition, before.where):
        if condition.keeps and condition.column not in left:
            return condition.column
        if condition.keeps:
            left.remove(condition.column)
    return ""


def _condition_without(text: str, name: str) -> str:
    """`name` is either a column or COLUMN=VALUE."""
    column, values, keeps = condition = parse_condition(text)
    left = tuple(value for value in values if name not in (column, f"{column}={value}"))
    if Condition(column, left, keeps) == condition:
        return text
    return f"{column}{'=' if keeps else '!='}{'|'.join(left)}" if left else ""
