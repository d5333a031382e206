"""One spelling for each study and treatment, and a question where two spellings may be one name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from nmareport.errors import InputError
from nmareport.network.names import name_key, tidy
from nmareport.network.trials import Note
from nmareport.settings import option
from nmareport.words import LISTED, bullets, join, quoted, quoted_list

_WHOLE_NUMBER = re.compile(r"([0-9]+)(?:[.,]0{1,2})?")
_SCIENTIFIC = re.compile(r"[0-9](?:\.[0-9]+)?e\+0[0-9]")
_LOOSE_PUNCTUATION = re.compile(r"[ ']|(?<=\w)[_-](?=[^\W\d])|(?<=[^\W\d])[_.,-]+(?=[ \d])|[.,;:]$")
_RAISED = "\u00aa\u00ba¹²³\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d61\u1d9c-\u1dbf\u2070-\u207f"
_FOOTNOTE = re.compile(rf"(?:[ ,]*(?:[*∗†‡§¶‖#^{_RAISED}]|\^\w|[(\[][a-z*†‡][)\]]|\[\d+\]|\(\d\)))+$")
_PLAIN_MARKS = str.maketrans("‐‑‒–—−’‘", "------''")


def _code(name: str) -> str | None:
    """Programs write 3 as 3.0 in a column that has gaps, and as 3E+00 in some number formats."""
    key = name_key(name)
    match = _WHOLE_NUMBER.fullmatch(str(float(key)) if _SCIENTIFIC.fullmatch(key) else key)
    return match[1] if match else None


def code_key(name: str) -> str:
    return _code(name) or name_key(name)


def spellings(typed: Iterable[str], noun: str, rename: Mapping[str, str], notes: list[Note]) -> dict[str, str]:
    """Each name as typed, and the name in use: that of --rename, or else its commonest spelling."""
    uses = Counter(typed)
    are_codes = all(_code(name) for name in uses if name)
    key = code_key if are_codes else name_key
    given = {key(old): tidy(new) for old, new in rename.items()}
    wanted = {name: given.get(key(name)) or (key(name) if are_codes else name) for name in uses}
    variants: dict[str, dict[str, None]] = defaultdict(dict)
    for name in sorted(uses, key=lambda name: (key(name) not in given, -uses[name])):
        variants[name_key(wanted[name])][wanted[name]] = None
    if merged := [quoted_list(group, 5) for group in variants.values() if len(group) > 1]:
        message = f"Names that differ only in the case or form of their letters were read as one {noun}"
        notes.append(Note("merged", f"{message}: {'; '.join(merged[:20])}{'; and others' * bool(merged[20:])}."))
    in_use = {name: next(iter(variants[name_key(wanted[name])])) for name in uses}
    sharing = Counter(new for _, new in {(key(old), new) for old, new in in_use.items()})
    changed = {key(old): (old, new) for old, new in in_use.items() if key(old) in given and key(old) != key(new)}
    if pairs := [f"{quoted(old)} is {quoted(new)}" for old, new in changed.values()]:
        joins_names = any(sharing[new] > 1 for _, new in changed.values())
        notes.append(Note("merged" if joins_names else "info", f"As asked, the {noun} {join(pairs, LISTED)}."))
    return in_use


def loosely(name: str) -> str:
    """Equal for names that differ only in spaces, hyphens, full stops or accents."""
    plain = unicodedata.normalize("NFKD", name_key(name).translate(_PLAIN_MARKS))
    return _LOOSE_PUNCTUATION.sub("", re.sub("[\u0300-\u036f]", "", plain))


def without_footnote(name: str) -> str:
    return loosely(_FOOTNOTE.sub("", name) or name)


def refuse_alike(
    found: Iterable[str],
    noun: str,
    key: Callable[[str], str],
    settled: Collection[str],
    doubted: Collection[str] | None = None,
) -> None:
    """Names that --rename keeps as they are, are `settled`. If some are `doubted`, only their likes are asked about."""
    alike = defaultdict(list)
    for name in found:
        alike[key(name)].append(name)
    groups = [
        sorted(group, key=lambda name: (name_key(name) in settled, len(name)))
        for group in alike.values()
        if sum(name_key(name) not in settled for name in group) > 1 and (doubted is None or set(group) & set(doubted))
    ]
    if not groups:
        return
    lines = [f"{quoted_list(group)}, which differ by {_difference(group)}" for group in groups]
    same = " ".join(option("--rename", f"{other}={first}") for first, *others in groups[:20] for other in others)
    raise InputError(
        f"These names are nearly the same, and may be one {noun}:{bullets(lines)}\n"
        f"If so, correct the file, or add:\n  {same}\n"
        f"If they differ, give clearer names, or keep a name as it is, as in "
        f"{option('--rename', f'{groups[0][1]}={groups[0][1]}')}."
    )


def _difference(group: list[str]) -> str:
    if len({name_key(name).replace(" ", "") for name in group}) == 1:
        return "a space"
    return "punctuation or accents" if len(set(map(loosely, group))) == 1 else "what may be a footnote mark"


def refuse_word_among_codes(uses: Mapping[str, int], settled: Collection[str]) -> None:
    words = [name for name in uses if not name.isdigit()]
    if len(words) == 1 and len(uses) > 2 and uses[words[0]] == 1 and name_key(words[0]) not in settled:
        raise InputError(
            f"Every treatment is a number except {quoted(words[0])}, which is in one arm. If it stands for a number, "
            f"say which with {option('--rename', f'{words[0]}=NUMBER')}. If it is a treatment of its own, give "
            f"{option('--rename', f'{words[0]}={words[0]}')}."
        )
