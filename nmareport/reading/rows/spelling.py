"""One spelling for each study and treatment, and a question where two spellings may be one name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import pairwise

from nmareport.errors import InputError
from nmareport.network.names import find_name, name_key, tidy
from nmareport.network.trials import Note
from nmareport.reading import limits
from nmareport.reading.headers.layout import Layout
from nmareport.reading.headers.vocabulary import words_of
from nmareport.reading.rows.entries import Entry, grouped
from nmareport.reading.sheets.body import Record
from nmareport.settings import option
from nmareport.words import LISTED, bullets, join, quoted, quoted_list

_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"[0-9](?:\.[0-9]+)?e\+0[0-9]")
_LOOSE_PUNCTUATION = re.compile(r"[ ']|(?<=\w)[_-](?=[^\W\d])|(?<=[^\W\d])[_.,-]+(?=[ \d])|[.,;:_]$")
_RAISED = "\u00aa\u00ba¹²³\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d61\u1d9c-\u1dbf\u2070-\u207f"
_MARK = rf"[*∗†‡§¶‖#^®™{_RAISED}]|\^\w|[(\[][a-z*†‡][)\]]|\[\d[\d ,–-]*\]|\(\d\)"
_FOOTNOTE = re.compile(rf"^[*∗†‡§]+|(?:[ ,]*(?:{_MARK})){{1,4}}$")
_YEAR = re.compile(r"\(?(?:19|20)\d\d[a-z]?\)?")
_LONG_WORD = re.compile(r"(?<=[A-Za-z])[a-z]{5,}")  # after its first letter; abbreviations differ by less
_MISTYPED = 0.85  # how alike two names are, from 0 to 1
_PLAIN_MARKS = str.maketrans("‐‑‒–—−’‘", "------''")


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


def refuse_alike_treatments(entries: list[Entry], vouched: Collection[str]) -> None:
    uses = Counter(entry.treatment for entry in entries if entry.treatment)
    studies = {name: {entry.study for entry in own} for name, own in grouped(entries, "treatment").items()}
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
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return [group for group in groups.values() if group[1:]]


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
