"""The words that the survey knows. They are lists of what is allowed: an unknown word leads to a question."""

import re
from functools import lru_cache
from typing import NamedTuple

from nmareport.outcomes.scales import Measure

_LONGEST_HEADER = 120
_LONGEST_KNOWN = 60
_MOST_WORDS_OF_A_ROLE = 5

_LABEL = "(?:id|identifier|names?|label|lab|code|no|nr|num|number|ref|of|long|short)"
_OF_AN_OUTCOME = (
    f"(?:{_LABEL}|type|category|measured?|variable|description|reported|assessed"
    "|primary|secondary|main|clinical|efficacy|safety|adverse)"
)
_COUNT = "(?:n|nr|num|number|count|total|tot|of|the|in|per|arm|group)"
_PEOPLE = "(?:patients?|participants?|subjects?|people|persons|individuals|pts)"
_EVENT = "(?:events?|evts?|ev|responders?|responses?|resp|deaths?|died|dead|cases|success(?:es)?|numerator)"
_SAMPLE = "(?:or)?(?:sample(?:size)?|size|randomi[sz]ed|analy[sz]ed|enrolled|evaluable|atrisk|itt|denominator|denom)"
_TREATMENT = "(?:treatments?|treat|trt|tx|interventions?|therapy|drug|medication|agent|regimen)"
_UNIT = "(?:hours?|days?|weeks?|months?|years?)"
_RATIOS: dict[Measure, str] = {
    "or": "or|oddsratio",
    "rr": "rr|riskratio|relativerisk",
    "hr": "hr|hazardratio",
    "irr": "irr|(?:incidence)?rateratio",
}
LOGARITHM_OF: dict[Measure, Measure] = {"or": "log-or", "rr": "log-rr", "hr": "log-hr", "irr": "log-irr"}
_MEASURES: dict[Measure, str] = {
    **_RATIOS,
    **{LOGARITHM_OF[ratio]: f"(?:log|ln|l)(?:{words})" for ratio, words in _RATIOS.items()},
    "md": "w?md|(?:weighted)?meandiff(?:erence)?",
    "smd": "smd|standardi[sz]edmeandiff(?:erence)?|(?:hedgess?)?g|cohensd",
}
_RISK_DIFFERENCE = "a?rd|(?:absolute)?risk(?:diff(?:erence)?|reduction)"
_ANY_EFFECT = "(?:log|ln)?(?:te|yi|es|est|estimate|diffs?|differences?|effect(?:size|estimate)?)"
_EFFECT = f"(?:{'|'.join(_MEASURES.values())}|{_RISK_DIFFERENCE}|{_ANY_EFFECT})"
_CI = r"(?:(?:\d{2,3})?(?:ci|cri|cl|conf|(?:confidence)?interval)(?:\d{2,3})?|9[059])"
_MEAN = "(?:means?|average|avg)"
_SD = "(?:sd|stdd?ev|standarddeviation)"
_SE = "(?:se|sem|stderr(?:or)?|standarderror)"


def _limit(words: str, initials: str) -> str:
    named = f"{_CI}?(?:{words})(?:limit|bound)?(?:of)?{_CI}?"
    return f"{_EFFECT}?(?:{named}|{_CI}[{initials}]|[{initials}]{_CI}){_EFFECT}?"


# These are matched against a header's letters and digits, in lower case, and the first match counts. Where a header
# has the words of several roles among others, the role that is higher here is the likelier.
_ROLES = {
    "estimate": _EFFECT,
    "sd": f"{_SD}|sdi",
    "se": f"{_SE}(?:of)?(?:(?:the)?mean|{_EFFECT}|log|ln|i)?|{_EFFECT}{_SE}",
    "lower": _limit("lower|low|lo(?!g)|lb|ll", "l"),
    "upper": _limit("upper|up|high|hi|ub|ul", "uh"),
    "interval": rf"(?!\d+$){_CI}",
    "variance": f"vi?|(?:var|variance)(?:of)?(?:{_EFFECT}|ref|arm1)?|{_EFFECT}(?:var|variance)",
    "mean": f"{_MEAN}|y|mi?",
    "median": "median(?:iqr|range)?|iqr",
    "person_time": f"(?:total|followup|exposure)*(?:(?:person|patient|pt|p)(?:time|{_UNIT}|yrs?)"
    f"(?:atrisk|(?:of)?(?:followup|exposure))?|pys?|pyar|exposure(?:time|{_UNIT})?|(?:time|{_UNIT})atrisk)|ti",
    "non_events": "nonevents?",
    "events": f"(?:{_COUNT}|{_PEOPLE}|with|an|observed)*{_EVENT}(?:{_COUNT}|yes)*|[rdex]|[rx]i",
    "total": f"(?:no|{_COUNT})*(?:(?:{_PEOPLE}|{_SAMPLE}){_COUNT}*)+|n?(?:totals?|tot)(?:n|no|num|number)?|ni?|ss",
    "study": f"{_LABEL}*(?:study|studies|trial|rct)(?:{_LABEL}|acronym)*|study[nc]|studlab|sid|studyorsubgroup",
    "id": "id|s",  # the study, unless it only numbers the rows
    "author": "(?:first|study)?authors?(?:name)?(?:and)?(?:year)?|reference|citation|publication",
    "year": "(?:publication|pub|study)?(?:year|yr)(?:ofpublication)?",
    "treatment": f"(?:{_LABEL}|experimental|active)*{_TREATMENT}(?:{_LABEL}|arm|group)*|trt[nc]|t|tid"
    "|(?:experimental|active|test)(?:arm|group)",
    "group": f"(?:study|trial)?(?:arm|group|node|experimental|condition){_LABEL}*",  # the treatment, if nothing else is
    "comparator": f"(?:comparator|control|comparison)(?:{_LABEL}|{_TREATMENT}|arm|group)*",
    "arms": "na|narms?|(?:no|num|number)(?:of)?arms",
    "outcome": f"{_OF_AN_OUTCOME}*(?:outcomes?|endpoints?|event){_OF_AN_OUTCOME}*",
    "time": f"timepoint|visit|timing|time|(?:followup|fu)(?:time)?{_UNIT}?|(?:time(?:point)?)?{_UNIT}",
}
_ANY_ROLE = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items()))
NUMBER_ROLES = tuple(_ROLES)[: tuple(_ROLES).index("study")]
ERROR_ROLES = ("sd", "se", "lower", "upper", "interval", "variance")
_TWO_IN_A_CELL = {
    ("estimate", "interval"): re.compile(rf"{_EFFECT}(?:with|and)?(?!\d+$){_CI}"),
    ("mean", "sd"): re.compile(f"(?:{_MEAN}|m){_SD}"),
    ("mean", "se"): re.compile(f"(?:{_MEAN}|m){_SE}"),
}

# These say when an outcome was measured, and leave its meaning clear.
_TIMING = re.compile(
    rf"(?:(?:at|by|after|within)?(?:\d+{_UNIT}|{_UNIT}\d+)|(?:at)?followup|change(?:frombaseline)?|final|post"
    "|endpoint|score|value|percent|ls|adjusted)*"
)
# These describe the patients or the trial, and so cast no doubt on the outcome.
_TRAIT = (
    "(?:age|aged|bmi|(?:fe)?males?|(?:wo)?men|sex|gender|baseline|base|pre|doses?|dosage|duration|folup|publication"
    "|published|pub|journal|title|doi|pmid|authors?|country|countries|region|setting|cent(?:er|re)s?|sites?|design"
    "|phase|class|funding|sponsor(?:ship)?|rob|bias|jadad|indirectness|blinding|allocation|concealment"
    "|randomi[sz]ation|sequence|route|notes?|comments?|remarks?|source|language|id|code|index|row|order|pvalue|pval)"
)
_BESIDE_A_TRAIT = (
    rf"(?:{_UNIT}|mg|follow|up|time|first|risk|overall|generation|study|trial|treatment|trt|drug|arms?|group"
    r"|patients|participants|mean|median|sd|score|n|no|num|number|percent|of|at|in|the|per|\d)"
)
_BACKGROUND = re.compile(f"{_BESIDE_A_TRAIT}*(?:{_TRAIT}{_BESIDE_A_TRAIT}*)+|covar.*|quality|p")
_FILLER = {"of", "the", "in", "for", "mean"}
_WORD = re.compile(r"\d+|[^\W\d_](?:(?!(?<=[a-z])[A-Z])[^\W\d_])*")
_GLUED = re.compile(r"(pre|post|base|baseline|change|final)(mean|sd|se|n)|([a-z]{2,}?)(mean|sd)")
_METAS = re.compile("(M|N|SD|E)([ec])")
_PERCENT_SIGN = re.compile(r"(?<!\d)(?<!\d )[%％﹪‰]")
_PERCENTAGE = re.compile(r"(?<![a-z])(?:perc(?![a-z])|percent|per[ _]?(?:cent|10+)|pct)", re.IGNORECASE)
_GENERIC_EVENTS = re.compile(f"(?:{_COUNT}|{_PEOPLE}|with|an|observed|events?|evts?|ev|numerator|yes)+|[rdex]|[rx]i")
_TREATED = re.compile("[eti]|exp|experimental|exposed|trt|tx|treat|treated|treatment|int|intervention|active|test|drug")
_CONTROL = re.compile("c|control|ctrl|ctl|con|cont|comparator|comparison|comp")

AGAINST = {"v", "vs", "versus", "against", "relative", "compared", "ref", "reference", "minus", "over", "placebo"}
WORDS_OF_A_CODE = {"id", "s", "sid", "studyid", "studyn", "no", "nr", "number", "code"}
POPULATION = re.compile("(?:patient|study)?(?:population|indication|disease|diagnosis|prevention|subgroup)(?:type)?")
TOTAL_LABEL = re.compile(
    r"(?:(?:grand |sub-? ?)?totals?|sum|overall|all|all (?:studies|trials)|summary|pooled(?: \w+)?"
    r"|(?:random|fixed|common)[ -]effects?(?: model)?)(?: \(.*\))?:?",
    re.IGNORECASE,
)
YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?![\d/])")
DIRECTION = re.compile("better|worse|direction|revers|invert|flip|polarity|^sign$")
UNIT = re.compile("^(?:time)?units?|units?$")
INSTRUMENT = re.compile("(?:rating|outcome)?(?:scale|instrument|questionnaire|tool)s?(?:used|name)?")
CHANGE = re.compile("(?:mean)?(?:change|cfb|delta|δ)")
FINAL = re.compile("final|end|post|followup|absolute|mean$")
_WHEN_MEASURED = re.compile(rf"{CHANGE.pattern}s?|{_TIMING.pattern}|{_UNIT}|{_MEAN}|{_SD}|wk|at|from|baseline|end|\d+")
CONFIDENCE_LEVEL = re.compile("(?:ci|cri|conf|confidence|credible|interval|level|of|percent|pct)+")
METAFORS_TABLE = {"ai": ("1", "events"), "bi": ("1", "non-events"), "ci": ("2", "events"), "di": ("2", "non-events")}
# The judgements of RoB 1, RoB 2 and ROBINS-I, and the words for indirectness.
RATES_A_RISK = re.compile(r"(?:rob|robins|i|risk|of|bias|overall|judge?ment|indirectness|domain|d|concerns?|\d)+")
_LEVELS = {
    "low": re.compile("l|low(?:risk(?:ofbias)?)?|noconcerns?|notserious"),
    "moderate": re.compile("[um]|sc|some(?:concerns?)?|(?:unclear|moderate|medium)(?:risk(?:ofbias)?)?"),
    "high": re.compile("[hc]|majorconcerns?|(?:high|serious|veryserious|critical)(?:risk(?:ofbias)?)?"),
}


class Meaning(NamedTuple):
    """What a header says of its column."""

    role: str = ""
    tag: str = ""  # the header's other words, which may say what outcome it belongs to: "pain" in `mean_pain`
    core: str = ""  # the words that give the role
    second: str = ""  # the role of a second number in each cell, as under "Mean (SD)"

    @property
    def is_known(self) -> bool:
        """Whether every word of the header is known."""
        return bool(self.role and _TIMING.fullmatch(letters(self.tag)) and (self.role in NUMBER_ROLES or not self.tag))

    @property
    def is_generic(self) -> bool:
        """Whether the role's words say only what kind of number it is, as `events` does, and `Deaths` does not."""
        return bool(self.role and (self.role != "events" or _GENERIC_EVENTS.fullmatch(letters(self.core))))

    def is_plain(self, *roles: str) -> bool:
        return self.role in roles and not self.tag


def side_key(word: str) -> str:
    """Return 1 for a word that means the experimental side of a comparison, 2 for the control's, or else nothing."""
    return "1" if _TREATED.fullmatch(word.casefold()) else "2" if _CONTROL.fullmatch(word.casefold()) else ""


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def word_spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in _WORD.finditer(text[:_LONGEST_HEADER])]


def words_of(text: str) -> list[str]:
    return [text[start:end].casefold() for start, end in word_spans(text)]


@lru_cache(maxsize=2**14)
def tag_key(tag: str) -> str:
    """Return a key that is equal for the tags of one outcome's columns, as in `Mean change` and `SD of change`."""
    return "".join(word for word in words_of(tag) if word not in _FILLER)


def without(text: str, start: int, end: int) -> str:
    """Cut a piece out of a header, with any brackets and punctuation that it leaves behind."""
    before, after = text[:start], text[end:]
    if re.search(r"[(\[][, ]*$", before) and after.lstrip().startswith((")", "]")):
        before, after = before.rstrip("([, "), after.lstrip()[1:]
    rest = (before.rstrip(" ._-") + after if after[:1] in " ._-" else before + after).strip(" ._-:,")
    return rest[1:-1] if re.fullmatch(r"\([^()]*\)", rest) else rest


def _spelt_out(header: str) -> str:
    """Turn the marks that change a header's meaning into words, and drop those that do not."""
    text = re.sub(r"(?i)[¹²³⁴⁵⁶⁷⁸⁹]|\^\w$|(?:,| and| &|/) ?year$|\(year\)$", "", header)
    text = re.sub(r"(?i)(?<![a-z])no(?:\.(?![a-z])|(?=[\W_]*of(?![a-z])))", "num ", text)  # unlike "No events"
    text = re.sub(r"(?i)(?<![a-z])(n|num|number) *[(\[]%[)\]]", r"\1", text)  # "n (%)" has the count too
    return _PERCENT_SIGN.sub(" percent", text)


def _role_of(text: str) -> str:
    found = len(key := letters(text)) <= _LONGEST_KNOWN and _ANY_ROLE.fullmatch(key)
    return (found and found.lastgroup) or ""


@lru_cache(maxsize=2**14)
def meaning_of(header: str) -> Meaning:
    if len(header) > _LONGEST_HEADER or re.search(r"^[^\[]*\]|\[$", header):  # half of `t[,1]` is no header
        return Meaning()
    text = _spelt_out(header)
    above, slash, below = text.partition("/")
    if slash and _role_of(below) == "total":
        counted = Meaning("events", core="n") if above.strip() == "n" else meaning_of(above.strip())
        return counted._replace(role="events", second="total", tag=counted.tag if counted.role else above.strip())
    for (role, second), pattern in _TWO_IN_A_CELL.items():
        if pattern.fullmatch(letters(text)):
            return Meaning(role, "", header, second)
    if role := _role_of(text):
        return Meaning(role, "", header)
    if glued := _GLUED.fullmatch(text.casefold()):
        tag, core = filter(None, glued.groups())
        return Meaning(_role_of(core), tag, core)
    if metas := _METAS.fullmatch(text):
        return Meaning(_role_of(metas[1]), metas[2], metas[1])
    return _among_other_words(text)


def _among_other_words(text: str) -> Meaning:
    """Find the run of words that most likely gives a role, as `mean` does in `Pain mean at rest`."""
    spans, found = word_spans(text), []
    for first, (start, _) in enumerate(spans):
        for _, end in spans[first : first + _MOST_WORDS_OF_A_ROLE]:
            core = text[start:end]
            is_a_stray_letter = len(core) == 1 and core.casefold() not in "nmg"
            is_ordinary_word = is_a_stray_letter or core.casefold() in ("up", "mi") or core == "or"
            if not is_ordinary_word and (role := _role_of(core)):
                found.append(Meaning(role, without(text, start, end), core))
    order = [*ERROR_ROLES, *(role for role in _ROLES if role not in ERROR_ROLES)]
    return min(found, key=lambda m: (len(m.core) == 1, order.index(m.role), -len(m.core)), default=Meaning())


@lru_cache(maxsize=2**14)
def is_background(header: str) -> bool:
    """Whether every word of the header is about the patients or the trial, as in `Mean age` and `Dose (mg)`."""
    return bool(_BACKGROUND.fullmatch(letters(header)[:_LONGEST_KNOWN])) or words_of(header)[:1] == ["rob"]


def are_change_and_final(first: str, second: str) -> bool:
    """Whether two headers could give one outcome in two ways, as `Pain change` and `Pain at 12 weeks` do."""
    words = [set(words_of(header)) - _FILLER for header in (first, second)]
    are_changes = {any(map(CHANGE.match, own)) for own in words}
    subjects = ({word for word in own if not _WHEN_MEASURED.fullmatch(word)} for own in words)
    fewer, more = sorted(subjects, key=len)
    return len(are_changes) == 2 and fewer <= more


def is_percentage(header: str) -> bool:
    return bool(_PERCENTAGE.search(_spelt_out(header)))


def measure_named(header: str) -> Measure | None:
    """Return the measure that is named in a header or a cell such as `lnOR` or `HR (95% CI)`."""
    suffix = f"(?:(?:with|and)?{_CI}|{_SE})?"
    key = letters(header)[:_LONGEST_KNOWN]
    return next((name for name, words in _MEASURES.items() if re.fullmatch(f"(?:{words}){suffix}", key)), None)


def level_named(cell: str) -> str:
    return next((level for level, words in _LEVELS.items() if words.fullmatch(letters(cell))), "")


def is_risk_difference(header: str) -> bool:
    return bool(re.fullmatch(f"(?:{_RISK_DIFFERENCE})(?:{_CI}|percent)*", letters(header)[:_LONGEST_KNOWN]))


def confidence_level(header: str) -> float | None:
    found = re.search(r"(?<![\d.])(80|9\d(?:\.\d)?)(?!\d)", header)
    return float(found[1]) if found else None
