"""All that the user has said about a review: review.toml, and the page's own notes beside it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.page.editing import TomlTable, Values, append, change, merged, plain, put, remove
from nmareport.reviews.draft import answered
from nmareport.reviews.protocol import BLANK
from nmareport.settings import DESCRIPTIONS, combined


def short_id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def settings_in(*tables: Mapping[str, Any]) -> Values:
    """Return the settings that these tables give together, where each one refines those before it."""
    values: Values = {}
    for table in map(plain, tables):
        values = combined(values, {key: table[key] for key in table if key in DESCRIPTIONS and table[key] != BLANK})
    return values


@dataclass(frozen=True)
class Answers:
    """The two documents are plain dicts when they are only read, and tomlkit's when they are to be changed.

    The notes have what review.toml has no place for:
    - `files`: for each spreadsheet, the `answers` that hold for all of it, which every outcome of it gets a copy of;
    - `outcomes`: the tables of outcomes that were unticked, so that ticking one again brings its plan back;
    - `history`: each question that was answered, with what the answer changed, so that it can be taken back;
    - `asked`: the required settings for which a blank has been left.
    """

    review: TomlTable
    notes: TomlTable

    @property
    def files(self) -> list[str]:
        """The spreadsheets, as review.toml names them."""
        named = [self.file_of(table) for table in _tables(self.review, "outcomes")]
        noted = [table["data"] for table in _tables(self.notes, "files")]
        return list(dict.fromkeys(str(name) for name in (*noted, self.review.get("data"), *named) if name))

    @property
    def outcomes(self) -> dict[str, TomlTable]:
        """The [[outcomes]] tables, each by an id that outlasts a new name, a new order and a corrected file."""
        return dict(self._by_id(_tables(self.review, "outcomes")))

    @property
    def set_aside(self) -> dict[str, TomlTable]:
        return dict(self._by_id(_tables(self.notes, "outcomes")))

    @property
    def variants(self) -> dict[str, TomlTable]:
        return {short_id(str(table.get("name"))): table for table in _tables(self.review, "variants")}

    @property
    def tables(self) -> list[TomlTable]:
        """Every table of review.toml that can hold settings."""
        return [self.review, *_tables(self.review, "outcomes"), *_tables(self.review, "variants")]

    def outcome(self, outcome_id: str) -> TomlTable:
        """An outcome that another tab has unticked still takes this tab's answers."""
        if (table := (self.set_aside | self.outcomes).get(outcome_id)) is None:
            raise InputError("That outcome is no longer in review.toml. Go back to the step Outcomes.")
        return table

    def variant(self, variant_id: str) -> TomlTable:
        if (table := self.variants.get(variant_id)) is None:
            raise InputError("That variant has been renamed or removed, in another tab or in review.toml.")
        return table

    def file_of(self, table: Mapping[str, Any]) -> str:
        return str(table.get("data") or self.review.get("data") or "")

    def file_id(self, file: str) -> str:
        """It comes from the spreadsheet's first name, since each corrected copy has another."""
        return short_id(str(self._noted(file).get("first", file)))

    def outcome_id(self, file: str, table: Mapping[str, Any]) -> str:
        return short_id(self.file_id(file), str(table.get("outcome", "")), str(table.get("sheet", "")))

    def file_answers(self, file: str) -> Values:
        return plain(self._noted(file).get("answers", {}))

    def is_new(self, file: str) -> bool:
        """Whether the spreadsheet's outcomes have yet to be ticked for the first time."""
        return bool(self._noted(file).get("new"))

    def note_file(self, file: str) -> TomlTable:
        """Return the notes' table for a spreadsheet, which is made if there is none."""
        if not self._noted(file):
            append(self.notes, "files", {"data": file, "first": file, "answers": {}})
        return self._noted(file)

    def forget_file(self, file: str) -> None:
        for key in ("outcomes", "files"):
            for index in reversed(range(len(self.notes.get(key, [])))):
                if self.notes[key][index]["data"] == file:
                    remove(self.notes, key, index)
        if self.review.get("data") == file:
            del self.review["data"]

    def replace_file(self, old: str, new: str) -> None:
        noted = [self.note_file(old)] if old in self.files else []
        for table in (*self.tables, *self.set_aside.values(), *noted):
            for key in ("data", "trials"):
                if table.get(key) == old:
                    table[key] = new

    def is_taken(self, name: str) -> bool:
        return any(name_key(str(table.get("name", ""))) == name_key(name) for table in self.outcomes.values())

    def free_name(self, name: str, file: str) -> str:
        """Two spreadsheets may each have an outcome of the same name."""
        return f"{file}, {name}" if self.is_taken(name) else name

    def first_asking(self, outcome_id: str, key: str) -> bool:
        """Note that a setting is asked for. To delete its blank is to choose the default, so it is asked only once."""
        asked = self.notes.setdefault("asked", [])
        if is_first := f"{outcome_id} {key}" not in asked:
            self.notes["asked"].append(f"{outcome_id} {key}")
        return is_first

    def tick(self, outcome_id: str, file: str, values: Mapping[str, Any]) -> TomlTable:
        """Put an outcome into review.toml, with the answers that it had before, or else with `values`."""
        if outcome_id in self.set_aside:
            table = remove(self.notes, "outcomes", list(self.set_aside).index(outcome_id))
        else:
            table = tomlkit.table()
            for key, value in {"data": file, **answered(self.file_answers(file), values)}.items():
                put(table, key, value)
        if file == self.review.get("data"):
            put(table, "data", None)
        return append(self.review, "outcomes", table)

    def untick(self, outcome_id: str) -> None:
        if outcome_id in self.outcomes:
            table = remove(self.review, "outcomes", list(self.outcomes).index(outcome_id))
            put(table, "data", self.file_of(table))
            append(self.notes, "outcomes", table)
            self.rename_in_variants(str(table.get("name")), None)

    def untick_all_of(self, file: str) -> None:
        for outcome_id, table in reversed(self.outcomes.items()):
            if self.file_of(table) == file:
                self.untick(outcome_id)

    def rename_in_variants(self, old: str, new: str | None) -> None:
        """A variant that was for some outcomes only must not name one that is gone."""
        for table in self.variants.values():
            if old in (named := plain(table).get("outcomes", ())) and isinstance(named, list):
                put(table, "outcomes", [name for name in (new if each == old else each for each in named) if name])

    def add_variant(self, name: str) -> None:
        append(self.review, "variants", {"name": name})

    def hand_down(self, key: str) -> None:
        """Move a setting from the top of review.toml into each outcome, so that one of them can do without it."""
        if key in (top := settings_in(self.review)):
            for table in (*self.outcomes.values(), *self.set_aside.values()):
                put(table, key, settings_in({key: top[key]}, table)[key])
            put(self.review, key, None)

    def answer(self, question: str, label: str, settings: Mapping[str, Mapping[str, Any]]) -> None:
        """Save a choice. `settings` has what it sets for each outcome or whole file, by that one's id."""
        changes = []
        for subject, given in settings.items():
            values = plain(self._answered_in(subject)[0])
            before = {key: values[key] for key in given if key in values}
            after = answered(before, given)
            changes.append({"subject": subject, "before": before, "after": after})
            for table in self._answered_in(subject):
                change(table, before, after)
        append(self.notes, "history", {"question": question, "label": label, "changes": changes})

    @property
    def history(self) -> dict[str, Values]:
        """The answers that still hold, each by an id."""
        every = (plain(table) for table in _tables(self.notes, "history"))
        return {short_id(each): each for each in every if any(map(self._still_holds, each["changes"]))}

    def take_back(self, answer_id: str) -> None:
        for index, answer in enumerate(map(plain, self.notes.get("history", []))):
            if short_id(answer) == answer_id:
                for each in filter(self._still_holds, answer["changes"]):
                    for table in self._answered_in(each["subject"]):
                        change(table, each["after"], each["before"])
                remove(self.notes, "history", index)
                return

    def _still_holds(self, each: Values) -> bool:
        files = {self.file_id(file): self.file_answers(file) for file in self.files}
        values = plain((files | self.outcomes).get(each["subject"], {}))
        return bool(values) and merged(values, each["before"], each["after"]) == values

    def _answered_in(self, subject: str) -> list[TomlTable]:
        """Return the tables that hold the answers for an outcome, or for a whole file. Its own comes first."""
        for file in self.files:
            if self.file_id(file) == subject:
                outcomes = (*self.outcomes.values(), *self.set_aside.values())
                return [self.note_file(file)["answers"], *(each for each in outcomes if self.file_of(each) == file)]
        return [self.outcome(subject)]

    def _noted(self, file: str) -> TomlTable:
        return next((table for table in _tables(self.notes, "files") if table["data"] == file), {})

    def _by_id(self, tables: Iterable[TomlTable]) -> Iterator[tuple[str, TomlTable]]:
        """By hand, one outcome can be entered twice, as with two measures."""
        seen: Counter[str] = Counter()
        for table in tables:
            outcome_id = self.outcome_id(self.file_of(table), table)
            yield f"{outcome_id}{seen[outcome_id] or ''}", table
            seen[outcome_id] += 1


def _tables(document: Mapping[str, Any], key: str) -> list[TomlTable]:
    tables = document.get(key, [])
    if not (isinstance(tables, list) and all(isinstance(table, dict) for table in tables)):
        raise InputError(f"In review.toml, start each of the {key} with a line [[{key}]], in double brackets.")
    return list(tables)
