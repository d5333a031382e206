"""A question where two spellings may be one name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from difflib import get_close_matches
from itertools import pairwise
from operator import attrgetter

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.reading import limits
from nmareport.reading.headers.vocabulary import words_of
from nmareport.reading.rows.entries import Entry
from nmareport.sequences import grouped
from nmareport.settings import option
from nmareport.words import bullets, quoted, quoted_list

_LOOSE_PUNCTUATION = re.compile(r"[ ']|(?<=\w)[_-](?=[^\W\d])|(?<=[^\W\d])[_.,-]+(?=[ \d])|[.,;:_]$")
_RAISED = "\u00aa\u00ba¹²³\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d61\u1d9c-\u1dbf\u2070-\u207f"
_MARK = rf"[*∗†‡§¶‖#^®™{_RAISED}]|\^\w|[(\[][a-z*†‡][)\]]|\[\d[\d ,–-]*\]|\(\d\)"
_FOOTNOTE = re.compile(rf"^[*∗†‡§]+|(?:[ ,]*(?:{_MARK})){{1,4}}$")
_YEAR = re.compile(r"\(?(?:19|20)\d\d[a-z]?\)?")
_LONG_WORD = re.compile(r"(?<=[A-Za-z])[a-z]{5,}")  # after its first letter; abbreviations differ by less
_MISTYPED = 0.85  # how alike two names are, from 0 to 1
_PLAIN_MARKS = str.maketrans("‐‑‒–—−’‘", "------''")


def refuse_alike_treatments(entries: list[Entry], vouched: Collection[str]) -> None:
    uses = Counter(entry.treatment for entry in entries if entry.treatment)
    studies = {name: {entry.study for entry in own} for name, own in grouped(entries, attrgetter("treatment")).items()}
    # Two that meet in a study do differ, as the orders of a sequence may.
    apart = [group for group in _slips(uses) if not set.intersection(*(studies[name] for name in group))]
    for groups in (_groups(uses, _without_footnote), apart):
        _refuse_alike(groups, uses, "treatment", vouched)
    words = [name for name in uses if not name.isdigit()]
    if len(words) == 1 and len(uses) > 2 and uses[words[0]] == 1 and name_key(words[0]) not in vouched:
        raise InputError(
            f"Every treatment is a number except {quoted(words[0])}, which is in one arm. If it stands for a number, "
            f"say which with {option('--rename', f'{words[0]}=NUMBER')}. If it is a treatment of its own, give "
            f"{option('--rename', f'{words[0]}={words[0]}')}."
        )


def refuse_alike_studies(entries: list[Entry], vouched: Collection[str]) -> None:
    """Whole trials can differ by a mark or a letter, as 2001 (a) and 2001 (b) do. An arm on its own is no trial."""
    sizes = Counter(entry.study for entry in entries if entry.study)
    lone = {study for study, size in sizes.items() if size == 1}
    marked = [group for group in _groups(sizes, _without_footnote) if lone.intersection(group)]
    mistyped = [[a, b] for a, b in pairwise(sizes) if {a, b} <= lone and _may_be_one_study(a, b)]
    for groups in (_groups(sizes, _loosely), marked, mistyped):
        _refuse_alike(groups, sizes, "study", vouched)


def _may_be_one_study(above: str, below: str) -> bool:
    """Mistyped, or given in full only once, or with its year on the row below."""
    shorter, longer = sorted((set(words_of(above)), set(words_of(below))), key=len)
    is_year = _YEAR.fullmatch(below) and not above.isdigit()
    is_cut_short = shorter < longer and any(word.isalpha() and word[1:] for word in shorter)
    return bool(is_cut_short or is_year or get_close_matches(above, [below], cutoff=_MISTYPED))


def _loosely(name: str) -> str:
    """Equal for names that differ only in spaces, hyphens, full stops or accents."""
    plain = unicodedata.normalize("NFKD", name_key(name).translate(_PLAIN_MARKS))
    return _LOOSE_PUNCTUATION.sub("", re.sub("[\u0300-\u036f]", "", plain))


def _without_footnote(name: str) -> str:
    return _loosely(_FOOTNOTE.sub("", name[: limits.NAME_LENGTH]) or name)


def _slips(names: Iterable[str]) -> list[list[str]]:
    """Names that are one letter of a long word apart, or have the parts of a combination in another order."""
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


def _refuse_alike(groups: list[list[str]], uses: Counter[str], noun: str, vouched: Collection[str]) -> None:
    def likeliest_first(name: str) -> tuple[bool, bool, int, int]:
        is_odd = bool(_FOOTNOTE.search(name) or _YEAR.fullmatch(name))
        return name_key(name) in vouched, is_odd, -uses[name], len(name)

    unsettled = (group for group in groups if sum(name_key(name) not in vouched for name in group) > 1)
    groups = [sorted(group, key=likeliest_first) for group in unsettled]
    if not groups:
        return
    lines = [f"{quoted_list(group)}, which differ by {_difference(group)}" for group in groups]
    same = " ".join(option("--rename", f"{other}={first}") for first, *others in groups[:20] for other in others)
    raise InputError(
        f"These names are nearly the same, and may be one {noun}:{bullets(lines)}\n"
        f"If so, correct the file, or add:\n  {same}\n"
        "If they differ, give clearer names, or keep each as it is, as in:\n"
        f"  {option('--rename', f'{groups[0][1]}={groups[0][1]}')}"
    )


def _difference(group: list[str]) -> str:
    keys: dict[str, Callable[[str], str]] = {
        "a space": lambda name: name_key(name).replace(" ", ""),
        "punctuation or accents": _loosely,
        "what may be a footnote mark": _without_footnote,
        "the order of their parts": _in_any_order,
    }
    return next((words for words, key in keys.items() if len(set(map(key, group))) == 1), "what may be a slip")
