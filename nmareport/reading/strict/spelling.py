"""Gives each study and each treatment one spelling."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from nmareport.network.names import find_name, name_key, tidy
from nmareport.reading.numbers import as_code, code_key
from nmareport.reading.sheet import Record
from nmareport.reading.strict.entries import ArmEntry, Reading
from nmareport.words import LISTED, join, quoted, quoted_list


class Spellings(NamedTuple):
    """Each takes a name, as it is typed or as it is renamed, to the name in use."""

    studies: dict[str, str]
    treatments: dict[str, str]

    def applied(self, entries: list[ArmEntry]) -> list[ArmEntry]:
        studies, treatments = self
        return [e._replace(study=studies.get(e.study, ""), treatment=treatments.get(e.treatment, "")) for e in entries]


def spellings_of(
    reading: Reading, entries: list[ArmEntry], study_of: Mapping[Record, str], other_names: Collection[str]
) -> Spellings:
    """An option may name what only another outcome of the sheet has, so that a review can give it once for all."""
    rename, layout = reading.settings.rename, reading.layout
    studies = set(study_of.values()) - {""}
    treatments = {record[column] for record in study_of for column in layout.treatments}
    treatments = (treatments | {entry.treatment for entry in entries}) - {""}
    names = {*treatments, *studies, *other_names, *rename.values()} if rename else ()
    known = {code_key(name): name for name in sorted(names) if name}
    for old in rename:
        if code_key(old) not in known:
            find_name(old, known.values(), "--rename")
    # Where both are numbered, a number means the treatment.
    of_treatments = set(map(code_key, treatments))
    of_studies = {old: new for old, new in rename.items() if code_key(old) not in of_treatments}
    return Spellings(
        _in_use(reading, [entry.study for entry in entries], studies, "study", of_studies),
        _in_use(reading, [entry.treatment for entry in entries], treatments, "treatment", rename),
    )


def _in_use(reading: Reading, own: list[str], others: set[str], noun: str, rename: Mapping[str, str]) -> dict[str, str]:
    """A name is spelt as --rename has it, or else as it most often is in this outcome's `own` rows."""
    uses = Counter(filter(None, own))
    are_codes = all(map(as_code, uses))
    key = code_key if are_codes else name_key
    given = {key(old): tidy(new) for old, new in rename.items()}
    spelling: dict[str, str] = {}
    variants: dict[str, dict[str, None]] = defaultdict(dict)
    in_use = {}
    names = [*uses, *sorted(others.difference(uses))]
    for name in sorted(names, key=lambda name: (key(name) not in given, -uses[name])):
        new = given.get(key(name)) or (are_codes and as_code(name)) or name
        in_use[name] = spelling.setdefault(name_key(new), new)
        if name in uses:
            variants[in_use[name]][new] = None
    if merged := [quoted_list(group, 5) for group in variants.values() if len(group) > 1]:
        message = f"Names that differ only in the case or form of their letters were read as one {noun}"
        reading.note("merged", f"{message}: {'; '.join(merged[:20])}{'; and others' * bool(merged[20:])}.")
    changed = {key(old): old for old in uses if key(old) in given and key(old) != key(in_use[old])}
    if pairs := [f"{quoted(old)} is {quoted(in_use[old])}" for old in changed.values()]:
        joins_names = len(variants) < len(set(map(key, uses)))
        reading.note("merged" if joins_names else "info", f"As asked, the {noun} {join(pairs, LISTED)}.")
    return {new: new for new in in_use.values()} | in_use
