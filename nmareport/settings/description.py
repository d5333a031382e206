"""Each setting is described once, for the command's options, the comments in review.toml and the web page's fields."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args, get_origin, get_type_hints


@dataclass(frozen=True, eq=False)
class About:
    """What is said of a setting, in the annotation of its field."""

    label: str  # a few words, to stand above a form's field
    help: str  # a sentence or two that suit a terminal, a file and a form alike
    default: str = ""  # in words, what happens without it
    metavar: str = ""  # what stands for the value in --help
    meanings: Mapping[str, str] = field(default_factory=dict)  # each choice in a clinician's words
    adds_up: bool = False  # a later value joins the earlier ones, so that nothing left out comes back
    comma_separated: bool = False
    changes_numbers: bool = False  # true if the same data give other results under another value


@dataclass(frozen=True)
class Description:
    """A setting's words, together with what its type says about its values."""

    name: str
    about: About
    shape: Literal["one", "list", "pairs", "flag"]
    kind: type  # of one value: str, int, float or bool
    choices: tuple[str, ...]  # empty where any value of that kind will do

    @property
    def option(self) -> str:
        return f"--{self.name.replace('_', '-')}"


def describe(settings: type) -> dict[str, Description]:
    """Describe every field of a settings class, in the order of the class."""
    described = {}
    for name, annotation in get_type_hints(settings, include_extras=True).items():
        hint, about = get_args(annotation)
        parts = list(_innermost(hint))
        choices = tuple(dict.fromkeys(part for part in parts if isinstance(part, str)))
        kind = str if choices else next(part for part in parts if part in (str, int, float, bool))
        described[name] = Description(name, about, _shape(hint), kind, choices)
    return described


def _shape(hint: Any) -> Literal["one", "list", "pairs", "flag"]:
    if get_origin(hint) is tuple:
        return "list"
    if get_origin(hint) is dict:
        return "pairs"
    return "flag" if hint is bool else "one"


def _innermost(hint: Any) -> Iterator[Any]:
    """Yield the plain types and the literal values from which a type is made."""
    if not get_args(hint):
        yield hint
    for part in get_args(hint):
        yield from _innermost(part)
