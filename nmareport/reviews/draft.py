"""The review.toml that `nmareport plan` writes, with blanks for what only the authors can say."""

import os
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count as numbers_from
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from nmareport.errors import Choice, InputError, Question
from nmareport.network.names import name_key, tidy
from nmareport.network.trials import Network
from nmareport.reading.overview import FoundOutcome, find_outcomes
from nmareport.reading.read import read_network
from nmareport.reviews.offers import Offer, offers
from nmareport.reviews.protocol import BLANK, REVIEW_VERSION
from nmareport.settings import DESCRIPTIONS, combined, make_settings
from nmareport.words import count, join, quoted, quoted_list

_WIDTH = 116
_COMMENT_COLUMN = 36
_MOST_CHOICES = 14
_LATER = Choice("Leave this open for now; I may not need this outcome", {})
Values = dict[str, Any]
Ask = Callable[[Question], Mapping[str, Any]]


class Found(NamedTuple):
    file: Path
    outcome: FoundOutcome
    entry: Values  # its [[outcomes]] table, without `data` and without blanks
    network: Network | None  # None if not even its trials can be listed yet


def answered(values: Mapping[str, Any], settings: Mapping[str, Any]) -> Values:
    """Add the settings of a question's choice to a table of review.toml."""
    return {**values, **combined({key: values[key] for key in settings if values.get(key)}, settings)}


def survey(files: Sequence[Path], answers: Mapping[str, Any] = {}, ask: Ask | None = None) -> list[Found]:
    """Find the outcomes in the files. `answers` hold for all of them, and `ask` settles what is still in doubt."""
    found: list[Found] = []
    for file in dict.fromkeys(files):
        try:
            found += _outcomes_in(file, answers, ask)
        except InputError as error:
            raise InputError(f"{file}: {error}" if len(files) > 1 else str(error), error.questions) from None
    names = [name_key(each.entry["name"]) for each in found]
    taken: set[str] = set()
    for each, key in zip(found, names, strict=True):
        name = each.entry["name"]
        if names.count(key) > 1 and name != each.file.stem:
            name = f"{each.file.stem}, {name}"
        numbered = (f"{name} ({number})" if number > 1 else name for number in numbers_from(1))
        each.entry["name"] = next(text for text in numbered if name_key(text) not in taken)
        taken.add(name_key(each.entry["name"]))
    return found


def _outcomes_in(file: Path, answers: Mapping[str, Any], ask: Ask | None) -> Iterator[Found]:
    own: Values = {}
    while True:
        try:
            outcomes = find_outcomes(file, make_settings(combined(answers, own)))
            break
        except InputError as error:
            if not (ask and error.questions):
                raise
            own = answered(own, ask(error.questions[0]))
    given: dict[tuple[str, ...], int] = {}  # the answers so far, by the words of their questions
    for outcome in outcomes:
        entry = answered({"name": tidy(outcome.name if outcome.settings else file.stem), **own}, outcome.settings)
        if outcome.measure and len(outcome.measures) > 1:
            entry["measure"] = outcome.measure
        found = Found(file, outcome, entry, outcome.network)
        yield _settled(found, answers, ask, given) if ask and (outcome.questions or not outcome.network) else found


def _settled(found: Found, answers: Mapping[str, Any], ask: Ask, given: dict[tuple[str, ...], int]) -> Found:
    """Ask an outcome's questions until its data are read, or turn out to need correcting, or the user leaves it.

    A question that was answered in the very same words for another outcome is not asked again.
    """
    entry, outcome = found.entry, replace(found.outcome, problem="", questions=())
    while True:
        try:
            return Found(found.file, outcome, entry, _read(found.file, answers, entry))
        except InputError as error:
            if not error.questions:
                return Found(found.file, replace(outcome, problem=str(error)), entry, found.network)
            question = error.questions[0]
        words = (question.text, *(choice.label for choice in question.choices))
        settings = [choice.settings for choice in question.choices]
        if words not in given:
            chosen = ask(Question(f"{entry['name']}: {question.text}", question.cells, (*question.choices, _LATER)))
            if not chosen:
                return Found(found.file, replace(outcome, questions=(question,)), entry, found.network)
            given[words] = settings.index(dict(chosen))
        entry = answered(entry, settings[given[words]])


def _read(file: Path, answers: Mapping[str, Any], entry: Values) -> Network:
    return read_network(file, make_settings(combined(answers, {key: entry[key] for key in entry if key != "name"})))


def write_draft(found: Sequence[Found], answers: Mapping[str, Any], out: Path) -> None:
    text = draft_text(found, answers, out)
    out.parent.mkdir(parents=True, exist_ok=True)
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise already_there(out) from None


def already_there(out: Path) -> InputError:
    return InputError(f"{out} exists, and is never replaced. Move it, or name another file with --out.")


def draft_text(found: Sequence[Found], answers: Mapping[str, Any], out: Path) -> str:
    return re.sub("\n{3,}", "\n\n", "\n".join(_lines(found, answers, out))) + "\n"


def _lines(found: Sequence[Found], answers: Mapping[str, Any], out: Path) -> Iterator[str]:
    files = {each.file: _path_from(out.parent, each.file) for each in found}
    yield from _comment(
        f'Fill in each "", or delete its line. Then run: nmareport review {out.name}\n'
        "A line that starts with # does nothing. To use one that has a setting, take the # off and give your value.\n"
        "Any option of `nmareport analyze` can go up here for every outcome, or under an outcome for that one."
    )
    yield _line("review_version", REVIEW_VERSION)
    yield _line("title", BLANK, DESCRIPTIONS["title"].about.help)
    if len(files) == 1:
        yield _line("data", files[found[0].file], "The path starts from this file's folder.")
    for key, value in answers.items():
        is_file = key == "trials" and Path(value).is_file()
        yield _line(key, _path_from(out.parent, Path(value)) if is_file else value)
    networks = [each.network.treatments for each in found if each.network]
    common = tuple(name for name in (networks[0] if networks else ()) if all(name in each for each in networks))
    explained: set[Offer] = set()
    if common:
        yield from _offered(Offer("reference", True, common), {}, explained)

    for each in found:
        offered = offers(each.file, each.outcome, each.network, {**answers, **each.entry})
        offered = [offer for offer in offered if offer.key not in answers and not (common and offer.key == "reference")]
        lines = ["[[outcomes]]", *[_line("data", files[each.file])] * (len(files) > 1)]
        for key, value in each.entry.items():
            if key not in (offer.key for offer in offered):
                lines.append(_line(key, value, "As the report should call it." * (key == "name")))
        lines += _open_questions(each, answers) if each.outcome.questions else ()
        for offer in sorted(offered, key=lambda offer: not (offer.required or offer.key in each.entry)):
            lines += _offered(offer, each.entry, explained) if each.outcome.data else ()
        yield ""
        yield from _comment(description(each))
        yield from lines if each.outcome.data else (f"# {line}" for line in lines)
    yield ""
    yield from _variant(found)


def description(found: Found) -> str:
    """Say on the first line what an outcome's data are, and below it why they cannot be read, if they cannot."""
    outcome, network = found.outcome, found.network
    trials = len(network.studies) if network else outcome.studies
    treatments = len(network.treatments) if network else outcome.treatments
    size = f"{count(trials, 'trial')} of {count(treatments, 'treatment')}" * bool(trials)
    data = outcome.data if outcome.headed else "numbers that may be an outcome; delete its entry if they are not"
    text = ", with ".join(filter(None, (size, data)))
    if not (outcome.problem or outcome.questions):
        return text
    trouble = (
        "there is a question to answer" if outcome.questions else f"it cannot be read as it stands\n{outcome.problem}"
    )
    return "; ".join(filter(None, (text, trouble)))


def _open_questions(found: Found, answers: Mapping[str, Any]) -> Iterator[str]:
    """Where no one was there to answer, each choice is written as the lines that would give it."""
    questions = found.outcome.questions
    try:  # reading checks that each choice leads somewhere, which the list of outcomes does not
        _read(found.file, answers, {"measure": found.outcome.measure or "md"} | found.entry)
    except InputError as error:
        questions = error.questions or questions
    for question in questions:
        yield from _comment(
            f"TO ANSWER: {question.text}\n"
            "Take the # off the lines under your answer, and delete any that they repeat in this outcome."
        )
        for choice in question.choices[:_MOST_CHOICES]:
            yield from _comment(choice.label, indent="  ")
            yield from (f"# {_line(key, value)}" for key, value in choice.settings.items())


def _offered(offer: Offer, entry: Values, explained: set[Offer]) -> Iterator[str]:
    """A setting is explained in full where it first appears, and only labelled after that."""
    setting = DESCRIPTIONS[offer.key]
    about, is_live = setting.about, offer.required or offer.key in entry
    example = offer.example or next(iter(offer.choices), BLANK)
    if setting.shape == "list" and not isinstance(example, list):
        example = [example]
    line = "# " * (not is_live) + _line(offer.key, entry.get(offer.key, BLANK) if is_live else example)
    if (subject := offer._replace(example=BLANK)) in explained:
        choices = f": {quoted_list(offer.choices, word='or')}" if offer.required and offer.choices else ""
        yield _beside(line, about.label.rstrip("?") + choices)
        return
    explained.add(subject)
    default = f" Without it: {about.default}." if about.default and not is_live else ""
    yield ""
    yield from _comment(about.help + default)
    if all(choice in about.meanings for choice in offer.choices):
        for choice in offer.choices:
            yield from _comment(f"{quoted(choice)}: {about.meanings[choice]}", indent="  ")
    else:
        yield from _comment(f"It can be {quoted_list(offer.choices, _MOST_CHOICES, 'or')}.", indent="  ")
    yield from (line, "")


def _variant(found: Sequence[Found]) -> Iterator[str]:
    filters = {column: values for each in found for column, values in each.outcome.filters.items()}
    usable = join((f"{column} ({'|'.join(values)})" for column, values in filters.items()), 8)
    yield from _comment(
        "A variant is a planned sensitivity analysis: on other rows, on another file or with other options. "
        "To have one, take the # off the last lines and change them."
        + f"\nColumns that `where` could use: {usable}."
        * bool(filters)
    )
    example = next((f"{column}={values[0]}" for column, values in filters.items()), "")
    yield "# [[variants]]"
    yield "# " + _line("name", f"Trials with {example}" if example else "Without some trials")
    yield "# " + (_line("where", example) if example else _line("exclude_study", ["Smith 2001", "Jones 2004"]))


def _path_from(folder: Path, file: Path) -> str:
    try:
        return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()
    except ValueError:  # the file is on another of Windows's drives
        return file.resolve().as_posix()


def _line(key: str, value: Any, comment: str = "") -> str:
    if isinstance(value, Mapping):
        (table := tomlkit.inline_table()).update(value)
        value = table
    return _beside(f"{key} = {tomlkit.item(value).as_string()}", comment)


def _beside(line: str, comment: str) -> str:
    return f"{line:<{_COMMENT_COLUMN - 2}}  # {tidy(comment)}" if comment else line


def _comment(text: str, indent: str = "") -> Iterator[str]:
    return (f"# {indent}{line}" for part in text.splitlines() for line in textwrap.wrap(tidy(part), _WIDTH))
