"""From a file or a DataFrame to a checked network."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from nmareport.errors import InputError
from nmareport.network.names import tidy
from nmareport.network.trials import Network, Source
from nmareport.reading import checks, selection, winbugs
from nmareport.reading.arms import counted_arms, each_arm_once, each_treatment_once
from nmareport.reading.counts import NumberStyle
from nmareport.reading.describe import arms_csv
from nmareport.reading.entries import read_entries
from nmareport.reading.files import file_tables, read_bytes
from nmareport.reading.locate import locate
from nmareport.reading.phrases import bullets
from nmareport.reading.spelling import unify_spellings
from nmareport.reading.table import Table
from nmareport.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


def read_network(data: "str | os.PathLike[str] | pd.DataFrame", settings: Settings) -> Network:
    """The arms in `data`, with a note on all that was left out or merged. Every refusal is an InputError."""
    if isinstance(data, str | os.PathLike):
        path = Path(data)
        content = read_bytes(path)
        network = _network(file_tables(content, path.suffix), settings)
        name = tidy(path.name)
    else:
        from nmareport.reading.frames import frame_table

        network = _network([frame_table(data)], settings)
        name, content = network.source.name, arms_csv(network).encode()
    return replace(network, source=replace(network.source, name=name, sha256=hashlib.sha256(content).hexdigest()))


def _network(tables: list[Table], settings: Settings) -> Network:
    found = locate(tables, settings.column, settings.sheet)
    table = found.table
    notes = list(table.notes)
    if winbugs.is_winbugs(found):
        found = winbugs.as_plain_table(found, notes)
    read = read_entries(found, notes)
    style = NumberStyle.of((text for e in read.entries for text in (e.events, e.total)), table.separator)

    all_entries = unify_spellings(read.entries, notes)
    entries = selection.without_excluded(all_entries, settings, notes)
    arms = counted_arms(entries, table, style, notes)
    arms = selection.without_sums(arms, table, notes)
    if found.layout.wide:
        arms = each_arm_once(arms, all_entries, table, notes)
    checks.refuse_oversized(arms)
    arms = each_treatment_once(arms, table, settings.merge_arms, notes)
    arms = selection.without_lone_arms(arms, entries, notes)
    if not arms:
        study = read.columns.get("study")
        reasons = [f"The study was read from the column {study}."] * bool(study) + [note.message for note in notes]
        raise InputError(f"No study has two arms with outcome data, so there is nothing to compare.{bullets(reasons)}")

    if not found.layout.wide:
        notes += checks.scattered_studies(entries, table)
    source = Source(sheet=table.sheet and tidy(table.sheet), layout=read.layout, columns=read.columns)
    network = Network(tuple(arm for _, arm in arms), source=source)
    checks.refuse_disconnected(network)
    return replace(network, notes=(*notes, *checks.double_counts(arms), *checks.doubtful_treatments(network)))
