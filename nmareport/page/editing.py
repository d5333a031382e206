"""Changes a table of a TOML file in a way that keeps the rest of it: its comments, and what others changed."""

from collections.abc import Iterator, Mapping, MutableMapping, MutableSequence
from contextlib import contextmanager
from typing import Any

import tomlkit
from tomlkit.items import AoT, Comment, Item, Table, Whitespace

Values = dict[str, Any]
TomlTable = MutableMapping[str, Any]


def plain(table: Mapping[str, Any]) -> Values:
    """Return a table's values as Python's own types. A key that was typed with dashes gets underscores."""
    return {key.replace("-", "_"): value.unwrap() if isinstance(value, Item) else value for key, value in table.items()}


def merged(current: Any, was: Any, new: Any) -> Any:
    """Make to `current` the change that leads from `was` to `new`. None stands for no value.

    Two tabs that each add to a list thus keep both additions. Of two single values, the later one wins.
    """
    if new == was:
        return current
    if current == was:
        return new
    if isinstance(current, dict) and isinstance(was or {}, dict) and isinstance(new or {}, dict):
        was, new = was or {}, new or {}
        each = {key: merged(current.get(key), was.get(key), new.get(key)) for key in {**current, **new}}
        return {key: value for key, value in each.items() if value is not None} or None
    if isinstance(current, list) and isinstance(was or [], list) and isinstance(new or [], list):
        was, new = was or [], new or []
        kept = [item for item in current if item in new or item not in was]
        return kept + [item for item in new if item not in was and item not in kept] or None
    return new


def change(table: TomlTable, was: Mapping[str, Any], new: Mapping[str, Any]) -> None:
    """Make to a table the change that leads from the values `was` to the values `new`."""
    current = plain(table)
    for key in {**was, **new}:
        put(table, key, merged(current.get(key), was.get(key), new.get(key)))


def put(table: TomlTable, key: str, value: Any, comment: str = "") -> None:
    """Set a key, or delete it if `value` is None. A comment on its line stays there."""
    key = next((typed for typed in table if typed.replace("-", "_") == key), key)
    old = table.get(key)
    if value is None:
        table.pop(key, None)
    elif isinstance(old, MutableMapping) and isinstance(value, dict):
        for gone in [name for name in old if name not in value]:
            del old[gone]
        old.update({name: item for name, item in value.items() if old.get(name) != item})
    elif isinstance(old, MutableSequence) and isinstance(value, list):
        _refill(old, value)
    elif old != value:
        item = _item(value)
        with _above_closing_comments(table):
            table[key] = item.comment(comment) if comment else item


def append(document: TomlTable, key: str, table: Mapping[str, Any]) -> TomlTable:
    """Add a table to those that start with [[key]], and return it."""
    tables = _array_of_tables(document, key)
    tables.append(table)
    tables[-1].trivia.indent = "\n"  # an empty line above it
    return tables[-1]


def remove(document: Any, key: str, index: int) -> TomlTable:
    """Take out one of the tables that start with [[key]], and return it. The comments below it stay."""
    tables = _array_of_tables(document, key)
    table = tables.pop(index)
    closing = _cut_closing_comments(table)
    if closing and index < len(tables):
        tables[index].trivia.indent = "".join(item.as_string() for item in closing).lstrip("\n")
    else:
        for item in closing:
            (tables[-1] if tables else document).add(item)
    if not tables:
        del document[key]
    return table


def _array_of_tables(document: TomlTable, key: str) -> AoT:
    """A list of inline tables means the same, but has no room for comments, so it is rewritten."""
    if not isinstance(document.get(key), AoT):
        inline, document[key] = document.pop(key, []), tomlkit.aot()
        document[key].extend(map(plain, inline))
    return document[key]


def _item(value: Any) -> Item:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    inline = tomlkit.inline_table()
    inline.update(value)
    return inline


def _refill(array: MutableSequence[Any], values: list[Any]) -> None:
    """Items that stay are left in place, since each may have a comment."""
    for index in reversed(range(len(array))):
        if array[index] not in values:
            del array[index]
    if list(array) != values[: len(array)]:
        array.clear()
    array.extend(values[len(array) :])


def _cut_closing_comments(table: object) -> list[Comment | Whitespace]:
    """tomlkit gives a table the comments below it, though they usually introduce the next one."""
    body = table.value.body if isinstance(table, Table) else []
    closing: list[Comment | Whitespace] = []
    while body and isinstance(last := body[-1][1], Comment | Whitespace):
        closing.insert(0, last)
        body.pop()
    return closing


@contextmanager
def _above_closing_comments(table: Any) -> Iterator[None]:
    closing = _cut_closing_comments(table)
    yield
    for item in closing:
        table.add(item)
