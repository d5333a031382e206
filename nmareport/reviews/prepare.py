"""Reads the data for every outcome and variant of a review, and fits nothing.

A fault in review.toml stops everything. A fault in one outcome's data stops only that outcome.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import msgspec

from nmareport.errors import InputError, Question, SeveralOutcomesError, UnknownName
from nmareport.network.trials import Network, Note
from nmareport.plan import Plan, plan_for
from nmareport.reading.read import read_network
from nmareport.reviews.names import emptied_filter, key_of, may_be_absent, without
from nmareport.reviews.protocol import MAIN, Fault, PlannedOutcome, Protocol, Variant, read_protocol
from nmareport.settings import Settings
from nmareport.words import bullets, count, join, quoted

_SPELLING = '\nIn this file an option has no dashes: --outcome-type mortality is outcome_type = "mortality".'


class Analysis(NamedTuple):
    outcome: str
    variant: str = MAIN

    def __str__(self) -> str:
        return self.outcome if self.variant == MAIN else f"{self.outcome} ({self.variant})"


class _Unsuitable(InputError):
    """The data were read, but the settings do not suit them."""


_FAULTS_OF_THE_FILE = (_Unsuitable, SeveralOutcomesError, UnknownName)


@dataclass(frozen=True)
class Checked:
    """`plans` has each analysis's plan, or why it has none. Each outcome comes before its variants."""

    protocol: Protocol
    plans: dict[Analysis, Plan | InputError]
    faults: list[Fault]

    @property
    def questions(self) -> dict[Analysis, list[Question]]:
        errors = {analysis: plan for analysis, plan in self.plans.items() if isinstance(plan, InputError)}
        return {analysis: list(error.questions) for analysis, error in errors.items() if error.questions}

    @property
    def refusal(self) -> InputError | None:
        """Why nothing can be fitted, or None if something can."""
        path = self.protocol.path
        unreadable = [
            str(Fault(str(plan), (analysis.outcome,))).replace("\n", "\n  ")
            for analysis, plan in self.plans.items()
            if analysis.variant == MAIN and not isinstance(plan, (Plan, *_FAULTS_OF_THE_FILE))
        ]
        if self.faults:
            faults = bullets([str(fault).replace("\n", "\n  ") for fault in self.faults])
            message = f"{path} has {count(len(self.faults), 'fault')}. Nothing was fitted.{faults}"
            message += f"\nThese outcomes cannot be read as they stand:{bullets(unreadable)}" * bool(unreadable)
        elif len(unreadable) == len(self.protocol.outcomes):
            message = f"No outcome of {path} can be read.{bullets(unreadable)}"
        else:
            return None
        questions = [question for asked in self.questions.values() for question in asked]
        return InputError(with_spelling(message), questions)


def with_spelling(message: str) -> str:
    """The reader's messages name the options of `analyze`, so this adds how they are written in review.toml."""
    return message + _SPELLING * (" --" in message)


@dataclass
class _Attempt:
    """An attempt to plan one analysis. Names that its data lack are set aside, and judged once all data are read."""

    analysis: Analysis
    settings: Settings
    unknown: list[UnknownName] = field(default_factory=list)
    result: Plan | InputError = field(init=False)

    def run(self, make: Callable[[Settings], Plan]) -> "_Attempt":
        emptied = ""
        while True:
            try:
                self.result = make(self.settings)
            except UnknownName as error:
                self.unknown.append(error)
                if (fewer := without(self.settings, error)) != self.settings:
                    emptied = emptied or emptied_filter(self.settings, fewer)
                    self.settings = fewer
                    continue
                self.result = error
            except InputError as error:
                self.result = error
            if emptied:
                self.result = InputError(f"No row of this outcome has the {quoted(emptied)} that `where` asks for.")
            return self


def check_review(path: Path) -> Checked:
    protocol = read_protocol(path)
    attempts = [each for outcome in protocol.outcomes for each in _attempts(outcome, protocol)]
    plans = {each.analysis: _noting_the_absent(each) for each in attempts}
    return Checked(protocol, plans, [*protocol.faults, *_faults(attempts), *_confusions(protocol, plans)])


def with_trials_found(settings: Settings, folder: Path) -> Settings:
    """In review.toml the path of a table of trials starts from its `folder`. If no file is there, a sheet is meant."""
    if settings.trials and (folder / settings.trials).is_file():
        return msgspec.structs.replace(settings, trials=str((folder / settings.trials).absolute()))
    return settings


def _attempts(outcome: PlannedOutcome, protocol: Protocol) -> Iterator[_Attempt]:
    if not (outcome.data and outcome.data.is_file()):
        return
    source = _Source(outcome.name, outcome.data, protocol.path.parent)
    yield (main := _Attempt(Analysis(outcome.name), outcome.settings).run(partial(_main_plan, source)))
    for variant in protocol.variants:
        data, settings = variant.data or outcome.data, variant.settings.get(outcome.name)
        if isinstance(main.result, Plan) and settings and data.is_file():
            for unknown in main.unknown:
                settings = without(settings, unknown)
            make = partial(_variant_plan, replace(source, data=data), main.result, variant)
            yield _Attempt(Analysis(outcome.name, variant.name), settings).run(make)


@dataclass(frozen=True)
class _Source:
    outcome: str
    data: Path
    folder: Path  # that of review.toml

    def read(self, settings: Settings, connected_to: str | None = None) -> Network:
        """Where only a missing or unsuitable measure is in the way, the fault is review.toml's."""
        settings = with_trials_found(settings, self.folder)
        try:
            network = read_network(self.data, settings, connected_to=connected_to)
            return replace(network, source=replace(network.source, outcome=self.outcome))
        except UnknownName:
            raise
        except InputError as error:
            refusal = error
        for measure in [None] if settings.measure else ["md", "or"]:
            with suppress(InputError):
                read_network(self.data, msgspec.structs.replace(settings, measure=measure), connected_to=connected_to)
                refusal = _Unsuitable(str(refusal), refusal.questions)
        raise refusal

    def planned(self, network: Network, settings: Settings) -> Plan:
        if settings.trials and (trials := self.folder / settings.trials).is_file():
            # The outcome's settings.toml is for `analyze`, which looks for the table beside the data.
            with suppress(ValueError):  # unless they are on two of Windows's drives
                beside = Path(os.path.relpath(trials, self.data.parent)).as_posix()
                settings = msgspec.structs.replace(settings, trials=beside)
        try:
            return plan_for(network, settings)
        except InputError as error:
            if isinstance(error, UnknownName) or len(network.uninformative_studies) == len(network.studies):
                raise
            raise _Unsuitable(str(error), error.questions) from None


def _main_plan(source: _Source, settings: Settings) -> Plan:
    return source.planned(source.read(settings), settings)


def _variant_plan(source: _Source, main: Plan, variant: Variant, settings: Settings) -> Plan:
    tau_priors = tuple(main.matrix.ids("cb"))
    if not tau_priors:
        raise _Unsuitable("A variant runs the contrast-based model, which this outcome’s `only` leaves out.")
    reference = variant.own.get("reference", main.reference_treatment)
    network = source.read(settings, reference)
    changes: dict[str, object] = {"key": (), "order": (), "only": ("cb",), "reference": reference}
    if main.settings.only:
        changes["only"] = tau_priors
    if main.matrix.primary not in tau_priors and "primary" not in variant.own:
        changes["primary"] = None
    outdated: dict[str, object] = {}
    if "reference" in variant.own:  # the baseline risk is that on the main analysis's reference
        outdated = {"baseline_risk": ()}
    if network.outcome.scale.measure != main.scale.measure:  # these are in the main measure's terms
        outdated |= {"threshold": (), "outcome_sd": None, "unit": None}
    elif network.measure == "md":  # so that the priors stay the same
        outdated["outcome_sd"] = main.scale.unit
    changes |= {key: value for key, value in outdated.items() if key not in variant.own}
    plan = source.planned(network, msgspec.structs.replace(settings, **changes))
    if plan.matrix.by_id[plan.matrix.primary].family != "cb":
        raise _Unsuitable("A variant runs the contrast-based model, so its `primary` must be one of that model’s.")
    return replace(plan, weighs_evidence=False)


def _faults(attempts: list[_Attempt]) -> Iterator[Fault]:
    """Yield each fault once, however many outcomes it was found in."""
    found: dict[tuple[str, str], Fault] = {}
    for attempt in attempts:
        outcome, variant = attempt.analysis
        faults = {
            f"{each.option} {each.name}": Fault(_misspelling(each, attempts), key=key_of(each))
            for each in attempt.unknown
        }
        if isinstance(attempt.result, _Unsuitable | SeveralOutcomesError):
            faults[str(attempt.result)] = Fault(str(attempt.result))
        for subject, fault in faults.items():
            if fault.message:
                first = found.get((variant, subject), fault._replace(variant=variant * (variant != MAIN)))
                found[variant, subject] = first._replace(outcomes=(*first.outcomes, outcome))
    yield from found.values()


def _confusions(protocol: Protocol, plans: dict[Analysis, Plan | InputError]) -> Iterator[Fault]:
    """A variant that names another file or outcome must not hand the same numbers to two outcomes."""
    arms = {analysis: plan.network.arms for analysis, plan in plans.items() if isinstance(plan, Plan)}
    for variant in protocol.variants:
        if variant.data or variant.own.keys() & {"outcome", "sheet", "column"}:
            read = [name for name in variant.settings if (name, variant.name) in arms]
            for one, other in combinations(read, 2):
                same = arms[Analysis(one, variant.name)] == arms[Analysis(other, variant.name)]
                if same and arms[Analysis(one)] != arms[Analysis(other)]:
                    message = 'It reads the same data for both. Say which it is for, with outcomes = ["..."].'
                    yield Fault(message, (one, other), variant.name, "outcomes")
                    break


def _misspelling(unknown: UnknownName, attempts: list[_Attempt]) -> str:
    """Return nothing for a name that other outcomes have, and that this one can do without."""
    read = (each.settings for each in attempts if isinstance(each.result, Plan))
    if not any(without(settings, unknown) != settings for settings in read):
        return str(unknown)
    if may_be_absent(unknown):
        return ""
    return f"{unknown} The data of other analyses have it, so set it for those alone."


def _noting_the_absent(attempt: _Attempt) -> Plan | InputError:
    plan, absent = attempt.result, [each for each in attempt.unknown if key_of(each) != "order"]
    if isinstance(plan, InputError) or not absent:
        return plan
    names = join(quoted(each.name) for each in absent)
    note = Note("warning", f"The review’s plan names {names}, which other analyses’ data have, but these do not.")
    return replace(plan, network=replace(plan.network, notes=(*plan.network.notes, note)))
