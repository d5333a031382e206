"""What a header says its column holds. Values are never consulted."""

import re
from collections.abc import Iterator
from functools import lru_cache

_LONGEST_HEADER = 60
_LABEL = "(?:id|identifier|names?|label|lab|code|no|nr|num|number|ref|of)"
_COUNT = "(?:n|no|nr|num|number|count|total|tot|of|the|in|per|arm|group)"
_PEOPLE = "(?:patients?|participants?|subjects?|people|persons|individuals|pts)"
_EVENT = "(?:events?|evts?|ev|responders?|responses?|resp|deaths?|died|dead|cases|success(?:es)?|numerator)"
_SAMPLE = "(?:sample(?:size)?|size|randomi[sz]ed|analy[sz]ed|enrolled|evaluable|atrisk|itt|denominator|denom)"
_TREATMENT = "(?:treatments?|treat|trt|tx|interventions?|therapy|drug|medication|agent|regimen)"
_UNIT = "(?:hours?|days?|weeks?|months?|years?)"
_TIME = rf"(?<!per)(?:at|by|after|within)?(?:\d+{_UNIT}|{_UNIT}\d+)"

# Matched against a header's letters alone, in lower case. The first match counts.
_ROLES = {
    "study": f"{_LABEL}*(?:study|studies|trial|rct)(?:{_LABEL}|acronym)*|study[nc]|studlab|sid",
    "id": "id|s",  # the study, unless it only numbers the rows
    "author": "(?:first|study)?authors?(?:name)?(?:and)?(?:year)?|reference|citation|publication",
    "year": "(?:publication|pub|study)?(?:year|yr)(?:ofpublication)?",
    "treatment": f"{_LABEL}*{_TREATMENT}(?:{_LABEL}|arm|group)*|trt[nc]|t|tid",
    "group": f"(?:study|trial)?(?:arm|group){_LABEL}*",  # the treatment, where nothing else is
    "comparator": f"(?:comparator|control|comparison)(?:{_LABEL}|{_TREATMENT}|arm|group)*",
    "arms": "na|narms?|(?:no|num|number)(?:of)?arms",
    "events": f"(?:{_COUNT}|{_PEOPLE}|with|an|observed)*{_EVENT}(?:{_COUNT}|yes|{_TIME})*|[rdex]|[rx]i",
    "total": f"{_COUNT}*(?:(?:{_PEOPLE}|{_SAMPLE}){_COUNT}*)+|n?(?:totals?|tot)(?:n|no|number)?|ni?|ss",
    "continuous": "means?(?:change|score)?|sd|stddev|standarddeviation|mi|sdi",
    "contrast": "(?:se)?te|(?:se)?(?:log|ln|l)?(?:or|rr|hr)|s?md|diff|se|stderr|[yv]i|sei|effect(?:size)?|oddsratio",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}
# A percentage, or a half of `t[,1] r[,1]` when it is split at the wrong separator.
_NO_ROLE = re.compile(r"%|^[^\[]*\]|\[$")
# The patients without the event, whose count would reverse every odds ratio. "No. events" has a point.
_NEGATED = re.compile(rf"(?:non[\W_]*|with[\W_]*no[\W_]*|no[ _-]?){_EVENT}|{_EVENT}[\W_]*no(?![.a-z])", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D*)(\d{1,3})(\D*)")
_ARM_WORD = re.compile(f"(?:arm|group|{_TREATMENT}|t)$")
_WORD_BREAK = re.compile(r"(?:[^\w%+)]|_)+|(?<=[a-z])(?=[A-Z0-9])")
_FOOTNOTE_OR_YEAR = re.compile(r"[¹²³⁴⁵⁶⁷⁸⁹]|(?:,| and| &|/) ?year$|\(year\)$", re.IGNORECASE)
_PERCENTAGE = re.compile(r"(?<!\d)%")  # unlike saline 0.9%
_COUNT_WORD = re.compile(f"{_EVENT}|{_PEOPLE}|totals?|randomi[sz]ed|analy[sz]ed|[rn]")
_DERIVED_WORD = re.compile(r"percent\w*|pct|prop\w*|rates?|risk|mean|median|age|years?|time|type|definition|non?|free")
_ARM_ROLES = ("treatment", "group", "events", "total")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


@lru_cache(maxsize=4096)
def role_of(header: str) -> str | None:
    if len(header) > _LONGEST_HEADER or _NO_ROLE.search(header) or _NEGATED.search(header):
        return None
    letters = _letters(_FOOTNOTE_OR_YEAR.sub("", header))
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(letters)), None)


def mentions_counts(header: str) -> bool:
    """Looser than a role: enough to say that a column was passed over, not to read it."""
    words = [_letters(word) for word in _WORD_BREAK.split(header[: 2 * _LONGEST_HEADER])]
    derived = _PERCENTAGE.search(header) or any(map(_DERIVED_WORD.fullmatch, words))
    return any(map(_COUNT_WORD.fullmatch, words)) and not derived


def numbered_role(header: str) -> tuple[str, str] | None:
    """The role and the arm's number in `r1`, `t[,2]`, `Arm 1 events` or `N (treatment 2)`."""
    match = _NUMBERED.fullmatch(_letters(header))
    if not match or len(header) > _LONGEST_HEADER or _NO_ROLE.search(header) or _NEGATED.search(header):
        return None
    before, number, after = match.groups()
    role = role_of(_ARM_WORD.sub("", before) + after)
    if role not in ("treatment", "events", "total"):
        role = role_of(before + after)
    return (role, str(int(number))) if role else None


def named_roles(header: str) -> Iterator[tuple[str, str]]:
    """Each way to read a role and an arm's name in `dA`, `events.placebo` or `Control N`, shortest name first."""
    if len(header) > _LONGEST_HEADER or _PERCENTAGE.search(header) or header.endswith("["):
        return
    readings = [(header[:1], header[1:])]
    for gap in _WORD_BREAK.finditer(header):
        left, right = header[: gap.start()], header[gap.end() :]
        readings += [(left, right), (right, left)]
    for stem, name in sorted(readings, key=lambda reading: len(reading[1])):
        role = role_of(stem)
        if role in _ARM_ROLES and _letters(name):
            name = name.strip(" ._-:")
            bracketed = name.startswith(("(", "[")) or (name.endswith((")", "]")) and not {"(", "["} & set(name))
            yield role, name.strip("()[]") if bracketed else name
