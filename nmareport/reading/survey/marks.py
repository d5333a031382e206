"""The ways in which headers mark the arms that stand side by side: `r1`, `Events A`, `mean.e` or `Aspirin total`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from nmareport.network.names import name_key
from nmareport.reading.sheet import VERSUS, SheetColumn
from nmareport.reading.survey import vocabulary
from nmareport.reading.survey.vocabulary import METAFORS_TABLE, NUMBER_ROLES, letters, meaning_of, without, word_spans

_BEFORE_A_LABEL = re.compile(r"(?i)(?<![a-z])(?:in[\W_]+)?(?:arm|group|treatment|t)[\W_]*$")
_AFTER_A_SIDE = re.compile(r"(?i)[ ._-]*(?:arm|group)(?![a-z])")
_WHOLE_TRIAL = ("all", "overall", "both", "study", "trial", "total")


class Marked(NamedTuple):
    key: str  # of its arm
    stem: str  # the header without its mark
    mark: str = ""  # as typed


Family = dict[SheetColumn, Marked]  # the columns that are marked in one way


def keys_of(family: Family) -> list[str]:
    keys = list(dict.fromkeys(each.key for each in family.values()))
    return sorted(keys, key=int) if all(map(str.isdigit, keys)) else keys


def numbered(columns: Sequence[SheetColumn]) -> Family:
    return _family(columns, lambda header: _without_label(header, r"(?<!\d)\d{1,3}(?![\d%])"))


def lettered(columns: Sequence[SheetColumn]) -> Family:
    family = _family(columns, lambda header: _without_label(header, r"(?<![A-Z])[A-H](?![A-Za-z])|(?<=[ ._])[a-h]$"))
    return family if {"a", "b"} <= set(keys_of(family)) else {}


def sided(columns: Sequence[SheetColumn]) -> Family:
    cells = {column: Marked(*METAFORS_TABLE[column.header]) for column in columns if column.header in METAFORS_TABLE}
    return cells if len(cells) == len(METAFORS_TABLE) else _family(columns, _without_side)


def results(columns: Sequence[SheetColumn]) -> Family:
    """Above cells such as 36/119, a header that is only `Intervention` or `Control` is the mark of its arm."""
    sides = {column: vocabulary.side_key(_AFTER_A_SIDE.sub("", column.header)) for column in columns}
    family = {column: Marked(key, "Result", column.header) for column, key in sides.items() if key}
    return family if len(keys_of(family)) == 2 else {}


def named(columns: Sequence[SheetColumn]) -> Family:
    """A name marks an arm if it goes with two roles, as `Aspirin` does in `Aspirin events, Aspirin total`."""
    roles: dict[str, set[str]] = defaultdict(set)
    for each in (each for column in columns for each in _without_name(column.header)):
        if (meaning := meaning_of(each.stem)).is_known and meaning.role in NUMBER_ROLES and meaning.role != "estimate":
            roles[each.key] |= {"n" if each.stem == "n" else meaning.role, meaning.second} - {""}
    whole = {key for key, own in roles.items() if len(own) > 1 and not key.isdigit() and key not in _WHOLE_TRIAL}
    family = _family(columns, lambda header: (each for each in _without_name(header) if each.key in whole))
    # An arm of which one header is misspelt is kept, so that its other column is asked for.
    stems = {each.stem for each in family.values() if meaning_of(each.stem).role in ("events", "mean")}
    others = (column for column in columns if column not in family and not meaning_of(column.header).is_known)
    halves = {c: each for c in others for each in _without_name(c.header) if each.stem in stems}
    return family | {c: each for c, each in halves.items() if each.key not in _WHOLE_TRIAL and not c.header.islower()}


def _family(columns: Sequence[SheetColumn], readings: Callable[[str], Iterable[Marked]]) -> Family:
    """Keep the readings whose stem is known, or comes again with another mark."""
    # `n_A` is also WinBUGS's number of arms, and `Se` a standard error, so such a header's own meaning is no bar.
    meanings = {column: meaning_of(column.header) for column in columns}
    unsettled = (c for c, own in meanings.items() if len(c.header) < 3 or own.role == "arms" or not own.is_known)
    options = {column: list(readings(column.header)) for column in unsettled}
    keys: dict[str, set[str]] = defaultdict(set)
    for each in (each for own in options.values() for each in own):
        keys[letters(each.stem)].add(each.key)

    def merit(each: Marked) -> tuple[bool, bool, int]:
        return len(keys[letters(each.stem)]) > 1, meaning_of(each.stem).is_known, len(keys[letters(each.stem)])

    family = {column: best for column, own in options.items() if own and any(merit(best := max(own, key=merit))[:2])}
    return family if len(keys_of(family)) > 1 and any(merit(each)[0] for each in family.values()) else {}


def _without_label(header: str, pattern: str) -> Iterator[Marked]:
    """The last label comes first, and each comes first without a word such as `arm` before it."""
    for label in reversed([] if VERSUS.search(header) else list(re.finditer(pattern, header))):  # "2 vs 1" is no arm
        word = _BEFORE_A_LABEL.search(header[: label.start()])
        for start in (word.start(), label.start()) if word else (label.start(),):
            if letters(stem := without(header, start, label.end())):
                yield Marked(label[0].lstrip("0").casefold() or "0", stem, label[0])


def _without_side(header: str) -> Iterator[Marked]:
    is_metas = re.fullmatch("(?:[EMNSn]|SD|SE)[etc]", header)  # Me, Se and Ne
    for start, end in [(len(header) - 1, len(header))] if is_metas else word_spans(header):
        stem = without(header, start, tail.end() if (tail := _AFTER_A_SIDE.match(header, end)) else end)
        if (key := vocabulary.side_key(header[start:end])) and letters(stem):
            yield Marked(key, "SD" if stem == "S" else stem, header[start:end])


def _without_name(header: str) -> Iterator[Marked]:
    """The name is at the header's start or its end, or follows its first letter."""
    gaps = pairwise(word_spans(header))
    cuts = [end + header[end:start].startswith((")", "%", "+")) for (_, end), (start, _) in gaps]
    for cut in cuts or [1] * (header[:1].islower() and header[1:].isalpha()):
        left, right = header[:cut], without(header, 0, cut)
        yield from (Marked(name_key(right), left, right), Marked(name_key(left), right, left))
