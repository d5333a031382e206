"""A setting as a field of a form: how its value is shown, and what a form's answer changes in review.toml.

A form carries what each field showed, so only the fields that the user changed are saved. That is why a second tab,
or an edit by hand, is not undone by a form that was loaded before it.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from werkzeug.datastructures import MultiDict

from nmareport.network.names import tidy
from nmareport.page.answers import short_id
from nmareport.plan import VERSUS
from nmareport.reviews.protocol import BLANK
from nmareport.settings import DESCRIPTIONS
from nmareport.words import capitalised

_MOST_BOXES = 8  # with more choices than this, a menu is easier


@dataclass
class FormField:
    """`options` maps each value that can be chosen to its words, and is empty where the user types."""

    key: str
    value: Any
    options: Mapping[str, str] = field(default_factory=dict)
    required: bool = False
    example: object = BLANK
    problem: str = ""
    second: str = ""  # what a new row of two menus starts with
    default: str = ""  # what happens without a value, if the setting's own description does not fit here

    def __post_init__(self) -> None:
        self.setting = DESCRIPTIONS.get(self.key)
        about = self.setting.about if self.setting else None
        self.label, self.help = (about.label, about.help) if about else ("", "")
        self.default = self.default or (about.default if about and self.key != "measure" else "")
        self.texts = self._texts()
        if self.options:  # a value that was typed into review.toml stays on offer
            typed = self.texts[::2] if _shape(self.key) == "pairs" else self.texts
            self.options = {**self.options, **{text: text for text in typed if text and text not in self.options}}
        if self.is_number and any(isinstance(each, str) and each for each in as_list(self.value)):
            self.problem = "Write a number, with a full stop for its decimals and with no unit or % sign."

    @property
    def widget(self) -> str:
        shape, few = _shape(self.key), len(self.options) <= _MOST_BOXES
        if shape == "flag":
            return "flag"
        if shape == "pairs" or self.key == "key":
            return "pairs"
        if shape == "one" and self.options:
            return "radios" if self.setting and self.setting.choices else "menu"
        if shape == "one" or self.is_number:
            return "text"
        fixed = not self.setting or self.setting.choices or self.key == "covariate"
        return "boxes" if self.options and fixed and (few or not self.setting) else "rows"

    @property
    def rows(self) -> list[Sequence[str]]:
        """Those that have a value, and one more for the next."""
        if self.widget == "pairs":
            return [*zip(self.texts[::2], self.texts[1::2], strict=True), ("", self.second)]
        return [[text] for text in (*self.texts, "")]

    @property
    def buttons(self) -> dict[str, str]:
        """Radio buttons cannot be unticked, so to give no answer has a button of its own, where there is a default."""
        if self.widget == "boxes" or not self.default or (self.required and self.default in self.options):
            return dict(self.options)
        if self.default in self.options:
            return {**self.options, "": f"Not sure: assume {self.options[self.default].lower()}"}
        return {**self.options, "": f"Not sure: use {self.default}" if self.required else capitalised(self.default)}

    @property
    def between(self) -> str:
        """The word between the two halves of a pair."""
        return "because" if self.key == "reason" else "becomes"

    @property
    def placeholder(self) -> str:
        return "".join(f"such as {each}" for each in as_list(self.example)[:1] if self.is_number or self.key == "unit")

    @property
    def shape(self) -> str:
        """It changes when the field must be drawn again, which its value alone does not call for."""
        rows = self.rows if self.widget in ("rows", "pairs") else ()
        return short_id(self.widget, dict(self.options), self.problem, self.required, rows)

    @property
    def was(self) -> str:
        return json.dumps(self.texts)

    @property
    def is_number(self) -> bool:
        return bool(self.setting and self.setting.kind in (int, float))

    def _texts(self) -> list[str]:
        """Return the value as the browser will send it, if the user leaves the field alone."""
        shape, value = _shape(self.key), self.value
        if shape == "flag":
            return ["yes"] * (value is True)
        if shape == "pairs":
            return [str(part) for pair in (value.items() if isinstance(value, dict) else ()) for part in pair]
        if self.key == "key":
            return [side for text in as_list(value) for side in _sides(str(text), self.options)]
        if self.widget == "text":
            return ["; ".join(map(str, as_list(value)))]
        if shape == "one":
            is_unticked = (value == BLANK and self.required) or not (value or "" in self.buttons)
            return [] if self.widget == "radios" and is_unticked else [str(value or "")]
        return list(map(str, as_list(value)))


def changes_in(form: MultiDict[str, str]) -> Iterator[tuple[str, Any, Any]]:
    """Yield the key, the former value and the new one, for each field that the user changed."""
    for name in form:
        if (key := name.removeprefix("was.")) != name:
            was, new = _value(key, json.loads(form[name])), _value(key, form.getlist(key))
            if new != was:
                yield key, was, new


def _value(key: str, texts: list[str]) -> Any:
    """Return None for a field that is left empty, and a blank for one whose choices are all unticked."""
    shape, texts = _shape(key), [tidy(str(text)) for text in texts]
    pairs = [pair for pair in zip(texts[::2], texts[1::2], strict=False) if all(pair)]
    if shape == "flag":
        return bool(texts) or None
    if shape == "pairs":
        return dict(pairs) or None
    if key == "key":
        return list(dict.fromkeys(map(" vs ".join, pairs))) or None
    kind = DESCRIPTIONS[key].kind if key in DESCRIPTIONS else str
    if shape == "one":
        return BLANK if not texts else _typed(texts[0], kind) if texts[0] else None
    parts = [part.strip() for text in texts for part in (text.split(";") if kind is float else [text])]
    return list(dict.fromkeys(_typed(part, kind) for part in parts if part)) or None


def _typed(text: str, kind: type) -> Any:
    """Text that should be a number is kept as it was typed, so that its field can show it with the fault."""
    with suppress(ValueError):
        return text if kind is str else kind(text.replace("−", "-"))
    return text


def _shape(key: str) -> str:
    """A form may also have a variant's `outcomes`, which is no setting, and an outcome's name and tick."""
    return DESCRIPTIONS[key].shape if key in DESCRIPTIONS else "list" if key == "outcomes" else "one"


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, BLANK) else [value]


def _sides(comparison: str, treatments: Mapping[str, str]) -> tuple[str, str]:
    """A treatment's own name may hold "vs", so the cut that leaves the most known names is taken."""
    cuts = [(comparison[: cut.start()], comparison[cut.end() :]) for cut in VERSUS.finditer(comparison)]
    return max(cuts, key=lambda sides: sum(side in treatments for side in sides), default=(comparison, comparison))
