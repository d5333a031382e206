"""From a row of headers, and any --column, to the columns that hold each arm."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.reading.headers import mentions_counts, named_roles, numbered_role, role_of
from nmareport.reading.phrases import listing, option, quoted

_ARM_ROLES = ("treatment", "events", "total")
_CHOSEN_ROLE = re.compile(r"(study)|(treatment|events|total)(?:[ ._]*(\d{1,3})|[ ._]+(.+))?")
_MEANING = {
    "study": "the study",
    "treatment": "the treatment",
    "events": "the events",
    "total": "the total of patients",
}
# Headers such as `events.e` and `Control N` name a side of the comparison, not a treatment.
_TREATED = re.compile(
    "(?:exp|experimental|exposed|trt|treat|treated|treatment|int|intervention|active|test|study|drug)(?: arm| group)?"
)
_INITIALS_OF_SIDES = ({"e", "c"}, {"t", "c"}, {"i", "c"})


@dataclass(frozen=True)
class Column:
    index: int
    label: str  # the header, with its position if that alone does not identify it
    chosen: bool = False  # named by --column


Roles = dict[str, list[Column]]  # the columns that fit each role; where there are several, they must agree
Form = dict[str, Roles]  # by the arm's number or name, which is "" with one row per arm


@dataclass(frozen=True)
class ArmColumns:
    suffix: str  # what follows a role in --column: "", "2" or ".control"
    treatment: list[Column]
    events: list[Column]
    total: list[Column]
    name: str = ""  # the treatment, where the headers give it and no column does


@dataclass(frozen=True)
class Layout:
    arms: list[ArmColumns]
    others: Roles  # study, id, author, year, arms
    study_parts: list[Column] = field(default_factory=list)  # given by --column study=A+B
    passed_over: list[Column] = field(default_factory=list)  # not read, though they look like counts

    @property
    def wide(self) -> bool:
        return len(self.arms) > 1


def resemblance(headers: Sequence[str], chosen: Mapping[str, str]) -> int:
    """How many kinds of header a row has."""
    roles = {role_of(header) or (numbered_role(header) or (None,))[0] for header in headers}
    named = {name_key(header) for header in headers} & {name_key(header) for header in chosen.values()}
    return len(roles - {None}) + len(named)


def read_layout(headers: Sequence[str], chosen: Mapping[str, str]) -> Layout:
    columns = _columns(headers)
    choices = _choices(columns, chosen)
    study_parts = choices.pop(("study", ""), [])
    taken = {column.index for picked in choices.values() for column in picked}
    taken |= {column.index for column in study_parts}
    free = [column for column in columns if column.index not in taken]

    plain, numbered, named, names = _forms(free, headers, may_be_stata=not any(arm.isdigit() for _, arm in choices))
    if not choices:
        _settle(plain, headers)
        numbered = _repeated_blocks(plain, numbered, headers) or numbered
    forms = [{"": plain}, numbered, named]
    forced = []
    for (role, arm), picked in choices.items():
        form = forms[0] if not arm else numbered if arm.isdigit() else named
        form.setdefault(arm, {})[role] = picked
        if role != "treatment" and form not in forced:
            forced.append(form)
    for form in forms:
        for roles in form.values():
            _settle(roles, headers)
    halves = [column for roles in named.values() if not _has_counts(roles) for column in _counts(roles)]
    for arm in [arm for arm, roles in named.items() if not _has_counts(roles)]:
        if not any(column.chosen for picked in named[arm].values() for column in picked):
            del named[arm]

    form = _one_form(forced or forms, plain)
    _refuse_other_outcomes(form, columns, headers)
    if form is named:
        _add_sides(named, plain)
    from_headers = form is named and _headers_name_treatments(form, free, headers)
    arms = [
        ArmColumns(
            suffix=arm if arm.isdigit() or not arm else f".{arm}",
            treatment=roles.get("treatment", []),
            events=roles.get("events", []),
            total=roles.get("total", []),
            name=names.get(arm, arm) if from_headers else "",
        )
        for arm, roles in form.items()
    ]
    others: Roles = {role: plain[role] for role in ("study", "id", "author", "year", "arms") if role in plain}
    has_study = bool(study_parts or others.keys() & {"study", "id", "author"})
    _refuse_missing_roles(arms, has_study, columns)
    read = [column for roles in form.values() for column in _counts(roles)]
    stems = {_stem(headers[column.index]) for column in read} if form is named else set()
    passed_over = [
        column
        for column in free
        if column not in read
        and (mentions_counts(headers[column.index]) or (column in halves and _stem(headers[column.index]) in stems))
        and role_of(headers[column.index]) in (None, "events", "total")
    ]
    # Whoever has chosen among the counts knows of the others.
    return Layout(arms, others, study_parts, [] if forced and len(arms) == 1 else passed_over)


def _counts(roles: Roles) -> list[Column]:
    return [*roles.get("events", []), *roles.get("total", [])]


def _stem(header: str) -> str:
    """What precedes the arm's name in `dA` or `events_placebo`."""
    return re.split(r"[\W_]|(?<=[a-z])(?=[A-Z0-9])|(?<=^.)(?=.$)", header)[0].casefold()


def _columns(headers: Sequence[str]) -> list[Column]:
    uses = Counter(headers)
    return [
        Column(index, header if header and uses[header] == 1 else f"{header} (column {index + 1})".strip())
        for index, header in enumerate(headers)
    ]


def _choices(columns: list[Column], chosen: Mapping[str, str]) -> dict[tuple[str, str], list[Column]]:
    """The columns that --column gives to each role and arm."""

    def find(header: str) -> list[Column]:
        exact = [column for column in columns if column.label == header.strip()]
        alike = exact or [column for column in columns if name_key(column.label) == name_key(header)]
        return [Column(alike[0].index, alike[0].label, chosen=True)] if len(alike) == 1 else []

    choices = {}
    for typed, header in chosen.items():
        match = _CHOSEN_ROLE.fullmatch(name_key(typed))
        if not match:
            raise InputError(
                f"--column has no role {quoted(typed)}. The roles are study, treatment, events and total; "
                "with several arms in a row they are treatment1, events1, total1, treatment2 and so on."
            )
        role, arm = match[1] or match[2], str(int(match[3])) if match[3] else match[4] or ""
        parts = [find(header)] if find(header) or role != "study" else [find(part) for part in header.split("+")]
        if not all(parts):
            raise InputError(f"--column {typed}: no single column is headed {quoted(header)}. {_headers_are(columns)}")
        choices[role, arm] = [part[0] for part in parts]
    uses = Counter(column.label for picked in choices.values() for column in picked)
    if twice := [quoted(label) for label, count in uses.items() if count > 1]:
        raise InputError(f"--column gives more than one role to {listing(twice)}.")
    return choices


def _forms(
    columns: list[Column], headers: Sequence[str], may_be_stata: bool
) -> tuple[Roles, Form, Form, dict[str, str]]:
    """The headers read as plain roles, as numbered arms and as named arms, and those arms' names as typed."""
    plain: Roles = {}
    numbered: Form = {}
    readings = {}
    for column in columns:
        header = headers[column.index]
        if role := role_of(header):
            plain.setdefault(role, []).append(column)
        elif (found := numbered_role(header)) and found[0] in (*_ARM_ROLES, "group"):
            numbered.setdefault(found[1], {}).setdefault(found[0], []).append(column)
            continue
        # `nA` is also WinBUGS's number of arms, and `nI` metadat's total, so a plain role does not rule this out.
        if role is None or sum(map(str.isalnum, header)) == 2:
            readings[column] = list(named_roles(header))

    if may_be_stata and _are_stata_columns(numbered, headers):
        for column in (column for roles in numbered.values() for picked in roles.values() for column in picked):
            readings[column] = list(named_roles(headers[column.index]))
        numbered = {}

    roles_by_name = defaultdict(set)
    for options in readings.values():
        for role, name in options:
            roles_by_name[name_key(name)].add(role)
    named: Form = {}
    names: dict[str, str] = {}
    for column, options in readings.items():
        paired = [(role, name) for role, name in options if {"events", "total"} <= roles_by_name[name_key(name)]]
        for role, name in (paired or options)[:1]:
            named.setdefault(name_key(name), {}).setdefault(role, []).append(column)
            names.setdefault(name_key(name), name)
    if set(filter(lambda arm: _has_counts(named[arm]), named)) == {"i"}:
        del named["i"]  # xi and ni
    return plain, dict(sorted(numbered.items(), key=lambda item: int(item[0]))), named, names


def _repeated_blocks(plain: Roles, numbered: Form, headers: Sequence[str]) -> Form:
    """`Treatment, Events, Total` once for each arm, as under merged headings. Takes those counts out of `plain`."""
    events, totals = plain.get("events", []), plain.get("total", [])
    names = [*plain.get("treatment", []), *plain.get("comparator", [])]
    names += [column for roles in numbered.values() for column in roles.get("treatment") or roles.get("group", [])]
    names.sort(key=lambda column: column.index)
    repeated = all(len({name_key(headers[column.index]) for column in same}) == 1 for same in (events, totals))
    studies = [headers[column.index] for column in plain.get("study", [])]
    side_by_side = len(set(studies)) < len(studies)  # whole tables, not arms
    if side_by_side or not repeated or not 1 < len(names) == len(events) == len(totals):
        return {}
    blocks = list(zip(names, events, totals, strict=True))
    form = {
        str(arm): {role: [column] for role, column in zip(_ARM_ROLES, block, strict=True)}
        for arm, block in enumerate(blocks, start=1)
    }
    if any(max(c.index for c in left) > min(c.index for c in right) for left, right in pairwise(blocks)):
        options = [option("--column", f"{role}{arm}={c.label}") for arm in form for role, (c,) in form[arm].items()]
        raise InputError(
            "The headers of the counts are repeated, and do not say which treatment each belongs to. "
            f"If they are in the order of the treatments, give {' '.join(options)}."
        )
    del plain["events"], plain["total"]
    return form


def _are_stata_columns(numbered: Form, headers: Sequence[str]) -> bool:
    """In `d1 n1 d2 n2` with no column of treatments, the numbers are treatments, not places in the row."""
    events = [headers[column.index] for roles in numbered.values() for column in roles.get("events", [])]
    has_treatments = any(roles.keys() & {"treatment", "group"} for roles in numbered.values())
    return bool(events) and not has_treatments and all(_stem(header) == "d" for header in events)


def _settle(roles: Roles, headers: Sequence[str]) -> None:
    if "treatment" not in roles and "group" in roles:
        roles["treatment"] = roles["group"]
    totals = roles.get("total", [])
    spellings = sorted({headers[column.index] for column in totals})
    if "events" not in roles and len(spellings) == 2 and spellings[0].replace("N", "n") == spellings[1]:
        # Cochrane's n out of N
        roles["total"], roles["events"] = ([c for c in totals if headers[c.index] == header] for header in spellings)


def _has_counts(roles: Roles) -> bool:
    return "events" in roles and "total" in roles


def _one_form(forms: list[Form], plain: Roles) -> Form:
    def complete(form: Form) -> bool:
        return any(_has_counts(roles) and (roles is not plain or "treatment" in roles) for roles in form.values())

    fitting = list(filter(complete, forms))
    if len(fitting) > 1:
        examples = [next(item for item in form.items() if _has_counts(item[1])) for form in fitting]
        labels = [roles["events"][0].label for _, roles in examples]
        options = [
            option("--column", f"events{'.' if arm and not arm.isdigit() else ''}{arm}={label}")
            for (arm, _), label in zip(examples, labels, strict=True)
        ]
        raise InputError(
            f"There is more than one set of counts, with events in {listing([quoted(label) for label in labels])}. "
            f"Choose one with {listing(options, last='or')}."
        )
    ranked = fitting or forms
    return max(ranked, key=lambda form: sum(role in roles for roles in form.values() for role in _ARM_ROLES))


def _refuse_other_outcomes(form: Form, columns: list[Column], headers: Sequence[str]) -> None:
    if any(_has_counts(roles) for roles in form.values()):
        return
    for kind, description in (("continuous", "a continuous outcome"), ("contrast", "contrast-level effects")):
        found = [
            quoted(column.label)
            for column, header in zip(columns, headers, strict=True)
            if kind in (role_of(header), (numbered_role(header) or (None,))[0])
        ]
        if found:
            raise InputError(
                f"The data look like {description} ({listing(found)}), and nmareport needs event counts per arm: "
                "the number of patients with the event, and the total. If the file has those under other headers, "
                "name them with --column events=HEADER --column total=HEADER."
            )


def _treated_side(form: Form) -> str | None:
    """Which of two arms is called by its side of the comparison, if one is."""
    if set(form) in _INITIALS_OF_SIDES:
        return (set(form) - {"c"}).pop()
    treated = list(filter(_TREATED.fullmatch, form))
    return treated[0] if len(form) == 2 and len(treated) == 1 else None


def _add_sides(form: Form, plain: Roles) -> None:
    """Beside `events.e` and `events.c`, a plain `treatment` and `comparator` name the two sides."""
    if treated := _treated_side(form):
        for arm, roles in form.items():
            roles.setdefault("treatment", plain.get("treatment" if arm == treated else "comparator", []))


def _headers_name_treatments(form: Form, columns: list[Column], headers: Sequence[str]) -> bool:
    """True for Stata's `dA nA dB nB`. False where the treatments may be in columns that were not recognised."""
    if len(form) < 2 or any(roles.get("treatment") for roles in form.values()):
        return False
    counts = [column for roles in form.values() for picked in roles.values() for column in picked]
    rest = [name_key(headers[column.index]) for column in columns if column not in counts]
    if _treated_side(form) or set(form) == {"1", "2"}:  # places in the row, unless nothing else could name the arms
        return all(role_of(header) in ("study", "id", "author", "year") for header in rest if header)
    stems = [{header.removesuffix(arm) for header in rest if header.endswith(arm)} for arm in form]
    return not set.intersection(*stems) and not any(role_of(header) in ("treatment", "comparator") for header in rest)


def _refuse_missing_roles(arms: list[ArmColumns], has_study: bool, columns: list[Column]) -> None:
    if len(arms) == 1 and arms[0].suffix:
        arms = [*arms, ArmColumns("1" if arms[0].suffix == "2" else "2", [], [], [])]
    missing = [] if has_study or len(arms) > 1 else [("study", "")]
    for arm in arms or [ArmColumns("", [], [], [])]:
        found = {"treatment": arm.treatment or arm.name, "events": arm.events, "total": arm.total}
        missing += [(role, arm.suffix) for role in _ARM_ROLES if not found[role]]
    if missing:
        what = [_MEANING[role] + (f" of arm {suffix.lstrip('.')}" if suffix else "") for role, suffix in missing]
        options = " ".join(option("--column", f"{role}{suffix}=HEADER") for role, suffix in missing[:10])
        raise InputError(
            f"No header says which column holds {listing(what, last='or')}. {_headers_are(columns)} "
            f"Say which with {options}, or add what is missing."
        )


def _headers_are(columns: list[Column]) -> str:
    headed = [quoted(column.label) for column in columns if not column.label.startswith("(column ")]
    return f"The {'header is' if len(headed) == 1 else 'headers are'} {listing(headed, limit=30)}."
