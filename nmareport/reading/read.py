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
from nmareport.reading.catalogue import Candidate, Dataset, FoundOutcome, candidates_in
from nmareport.reading.files.opening import file_tables, read_bytes
from nmareport.reading.headers.measures import allowed_measures, default_measure
from nmareport.reading.interim import with_trial_columns
from nmareport.reading.picking import pick
from nmareport.reading.rows.selection import possible_filters
from nmareport.safe_csv import csv_text
from nmareport.settings import Settings, make_settings

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"


def read_network(data: Data, settings: Settings, *, connected_to: str | None = None) -> Network:
    """The arms in `data`, with a note on all that was left out or merged. Every refusal is an InputError.

    A disconnected network is refused, or with `connected_to` is cut down to the part that has that treatment.
    """
    return OpenedData(data, settings).network(connected_to)


def check(data: Data, **keywords: object) -> "pd.DataFrame":
    """The data as they are read, in the plain form."""
    import pandas as pd

    headers, *rows = read_network(data, make_settings(keywords)).plain_form()
    return pd.DataFrame(rows, columns=list(headers))


def find_outcomes(data: Data, settings: Settings | None = None) -> list[FoundOutcome]:
    """Every outcome in `data`. Refuses only a file in which there is none."""
    return OpenedData(data, settings or Settings()).outcomes()


class OpenedData:
    def __init__(self, data: Data, settings: Settings) -> None:
        if isinstance(data, str | os.PathLike):
            path = Path(data)
            self.name, self.content = tidy(path.name), read_bytes(path)
            tables = file_tables(self.content, path.suffix)
        else:
            from nmareport.reading.files.frames import frame_table

            self.name, self.content, tables = "data", b"", [frame_table(data)]
        self.settings = settings
        self.notes: list[Note] = []
        self.candidates = candidates_in(tables, settings, self.notes)

    def network(self, connected_to: str | None = None) -> Network:
        notes = list(self.notes)
        picked = pick(self.candidates, self.settings, notes)
        network = self._assembled(picked, self.settings, notes)
        if connected_to is not None:
            network = checks.part_connected_to(network, connected_to)
        checks.refuse_disconnected(network)
        network.modelled  # noqa: B018 - refuses arms that the measure cannot use
        source = replace(
            network.source,
            name=self.name,
            sha256=hashlib.sha256(self.content or csv_text(network.plain_form()).encode()).hexdigest(),
            sheet=picked.sheet or None,
            outcome=picked.name if len(self.candidates) > 1 and not picked.has_no_name else None,
        )
        return with_trial_columns(replace(network, source=source), picked, self.settings)

    def outcomes(self) -> list[FoundOutcome]:
        if len(self.candidates) == 1 and isinstance(self.candidates[0].data, InputError):
            raise self.candidates[0].data
        return list(map(self._described, self.candidates))

    def _assembled(self, picked: Candidate, settings: Settings, notes: list[Note]) -> Network:
        if isinstance(picked.data, InputError):
            raise picked.data
        names = {name for each in self.candidates for name in (each.name, *each.aliases)}
        names.update(*(each.data.parts.typed for each in self.candidates if isinstance(each.data, Dataset)))
        return Assembly(picked.data, settings, notes).network(names)

    def _described(self, candidate: Candidate) -> FoundOutcome:
        data = candidate.data
        if isinstance(data, InputError):
            return FoundOutcome(candidate.name, candidate.sheet or None, problem=str(data))
        found = FoundOutcome(
            candidate.name,
            candidate.sheet or None,
            data=data.layouts[0].form.description,
            measures=tuple(measure for layout in data.layouts for measure in allowed_measures(layout)),
            measure=default_measure(data.layouts[0]),
            headed=data.layouts[0].headed,
            settings={"outcome": candidate.name} if len(self.candidates) > 1 else {},
            filters=possible_filters(data.sheet),
        )
        # Where the authors have yet to say, any measure that the numbers fit gives the network's size.
        known = self.settings.measure if self.settings.measure in found.measures else found.measure
        problems = []
        for measure in [known] if known else [each for each in found.measures if each in ("md", "or")]:
            try:
                network = self._assembled(candidate, msgspec.structs.replace(self.settings, measure=measure), [])
                found = replace(found, studies=len(network.studies), treatments=len(network.treatments))
                found = replace(found, treatment_names=network.treatments, network=network)
                checks.refuse_disconnected(network)
            except InputError as error:
                problems.append(str(error))
            else:
                return found
        return replace(found, problem=problems[0])
