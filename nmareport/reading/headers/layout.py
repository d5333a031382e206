"""From a row of headers to its layouts: for each outcome that it may hold, the columns of each arm."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nmareport.errors import InputError
from nmareport.outcomes.scales import SCALES, WRITTEN_AS_RATIOS, Measure
from nmareport.reading.headers.arrangements import Arrangement, arrangements_of, treatments_in
from nmareport.reading.headers.columns import MEANINGS, Choices, Column, headers_are
from nmareport.reading.headers.fields import Field, having
from nmareport.reading.headers.forms import BINARY, CONTRASTS, FORMS, MEANS, RATES, Form
from nmareport.reading.headers.vocabulary import Role, letters, may_count_events, measure_named, names_a_trait, splits
from nmareport.settings import option
from nmareport.words import join

_SHARED_BY_OUTCOMES = ("total", "person_time")
_NEVER_EVENTS = {"study", "id", "author", "year", "treatment", "group", "comparator", "arms", "time_point"}
_ROLES_SHOWN = 10

Lead = dict[str, list[Field]]  # by arm, the columns of one outcome's events, means or estimates


@dataclass(frozen=True)
class ArmColumns:
    suffix: str  # what follows a role in --column: "", "2" or ".control"
    fields: dict[Role, list[Field]]  # where several fit a role, they must agree
    name: str = ""  # the treatment, where the headers give it and no column does
    is_baseline: bool = False  # the arm that the row's estimates are against
    name_role: str = ""  # where --column does not call its treatment by the suffix

    def columns(self, role: Role) -> list[Column]:
        return [field.column for field in self.fields.get(role, [])]


@dataclass(frozen=True)
class Layout:
    form: Form
    arms: list[ArmColumns]
    headed: bool = True  # false for a column that may count events, although its header does not say so

    @property
    def wide(self) -> bool:
        return len(self.arms) > 1

    @property
    def leads(self) -> list[Field]:
        return [field for arm in self.arms for field in arm.fields.get(self.form.lead) or arm.fields.get("median", [])]

    @property
    def treatments(self) -> list[Column]:
        return [column for arm in self.arms for column in arm.columns("treatment")]

    @property
    def numbers(self) -> list[Column]:
        return [
            column for arm in self.arms for role in arm.fields if role != "treatment" for column in arm.columns(role)
        ]

    @property
    def measure_named(self) -> Measure | None:
        if self.form is not CONTRASTS or not self.leads:
            return None
        stems = [self.leads[0].stem, *(stem for stem, tag in splits(self.leads[0].stem) if tag == self.leads[0].tag)]
        return next(filter(None, map(measure_named, stems)), None)

    @property
    def missing(self) -> list[tuple[Role, str]]:
        """Each role that no column has, with its arm's suffix."""
        missing: list[tuple[Role, str]] = []
        for arm in self.arms:
            if "treatment" not in arm.fields and not arm.name:
                missing.append(("comparator", "") if arm.name_role == "comparator" else ("treatment", arm.suffix))
            if not arm.is_baseline and (self.form.lead in arm.fields or "median" not in arm.fields):
                lacks = [[r for r in (self.form.lead, *roles) if r not in arm.fields] for roles in self.form.needs]
                missing += [(role, "" if arm.name_role else arm.suffix) for role in min(lacks, key=len)]
        if len(self.arms) == 1 and (suffix := self.arms[0].suffix):
            missing.append(("treatment", "1" if suffix == "2" else "2"))
        return missing


@dataclass(frozen=True)
class Headers:
    columns: list[Column]
    choices: Choices
    layouts: list[Layout]  # the likeliest first
    row: list[Field]  # the columns that belong to no arm, such as the study
    comment: Column | None = None  # of WinBUGS, which names the study there

    def with_role(self, role: Role) -> list[Column]:
        return [field.column for field in having(role, self.row)]

    @property
    def studies(self) -> list[Column]:
        return self.choices.study or [*self.with_role("study"), *self.with_role("id"), *self.with_role("author")]


def read_headers(columns: list[Column], choices: Choices, measure: Measure | None) -> Headers:
    """Refuses headers that leave every layout incomplete, naming what the likeliest lacks."""
    free = [column for column in columns if column not in (*choices.study, *(choices.outcome or ()))]
    arrangements = arrangements_of(free, choices.of_arms)
    headers = Headers(columns, choices, [], arrangements[0].row)
    chosen = {choice.column for choice in choices.of_arms}

    def unused_choices(layout: Layout) -> int:
        return len(chosen - {*layout.treatments, *layout.numbers})

    def missing(layout: Layout) -> list[tuple[Role, str]]:
        return layout.missing if headers.studies or layout.wide else [("study", ""), *layout.missing]

    def unlikeliness(layout: Layout) -> tuple[int, bool, int, int]:
        fits_measure = not measure or measure in layout.form.outcome.measures
        return (
            unused_choices(layout),
            not fits_measure,
            len(missing(layout)) - 2 * len(layout.numbers),
            -len(layout.arms),
        )

    headed = [layout for each in arrangements for layout in _headed_layouts(each, measure)]
    complete = [layout for layout in headed if not missing(layout) and not unused_choices(layout)]
    if not any(choice.role in ("events", "mean", "estimate") for choice in choices.of_arms):
        read = {column for layout in complete for column in layout.numbers}
        offered = (layout for each in arrangements for layout in _unheaded_layouts(each, read))
        complete += [layout for layout in offered if not missing(layout) and not unused_choices(layout)]
    likeliest = min(headed, key=unlikeliness)
    if not complete or (missing(likeliest) and likeliest.leads and not complete[0].headed):
        raise missing_roles(missing(likeliest), columns)
    complete.sort(key=lambda layout: (not layout.headed, bool(layout.leads[0].tag), FORMS.index(layout.form)))
    return replace(headers, layouts=complete)


def missing_roles(missing: Sequence[tuple[Role, str]], columns: Sequence[Column]) -> InputError:
    if not missing:
        return InputError(f"The roles given with --column do not belong to one kind of data. {headers_are(columns)}")
    what = [MEANINGS[role] + (f" of arm {suffix.lstrip('.')}" if suffix else "") for role, suffix in missing]
    options = " ".join(option("--column", f"{role}{suffix}=HEADER") for role, suffix in missing[:_ROLES_SHOWN])
    roles = {role for role, _ in missing}
    hint = ""
    if "total" in roles and "mean" not in roles:
        hint = " Person-time is no total: its role is person_time."
    if roles & {"sd", "se"}:
        hint = " Where a cell holds two numbers, as in 12.3 (4.1), give its header to both roles."
    return InputError(
        f"No header says which column holds {join(what, _ROLES_SHOWN, 'or')}. {headers_are(columns)} "
        f"Say which with {options}, or add what is missing.{hint}"
    )


def _headed_layouts(arrangement: Arrangement, measure: Measure | None) -> Iterator[Layout]:
    """Complete or not, and at least one of each form."""
    arms = arrangement.arms
    for form in (BINARY, RATES, MEANS):
        leads = _leads(arms, form.lead) or (_leads(arms, "median") if form is MEANS else [])
        for lead in leads or [{}]:
            layout = _of_arms(form, arrangement, lead, alone=len(leads) == 1)
            yield _with_time_as_exposure(layout, arrangement, measure) if form is RATES else layout
    yield from _without_twins(list(_contrast_layouts(arrangement)))


def _leads(arms: dict[str, list[Field]], role: Role) -> list[Lead]:
    """One for each outcome. Its arms' headers must be alike only if some arm has several to choose from."""
    by_tag: dict[str, Lead] = defaultdict(lambda: defaultdict(list))
    for arm, fields in arms.items():
        for field in having(role, fields):
            if field.chosen or not names_a_trait(field.tag):
                by_tag["" if field.chosen else letters(field.tag)][arm].append(field)
    leads: list[Lead] = []
    for lead in by_tag.values():
        if all(len({letters(field.stem) for field in fields}) == 1 for fields in lead.values()):
            leads.append(dict(lead))
            continue
        for stem in dict.fromkeys(letters(field.stem) for fields in lead.values() for field in fields):
            leads.append({arm: [f for f in fields if letters(f.stem) == stem] for arm, fields in lead.items()})
    return leads


def _of_arms(form: Form, arrangement: Arrangement, lead: Lead, alone: bool) -> Layout:
    first = next((field for fields in lead.values() for field in fields), None)
    arms = []
    for arm, fields in arrangement.arms.items():
        found: dict[Role, list[Field]] = {"treatment": treatments_in(fields, letters(first.tag) if first else "")}
        found["median" if first and first.roles == ("median",) else form.lead] = lead.get(arm, [])
        found = _companions(form, fields, first, alone) | found
        suffix = arm if arm.isdigit() or not arm else f".{arm}"
        present = {role: fields for role, fields in found.items() if fields}
        arms.append(ArmColumns(suffix, present, arrangement.treatments.get(arm, "")))
    return Layout(form, arms)


def _companions(form: Form, fields: list[Field], lead: Field | None, alone: bool) -> dict[Role, list[Field]]:
    """Those that carry the lead's name, or else those that carry none. An SD serves only one mean."""
    names = {letters(lead.tag), letters(lead.stem)} - {""} if lead else set()

    def find(role: Role) -> list[Field]:
        fitting = having(role, fields)
        own = [field for field in fitting if field.chosen or letters(field.tag) in names]
        may_share = alone or not lead or not lead.tag or role in _SHARED_BY_OUTCOMES
        return own or [field for field in fitting if may_share and not field.tag]

    found = {role: find(role) for role in form.companions}
    if form is CONTRASTS and not any(field.chosen for field in found["se"]):
        found["se"] = find("estimate_se") or found["se"]
    return {role: fields for role, fields in found.items() if fields}


def _with_time_as_exposure(layout: Layout, arrangement: Arrangement, measure: Measure | None) -> Layout:
    """A plain `time` may be the length of follow-up. It is person-time as meta's `time.e` and netmeta's `years1`."""
    arms = []
    for arm, fields in zip(layout.arms, arrangement.arms.values(), strict=True):
        times = [field for field in fields if letters(field.stem) in ("time", "years")]
        signs = [layout.wide, measure == "irr", not having("total", fields)]
        arms.append(replace(arm, fields={"person_time": times} | arm.fields) if times and sum(signs) > 1 else arm)
    return replace(layout, arms=arms)


def _contrast_layouts(arrangement: Arrangement) -> Iterator[Layout]:
    """An estimate for the row's two treatments, or one for each arm but the baseline."""
    if pair := _pair(arrangement):
        treated, baseline = pair
        leads = _estimates({"": arrangement.row})
        for lead in leads or [{"": []}]:
            found = _companions(CONTRASTS, arrangement.row, next(iter(lead[""]), None), len(leads) == 1)
            found.pop("total", None)  # the whole trial's
            found = _with_own_interval(found | ({"estimate": lead[""]} if lead[""] else {}))
            yield Layout(CONTRASTS, [replace(treated, fields=treated.fields | found), baseline])
        if "" in arrangement.arms:
            return
    leads = _estimates(arrangement.arms)
    for lead in leads:
        layout = _of_arms(CONTRASTS, arrangement, lead, len(leads) == 1)
        first, *others = layout.arms
        if not others:
            yield layout
        elif "estimate" not in first.fields:  # as in WinBUGS, where V is the first arm's variance
            variance = having("variance", arrangement.row)
            own = first.fields | ({"variance": variance} if variance else {})
            yield Layout(CONTRASTS, [replace(first, fields=own, is_baseline=True), *others])


def _estimates(arms: dict[str, list[Field]]) -> list[Lead]:
    """In WinBUGS and multinma, `y` is an arm's mean or its difference from the baseline."""
    named_y = {
        arm: [replace(field, roles=("estimate",)) for field in fields if field.stem == "y" and not field.chosen]
        for arm, fields in arms.items()
    }
    return _leads(arms, "estimate") or _leads(named_y, "estimate")


def _pair(arrangement: Arrangement) -> tuple[ArmColumns, ArmColumns] | None:
    """The two sides of a row that is one comparison, with their sizes if it has them."""
    sides = sorted(arrangement.arms, key=lambda arm: arm != arrangement.treated)
    comparators = having("comparator", arrangement.row)
    if len(sides) > 2 or (len(sides) < 2 and not comparators):
        return None
    if comparators and len(sides) == 2 and not (arrangement.treated or sides == ["1", "2"]):
        return None

    def side(arm: str, names: list[Field], role: str) -> ArmColumns:
        fields = arrangement.arms[arm] if len(sides) == 2 else []
        found: dict[Role, list[Field]] = {
            "treatment": names if comparators else treatments_in(fields),
            "total": [field for field in having("total", fields) if not field.tag],
        }
        suffix = "" if comparators else arm if arm.isdigit() else f".{arm}"
        present = {role: fields for role, fields in found.items() if fields}
        return ArmColumns(suffix, present, is_baseline=role == "comparator", name_role=role)

    return side(sides[0], treatments_in(arrangement.row), "treatment"), side(sides[-1], comparators, "comparator")


def _with_own_interval(found: dict[Role, list[Field]]) -> dict[Role, list[Field]]:
    """An estimate with no column for its error may have its interval in the same cell."""
    return found | {"interval": found["estimate"]} if set(found) == {"estimate"} else found


def _without_twins(layouts: list[Layout]) -> list[Layout]:
    """Of `HR` and `lnHR`, an interval belongs to the ratio, and a standard error to its logarithm."""

    def suits_its_error(layout: Layout) -> bool:
        has_interval = any(arm.fields.keys() & {"lower", "interval"} for arm in layout.arms)
        return has_interval == (layout.measure_named in WRITTEN_AS_RATIOS)

    def kind(layout: Layout) -> object:
        measure = layout.measure_named
        return measure and (SCALES[measure], letters(layout.leads[0].tag))

    suited = {kind(layout) for layout in layouts if suits_its_error(layout)} - {None}
    return [layout for layout in layouts if suits_its_error(layout) or kind(layout) not in suited]


def _unheaded_layouts(arrangement: Arrangement, read: set[Column]) -> Iterator[Layout]:
    """With each column that could count events as the lead. Its values will tell whether it does."""

    def could_count(field: Field) -> bool:
        is_size = not field.tag and set(field.roles) & set(_SHARED_BY_OUTCOMES)
        ruled_out = is_size or field.chosen or field.column in read or _NEVER_EVENTS & set(field.roles)
        return not ruled_out and may_count_events(field.stem)

    by_stem: dict[str, Lead] = defaultdict(lambda: defaultdict(list))
    for arm, fields in arrangement.arms.items():
        for field in filter(could_count, fields):
            by_stem[letters(field.stem)][arm].append(replace(field, roles=("events",), tag=""))
    for lead in by_stem.values():
        for form in (BINARY, RATES):
            yield replace(_of_arms(form, arrangement, lead, alone=False), headed=False)
