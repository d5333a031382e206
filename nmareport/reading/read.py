"""From a file or a DataFrame to its outcomes, and to the checked network of one."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import msgspec

from nmareport.errors import InputError
from nmareport.network.names import tidy
from nmareport.network.trials import Network, Note
from nmareport.reading.arms import checks
from nmareport.reading.assemble import Assembly
from nmareport.reading.catalogue import Candidate, Dataset, FoundOutcome, candidates_in, pick
from nmareport.reading.files.opening import file_tables, read_bytes
from nmareport.reading.files.table import Table
from nmareport.reading.headers.measures import allowed_measures, default_measure, measure_of
from nmareport.reading.rows import selection
from nmareport.safe_csv import csv_text
from nmareport.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"


def read_network(data: Data, settings: Settings, *, connected_to: str | None = None) -> Network:
    """The arms in `data`, with a note on all that was left out or merged. Every refusal is an InputError.

    A disconnected network is refused, or with `connected_to` is cut down to the part that has that treatment.
    """
    tables, name, content = _open(data)
    notes: list[Note] = []
    candidates = candidates_in(tables, settings, notes)
    network = _network(pick(candidates, settings, notes), candidates, settings, notes)
    if connected_to is not None:
        network = selection.part_connected_to(network, connected_to)
    checks.refuse_disconnected(network)
    network.modelled  # noqa: B018 - refuses arms that the measure cannot use
    digest = hashlib.sha256(content or csv_text(network.plain_form()).encode()).hexdigest()
    return replace(network, source=replace(network.source, name=name or network.source.name, sha256=digest))


def find_outcomes(data: Data, settings: Settings | None = None) -> list[FoundOutcome]:
    """Every outcome in `data`. Refuses only a file in which there is none."""
    settings = settings or Settings()
    candidates = candidates_in(_open(data)[0], settings, [])
    if len(candidates) == 1 and isinstance(candidates[0].data, InputError):
        raise candidates[0].data
    return [_described(candidate, candidates, settings) for candidate in candidates]


def _open(data: Data) -> tuple[list[Table], str, bytes]:
    """Its tables, and a file's name and bytes."""
    if isinstance(data, str | os.PathLike):
        path = Path(data)
        content = read_bytes(path)
        return file_tables(content, path.suffix), tidy(path.name), content
    from nmareport.reading.files.frames import frame_table

    return [frame_table(data)], "", b""


def _network(picked: Candidate, candidates: list[Candidate], settings: Settings, notes: list[Note]) -> Network:
    if isinstance(picked.data, InputError):
        raise picked.data
    layout = picked.data.layout(settings.measure)
    outcome_names = {name for each in candidates for name in (each.name, *each.aliases)}
    outcome_names |= {name for each in candidates if isinstance(each.data, Dataset) for name in each.data.parts.typed}
    assembly = Assembly(picked.data, layout, measure_of(layout, settings.measure), settings, notes)
    network = assembly.network(outcome_names)
    is_one_of_several = len(candidates) > 1 and not picked.has_no_name
    source = replace(network.source, sheet=picked.sheet or None, outcome=picked.name if is_one_of_several else None)
    return replace(network, source=source)


def _described(candidate: Candidate, candidates: list[Candidate], settings: Settings) -> FoundOutcome:
    found = FoundOutcome(candidate.name, candidate.sheet or None)
    data = candidate.data
    if isinstance(data, InputError):
        return replace(found, problem=str(data))
    layout, headers = data.layouts[0], data.sheet.found.headers
    read = {column for each in headers.layouts if each.headed for column in (*each.treatments, *each.numbers)}
    found = replace(
        found,
        data=layout.form.description,
        measures=tuple(measure for each in data.layouts for measure in allowed_measures(each)),
        measure=default_measure(layout),
        headed=layout.headed,
        filters=selection.possible_filters(data.sheet, read | {*headers.studies, *headers.with_role("year")}),
    )
    # Where the authors have yet to say, any measure that the numbers fit gives the network's size.
    asked = [settings.measure] if settings.measure in found.measures else []
    problems = []
    for measure in asked or ([found.measure] if found.measure else [m for m in ("md", "or") if m in found.measures]):
        try:
            network = _network(candidate, candidates, msgspec.structs.replace(settings, measure=measure), [])
            found = replace(found, studies=len(network.studies), treatments=len(network.treatments))
            checks.refuse_disconnected(network)
        except InputError as error:
            problems.append(str(error))
        else:
            return found
    return replace(found, problem=problems[0])
