"""Completes an outcome's layout, and asks wherever a role has no sure column or several."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from nmareport.errors import InputError
from nmareport.outcomes.scales import WRITTEN_AS_RATIOS, Measure
from nmareport.reading.doubts.measures import alike, forms_of, measure_of, which_way_round
from nmareport.reading.layout import (
    BINARY,
    CONTRASTS,
    MEANS,
    MEDIANS,
    RATES,
    ROLES,
    ROOT_OF,
    ArmColumns,
    Layout,
    role_key,
)
from nmareport.reading.numbers import as_level, two_parts
from nmareport.reading.sheet import Answers, SheetColumn, giving
from nmareport.reading.survey import vocabulary
from nmareport.reading.survey.contents import mostly
from nmareport.reading.survey.fields import Field, errors_of
from nmareport.reading.survey.leads import Lead, Rank
from nmareport.reading.survey.proposal import Survey
from nmareport.reading.survey.vocabulary import ERROR_ROLES, is_background, is_percentage, letters
from nmareport.words import join, quoted

_CUSTOMARY_LEVELS = {90.0, 95.0, 99.0}  # without one of these, "Level" or "Confidence" is about something else
_LONGEST_UNIT = 30
_NEAR, _NEARER = 0.7, 0.85  # a second size of the same arms is this share of the first: mostly, and typically

Columns = dict[str, SheetColumn]  # by role


class LayoutMaker:
    def __init__(self, survey: Survey, lead: Lead, measure: Measure | None) -> None:
        self.survey, self.sheet, self.lead, self.asked = survey, survey.sheet, lead, measure
        self.arrangement, self.given, self.form = lead.arrangement, lead.arrangement.given, forms_of(lead)[0]
        if measure and lead.role == "events":
            self.form = RATES if alike(measure, RATES.outcome.measures) else BINARY
        self.fields = {f.column: f for own in (self.arrangement.row, *self.arrangement.arms.values()) for f in own}

    def layout(self) -> Layout:
        self._refuse_contradictions()
        self._ask_about_order()
        self._ask_about_hazard_ratios()
        measure = measure_of(self.survey, self.lead, self.form, self.asked)
        arms = list(self._pair(measure) if self.lead.is_pair else self._arms())
        for column, *roles in ((arm.numbers[a], a, b) for arm in arms for a, b in arm.sharing_a_cell):
            if self.fields[column].values.numbers and not self.fields[column].values.has_pairs:
                both = join(map(ROLES.__getitem__, roles))
                raise InputError(f"The column {quoted(column.label)} has one number in each cell, not both {both}.")
        spread = next((role for role, _ in reversed(self.given) if role in ("sd", "se")), "")
        ends = [c for arm in arms for role, c in arm.numbers.items() if role in ("lower", "interval", "estimate")]
        level = next(filter(None, (vocabulary.confidence_level(self.fields[c].meaning.core) for c in ends)), 95.0)
        headed = (f for f in self.arrangement.row if ends and vocabulary.CONFIDENCE_LEVEL.fullmatch(letters(f.stem)))
        levels = next((f.column for f in headed if _CUSTOMARY_LEVELS & set(map(as_level, f.values.distinct))), None)
        against = self.given.get(("against", "")) if self.lead.is_pair else None
        return Layout(self.form, measure, arms, self.lead.is_pair, spread, level, levels, against)

    def _refuse_contradictions(self) -> None:
        if self._holds_two_arms(self.lead.first):
            label = quoted(self.lead.first.column.label)
            raise InputError(f"Each cell of the column {label} holds two arms. Give each arm a column of its own.")
        for column in self.lead.columns if self.lead.role == "events" else ():
            unit = "".join(self.sheet.above[column.index :][:1])
            if is_percentage(column.header) or (len(unit) < _LONGEST_UNIT and is_percentage(unit)):
                text = f"By its header, the column {quoted(column.label)} holds percentages, and events are numbers"
                raise InputError(f"{text} of patients. Work out the numbers in a new column, or correct the header.")
        for (role, _), given in self.given.items():
            if role == "total" and given in self.fields and self.fields[given].role == "person_time":
                raise InputError(f"The column {quoted(given.label)} holds person-time, not a number of patients.")

    def _holds_two_arms(self, lead: Field) -> bool:
        """Under "Events (I/C)", or beside a size of 119/120, the cell 36/19 is not events out of a total."""
        sides = set(map(vocabulary.side_key, re.findall(r"\w+(?= ?/)|(?<=/)\w+", lead.column.header)))
        sizes = [f for f in self.fields.values() if f.role == "total" and f.meaning.tag == lead.meaning.tag]
        are_apart = (
            mostly(two_parts(cell)[1] not in two_parts(row[size.column]) for row, cell in lead.values.cells.items())
            for size in sizes
            if size.values.has_slashes
        )
        return lead.values.has_slashes and (sides >= {"1", "2"} or any(are_apart))

    def _ask_about_order(self) -> None:
        """Where only their order ties the numbers to the treatments, the user says whether it does."""
        if not self.lead.first.is_assumed:
            return
        keys, row, answers = list(self.lead.fields), next(iter(self.lead.first.values.cells)), {}
        for order in (self.lead.columns, self.lead.columns[::-1])[: 2 if len(keys) == 2 else 1]:
            columns = dict(zip(keys, order, strict=True))
            treatments = (self.arrangement.treatment(row, key) for key in keys)
            label = join(f"{row[c]} ({c.label}) on {name}" for c, name in zip(order, treatments, strict=True))
            settings = giving({role_key(self.lead.role, key): column for key, column in columns.items()})
            answers[f"{self.survey.studies.of[row]} has {label}"] = settings
        text = "The headers do not say which treatment each column of numbers belongs to. Which is right?"
        raise self.sheet.ask(text, answers, [row], self.lead.columns)

    def _ask_about_hazard_ratios(self) -> None:
        """A reported hazard ratio allows for censoring, and one from counts does not, so neither is a safe default."""
        effects, rows = self.lead.effects, self.lead.first.values.numbers.keys()
        are_both = effects and effects.measure in ("hr", "log-hr") and rows & effects.first.values.numbers.keys()
        if effects and are_both and self.asked in ("hr", "log-hr") and self.lead.rank != Rank.GIVEN:
            leads = {"The hazard ratios as reported": effects, "The counts": self.lead}
            answers = {label: giving(lead.roles) for label, lead in leads.items()}
            text = "Some trials give both counts and a hazard ratio. Which should be analysed?"
            raise self.sheet.ask(text, answers, (), [*effects.columns, *self.lead.columns])

    def _pair(self, measure: Measure) -> Iterator[ArmColumns]:
        # A header such as "HR (control vs drug)" may overrule those of the names.
        words = vocabulary.words_of(self.lead.first.meaning.tag)
        speaks_of_sides = any(word in vocabulary.AGAINST or (word[1:] and vocabulary.side_key(word)) for word in words)
        if self.arrangement.compared is None or (speaks_of_sides and ("comparator", "") not in self.given):
            raise which_way_round(self.survey, self.lead, measure)
        (treated, baseline), names = self.arrangement.compared, self.arrangement.names
        effect = {"estimate": self.lead.first.column, **self._errors("", self.lead.first)}
        yield ArmColumns(treated, names[treated], effect | self._plain_size(treated))
        yield ArmColumns(baseline, names[baseline], self._plain_size(baseline), is_baseline=True)

    def _arms(self) -> Iterator[ArmColumns]:
        names = dict(self.arrangement.names)
        if self.form is CONTRASTS and (first := next(iter(names))) not in self.lead.fields:  # as in WinBUGS
            own = [("variance", f.column) for f in self.arrangement.row if f.meaning.is_plain("variance")]
            yield ArmColumns(first, names.pop(first), dict(own) | self._plain_size(first), is_baseline=True)
        for arm, name in names.items():
            is_lacking = arm not in self.lead.fields and (self.lead.role, arm) not in self.given
            if is_lacking and (isinstance(name, str) or self.survey.contents[name].cells):
                raise self._ask_for_lead(arm, name if isinstance(name, str) else name.label)
        for arm, lead in ((arm, self.lead.fields[arm]) for arm in names if arm in self.lead.fields):
            errors = {} if self.lead.role == "events" else self._errors(arm, lead)
            has_only_sds = bool(errors.keys() & {"sd", "squared_sd"}) and "se" not in errors
            is_needed = self.form is not MEANS or has_only_sds or self.asked == "smd"
            size = self._plain_size(arm) if self.form is CONTRASTS else self._size(arm, lead, is_needed)
            yield ArmColumns(arm, names[arm], {self.form.lead: lead.column, **errors, **size})

    def _given(self, role: str, arm: str) -> Columns | None:
        """Return what the user has said of a role, if anything. For one arm, it stands for that header in all."""
        in_arms = (column for (other, key), column in self.given.items() if other == role and key and column)
        stems = {self.fields[column].stem for column in in_arms if column in self.fields}
        found = [self.given[role, arm]] if (role, arm) in self.given else []
        found += [each.column for each in self.lead.beside(arm) if arm and each.stem in stems]
        return None if not found else {role: found[0]} if found[0] else {}

    def _unused(self, arm: str) -> list[Field]:
        """Return the columns of numbers that an arm could still be given, those nearest after its lead first."""
        taken, own = {*self.lead.columns, *self.given.values(), *self.survey.contents.aside}, self.lead.beside(arm)
        start = self.lead.fields.get(arm, self.lead.first).column.index
        fields = {each.column: each for each in (*self.arrangement.row, *own) if each.column not in taken}.values()
        fields_of_numbers = (each for each in fields if each.values.is_numeric or each.values.has_intervals)
        return sorted(fields_of_numbers, key=lambda f: (f not in own, is_background(f.stem), f.column.index < start))

    def _answer(self, arm: str, words: str = "", /, **fields: Field) -> Answers:
        columns = {role_key(role, arm): each.column for role, each in fields.items()}
        sample = self.survey.sample(self.lead, next(iter(columns.values())), self.survey.rows, arm)
        return {f"{join(column.label for column in columns.values())}{words}: {sample}": giving(columns)}

    def _which(self, what: str, answers: Iterable[Answers], fields: Iterable[Field], cause: str = "") -> InputError:
        if merged := {label: settings for each in answers for label, settings in each.items()}:
            text = f"{cause}Which column holds {what}? If none does, add one to the file."
            return self.sheet.ask(text, merged, columns=(each.column for each in fields))
        return InputError(f"{cause}No column holds {what}. {self.sheet.headers_are()}")

    def _ask_for_lead(self, arm: str, name: str) -> InputError:
        role, fields = self.lead.role, self._unused(arm)
        answers = [self._answer(arm, **{role: each}) for each in fields]
        if len(self.lead.fields) > 1:
            answers.append({"None: that arm has no such data": giving({role_key(role, arm): []})})
        known = giving(self.lead.roles)["column"]
        answers = [{label: {"column": known | own["column"]}} for each in answers for label, own in each.items()]
        return self._which(f"{ROLES[role]} of the arm under {quoted(name)}", answers, fields)

    def _errors(self, arm: str, lead: Field) -> Columns:
        """Find the SD, the SE or the interval of a mean or an estimate. Rows may differ in which they give."""
        found: Columns = {}
        centres = [each for each in (lead, self.lead.twin) if each and each in self.lead.beside(arm)]
        for role in ERROR_ROLES[:-1] if self.form is MEANS else ERROR_ROLES[1:]:
            own = [each for centre in centres for each in errors_of(centre, self.lead.beside(arm), role)]
            own = [each for each in own if each.column not in self.given.values()]
            if self.form is MEANS and role not in ("sd", "se"):  # beside a mean, "Low" and "High" may be its range
                own = [each for each in own if re.search(r"(?i)c[il]|conf|9\d", each.meaning.core)]
            if self.lead.twin and role == "se" and self.lead.measure in WRITTEN_AS_RATIOS:  # it has its interval
                own = []
            if (given := self._given(role, arm)) is not None:
                found |= given
            elif role == lead.meaning.second and lead.values.has_pairs:
                found[role] = lead.column
            elif (own := _distinct(own))[1:]:
                what = f"{ROLES[role]} that goes with {quoted(lead.column.label)}"
                raise self._which(what, (self._answer(arm, **{role: each}) for each in own), own)
            elif own:
                found[role] = own[0].column
        for role in ROOT_OF if self.form is MEANS else ():  # a header does not say what a mean's variance is of
            found |= self._given(role, arm) or {}
        has_own_interval = self.form is CONTRASTS and lead.values.has_intervals
        if has_own_interval or found.keys() - {"lower", "upper"} or len(found) > 1:
            return found
        raise self._ask_for_errors(arm, lead)

    def _ask_for_errors(self, arm: str, lead: Field) -> InputError:
        kinds = {role: f", as {ROLES[role]}" for role in ("sd", "se")[self.form is CONTRASTS :]}
        as_interval = ", as the 95% interval"
        unused = [each for each in self._unused(arm) if not each.meaning.is_plain("total", "year")]
        answers = []
        for role, words in ({"interval": as_interval} if lead.values.has_intervals else kinds).items():
            both = {role_key(r, key): f.column for key, f in self.lead.fields.items() for r in (self.lead.role, role)}
            answers += [{f"The rest of each cell{words}: {lead.values.sample}": giving(both)}] * lead.values.has_pairs
        answers += [self._answer(arm, as_interval, interval=each) for each in unused if each.values.has_intervals]
        ends = ((a, b) for a, b in pairwise(unused) if lead.values.is_between(a.values, b.values))
        answers += [self._answer(arm, as_interval, lower=lower, upper=upper) for lower, upper in ends]
        for each in (each for each in unused if each.values.is_positive):
            may_be_a_square = each.role == "variance" or letters(each.stem).startswith("var")
            squares = [square for square, root in ROOT_OF.items() if root in kinds and may_be_a_square]
            is_a_square = each.meaning.is_plain("variance") and len(each.stem) > 2
            for role in squares if is_a_square else [*squares, *kinds]:
                answers.append(self._answer(arm, f", as {ROLES[role]}", **{role: each}))
        what = f"{'the SD, ' * ('sd' in kinds)}the standard error or the interval of {quoted(lead.column.label)}"
        return self._which(what, answers, [lead, *unused], f"{MEDIANS} " * lead.values.has_intervals)

    def _plain_size(self, arm: str) -> Columns:
        """Effects need no sizes, so they take only those that are sure."""
        sizes = _distinct(f for f in self.lead.beside(arm) if f.meaning.is_plain("total") and f.values.is_whole)
        is_sure = len(sizes) == 1 and not sizes[0].is_assumed and not self._parts_of(sizes[0], arm)
        if (given := self._given("total", arm)) is not None:
            return given
        return {"total": sizes[0].column} if is_sure else {}

    def _size(self, arm: str, lead: Field, is_needed: bool) -> Columns:
        role = "person_time" if self.form is RATES else "total"
        if (given := self._given("non_events", arm) or self._given(role, arm)) or (given is not None and not is_needed):
            return given
        if self.form is BINARY and lead.values.has_slashes:
            return {role: lead.column}
        own = [f for f in self.lead.beside(arm) if f is not lead and (f.values.is_numeric or not lead.values.cells)]
        hinted = [each for each in own if each.role == role or (role == "total" and each.stem == "n")]
        if role == "person_time" and (arm or not any(each.role == "total" for each in own)):
            hinted = hinted or [each for each in own if letters(each.stem) in ("time", "years")]
        tagged = [each for each in hinted if each.is_tagged_like(lead)]
        best = _distinct(tagged or [each for each in hinted if not each.meaning.tag])
        if not hinted and self.form is BINARY and (rest := [f for f in own if f.meaning.is_plain("non_events")]):
            return {"non_events": rest[0].column}
        parts = self._parts_of(best[0], arm) if best else []
        rivals = [f for f in own if best and not tagged and f not in best and self._is_a_second_size(f, best[0])]
        has_no_total = not best or (self.lead.rank > Rank.HINTED and _exceeds(lead, best[0]))
        may_be_rates = self.form is BINARY and not self.asked and has_no_total
        if len(best) == 1 and not (parts or rivals or best[0].is_assumed or may_be_rates):
            return {role: best[0].column}
        if not is_needed and not hinted:
            return {}
        unused = [f for f in self._unused(arm) if f.values.is_positive and not f.meaning.is_plain(*ERROR_ROLES)]
        others = [f for f in unused if (f.values.is_whole if role == "total" else not f.meaning.is_plain("total"))]
        others.sort(key=lambda each: (each.role != role, _exceeds(lead, each)))
        others = [] if parts or rivals or best[1:] else others
        fields = [each for each in (*parts, *best, *rivals, *others) if each is not lead]
        answers = [self._answer(arm, **{role: each}) for each in fields]
        if self.form is BINARY and not hinted:
            answers += [self._answer(arm, ", as those without the event", non_events=each) for each in fields]
        times = (f for f in unused if may_be_rates and f.role in ("", "time"))
        answers += [self._answer(arm, ", as person-time", person_time=each) for each in times]
        if not is_needed:
            answers.append({"None": giving({role_key(role, arm): []})})
        cause = f"{quoted(best[0].column.label)} seems to be the whole trial’s. " if parts else ""
        raise self._which(f"{ROLES[role]} in each arm, for {quoted(lead.column.label)}", answers, fields, cause)

    def _is_a_second_size(self, other: Field, size: Field) -> bool:
        """Whether a column could count the same arms' patients at another stage, as those analysed do."""
        likely = [(e, f) for e in self.survey.leads if e.rank <= Rank.POSSIBLE for f in e.fields.values()]
        is_anothers = any(other.is_tagged_like(f) or (other is f and lead.rank <= Rank.HINTED) for lead, f in likely)
        ratios = [number / whole for number, whole in other.values.beside(size.values) if whole]
        is_free = other.role in ("", "total") and other.values.is_whole and not is_background(other.stem)
        if size.role != "total" or is_anothers or not is_free or set(ratios) <= {1.0}:
            return False
        is_an_arms = self.arrangement.is_wide or any(other.values.varies_within(self.survey.trials))
        is_near = mostly(_NEAR <= ratio <= 1 / _NEAR for ratio in ratios)
        is_larger = len(size.stem) == 1 and min(ratios) > 1  # then the one letter may mean something else
        is_nearer = is_near and median(ratios) >= _NEARER
        return (is_near and other.role == "total") or (is_an_arms and (is_larger or is_nearer))

    def _parts_of(self, size: Field, arm: str) -> list[Field]:
        """Return the columns that add up to `size` over each trial's rows, if that is the same on all of them."""
        trials = [(rows, n) for rows in self.survey.trials if rows[1:] and (n := size.values.numbers.get(rows[0]))]
        if arm or mostly(size.values.varies_within(self.survey.trials), 0.2):
            return []

        def adds_up(other: Field) -> bool:
            shares = (sum(other.values.numbers.get(row, 0) for row in rows) / whole for rows, whole in trials)
            return other.values.is_whole and mostly((_NEAR <= share <= 1.05 for share in shares), 0.6)

        others = (f for f in self.lead.beside(arm) if f.role in ("", "total") or f.stem == "n")
        others = (each for each in others if each is not self.lead.first or each.stem == "n")
        return sorted(filter(adds_up, others), key=lambda each: is_background(each.stem))


def _exceeds(events: Field, size: Field) -> bool:
    return mostly((number > whole for number, whole in events.values.beside(size.values)), 0.25)


def _distinct(fields: Iterable[Field]) -> list[Field]:
    """Columns that have the same cells are one."""
    return list({tuple(each.values.cells.items()): each for each in reversed(list(fields))}.values())[::-1]
