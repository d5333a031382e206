"""Asks about numbers that may not be what they seem, and about rows that would be left out although they have some."""

import math
import re
from collections.abc import Collection, Iterable
from statistics import median

from nmareport.errors import InputError
from nmareport.outcomes.scales import WRITTEN_AS_RATIOS, Measure
from nmareport.reading.doubts.measures import MEANINGS, alike
from nmareport.reading.layout import CONTRASTS, COUNTS, MEANS, MEDIANS, ROLES, role_key
from nmareport.reading.numbers import FRACTIONS, decimal_in, has_digit, number_in
from nmareport.reading.sheet import Answers, SheetColumn, giving
from nmareport.reading.strict.effects import lean_of
from nmareport.reading.strict.entries import ArmEntry, Reading, by_row, by_study, confirming, excluding
from nmareport.reading.survey.leads import Lead, Rank
from nmareport.reading.survey.proposal import Survey
from nmareport.reading.survey.vocabulary import ERROR_ROLES, LOGARITHM_OF, NUMBER_ROLES, is_background, meaning_of
from nmareport.words import LISTED, quoted, quoted_list

CODE = re.compile(r"(-9|-?9{2,}|-?8{3,}|-?7{3,}|-88|-77)(?:[.,]0+)?|-?9{2,}[.,]9+")
_DIFFERENCES: tuple[Measure, ...] = ("md", "smd")
_FAR = 3  # times the spread of the column's other numbers
_FEWEST_TO_JUDGE = 3  # estimates; one or two logarithms may well be near 1
_VISIBLE_LEAN = 0.1  # in standard errors


def ask_about_codes(reading: Reading, entries: list[ArmEntry]) -> None:
    """Data are often entered with 999 or -99 for a missing number. A real 999 is not out of line with its column."""
    cells = ((entry, role, text) for entry in entries for role, text in entry.cells.items())
    for entry, role, code in (cell for cell in cells if CODE.fullmatch(cell[2]) or _is_a_word(*cell[1:])):
        if _is_a_word(role, code):
            text = f"In {reading.place([entry])}, {quoted(entry.study)} has {quoted(code)} for {ROLES[role]}."
            answers = {f"{quoted(code)} says that the number is missing": {"missing": [code]}}
            raise reading.ask(f"{text} If it stands for a number, write that in the file.", answers, [entry])
        if not reading.is_confirmed("number", code) and _is_out_of_line(entry, role, entries):
            answers = {f"Yes: {code} is missing wherever it stands": {"missing": [code]}}
            answers["No, it is a real number"] = confirming("number", [code])
            text = f"In {reading.place([entry])}, {quoted(entry.study)} has {code} for {ROLES[role]}."
            raise reading.ask(f"{text} Is that a code for a missing number?", answers, [entry])


def _is_a_word(role: str, text: str) -> bool:
    """A baseline arm's estimate may be "ref", and a stray header such as "Total" is no code for a gap."""
    is_a_header = len(text) > 1 and meaning_of(text).is_plain(*NUMBER_ROLES)
    return text[0].isalpha() and not (has_digit(text) or is_a_header or role == "estimate")


def _is_out_of_line(entry: ArmEntry, role: str, entries: list[ArmEntry]) -> bool:
    number = number_in(entry.cells[role]) or 0
    if role in (*COUNTS, "person_time"):
        room = (number_in(entry.cells.get("total", "")) or math.inf) - number if role == "events" else math.inf
        if number < 100 or room <= 0:
            return number < 0 or room < 0 or (number > 100 and room == 0)
        # Trials differ in size, but a trial's arms seldom do.
        beside = (other.cells.get(role, "") for other in entries if other.study == entry.study)
        return is_far_from(number, beside) and not _is_usual_imbalance(entry, role, entries)
    return is_far_from(number, (other.cells.get(role, "") for other in entries))


def _is_usual_imbalance(entry: ArmEntry, role: str, entries: list[ArmEntry]) -> bool:
    """Whether some other trial's arms are about as large as those of this one, and about as unequal."""
    counts = {name: [number_in(e.cells.get(role, "")) or 0 for e in own] for name, own in by_study(entries).items()}
    own = [count for count in counts.pop(entry.study) if count]
    others = ([count for count in each if count] for each in counts.values() if any(each))
    real = [each for each in others if not any(CODE.fullmatch(f"{count:g}") for count in each)]
    is_as_large = any(2 * max(each) >= max(own) for each in real)
    return is_as_large and len(set(own)) > 1 and any(2 * max(each) / min(each) >= max(own) / min(own) for each in real)


def is_far_from(code: float, cells: Iterable[str]) -> bool:
    others = [value for cell in cells if not CODE.fullmatch(cell) and (value := number_in(cell)) is not None]
    spread = max(max(others) - min(others), abs(median(others)) / 2) if others else 0
    return all(abs(code - value) > _FAR * spread for value in others)


def with_whole_counts(reading: Reading, entries: list[ArmEntry]) -> list[ArmEntry]:
    """Counts that were imputed or adjusted for clustering are rounded, if the user agrees."""
    fractions = [{role: value for role in COUNTS if (value := _fraction(entry, role))} for entry in entries]
    if not (own := [entry for entry, found in zip(entries, fractions, strict=True) if found]):
        return entries
    values = [value for found in fractions for value in found.values()]
    text = f"The counts in {reading.place(own)} are not whole"
    if 0.5 in values and all(value % 1 == 0.5 for value in values):  # zero cells were corrected
        raise InputError(f"{text} numbers. {FRACTIONS}")
    if not reading.settings.round_counts:
        label = f"They were imputed or adjusted for clustering: round them, as {values[0]:g} to {int(values[0] + 0.5)}"
        raise reading.ask(f"{text} numbers. {FRACTIONS}", {label: {"round_counts": True}}, own)
    reading.note("assumed", f"As asked, counts were rounded to whole numbers in {quoted_list(by_study(own), LISTED)}.")
    rounded = ({role: str(int(value + 0.5)) for role, value in found.items()} for found in fractions)
    return [entry._replace(cells=entry.cells | whole) for entry, whole in zip(entries, rounded, strict=True)]


def _fraction(entry: ArmEntry, role: str) -> float | None:
    """1.234 may be a thousand and more, unless that would be more events than patients."""
    text, total = entry.cells.get(role, "0"), entry.cells.get("total", "")
    if text.isdigit() or "%" in text or not (number := decimal_in(text)) or number.value < 0 or not number.value % 1:
        return None
    is_too_many = role == "events" and total.isdigit() and number.value * 1000 > int(total)
    return None if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and not is_too_many else number.value


def ask_about_scale(reading: Reading, lead: Lead, entries: list[ArmEntry]) -> None:
    """Ratios that are taken for logarithms turn benefits into harms."""
    measure, label = reading.layout.measure, lead.first.column.label
    are_ratios, roles = measure in WRITTEN_AS_RATIOS, ("estimate", "lower", "upper")
    written = [[number for role in roles if (number := decimal_in(e.cells.get(role, "")))] for e in entries]
    estimates = [number.value for e in entries if (number := decimal_in(e.cells.get("estimate", "")))]
    intervals = [own for own in written if len(own) == 3 and own[1].value < own[2].value]
    if min([*estimates, *(own[1].value for own in intervals)], default=0) <= 0 or reading.is_confirmed("scale", label):
        return  # they cannot be ratios, and strict reading says so if they are meant to be
    if intervals:
        now, otherwise = (max(lean_of(own, way) for own in intervals) for way in (are_ratios, not are_ratios))
        is_odd = now > _VISIBLE_LEAN >= otherwise
    else:  # logarithms spread on both sides of 0, or at least come near it, and ratios gather round 1
        is_odd = (
            measure in LOGARITHM_OF.values() and not (lead.twin or lead.measure) and len(estimates) >= _FEWEST_TO_JUDGE
        )
        is_odd = is_odd and min(estimates) > 0.15 and median(estimates) > 0.4
    if is_odd:
        others = [LOGARITHM_OF[measure], *_DIFFERENCES] if are_ratios else alike(measure, WRITTEN_AS_RATIOS)
        named = giving(lead.roles) if lead.measure else {}
        answers = {MEANINGS[each]: {"measure": each, **named} for each in others or WRITTEN_AS_RATIOS}
        seem = "differences or logarithms" if are_ratios else "ratios as a paper prints them, where 1 is no effect"
        answers[MEANINGS[measure]] = confirming("scale", [label])
        text = f"The effects under {quoted(label)} ({lead.first.values.sample}) look like {seem}. What are they?"
        raise reading.sheet.ask(text, answers, columns=lead.columns)


def ask_about_unread(reading: Reading, survey: Survey, entries: list[ArmEntry], read: Collection[SheetColumn]) -> None:
    """A row that lacks the outcome may give it in another way, in a column that the other rows leave empty."""
    form, rows = reading.layout.form, by_row(entries)
    lacking = [entry for entry in entries if not (form.is_complete(entry.cells) or entry.is_baseline)]
    lacking = [entry for entry in lacking if not reading.is_confirmed("left-out", entry.study)]
    if form is CONTRASTS and not reading.layout.is_wide:  # one arm of each trial rightly has no estimate
        lacking = [entry for entry in lacking if "estimate" in entry.cells]
    complete = rows.keys() - by_row(lacking).keys()
    others = [lead for lead in survey.leads if lead.rank <= Rank.HINTED and lead.role != "estimate"]
    taken = {*read, *survey.contents.aside, *(column for lead in others for column in lead.columns)}
    columns = (column for column in reading.sheet.columns if lacking and column.header and column not in taken)
    for column in (column for column in columns if not is_background(column.header)):
        role, filled = meaning_of(column.header).role, survey.contents[column].numbers.keys()
        own, overlap = [entry for entry in lacking if entry.record in filled], len(filled & complete)
        has_lead = any(form.lead in entry.cells for entry in own)
        is_instead = has_lead or role in ("median", "estimate") or not (overlap or role in ERROR_ROLES)
        if own and is_instead and overlap <= len(complete) / 4:
            raise _ask_about_column(reading, column, own, role)


def _ask_about_column(reading: Reading, column: SheetColumn, entries: list[ArmEntry], role: str) -> InputError:
    layout, first, lead = reading.layout, entries[0], reading.layout.form.lead
    shown, answers = f"{first.study}, {first.treatment}, {first.record[column]}", {}
    if lead in first.cells and lead != "events":
        for kind in (kind for kind in ("sd", "se")[layout.form is CONTRASTS :] if not layout.having(kind)):
            key = role_key(kind, "" if layout.is_pair else first.arm)
            answers[f"They are {ROLES[kind]}: {shown}"] = giving({key: column})
    elif lead != "estimate" and role != "median":
        leads = {role_key(lead, arm.key): arm.numbers[lead] for arm in layout.arms}
        answers[f"They are effects on this outcome: {shown}"] = giving(leads | {"estimate": column})
    answers["They cannot be used: leave these arms out"] = confirming("left-out", by_study(entries))
    text = f"Arms of {quoted_list(by_study(entries))} lack {layout.form.description}, but have numbers under "
    text += f"{quoted(column.label)}." + f" {MEDIANS}" * (role == "median")
    return reading.sheet.ask(f"{text} What are those numbers?", answers, by_row(entries), [column])


def agrees_to_other_means(reading: Reading, other: Lead, entries: list[ArmEntry]) -> bool:
    """A mean difference may mix changes and final values, and an SMD may not (Cochrane Handbook, section 10.5.2)."""
    label, may_mix = other.first.column.label, reading.layout.measure == "md"
    studies, own = by_study(entries), quoted(reading.layout.leads[0].label)
    if studies and may_mix and reading.is_confirmed("same-outcome", label):
        text = f"As asked, {quoted(label)} was analysed in place of {own} in {quoted_list(studies, LISTED)}."
        reading.note("assumed", text)
        return True
    if all(reading.is_confirmed("left-out", study) for study in studies):
        return False
    text, answers = f"There are means under {quoted(label)}, and none under {own}, in {quoted_list(studies)}. ", {}
    if may_mix:
        first = next(entry for entry in entries if "mean" in entry.cells)
        shown = f"{first.study}, {first.treatment}, {first.cells['mean']}"
        answers[f"Yes, and a change is the later value less the earlier: {shown}"] = confirming("same-outcome", [label])
        text += "A mean difference may mix changes and final values. Are they the same outcome, in the same unit?"
    else:
        text += "Changes and final values have different SDs, so a standardised mean difference cannot mix them."
    answers["Leave those trials out"] = confirming("left-out", studies)
    raise reading.sheet.ask(text, answers, by_row(entries), other.columns)


def ask_about_joining(reading: Reading, effects: Lead, entries: list[ArmEntry]) -> None:
    """Ask whether the trials that give only effects may join those that give arms, unless they do so exactly."""
    layout, asked = reading.layout, reading.settings.measure
    label, studies = effects.first.column.label, by_study(entries)
    answers: Answers = {}
    if layout.form is MEANS:
        if (effects.measure or (layout.measure if reading.is_confirmed("scale", label) else "md")) == layout.measure:
            return
        if effects.measure is None:
            answers["They are standardised mean differences: analyse them too"] = confirming("scale", [label])
    elif reading.settings.counts_as_effects:
        return
    else:
        ratios = layout.form.outcome.measures
        for ratio in alike(known, ratios) if (known := effects.measure or asked) else ratios:
            for each in [ratio] if effects.measure else [ratio, LOGARITHM_OF[ratio]]:
                words = f"Turn the counts into effects too, and analyse them all. {MEANINGS[each]}"
                answers[words] = {"counts_as_effects": True, "measure": each}
    text = f"Some trials give {layout.form.description}, and {quoted_list(studies)} only an effect ({quoted(label)})."
    raise reading.ask(f"{text} What should be done?", answers | {"Leave those trials out": excluding(studies)}, entries)
