"""One spelling for each study and treatment."""

import re
from collections import Counter, defaultdict

from nmareport.network.names import name_key
from nmareport.network.trials import Note
from nmareport.reading.entries import Entry
from nmareport.reading.phrases import listing, quoted

_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"[0-9](?:\.[0-9]+)?e\+0[0-9]")


def unify_spellings(entries: list[Entry], notes: list[Note]) -> list[Entry]:
    studies = _spellings([entry.study for entry in entries], "study", notes)
    treatments = _spellings([entry.treatment for entry in entries], "treatment", notes)
    return [Entry(e.number, studies[e.study], treatments[e.treatment], e.events, e.total) for e in entries]


def _code(name: str) -> str | None:
    """Programs write 3 as 3.0 in a column that has gaps, and as 3E+00 in some number formats."""
    match = _WHOLE_NUMBER.fullmatch(str(float(name)) if _SCIENTIFIC.fullmatch(name) else name)
    return match[1] if match else None


def _spellings(names: list[str], kind: str, notes: list[Note]) -> dict[str, str]:
    """Each name as typed, and the commonest spelling of it."""
    uses = Counter(names)
    codes = {name: code for name in uses if (code := _code(name_key(name)))}
    if len(codes) == len(uses.keys() - {""}):
        return {"": "", **codes}
    variants = defaultdict(list)
    for name, _ in uses.most_common():
        variants[name_key(name)].append(name)
    if merged := [listing([quoted(name) for name in group], 5) for group in variants.values() if len(group) > 1]:
        groups = listing(merged, separator="; ")
        notes.append(
            Note(
                "merged",
                f"Names that differ only in the case or form of their letters were read as one {kind}: {groups}.",
            )
        )
    return {name: group[0] for group in variants.values() for name in group}
