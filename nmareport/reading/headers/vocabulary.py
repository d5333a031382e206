"""What one header says its column holds. Values are never consulted."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, get_args

from nmareport.outcomes.scales import Measure

NameRole = Literal["study", "id", "author", "year", "treatment", "group", "comparator", "arms", "outcome", "time_point"]
NumberRole = Literal[
    "events",
    "total",
    "person_time",
    "mean",
    "median",
    "sd",
    "se",
    "estimate",
    "estimate_se",
    "variance",
    "lower",
    "upper",
    "interval",
]
Role = NameRole | NumberRole
Roles = tuple[Role, ...]  # two where a cell holds two numbers, as under "Mean (SD)"
NUMBER_ROLES: Roles = get_args(NumberRole)

_LONGEST_HEADER = 60
_LABEL = "(?:id|identifier|names?|label|lab|code|no|nr|num|number|ref|of|long|short)"
_OF_AN_OUTCOME = (
    f"(?:{_LABEL}|type|category|measured?|variable|description|reported|assessed"
    "|primary|secondary|main|clinical|efficacy|safety|adverse)"
)
_COUNT = "(?:n|no|nr|num|number|count|total|tot|of|the|in|per|arm|group)"
_PEOPLE = "(?:patients?|participants?|subjects?|people|persons|individuals|pts)"
_EVENT = "(?:events?|evts?|ev|responders?|responses?|resp|deaths?|died|dead|cases|success(?:es)?|numerator)"
_SAMPLE = "(?:or)?(?:sample(?:size)?|size|randomi[sz]ed|analy[sz]ed|enrolled|evaluable|atrisk|itt|denominator|denom)"
_TREATMENT = "(?:treatments?|treat|trt|tx|interventions?|therapy|drug|medication|agent|regimen)"
_UNIT = "(?:hours?|days?|weeks?|months?|years?)"
_TIME = rf"(?<!per)(?:at|by|after|within)?(?:\d+{_UNIT}|{_UNIT}\d+)"
_MEASURES: dict[Measure, str] = {
    "or": "or|oddsratio",
    "rr": "rr|riskratio|relativerisk",
    "hr": "hr|hazardratio",
    "irr": "irr|(?:incidence)?rateratio",
    "md": "w?md|(?:weighted)?meandiff(?:erence)?",
    "smd": "smd|standardi[sz]edmeandiff(?:erence)?|hedgess?g|cohensd",
}
_MEASURES |= {
    "log-or": f"(?:log|ln|l)(?:{_MEASURES['or']})",
    "log-rr": f"(?:log|ln|l)(?:{_MEASURES['rr']})",
    "log-hr": f"(?:log|ln|l)(?:{_MEASURES['hr']})",
    "log-irr": f"(?:log|ln)(?:{_MEASURES['irr']})",
}
_EFFECT = f"(?:{'|'.join(_MEASURES.values())}|te|yi|es|est|estimate|diff|difference|effect(?:size|estimate)?)"
_CI = r"(?:(?:\d{2,3})?(?:ci|cri|cl|conf|(?:confidence)?interval)(?:\d{2,3})?|9[059])"
_MEAN = "(?:means?|average|avg)"
_SD = "(?:sd|stdd?ev|standarddeviation)"
_SE = "(?:se|sem|stderr(?:or)?|standarderror)"
_VARIANCE = "(?:var|variance)"


def _limit(words: str, initials: str) -> str:
    named = f"{_CI}?(?:{words})(?:limit|bound)?(?:of)?{_CI}?"
    return f"{_EFFECT}?(?:{named}|{_CI}[{initials}]|[{initials}]{_CI}){_EFFECT}?"


# Matched against a header's letters and digits alone, in lower case. The first match counts.
_PATTERNS: dict[Roles, str] = {
    ("study",): f"{_LABEL}*(?:study|studies|trial|rct)(?:{_LABEL}|acronym)*|study[nc]|studlab|sid|studyorsubgroup",
    ("id",): "id|s",  # the study, unless it only numbers the rows
    ("author",): "(?:first|study)?authors?(?:name)?(?:and)?(?:year)?|reference|citation|publication",
    ("year",): "(?:publication|pub|study)?(?:year|yr)(?:ofpublication)?",
    ("treatment",): f"{_LABEL}*{_TREATMENT}(?:{_LABEL}|arm|group)*|trt[nc]|t|tid",
    ("group",): f"(?:study|trial)?(?:arm|group|node|experimental){_LABEL}*",  # the treatment, where nothing else is
    ("comparator",): f"(?:comparator|control|comparison)(?:{_LABEL}|{_TREATMENT}|arm|group)*",
    ("arms",): "na|narms?|(?:no|num|number)(?:of)?arms",
    (
        "outcome",
    ): f"{_OF_AN_OUTCOME}*(?:outcomes?|endpoints?|event(?=type|name)){_OF_AN_OUTCOME}*|typeof(?:adverse)?event",
    ("time_point",): f"timepoint|visit|timing|time|(?:followup|fu)(?:time)?{_UNIT}?|(?:time(?:point)?)?{_UNIT}",
    ("events",): f"(?:{_COUNT}|{_PEOPLE}|with|an|observed)*{_EVENT}(?:{_COUNT}|yes|{_TIME})*|[rdex]|[rx]i",
    ("total",): f"{_COUNT}*(?:(?:{_PEOPLE}|{_SAMPLE}){_COUNT}*)+|n?(?:totals?|tot)(?:n|no|number)?|ni?|ss",
    ("person_time",): f"(?:total|followup|exposure)*(?:(?:person|patient|pt|p)(?:time|{_UNIT}|yrs?)"
    f"(?:atrisk|(?:of)?(?:followup|exposure))?|pys?|pyar|exposure(?:time|{_UNIT})?|(?:time|{_UNIT})atrisk)|ti",
    ("mean",): f"{_MEAN}|y|m",
    ("median",): "median(?:iqr|range)?",
    ("sd",): f"{_SD}|sdi",
    ("se",): f"{_SE}(?:(?:of)?(?:the)?mean)?",
    ("estimate",): _EFFECT,
    ("estimate_se",): f"{_SE}(?:of)?{_EFFECT}|{_EFFECT}{_SE}|se(?:log|ln|i)",
    ("variance",): f"vi?|{_VARIANCE}(?:of)?{_EFFECT}?|{_EFFECT}{_VARIANCE}",
    ("lower",): _limit("lower|low|lo|lb|ll", "l"),
    ("upper",): _limit("upper|up|high|hi|ub|ul", "uh"),
    ("interval",): rf"(?!\d+$){_CI}",
    ("estimate", "interval"): rf"{_EFFECT}(?:with|and)?(?!\d+$){_CI}",
    ("mean", "sd"): f"{_MEAN}{_SD}",
    ("mean", "se"): f"{_MEAN}{_SE}",
}
_COMPILED = {roles: re.compile(pattern) for roles, pattern in _PATTERNS.items()}
_HALF_AN_ARRAY = re.compile(r"^[^\[]*\]|\[$")  # of `t[,1] r[,1]`, split at the wrong separator
# The patients without the event, whose count would reverse every odds ratio. "No. events" has a point.
_NEGATED = re.compile(rf"(?:non[\W_]*|with[\W_]*no[\W_]*|no[ _-]?){_EVENT}|{_EVENT}[\W_]*no(?![.a-z])", re.IGNORECASE)
# Not `95% CI`, nor `n (%)`, which has the count too.
_PERCENTAGE = re.compile(
    r"^(?!.*(?<![a-z])(?:n|no\.?|number) ?[(\[]%[)\]])"
    r".*(?:(?<!\d)(?<!\d )[%％﹪‰]|(?<![a-z])(?:perc(?![a-z])|percent|per[ _]?(?:cent|10+)|pct))",
    re.IGNORECASE,
)
_FOOTNOTE_OR_YEAR = re.compile(r"[¹²³⁴⁵⁶⁷⁸⁹]|\^\w$|(?:,| and| &|/) ?year$|\(year\)$", re.IGNORECASE)
_WORD_BREAK = re.compile(r"(?:[^\w%+)]|_)+|(?<=[a-z])(?=[A-Z0-9])")
_ARM_WORD = f"(?:arm|group|{_TREATMENT}|t)[\\W_]*$"
_GENERIC = re.compile(f"(?:{_COUNT}|{_PEOPLE}|with|an|observed|events?|evts?|ev|numerator|yes)+|[rdexy]|[rx]i")
_DERIVED_WORD = re.compile(r"prop\w*|rates?|risk|per|mean|median|time|type|definition|non?|free|without")
_TRAIT_WORD = re.compile(
    r"age|(?:fe)?males?|(?:wo)?men|sex|gender|years?|doses?|dosage|mg|rob\d?|bias|quality(?!oflife)|jadad|indirectness"
    r"|duration|follow|followup|folup|covar\w*|class|design|sites?|cent(?:er|re)s?|id|code|index|row|order|pmid"
)
_CHANGE_WORD = re.compile(r"change|chg|diff\w*|from|over|minus|to|vs|adj\w*")


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def words_of(header: str) -> list[str]:
    return [word for part in _WORD_BREAK.split(header[: 2 * _LONGEST_HEADER]) if (word := letters(part))]


def is_percentage(header: str) -> bool:
    return bool(_PERCENTAGE.search(header))


def _has_no_role(header: str) -> bool:
    unusable = (_HALF_AN_ARRAY, _PERCENTAGE, _NEGATED)
    return len(header) > _LONGEST_HEADER or any(pattern.search(header) for pattern in unusable)


@lru_cache(maxsize=8192)
def roles_of(header: str) -> Roles:
    if _has_no_role(header):
        return ()
    above, slash, below = header.partition("/")
    if slash and roles_of(below) == ("total",) and (above.strip() == "n" or roles_of(above) == ("events",)):
        return ("events", "total")
    text = letters(_FOOTNOTE_OR_YEAR.sub("", header))
    if re.fullmatch(f"{_EFFECT}{_SE}", text) and re.search(r"[(±]", header):
        return ("estimate", "estimate_se")
    return next((roles for roles, pattern in _COMPILED.items() if pattern.fullmatch(text)), ())


def measure_named(header: str) -> Measure | None:
    """By an estimate's header, as in `lnOR` or `HR (95% CI)`."""
    suffix = f"(?:(?:with|and)?{_CI}|{_SE})?"
    return next(
        (name for name, text in _MEASURES.items() if re.fullmatch(f"(?:{text}){suffix}", letters(header))), None
    )


def is_generic(header: str) -> bool:
    """Whether it says only what kind of number is below it, as `events` and `sd` do, and `Deaths` does not."""
    return bool(_GENERIC.fullmatch(letters(header)) or set(roles_of(header)) - {"events"})


def names_a_trait(header: str) -> bool:
    """Of the patients or the trial, such as age, a score at baseline or risk of bias, which is no outcome."""
    words = words_of(header)
    timed = any(map(str.isdigit, words)) and {"year", "years"} & set(words)
    is_at_baseline = "baseline" in words and not any(map(_CHANGE_WORD.fullmatch, words))
    return is_at_baseline or (not timed and "life" not in words and any(map(_TRAIT_WORD.fullmatch, words)))


def may_count_events(header: str) -> bool:
    derived = any(map(_DERIVED_WORD.fullmatch, words_of(header)))
    return bool(letters(header)) and not (derived or _has_no_role(header) or names_a_trait(header))


def splits(header: str) -> Iterator[tuple[str, str]]:
    """Each way to part a header into a stem and a qualifier at its start or its end, as in `events.placebo`."""
    if len(header) > _LONGEST_HEADER or _HALF_AN_ARRAY.search(header):
        return
    for gap in _WORD_BREAK.finditer(header):
        left, right = header[: gap.start()], header[gap.end() :]
        if letters(left) and letters(right):
            yield left, _trimmed(right)
            yield right, _trimmed(left)


def without_each_word(header: str) -> Iterator[tuple[str, str]]:
    """Likewise with the qualifier in the middle, as in `mean.e.pain`."""
    for word in re.finditer(r"(?<=[ ._])[^\W_]+[ ._]+", header[:_LONGEST_HEADER]):
        yield header[: word.start()] + header[word.end() :], _trimmed(word[0])


def qualified_roles(header: str) -> tuple[Roles, str]:
    """The role in `mean_pain` or `Stroke events`, and the words that qualify it."""
    if _has_no_role(header) or ":" in header:
        return (), ""
    readings = [
        (roles, qualifier)
        for stem, qualifier in splits(header)
        if (roles := roles_of(stem))
        and (roles[0] in NUMBER_ROLES or roles == ("treatment",))
        and ("events" not in roles or may_count_events(qualifier))
    ]
    # A cell's two numbers can stand on both sides of it, as in `Mean pain (SD)`.
    readings += [(roles, word) for stem, word in without_each_word(header) if (roles := roles_of(stem))[1:]]
    return min(
        readings, key=lambda reading: (is_generic(reading[1]), -len(reading[0]), len(reading[1])), default=((), "")
    )


def numberings(header: str) -> Iterator[tuple[str, str]]:
    """Each way to read a stem and an arm's number in `r1`, `t[,2]`, `Arm 1 events` or `event2_ORR`."""
    if len(header) > _LONGEST_HEADER or _HALF_AN_ARRAY.search(header):
        return
    for number in re.finditer(r"(?<![0-9])[0-9]{1,3}(?![0-9%])", header):
        before, after = header[: number.start()], header[number.end() :]
        without_word = re.sub(rf"(?<![a-z]){_ARM_WORD}", "", before, flags=re.IGNORECASE)
        without_letters = re.sub(_ARM_WORD, "", before, flags=re.IGNORECASE)
        stems = [_joined(start, after) for start in (without_word, before, without_letters)]
        plain = [stem for stem in stems if roles_of(stem)]
        if stem := next(filter(letters, (*plain, *stems)), ""):
            yield stem, str(int(number[0]))


def roles_in_any_arm(header: str) -> list[Role]:
    """Those that it has alone, and then those that it has without an arm's number."""
    return [role for stem in (header, *(stem for stem, _ in numberings(header))) for role in roles_of(stem)]


def _joined(before: str, after: str) -> str:
    """What is left of a header once an arm's number, and any brackets around it, are taken out."""
    if re.search(r"[(\[][, ]*$", before) and after.lstrip().startswith((")", "]")):
        before, after = before.rstrip("([, "), after.lstrip()[1:]
    return _trimmed(before.rstrip(" ._-") + after if after[:1] in " ._-" else before + after)


def _trimmed(name: str) -> str:
    name = name.strip(" ._-:,")
    bracketed = name.startswith(("(", "[")) or (name.endswith((")", "]")) and not {"(", "["} & set(name))
    return name.strip("()[]") if bracketed else name
