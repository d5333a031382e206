"""What a review's answers make of its data at this moment: its outcomes, its open questions and its faults."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from nmareport.errors import Choice, InputError, Question, SeveralOutcomesError
from nmareport.network.names import name_key
from nmareport.network.trials import Network
from nmareport.page.answers import Answers, settings_in, short_id
from nmareport.page.editing import Values, plain
from nmareport.page.folder import ReviewFolder
from nmareport.plan import Plan
from nmareport.reading.overview import FoundOutcome
from nmareport.reading.read import read_network
from nmareport.reviews.draft import Found, survey
from nmareport.reviews.offers import Offer, offers
from nmareport.reviews.prepare import Analysis, Checked, check_review
from nmareport.reviews.protocol import BLANK, MAIN, MAIN_ONLY, Fault
from nmareport.settings import DESCRIPTIONS, ReadingSettings, make_settings

_OPTION = re.compile(r"--([a-z][a-z-]+)")


def reading_part(values: Mapping[str, Any]) -> Values:
    """Keep the settings that decide which numbers are read."""
    return {key: values[key] for key in values if key in ReadingSettings.__struct_fields__ and key not in MAIN_ONLY}


@dataclass
class ListedOutcome:
    """An outcome that a spreadsheet holds or that review.toml names. `result` is None unless it is ticked."""

    id: str
    name: str
    file: str
    path: Path
    own: Values  # its own table
    values: Values  # its settings, with those from the top of the file
    found: Found | None
    result: Plan | InputError | None = None

    @property
    def plan(self) -> Plan | None:
        return self.result if isinstance(self.result, Plan) else None

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.result.questions if isinstance(self.result, InputError) else ()

    @cached_property
    def network(self) -> Network | None:
        """A fault in the plan, such as a negative ratio, leaves the data as readable as they were."""
        if self.plan:
            return self.plan.network
        if self.result is None and self.found:
            return None if self.found.outcome.questions else self.found.network
        if self.questions and not self.values.keys() & MAIN_ONLY:
            return None
        with suppress(InputError):
            return read_network(self.path, make_settings(reading_part(self.values)))
        return None

    @property
    def problem(self) -> str:
        """Why its data cannot be read, where no question leads on."""
        if self.result is None:
            return self.found.outcome.problem if self.found and not self.found.outcome.questions else ""
        return "" if self.network or self.questions else str(self.result)

    @cached_property
    def offers(self) -> dict[str, Offer]:
        outcome = self.found.outcome if self.found else None
        if self.network and not outcome:  # it is picked in a way of its own, so its measure is settled
            outcome = FoundOutcome(self.name, None, {}, measure=self.network.measure)
        offered = offers(self.path, outcome, self.network, self.values) if outcome else []
        return {offer.key: offer for offer in offered}

    @property
    def unanswered(self) -> list[str]:
        blank = [key for key, value in self.own.items() if value == BLANK and key not in self.values]
        return [key for key in blank if key in self.offers and self.offers[key].required and not self.problem]


class Asked(NamedTuple):
    """An open question. `questions` has it as it was put to each outcome or whole file, by that one's id."""

    id: str
    file: str
    outcomes: list[ListedOutcome]  # none if it is about the whole file
    questions: dict[str, Question]

    @property
    def question(self) -> Question:
        return next(iter(self.questions.values()))


class Overview:
    def __init__(self, folder: ReviewFolder, answers: Answers) -> None:
        self.folder, self.answers = folder, answers

    @cached_property
    def unreachable(self) -> list[str]:
        """The files that review.toml names, but that are missing or outside its folder. They stop all reading."""
        tables = [*self.answers.tables, *self.answers.set_aside.values()]
        data = [*self.answers.files, *(str(table["data"]) for table in tables if table.get("data"))]
        trials = [str(table["trials"]) for table in tables if table.get("trials")]  # these may be sheets
        beside = {self.folder.path, *((self.folder.path / file).parent for file in data)}
        outside = [name for name in trials if not all(self.folder.holds(each / name) for each in beside)]
        present = {name for name in data if self.folder.holds(path := self.folder.path / name) and path.is_file()}
        return list(dict.fromkeys([name for name in data if name not in present] or outside))

    @cached_property
    def checked(self) -> Checked:
        return check_review(self.folder.file)

    def file_settings(self, file: str) -> Values:
        return reading_part(settings_in(self.answers.review, self.answers.file_answers(file)))

    @cached_property
    def surveys(self) -> dict[str, list[Found] | InputError]:
        """The outcomes of each spreadsheet, or why they cannot be listed yet."""
        paths = {file: self.folder.path / file for file in self.answers.files}
        return {file: _surveyed(path, _stamp(path), self._asked_with(file)) for file, path in paths.items()}

    def ways_to_pick(self, file: str) -> tuple[Choice, ...]:
        """Return the choices that the reader gives when it is not told which of a file's outcomes to read."""
        path = self.folder.path / file
        return _ways_to_pick(path, _stamp(path), self._asked_with(file)) if self._found(file)[1:] else ()

    def _asked_with(self, file: str) -> str:
        return json.dumps(self.file_settings(file), default=str)

    @cached_property
    def outcomes(self) -> dict[str, ListedOutcome]:
        """The ticked ones, in the order of review.toml."""
        ticked = {}
        for (outcome_id, table), planned in zip(
            self.answers.outcomes.items(), self.checked.protocol.outcomes, strict=False
        ):
            result = self.checked.plans.get(Analysis(planned.name), InputError("review.toml names no file for it."))
            ticked[outcome_id] = self._listed(outcome_id, planned.name, self.answers.file_of(table), table, result)
        return ticked

    @cached_property
    def listed(self) -> list[ListedOutcome]:
        """Every outcome, ticked or not, in the order of the spreadsheets, so that ticking moves none."""
        listed: dict[str, ListedOutcome] = {}
        set_aside = [
            self._listed(outcome_id, str(table.get("name", "")), self.answers.file_of(table), table)
            for outcome_id, table in self.answers.set_aside.items()
        ]
        known = [*set_aside, *self.outcomes.values()]
        for file in self.answers.files:
            for found in self._found(file):
                outcome_id = self.answers.outcome_id(file, found.entry)
                fresh = self._listed(outcome_id, found.entry["name"], file, found.entry)
                listed |= {each.id: each for each in [each for each in known if each.found is found] or [fresh]}
        return list((listed | self.outcomes).values())

    @cached_property
    def questions(self) -> list[Asked]:
        """Those about a whole file come first. One that several outcomes ask of the same cells is asked once."""
        asked: dict[str, Asked] = {}
        for file, error in self.surveys.items():
            readable = any(each.network for each in self.outcomes.values() if each.file == file)
            for question in error.questions if isinstance(error, InputError) and not readable else ():
                key = short_id(file, question)
                asked[key] = Asked(key, file, [], {self.answers.file_id(file): question})
        held_up = {each.file for each in asked.values()}
        for outcome in self.outcomes.values():
            for question in () if outcome.file in held_up else outcome.questions:
                labels = [choice.label for choice in question.choices]
                key = short_id(outcome.file, question.text, question.cells or outcome.id, labels)
                asked.setdefault(key, Asked(key, outcome.file, [], {})).outcomes.append(outcome)
                asked[key].questions[outcome.id] = question
        return list(asked.values())

    @property
    def file_problems(self) -> dict[str, str]:
        """Why a spreadsheet has no outcome at all, where no question leads on."""
        errors = {file: each for file, each in self.surveys.items() if isinstance(each, InputError)}
        return {file: str(error) for file, error in errors.items() if not error.questions}

    @property
    def is_in_doubt(self) -> bool:
        """Whether the data have a question to be answered, or something to be corrected."""
        return bool(self.questions or self.file_problems or any(each.problem for each in self.outcomes.values()))

    @cached_property
    def faults(self) -> list[Fault]:
        """All that stops a run, apart from blanks and open questions, which the page asks for in its own way."""
        return [fault._replace(key=fault.key or _key_named_in(fault.message)) for fault in self._faults()]

    @property
    def is_planned(self) -> bool:
        outcomes = self.outcomes.values()
        unfinished = self.questions or self.faults or any(each.unanswered for each in outcomes)
        return any(each.plan for each in outcomes) and not unfinished

    def _faults(self) -> Iterator[Fault]:
        asked = {str(each.result) for each in self.outcomes.values() if each.questions}
        for fault in self.checked.faults if self.outcomes else ():
            tables = [each.own for each in self.outcomes.values() if each.name in fault.outcomes]
            if fault.variant:
                tables = [plain(each) for each in self.answers.variants.values() if each.get("name") == fault.variant]
            is_blank = any(table.get(fault.key) == BLANK for table in tables or [plain(self.answers.review)])
            if not is_blank and fault.message not in asked:
                yield fault

    def failing_variants(self) -> Iterator[tuple[Analysis, InputError]]:
        for analysis, plan in self.checked.plans.items():
            if analysis.variant != MAIN and isinstance(plan, InputError):
                yield analysis, plan

    def _found(self, file: str) -> list[Found]:
        return found if isinstance(found := self.surveys.get(file), list) else []

    def _listed(
        self, outcome_id: str, name: str, file: str, table: Mapping[str, Any], result: Plan | InputError | None = None
    ) -> ListedOutcome:
        values, path = settings_in(self.answers.review, table), self.folder.path / file
        return ListedOutcome(
            outcome_id, name, file, path, plain(table), values, _picked(self._found(file), values), result
        )


def overview_of(folder: ReviewFolder) -> Overview:
    """Each screen asks for this, so it is kept for as long as no answer and no spreadsheet changes."""
    answers = folder.read()
    named = [*answers.files, *(str(table.get(key, "")) for table in answers.tables for key in ("data", "trials"))]
    stamps = [_stamp(folder.path / name) for name in named if name]
    return _kept(folder, repr((answers, stamps)))


@lru_cache(maxsize=4)
def _kept(folder: ReviewFolder, state: str) -> Overview:
    return Overview(folder, folder.read())


@lru_cache(maxsize=32)
def _surveyed(path: Path, stamp: object, settings: str) -> list[Found] | InputError:
    try:
        return survey([path], json.loads(settings))
    except InputError as error:
        return error


@lru_cache(maxsize=32)
def _ways_to_pick(path: Path, stamp: object, settings: str) -> tuple[Choice, ...]:
    try:
        read_network(path, make_settings(json.loads(settings)))
    except InputError as error:
        if isinstance(error, SeveralOutcomesError) and error.questions:
            return error.questions[0].choices
    return ()


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        return file.stat().st_mtime_ns, file.stat().st_size
    return None


def _picked(found: list[Found], values: Mapping[str, Any]) -> Found | None:
    """Return the outcome of a spreadsheet that these settings pick."""

    def is_picked(each: Found) -> bool:
        picking = {key: value for key, value in each.outcome.settings.items() if isinstance(value, str)}
        return all(name_key(str(values.get(key, ""))) == name_key(value) for key, value in picking.items())

    return found[0] if len(found) == 1 else next(filter(is_picked, found), None)


def _key_named_in(message: str) -> str:
    return named[1].replace("-", "_") if (named := _OPTION.search(message)) else ""


def in_page_words(message: str) -> str:
    """The messages of the layers below name options, and the page has fields."""

    def label(option: re.Match[str]) -> str:
        setting = DESCRIPTIONS.get(option[1].replace("-", "_"))
        return f"“{setting.about.label}”" if setting else option[0]

    return _OPTION.sub(label, message)
