"""One spelling for each study and treatment."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from nmareport.network.names import find_name, name_key, tidy
from nmareport.network.trials import Note
from nmareport.reading.headers.layout import Layout
from nmareport.reading.rows.entries import Entry
from nmareport.reading.sheets.body import Record
from nmareport.words import LISTED, join, quoted, quoted_list

_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"[0-9](?:\.[0-9]+)?e\+0[0-9]")


def _code(name: str) -> str | None:
    """Programs write 3 as 3.0 in a column that has gaps, and as 3E+00 in some number formats."""
    key = name_key(name)
    match = _WHOLE_NUMBER.fullmatch(str(float(key)) if _SCIENTIFIC.fullmatch(key) else key)
    return match[1] if match else None


def code_key(name: str) -> str:
    return _code(name) or name_key(name)


def respelt(
    entries: list[Entry],
    layout: Layout,
    studies: Mapping[Record, str],
    rename: Mapping[str, str],
    outcome_names: Collection[str],
    notes: list[Note],
) -> tuple[list[Entry], dict[str, dict[str, str]]]:
    """The entries under the names in use; and for studies and for treatments, what each name in the sheet stands for.

    An option may name what only another outcome of the sheet has, so that a review can give it once for all.
    """
    columns = layout.treatments
    treatments = {arm.name for arm in layout.arms} | {record[column] for record in studies for column in columns}
    everywhere = {"study": set(studies.values()) - {""}, "treatment": treatments - {""}}
    known = {code_key(name): name for name in sorted({*treatments, *studies.values(), *outcome_names}) if name}
    for old in rename:
        if code_key(old) not in known:
            find_name(old, known.values(), "--rename")
    # Where both are numbered, a number means the treatment.
    of_treatments = set(map(code_key, treatments))
    renames = {"study": {old: new for old, new in rename.items() if code_key(old) not in of_treatments}}
    in_use = {}
    for noun, names in everywhere.items():
        own = [name for entry in entries if (name := getattr(entry, noun))]
        found = _spellings(own, names, noun, renames.get(noun, rename), notes)
        in_use[noun] = {new: new for new in found.values()} | found
    study, treatment = in_use["study"], in_use["treatment"]
    return [e._replace(study=study.get(e.study, ""), treatment=treatment.get(e.treatment, "")) for e in entries], in_use


def _spellings(
    own: list[str], others: set[str], noun: str, rename: Mapping[str, str], notes: list[Note]
) -> dict[str, str]:
    """Each name as typed, and the name in use: that of --rename, or else its commonest spelling in `own`."""
    uses = Counter(own)
    are_codes = all(map(_code, uses))
    key = code_key if are_codes else name_key
    given = {key(old): tidy(new) for old, new in rename.items()}
    spelling: dict[str, str] = {}
    variants: dict[str, dict[str, None]] = defaultdict(dict)
    in_use = {}
    for name in sorted(
        [*uses, *sorted(others.difference(uses))], key=lambda name: (key(name) not in given, -uses[name])
    ):
        new = given.get(key(name)) or (are_codes and _code(name)) or name
        in_use[name] = spelling.setdefault(name_key(new), new)
        if name in uses:
            variants[in_use[name]][new] = None
    if merged := [quoted_list(group, 5) for group in variants.values() if len(group) > 1]:
        message = f"Names that differ only in the case or form of their letters were read as one {noun}"
        notes.append(Note("merged", f"{message}: {'; '.join(merged[:20])}{'; and others' * bool(merged[20:])}."))
    changed = {key(old): old for old in uses if key(old) in given and key(old) != key(in_use[old])}
    if pairs := [f"{quoted(old)} is {quoted(in_use[old])}" for old in changed.values()]:
        joins_names = len(variants) < len(set(map(key, uses)))
        notes.append(Note("merged" if joins_names else "info", f"As asked, the {noun} {join(pairs, LISTED)}."))
    return in_use
