"""Reads the data for every outcome and variant, and refuses the review if review.toml has any fault.

A fault in review.toml stops everything. A fault in one outcome's data stops only that outcome.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from nmareport.errors import InputError, UnknownName
from nmareport.network.names import name_key
from nmareport.network.trials import Network, Note
from nmareport.plan import Plan, plan_for
from nmareport.reading.catalogue import SeveralOutcomesError
from nmareport.reading.read import read_network
from nmareport.reviews.names import emptied_filter, may_be_absent, without
from nmareport.reviews.protocol import MAIN, Entry, Protocol, Variant
from nmareport.settings import Settings
from nmareport.words import bullets, count, join, quoted, quoted_list


class Analysis(NamedTuple):
    outcome: str
    variant: str = MAIN

    def __str__(self) -> str:
        return self.outcome if self.variant == MAIN else f"{self.outcome} ({self.variant})"


class _Fault(InputError):
    """The data were read, but the settings do not suit them."""


@dataclass
class _Attempt:
    """At planning one analysis. Names that its data lack are set aside, to be judged once every outcome is read."""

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


def prepare(protocol: Protocol) -> dict[Analysis, Plan | InputError]:
    """Each analysis's plan, or why its data cannot be read. Each outcome comes before its variants."""
    attempts = [each for entry in protocol.entries for each in _attempts(entry, protocol.variants)]
    faults = list(dict.fromkeys([*protocol.faults, *_faults(attempts)]))
    unreadable = [
        f"Outcome {quoted(each.analysis.outcome)}: {each.result}".replace("\n", "\n  ")
        for each in attempts
        if each.analysis.variant == MAIN and type(each.result) is InputError
    ]
    if faults:
        also = f"\nThese outcomes cannot be read as they stand:{bullets(unreadable)}" * bool(unreadable)
        raise _refusal(f"{protocol.path} has {count(len(faults), 'fault')}. Nothing was fitted.{bullets(faults)}{also}")
    if len(unreadable) == len(protocol.entries):
        raise _refusal(f"No outcome of {protocol.path} can be read.{bullets(unreadable)}")
    return {each.analysis: _noting_the_absent(each) for each in attempts}


def lost_treatments(main: Network, variant: Network, settings: Settings) -> list[str]:
    """Those of the main analysis that a variant lacks, though its `settings` do not exclude them."""
    accounted_for = set(map(name_key, (*variant.treatments, *settings.exclude_treatment)))
    return [name for name in main.treatments if name_key(name) not in accounted_for]


def _refusal(message: str) -> InputError:
    """The messages are those of `analyze`, which name its options."""
    spelling = '\nIn this file an option has no dashes: --outcome-type mortality is outcome_type = "mortality".'
    return InputError(message + spelling * (" --" in message))


def _attempts(entry: Entry, variants: list[Variant]) -> Iterator[_Attempt]:
    if not entry.data:
        return
    yield (main := _Attempt(Analysis(entry.name), entry.settings).run(partial(_main_plan, entry.data, entry.name)))
    for variant in variants:
        if isinstance(main.result, Plan) and (settings := variant.settings.get(entry.name)):
            for unknown in main.unknown:
                settings = without(settings, unknown)
            make = partial(_variant_plan, entry.data, main.result, variant)
            yield _Attempt(Analysis(entry.name, variant.name), settings).run(make)


def _main_plan(data: Path, name: str, settings: Settings) -> Plan:
    """Its own report calls it by its `name`, as `--rename OLD=NEW --outcome NEW` would."""
    network = _read(data, settings)
    listed = network.source.outcome
    renamed = {listed: name} if listed and listed != name else {}
    worded = msgspec.structs.replace(settings, outcome=name, rename=settings.rename | renamed)
    try:
        again = read_network(data, worded) if worded != settings else network
    except InputError:
        return _planned(network, settings)
    # A name that the file already uses for something else would change what is read.
    return _planned(again, worded) if again.arms == network.arms else _planned(network, settings)


def _variant_plan(data: Path, main: Plan, variant: Variant, settings: Settings) -> Plan:
    tau_priors = tuple(main.matrix.ids("cb"))
    if not tau_priors:
        raise _Fault("A variant runs the contrast-based model, which this outcome’s `only` leaves out.")
    network = _read(data, settings, main.reference_treatment)
    changes: dict[str, object] = {"key": (), "only": ("cb",)}
    if main.settings.only:
        changes["only"] = tau_priors
    if main.matrix.primary not in tau_priors and "primary" not in variant.own:
        changes["primary"] = None
    if settings.baseline_risk:  # it is the risk on that treatment
        changes["reference"] = main.reference_treatment
    if network.outcome.scale.measure != main.scale.measure:  # these are in the other measure's terms
        changes |= {key: value for key, value in (("threshold", ()), ("outcome_sd", None)) if key not in variant.own}
    elif network.measure == "md" and "outcome_sd" not in variant.own:
        changes["outcome_sd"] = main.scale.unit
    plan = _planned(network, msgspec.structs.replace(settings, **changes))
    if plan.matrix.by_id[plan.matrix.primary].family != "cb":
        raise _Fault("A variant runs the contrast-based model, so its `primary` must be one of that model’s priors.")
    return plan


def _read(data: Path, settings: Settings, connected_to: str | None = None) -> Network:
    """Where only a missing or unsuitable measure is in the way, the fault is review.toml's."""
    try:
        return read_network(data, settings, connected_to=connected_to)
    except UnknownName:
        raise
    except InputError as error:
        refusal = error
    for measure in [None] if settings.measure else ["md", "or"]:
        with suppress(InputError):
            read_network(data, msgspec.structs.replace(settings, measure=measure), connected_to=connected_to)
            refusal = _Fault(str(refusal))
    raise refusal


def _planned(network: Network, settings: Settings) -> Plan:
    try:
        return plan_for(network, settings)
    except InputError as error:
        if isinstance(error, UnknownName) or len(network.uninformative_studies) == len(network.studies):
            raise
        raise _Fault(str(error)) from None


def _faults(attempts: list[_Attempt]) -> Iterator[str]:
    """Each once, however many outcomes it was found in."""
    found: dict[tuple[str, str], tuple[str, list[Analysis]]] = {}
    for attempt in attempts:
        messages = {f"{each.option} {each.name}": _misspelling(each, attempts) for each in attempt.unknown}
        if isinstance(attempt.result, _Fault | SeveralOutcomesError):
            messages[str(attempt.result)] = str(attempt.result)
        for subject, message in messages.items():
            if message:
                found.setdefault((attempt.analysis.variant, subject), (message, []))[1].append(attempt.analysis)
    for (variant, _), (message, analyses) in found.items():
        outcomes = quoted_list((each.outcome for each in analyses), 3)
        place = f"Outcome{'s' * (len(analyses) > 1)} {outcomes}"
        yield f"{place if variant == MAIN else f'Variant {quoted(variant)}, for {outcomes}'}: {message}"


def _misspelling(unknown: UnknownName, attempts: list[_Attempt]) -> str:
    """Empty for a name that other outcomes have, and that this one can do without."""
    read = (each.settings for each in attempts if isinstance(each.result, Plan))
    if not any(without(settings, unknown) != settings for settings in read):
        return str(unknown)
    if may_be_absent(unknown):
        return ""
    return f"{unknown} Other outcomes have it, so set it for those alone."


def _noting_the_absent(attempt: _Attempt) -> Plan | InputError:
    plan = attempt.result
    if isinstance(plan, InputError) or not attempt.unknown:
        return plan
    absent = join(f"{quoted(each.name)} ({each.option})" for each in attempt.unknown)
    note = Note("warning", f"Other outcomes’ data have {absent}, but this one’s do not. Check the spelling there.")
    return replace(plan, network=replace(plan.network, notes=(*plan.network.notes, note)))
