"""From a row of headers to its layouts: one for each outcome that it may hold."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from nmareport.outcomes.scales import SCALES, WRITTEN_AS_RATIOS, Measure
from nmareport.reading.headers.arrangements import Arrangement, arrangements_of, treatments_in
from nmareport.reading.headers.columns import Choices, Column, Missing, missing_roles
from nmareport.reading.headers.fields import Field, having
from nmareport.reading.headers.layout import (
    BINARY,
    CONTRASTS,
    FORMS,
    MEANS,
    RATES,
    ArmColumns,
    FieldsByRole,
    Form,
    Layout,
)
from nmareport.reading.headers.vocabulary import NUMBER_ROLES, Role, letters, may_count_events, names_a_trait

_SPREADS: tuple[Role, ...] = ("sd", "se")
_SIZES = {"total", "person_time"}  # one such column can serve several outcomes

Lead = dict[str, list[Field]]  # by arm, the columns of one outcome's events, means or estimates


@dataclass(frozen=True)
class Headers:
    columns: list[Column]
    choices: Choices
    layouts: list[Layout]  # those that are complete, the likeliest first
    row: list[Field]  # the columns that belong to no arm, such as the study
    missing: list[Missing]  # what to ask for, if no layout turns out to have data
    comment: Column | None = None  # of WinBUGS, which names the study there

    def with_role(self, *roles: Role) -> list[Column]:
        return [field.column for role in roles for field in having(role, self.row)]

    @property
    def year(self) -> list[Column]:
        """The first such column, if there is one."""
        return self.with_role("year")[:1]

    @property
    def studies(self) -> list[Column]:
        return self.choices.study or self.with_role("study", "id", "author")


def read_headers(columns: list[Column], choices: Choices, measure: Measure | None) -> Headers:
    """Refuses headers that leave every layout incomplete, naming what the likeliest lacks."""
    free = [column for column in columns if column not in (*choices.study, *(choices.outcome or ()))]
    arrangements = arrangements_of(free, choices.of_arms)
    headers = Headers(columns, choices, [], arrangements[0].row, [])
    chosen = {choice.column for choice in choices.of_arms}

    def missing(layout: Layout) -> list[Missing]:
        return layout.missing if headers.studies or layout.wide else [("study", ""), *layout.missing]

    def is_complete(layout: Layout) -> bool:
        return not missing(layout) and chosen.issubset(layout.columns)

    def unlikeliness(layout: Layout) -> tuple[int, bool, int, int]:
        unused_choices = len(chosen.difference(layout.columns))
        fits_measure = not measure or measure in layout.form.outcome.measures
        gaps = len(missing(layout)) - 2 * len(layout.numbers)
        return unused_choices, not fits_measure, gaps, -len(layout.arms)

    headed = [layout for each in arrangements for layout in _headed_layouts(each, measure)]
    complete = list(filter(is_complete, headed))
    complete.sort(key=lambda layout: (bool(layout.leads[0].tag), FORMS.index(layout.form)))
    if not any(choice.role == form.lead for choice in choices.of_arms for form in FORMS):
        read = {column for layout in complete for column in layout.numbers}
        complete += filter(is_complete, (layout for each in arrangements for layout in _unheaded_layouts(each, read)))
    lacking = missing(min(headed, key=unlikeliness))
    if not complete:
        raise missing_roles(lacking, columns)
    return replace(headers, layouts=complete, missing=lacking)


def _headed_layouts(arrangement: Arrangement, measure: Measure | None) -> Iterator[Layout]:
    """Complete or not, and at least one of each form that has arms."""
    arms = arrangement.arms
    events = _leads(arms, "events")
    yield from _of_arms(BINARY, arrangement, events)
    yield from (_with_time_as_exposure(rates, arrangement, measure) for rates in _of_arms(RATES, arrangement, events))
    yield from _of_arms(MEANS, arrangement, _leads(arms, "mean") or _leads(arms, "median"))
    yield from _without_twins([*_of_pairs(arrangement), *_against_baseline(arrangement)])


def _unheaded_layouts(arrangement: Arrangement, read: set[Column]) -> Iterator[Layout]:
    """With each column that could count events as the lead. Its values will tell whether it does."""

    def could_count(field: Field) -> bool:
        is_size = not field.tag and _SIZES.intersection(field.roles)
        is_name = set(field.roles) - {*NUMBER_ROLES, "outcome"}  # BUGSnet has its counts under `outcome`
        is_taken = field.chosen or field.column in read or names_a_trait(field.tag)
        return not (is_size or is_name or is_taken) and may_count_events(field.stem)

    leads: dict[str, Lead] = defaultdict(lambda: defaultdict(list))
    for arm, fields in arrangement.arms.items():
        for field in filter(could_count, fields):
            leads[letters(field.stem)][arm].append(replace(field, roles=("events",), tag=""))
    for form in (BINARY, RATES) if leads else ():
        yield from (replace(layout, headed=False) for layout in _of_arms(form, arrangement, list(leads.values())))


def _leads(arms: dict[str, list[Field]], role: Role) -> list[Lead]:
    """One for each outcome. Its arms' headers must be alike only if some arm has several to choose from."""
    by_tag: dict[str, Lead] = defaultdict(lambda: defaultdict(list))
    for arm, fields in arms.items():
        for field in having(role, fields):
            if field.chosen or not names_a_trait(field.tag):
                by_tag["" if field.chosen else letters(field.tag)][arm].append(field)
    leads = []
    for lead in by_tag.values():
        has_rivals = any(len({letters(field.stem) for field in fields}) > 1 for fields in lead.values())
        leads += _by_stem(lead) if has_rivals else [lead]
    return leads


def _by_stem(lead: Lead) -> list[Lead]:
    leads: dict[str, Lead] = defaultdict(lambda: defaultdict(list))
    for arm, fields in lead.items():
        for field in fields:
            leads[letters(field.stem)][arm].append(field)
    return list(leads.values())


def _of_arms(form: Form, arrangement: Arrangement, leads: list[Lead]) -> Iterator[Layout]:
    """A layout for each lead. With none, one that lacks it."""
    for lead in leads or [{}]:
        first = next((field for fields in lead.values() for field in fields), None)
        lead_role = "median" if first and first.roles == ("median",) else form.lead
        arms = []
        for arm, fields in arrangement.arms.items():
            found = _companions(form, fields, first, is_only_lead=len(leads) == 1)
            found["treatment"] = treatments_in(fields, letters(first.tag) if first else "")
            found[lead_role] = lead.get(arm, [])
            arms.append(ArmColumns(_suffix(arm), _present(found), arrangement.treatments.get(arm, "")))
        yield Layout(form, arms)


def _companions(form: Form, fields: list[Field], lead: Field | None, is_only_lead: bool) -> FieldsByRole:
    """Those that carry the lead's name, or else those that carry none. An SD serves only one mean."""
    names = {letters(lead.tag), letters(lead.stem)} - {""} if lead else set()

    def find(role: Role) -> list[Field]:
        fitting = having(role, fields)
        own = [field for field in fitting if field.chosen or letters(field.tag) in names]
        may_share = is_only_lead or not lead or not lead.tag or role in _SIZES
        return own or [field for field in fitting if may_share and not field.tag]

    found = {role: find(role) for role in form.companions}
    if form is CONTRASTS and not any(field.chosen for field in found["se"]):
        found["se"] = find("estimate_se") or found["se"]
    if form is MEANS:
        if not any(field.chosen for field in found["total"]):  # `n` beside `N` need not count events here
            found["total"] += [field for field in find("events") if field.stem == "n"]
        if picked := [role for role in _SPREADS if any(field.chosen for field in found[role])]:
            found |= {role: [] for role in _SPREADS if role not in picked}
    return _present(found)


def _present(found: FieldsByRole) -> FieldsByRole:
    return {role: fields for role, fields in found.items() if fields}


def _suffix(arm: str) -> str:
    return arm if arm.isdigit() or not arm else f".{arm}"


def _with_time_as_exposure(layout: Layout, arrangement: Arrangement, measure: Measure | None) -> Layout:
    """A plain `time` may be the length of follow-up. It is person-time as meta's `time.e` and netmeta's `years1`."""
    arms = []
    for arm, fields in zip(layout.arms, arrangement.arms.values(), strict=True):
        times = [field for field in fields if letters(field.stem) in ("time", "years")]
        signs = [layout.wide, measure == "irr", not having("total", fields)]
        arms.append(replace(arm, fields={"person_time": times, **arm.fields}) if times and sum(signs) > 1 else arm)
    return replace(layout, arms=arms)


def _estimates(arms: dict[str, list[Field]]) -> list[Lead]:
    """In WinBUGS and multinma, `y` is an arm's mean or its difference from the baseline."""
    named_y = {
        arm: [replace(field, roles=("estimate",)) for field in fields if field.stem == "y" and not field.chosen]
        for arm, fields in arms.items()
    }
    return _leads(arms, "estimate") or _leads(named_y, "estimate")


def _of_pairs(arrangement: Arrangement) -> Iterator[Layout]:
    """Where a row is one comparison: of a treatment with a comparator, or of its two arms."""
    arms = sorted(arrangement.arms, key=lambda arm: arm != arrangement.treated)
    if comparators := having("comparator", arrangement.row):
        if arms not in ([""], ["1", "2"]) and not arrangement.treated:
            return
        names, suffixes = [treatments_in(arrangement.row), comparators], ["", ""]
    elif len(arms) == 2:
        names, suffixes = [treatments_in(arrangement.arms[arm]) for arm in arms], list(map(_suffix, arms))
    else:
        return
    # With one arm in a row, a total is the whole trial's.
    sizes = [having("total", arrangement.arms[arm]) for arm in arms] if arms[1:] else [[], []]
    treated, baseline = (
        _present({"treatment": name, "total": [field for field in size if not field.tag]})
        for name, size in zip(names, sizes, strict=True)
    )
    leads = _estimates({"": arrangement.row})
    for estimates in [lead[""] for lead in leads] or [[]]:
        errors = _companions(CONTRASTS, arrangement.row, next(iter(estimates), None), len(leads) == 1)
        errors.pop("total", None)
        # An estimate with no column for its error may have its interval in the same cell.
        effect = _present({"estimate": estimates, **(errors or {"interval": estimates})})
        sides = [ArmColumns(suffixes[0], treated | effect), ArmColumns(suffixes[1], baseline, is_baseline=True)]
        yield Layout(CONTRASTS, sides, is_pair=True)


def _against_baseline(arrangement: Arrangement) -> Iterator[Layout]:
    """Where each arm but one has an estimate: in rows of their own, or side by side as in WinBUGS."""
    leads = _estimates(arrangement.arms)
    if not leads or ("" in arrangement.arms and having("comparator", arrangement.row)):
        return
    for layout in _of_arms(CONTRASTS, arrangement, leads):
        first, *others = layout.arms
        if not others:
            yield layout
        elif "estimate" not in first.fields:
            fields = first.fields | _present({"variance": having("variance", arrangement.row)})  # WinBUGS's V
            yield replace(layout, arms=[replace(first, fields=fields, is_baseline=True), *others])


def _without_twins(layouts: list[Layout]) -> list[Layout]:
    """Of `HR` and `lnHR`, an interval belongs to the ratio, and a standard error to its logarithm."""

    def suits_its_error(layout: Layout) -> bool:
        has_interval = any(arm.columns("lower", "interval") for arm in layout.arms)
        return has_interval == (layout.measure_named in WRITTEN_AS_RATIOS)

    def effect(layout: Layout) -> object:
        measure = layout.measure_named
        return measure and (SCALES[measure], letters(layout.leads[0].tag))

    suited = {effect(layout) for layout in layouts if suits_its_error(layout)} - {None}
    return [layout for layout in layouts if suits_its_error(layout) or effect(layout) not in suited]
