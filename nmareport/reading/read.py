"""Reads one outcome of a file or a DataFrame as a checked network."""

import copy
import hashlib
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import msgspec

from nmareport.errors import InputError, UnknownName
from nmareport.network import checks
from nmareport.network.names import name_key, tidy
from nmareport.network.trials import Network, Note
from nmareport.questions import asking_about_file
from nmareport.reading.about import TrialColumns, table_of_trials
from nmareport.reading.assemble import Assembly
from nmareport.reading.doubts.outcomes import pick
from nmareport.reading.doubts.vetting import vetted
from nmareport.reading.files.opening import file_tables, quick_tables, read_bytes
from nmareport.reading.files.table import RawTable
from nmareport.reading.sheet import Answers, Sheet
from nmareport.reading.survey.body import sheets_in
from nmareport.reading.survey.catalogue import Catalogue, candidates_in, catalogue_of, tables_by_sheet, worth_listing
from nmareport.safe_csv import csv_text
from nmareport.settings import ReadingSettings, Settings, combined, make_settings, read_config
from nmareport.words import quoted, quoted_list

if TYPE_CHECKING:
    import pandas as pd

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"
_MOST_ENCODINGS = 6
# The page reads every outcome again for each screen, and a long sheet takes a second each time.
_KEPT: dict[object, tuple[Any, list[Sheet]]] = {}
_READINGS_KEPT = 64
_Result = TypeVar("_Result")


def read_network(data: Data, settings: Settings, *, connected_to: str | None = None) -> Network:
    """Return the arms in `data`, with a note on all that was left out or merged. Every refusal is an InputError.

    A disconnected network is asked about, or with `connected_to` is cut down to the part that has that treatment.
    """
    opened = OpenedData(data, connected_to)
    try:
        return opened.network(settings)
    except InputError as error:
        refusal = partial(vetted, error, settings, opened.network, opened.sheets)
        raise copy.copy(opened.kept(("vetted", connected_to), settings, refusal)) from None


def check(data: Data, *, config: str | os.PathLike[str] | None = None, **settings: Any) -> "pd.DataFrame":
    """Return the data as they are read, in the plain form, without fitting anything.

    The keywords are the options of `nmareport check`. Where the file could mean two things, the InputError has
    `questions`, and each of their choices has the keywords that give that answer.
    """
    import pandas as pd

    network = read_network(data, make_settings(combined(read_config(Path(config)) if config else {}, settings)))
    network.log_notes()
    headers, *rows = network.plain_form()
    return pd.DataFrame(rows, columns=list(headers))


class OpenedData:
    """A file or a DataFrame, which can be read under any settings. Its questions have not been vetted."""

    def __init__(self, data: Data, connected_to: str | None = None) -> None:
        self.connected_to = connected_to
        self.sheets: list[Sheet] = []  # those that were last surveyed
        self.path, self.content, self._frame = None, b"", []
        if isinstance(data, str | os.PathLike):
            self.path, self.content = Path(data), read_bytes(Path(data))
        else:
            from nmareport.reading.files.frames import frame_table

            self._frame = [frame_table(data)]

    def kept(self, step: object, settings: Settings, work: Callable[[], _Result]) -> _Result:
        """Do the work, unless it was lately done for this file and these settings."""
        if settings.trials or not self.path:  # another file or a DataFrame may have changed since
            return work()
        reading = msgspec.json.encode([getattr(settings, name) for name in ReadingSettings.__struct_fields__])
        if not (found := _KEPT.get(key := (step, self.path.name, self.content, reading))):
            if len(_KEPT) >= _READINGS_KEPT:
                _KEPT.clear()
            _KEPT[key] = found = work(), self.sheets
        result, self.sheets = found
        return result

    def tables(self, settings: Settings) -> list[RawTable]:
        return opened_tables(self.content, self.path.suffix, settings) if self.path else self._frame

    def catalogue(self, settings: Settings) -> Catalogue:
        catalogue = catalogue_of(tables := self.tables(settings), settings)
        in_sheets = (tables_by_sheet(tables)[name] for name, own in catalogue.items() if getattr(own, "questions", own))
        self.sheets = sheets = [sheet for own in in_sheets for sheet in sheets_in(own)]
        if tables[0].encodings and sheets:
            surveys = (each.survey for each in candidates_in(catalogue))
            named = [column for survey in surveys for column in (*survey.studies.columns, *survey.treatments)]
            cells = [row[column] for column in dict.fromkeys(named or sheets[0].columns) for row in sheets[0].records]
            _ask_about_encoding(tables[0].encodings, [*cells, *(column.header for column in sheets[0].columns)])
        return catalogue

    def trials(self, settings: Settings) -> Sheet | None:
        """The table of trials is a sheet of the same workbook, or a file, which may be beside the data."""
        if (name := settings.trials) is None:
            return None
        if own := [table for table in self.tables(settings) if name_key(table.sheet or "") == name_key(name)]:
            return table_of_trials(own)
        for path in filter(Path.is_file, [Path(name), (self.path or Path()).parent / name]):
            return table_of_trials(file_tables(read_bytes(path), path.suffix, settings.encoding))
        raise UnknownName(f"--trials {quoted(name)} is neither a file nor a sheet of this workbook.", "--trials", name)

    def network(self, settings: Settings) -> Network:
        assembly, network = self.assembled(settings)
        network = checks.connected(network, self.connected_to)
        network.modelled  # noqa: B018 - refuses arms that the measure cannot use
        return TrialColumns(assembly, network, self.trials(settings)).network_with_columns()

    def assembled(self, settings: Settings) -> tuple[Assembly, Network]:
        """Read the outcome, whether or not its network is connected."""

        def attempt() -> tuple[Assembly, Network] | InputError:
            try:
                return self._assembled(settings)
            except InputError as error:
                return error.with_traceback(None)

        if isinstance(result := self.kept("assembled", settings, attempt), InputError):
            raise copy.copy(result)  # vetting changes the error that it is given
        return result

    def _assembled(self, settings: Settings) -> tuple[Assembly, Network]:
        notes: list[Note] = []
        catalogue = self.catalogue(settings)
        picked, candidates, trials = pick(catalogue, settings, notes), candidates_in(catalogue), self.trials(settings)
        others = (table for table in self.tables(settings) if table.sheet not in (None, picked.sheet, settings.trials))
        unread = (table.sheet or "" for table in others if any(any(row.cells) for row in table.rows()))
        if len(catalogue) == 1 and not settings.sheet and (sheets := quoted_list(unread, word="or")):
            notes.append(Note("info", f"The sheet {quoted(picked.sheet)} was read. No outcome was found in {sheets}."))
        names = {name for each in candidates for name in (each.name, *each.aliases, *each.parts.typed)}
        names.update(cell for row in (trials.records if trials else ()) for cell in row.row.cells)
        assembly = Assembly(picked, settings, notes, names)
        network, name = assembly.network(), tidy(self.path.name) if self.path else "data"
        sha256 = hashlib.sha256(self.content or csv_text(network.plain_form()).encode()).hexdigest()
        is_one_of_several = len(catalogue) > 1 or worth_listing(candidates) != [picked]
        has_a_name = not picked.lead.has_no_name or picked.name != picked.lead.name
        outcome = picked.name if is_one_of_several and has_a_name else None
        source = replace(network.source, name=name, sha256=sha256, sheet=picked.sheet or None, outcome=outcome)
        return assembly, replace(network, source=source)


def opened_tables(content: bytes, suffix: str, settings: Settings) -> list[RawTable]:
    """A large workbook is first read quickly, without its formats, so that one past a limit is soon refused."""
    quick = quick_tables(content)
    for own in tables_by_sheet(quick, settings.sheet).values() if quick and (settings.sheet or not quick[1:]) else ():
        sheets_in(own)
    return file_tables(content, suffix, settings.encoding)


def _ask_about_encoding(encodings: tuple[str, ...], names: list[str]) -> None:
    """Bytes do not say which alphabet they are in, so the user is shown one name under each likely encoding."""
    if odd := [name for name in names if any(not letter.isascii() and letter not in "±–—‘’“”" for letter in name)]:
        sample = max(odd[:20], key=len)[:60].encode(encodings[0], errors="replace")
        shown: Answers = {}
        for encoding in encodings:
            shown.setdefault(tidy(sample.decode(encoding, errors="replace")), {"encoding": encoding})
        text = "The file is not saved as Unicode. Which of these is spelt rightly? If none is, save it as CSV UTF-8."
        raise asking_about_file(text, dict(list(shown.items())[:_MOST_ENCODINGS]))
