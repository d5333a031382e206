"""Settings less one name that an outcome's data lack, so that reading can go on and find the next."""

from typing import Any

from msgspec.structs import replace

from nmareport.errors import UnknownName
from nmareport.network.names import name_key
from nmareport.plan import VERSUS
from nmareport.settings import Condition, Settings, parse_condition


def without(settings: Settings, unknown: UnknownName) -> Settings:
    """Unchanged if they do not have the name, or if nothing can be read without it."""
    field, name = unknown.option.removeprefix("--").replace("-", "_"), unknown.name
    kept: Any
    match field:
        case "exclude_study" | "exclude_treatment":
            kept = tuple(each for each in getattr(settings, field) if each != name)
        case "rename":
            kept = {old: new for old, new in settings.rename.items() if old != name}
        case "key":
            kept = tuple(key for key in settings.key if name not in VERSUS.split(key))
        case "where":
            kept = tuple(filter(None, (_condition_without(text, name) for text in settings.where)))
        case "reference" if settings.reference == name:
            kept = None
        case _:
            return settings
    fewer = replace(settings, reason={}, **{field: kept})
    subjects = [*fewer.exclude_study, *fewer.exclude_treatment, *(parse_condition(text).column for text in fewer.where)]
    keys = set(map(name_key, subjects))
    return replace(
        fewer, reason={subject: why for subject, why in settings.reason.items() if name_key(subject) in keys}
    )


def may_be_absent(unknown: UnknownName) -> bool:
    """Whether an outcome can lack what others have. No column of a filter, and no reference, can be done without."""
    return unknown.option != "--reference" and (unknown.option != "--where" or "=" in unknown.name)


def emptied_filter(before: Settings, after: Settings) -> str:
    """The column of a condition that kept only values which are gone, so that it keeps no row."""
    left = [each.column for each in map(parse_condition, after.where) if each.keeps]
    for condition in map(parse_condition, before.where):
        if condition.keeps and condition.column not in left:
            return condition.column
        if condition.keeps:
            left.remove(condition.column)
    return ""


def _condition_without(text: str, name: str) -> str:
    """`name` is a column, or COLUMN=VALUE."""
    column, values, keeps = condition = parse_condition(text)
    left = tuple(value for value in values if name not in (column, f"{column}={value}"))
    if Condition(column, left, keeps) == condition:
        return text
    return f"{column}{'=' if keeps else '!='}{'|'.join(left)}" if left else ""
