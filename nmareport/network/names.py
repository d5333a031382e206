"""Names of studies and treatments: tidying them, and telling when two are the same."""

import re
import unicodedata
from collections.abc import Iterable

from nmareport.errors import UnknownName
from nmareport.words import did_you_mean, join, quoted

# Soft hyphens, zero-width spaces, direction overrides and stray byte-order marks come along with pasted text.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_NO_ACTIVE_TREATMENT = re.compile("placebo|control|sham|usual care|standard care|no treatment|wait", re.IGNORECASE)


def tidy(text: str) -> str:
    """Return the text as it looks in a cell: on one line, with single spaces and no control characters."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _CONTROL.sub(" ", _INVISIBLE.sub("", text)))
    return " ".join(text.split())


def name_key(name: str) -> str:
    """Return a key that is equal for names differing only in case, spaces or the form of a character such as µ."""
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def looks_like_a_control(name: str) -> bool:
    return bool(_NO_ACTIVE_TREATMENT.match(name))


def find_name(typed: str, names: Iterable[str], option: str) -> str:
    """Return the one of `names` that the user means by giving `typed` to `option`."""
    known = {name_key(name): name for name in names}
    key = name_key(typed)
    if key in known:
        return known[key]
    hint = did_you_mean(typed, known.values()) or f"The data have {join(map(quoted, known.values()), 20)}."
    raise UnknownName(f"{option} {quoted(tidy(typed))} matches no name in the data. {hint}", option, typed)
