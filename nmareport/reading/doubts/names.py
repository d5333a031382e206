"""Asks where two spellings may be one name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from itertools import pairwise

from nmareport.network.names import name_key
from nmareport.questions import together
from nmareport.reading import limits
from nmareport.reading.strict.entries import ArmEntry, Reading, by_study
from nmareport.reading.survey.vocabulary import words_of
from nmareport.sequences import grouped
from nmareport.words import quoted, quoted_list

_LOOSE_PUNCTUATION = re.compile(r"[ ']|(?<=\w)[_-](?=[^\W\d])|(?<=[^\W\d])[_.,-]+(?=[ \d])|[.,;:_]$")
_RAISED = "\u00aa\u00ba¹²³\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d61\u1d9c-\u1dbf\u2070-\u207f"
_MARK = rf"[*∗†‡§¶‖#^®™{_RAISED}]|\^\w|[(\[][a-z*†‡][)\]]|\[\d[\d ,–-]*\]|\(\d\)"
_FOOTNOTE = re.compile(rf"^[*∗†‡§]+|(?:[ ,]*(?:{_MARK})){{1,4}}$")
_YEAR = re.compile(r"\(?(?:19|20)\d\d[a-z]?\)?")
_LONG_WORD = re.compile(r"(?<=[A-Za-z])[a-z]{5,}")  # after its first letter; abbreviations differ by less
_MISTYPED = 0.85  # how alike two names are, from 0 to 1
_PLAIN_MARKS = str.maketrans("‐‑‒–—−’‘", "------''")


def ask_about_treatments(reading: Reading, entries: list[ArmEntry]) -> None:
    uses = grouped((entry for entry in entries if entry.treatment), lambda entry: entry.treatment)
    # Two that meet in a study do differ, as the orders of a sequence may.
    apart = [group for group in _slips(uses) if not set.intersection(*(set(by_study(uses[name])) for name in group))]
    for groups in (_groups(uses, _without_footnote), apart):
        _ask_about(reading, groups, uses, "treatment")
    words = [name for name in uses if not name.isdigit()]
    if len(words) == 1 and len(uses) > 2 and len(uses[word := words[0]]) == 1 and not _is_settled(reading, word):
        answers = {f"It is treatment {code}": {"rename": {word: code}} for code in sorted(uses) if code != word}
        answers["It is a treatment of its own"] = {"rename": {word: word}}
        text = f"Every treatment is a number except {quoted(word)}, which is in one arm. Does it stand for a number?"
        raise reading.ask(text, answers, uses[word])


def ask_about_studies(reading: Reading, entries: list[ArmEntry]) -> None:
    """Whole trials can differ by a mark or a letter, as 2001 (a) and 2001 (b) do. An arm on its own is no trial."""
    studies = by_study(entry for entry in entries if entry.study)
    lone = {study for study, own in studies.items() if len(own) == 1}
    marked = [group for group in _groups(studies, _without_footnote) if lone.intersection(group)] if lone else []
    mistyped = [[a, b] for a, b in pairwise(studies) if {a, b} <= lone and _may_be_one_study(a, b)]
    for groups in (_groups(studies, _loosely), marked, mistyped):
        _ask_about(reading, groups, studies, "study")


def _is_settled(reading: Reading, name: str) -> bool:
    """A name that is renamed to itself is spelt as it should be."""
    return any(name_key(old) == name_key(new) == name_key(name) for old, new in reading.settings.rename.items())


def _may_be_one_study(above: str, below: str) -> bool:
    """A name may be mistyped, be given in full only once, or have its year on the row below."""
    shorter, longer = sorted((set(words_of(above)), set(words_of(below))), key=len)
    is_year = _YEAR.fullmatch(below) and not above.isdigit()
    is_cut_short = shorter < longer and any(word.isalpha() and word[1:] for word in shorter)
    return bool(is_cut_short or is_year or get_close_matches(above, [below], cutoff=_MISTYPED))


def _loosely(name: str) -> str:
    """Return a key that is equal for names that differ only in spaces, hyphens, full stops or accents."""
    plain = unicodedata.normalize("NFKD", name_key(name).translate(_PLAIN_MARKS))
    return _LOOSE_PUNCTUATION.sub("", re.sub("[\u0300-\u036f]", "", plain))


def _without_footnote(name: str) -> str:
    return _loosely(_FOOTNOTE.sub("", name[: limits.NAME_LENGTH]) or name)


def _slips(names: Iterable[str]) -> list[list[str]]:
    """Group names that are one letter of a long word apart, or have a combination's parts in another order."""
    groups: dict[str, dict[str, None]] = defaultdict(dict)
    for name in names:
        places = (place for word in _LONG_WORD.finditer(name[: limits.NAME_LENGTH]) for place in range(*word.span()))
        for near in (name, *(name[:place] + name[place + 1 :] for place in places)):
            groups[_in_any_order(near)][name] = None
    return [list(group) for group in dict.fromkeys(map(tuple, groups.values())) if group[1:]]


def _in_any_order(name: str) -> str:
    return "+".join(sorted(_loosely(name).split("+")))


def _groups(names: Iterable[str], key: Callable[[str], str]) -> list[list[str]]:
    return [group for group in grouped(names, key).values() if group[1:]]


def _ask_about(reading: Reading, groups: list[list[str]], uses: dict[str, list[ArmEntry]], noun: str) -> None:
    def likeliest_first(name: str) -> tuple[bool, bool, int, int]:
        is_odd = bool(_FOOTNOTE.search(name) or _YEAR.fullmatch(name))
        return _is_settled(reading, name), is_odd, -len(uses[name]), len(name)

    errors = []
    for group in (group for group in groups if sum(not _is_settled(reading, name) for name in group) > 1):
        first, *others = sorted(group, key=likeliest_first)
        # A name that is itself the result of a renaming is changed by changing that renaming.
        typed = [old for old, new in reading.settings.rename.items() if new in others]
        answers = {f"Yes, call it {quoted(first)}": {"rename": dict.fromkeys([*typed, *others], first)}}
        answers["No, they differ"] = {"rename": {name: name for name in others}}
        text = f"{quoted_list([first, *others])} differ only by {_difference(group)}. Are they one {noun}?"
        errors.append(reading.ask(text, answers, (uses[name][0] for name in group)))
    if errors:
        raise together(errors)


def _difference(group: list[str]) -> str:
    keys: dict[str, Callable[[str], str]] = {
        "a space": lambda name: name_key(name).replace(" ", ""),
        "punctuation or accents": _loosely,
        "what may be a footnote mark": _without_footnote,
        "the order of their parts": _in_any_order,
    }
    return next((words for words, key in keys.items() if len(set(map(key, group))) == 1), "what may be a slip")
