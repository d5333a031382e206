"""Turns entries with the effects that trials reported into pseudo-arms."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
from msgspec.structs import replace

from nmareport.errors import InputError
from nmareport.outcomes.base import Outcome
from nmareport.outcomes.contrasts import Contrast, pseudo_arms
from nmareport.outcomes.normal import NormalArm
from nmareport.outcomes.scales import SCALES, WRITTEN_AS_RATIOS
from nmareport.reading import limits
from nmareport.reading.layout import CONTRASTS
from nmareport.reading.numbers import Number, number_in
from nmareport.reading.strict.arms import Placed
from nmareport.reading.strict.entries import ArmEntry, Reading, by_row, by_study, confirming, excluding
from nmareport.reading.strict.values import NumberReader, Numbers
from nmareport.sequences import grouped
from nmareport.words import LISTED, quoted, quoted_list

_HARMLESS_LEAN = 0.5  # in standard errors: an exact interval is about this far from having its estimate in the middle
_HARMLESS_DISAGREEMENT = 0.1  # between an SE and its interval, as a share; an interval from Student's t is wider
_BASELINE_WORDS = ("ref", "ref.", "reference", "baseline")
_ANY_GAP = 1e30
_NO_BASELINE = (
    "With one row per arm, leave the estimate empty for the one arm that the others are compared with. "
    "With one row per comparison, name the comparator’s column with --column comparator=HEADER."
)


class _Comparisons:
    """One study's. Its arms are keyed by label, since a study can have a treatment twice."""

    def __init__(self) -> None:
        self.arms: dict[str, ArmEntry] = {}
        self.contrasts: list[Contrast] = []
        self.ses: dict[str, float] = {}
        self.sizes: dict[str, int] = {}


class EffectReader:
    def __init__(self, reading: Reading, entries: list[ArmEntry]) -> None:
        self.reading, self.entries, self.reader = reading, by_study(entries), NumberReader(reading, entries)
        self.are_ratios = reading.layout.measure in WRITTEN_AS_RATIOS
        self._disagreeing: list[ArmEntry] = []
        self._lopsided: list[ArmEntry] = []

    def arms(self) -> list[Placed]:
        reading, studies = self.reading, {name: self._comparisons(own) for name, own in self.entries.items()}
        self.reader.finish("comparison", CONTRASTS.lacking)
        if names := list(by_study(self._lopsided)):
            shown = "{estimate} ({lower} to {upper})".format(**self._lopsided[0].cells)
            text = f"The interval is lopsided in {reading.place(self._lopsided)}, as in {shown}. If it is mistyped"
            answers = {"It is as in the paper: take the error from its width": confirming("interval", names)}
            answers[f"Leave out {quoted_list(names)}"] = excluding(names)
            raise reading.ask(f"{text}, correct the file. Otherwise, what should be done?", answers, self._lopsided)
        if self._disagreeing:
            message = f"The SE and the interval disagree in {reading.place(self._disagreeing)}; the interval was used."
            reading.note("warning", message + " An SE beside a ratio must be that of its logarithm." * self.are_ratios)
        cells = (entry.cells for own in self.entries.values() for entry in own)
        if self.are_ratios and any("se" in own and "lower" not in own for own in cells):
            reading.note("info", "Each SE was read as that of the ratio’s logarithm.")
        made = {name: self._pseudo_arms(name, study) for name, study in studies.items() if study.contrasts}
        if assumed := [name for name, (_, is_assumed) in made.items() if is_assumed]:
            text = "The file does not give the variance of the arm that the comparisons share in"
            rule = "from the arms’ sizes where the file has them, and otherwise as half of the smallest variance"
            reading.note("assumed", f"{text} {quoted_list(assumed, LISTED)}. It was taken {rule} of a comparison.")
        return [placed for arms, _ in made.values() for placed in arms]

    def _comparisons(self, entries: list[ArmEntry]) -> _Comparisons:
        study, is_trusted = _Comparisons(), self.reading.is_confirmed("comparisons", entries[0].study)
        # Each group is a baseline, and the arms that are compared with it.
        for group in by_row(entries).values() if self.reading.layout.is_wide else [self._with_baseline(entries)]:
            baseline = next((entry.treatment for entry in group if entry.is_baseline), "")
            for entry in group:
                if (numbers := self.reader.numbers(entry)) is None:
                    continue
                if any("estimate" in each.cells for each in group):
                    self.reader.check_names(entry)
                label, pairs = entry.treatment, [{each.treatment, each.comparator} for each in study.contrasts]
                if not entry.is_baseline and (label == baseline or {label, baseline} in pairs):
                    label = f"{label} (arm {len(pairs) + 2})"  # a further arm of this treatment, to be merged later
                study.arms.setdefault(label, entry)
                study.sizes |= {label: int(total.value)} if (total := numbers.get("total")) and total.value else {}
                if entry.is_baseline:
                    study.ses |= {label: own.value} if (own := numbers.get("se")) and own.value > 0 else {}
                elif effect := self._effect(entry, numbers):
                    values, roundings = zip(*effect, strict=True)
                    slack = (_ANY_GAP, _ANY_GAP) if is_trusted else roundings
                    study.contrasts.append(Contrast(label, baseline, *values, *slack))
        return study

    def _with_baseline(self, study: list[ArmEntry]) -> list[ArmEntry]:
        """The baseline arm has no estimate, or only the null value with no error."""

        def is_baseline(entry: ArmEntry) -> bool:
            nulls = {role: int(self.are_ratios and role not in ("se", "variance")) for role in entry.cells}
            is_null = all(number_in(text) == nulls[role] for role, text in entry.cells.items() if role != "total")
            return is_null or entry.cells.get("estimate", "ref").casefold() in _BASELINE_WORDS

        baselines = list(filter(is_baseline, study))
        if len(baselines) == len(study):
            return [entry for entry in study if self.reader.has_data(entry, False)]
        if len(baselines) != 1:
            cause = "several of its study’s arms have no estimate" if baselines else "its study has no baseline arm"
            self.reader.refuse(study[0], cause, _NO_BASELINE)
            return []
        own = {role: text for role, text in baselines[0].cells.items() if role != "estimate"}
        return [entry._replace(cells=own, is_baseline=True) if entry is baselines[0] else entry for entry in study]

    def _effect(self, entry: ArmEntry, numbers: Numbers) -> tuple[Number, Number] | None:
        """Return the estimate and its SE, on the additive scale."""
        if not self.reader.has_data(entry, CONTRASTS.is_complete(numbers)):
            return None
        se, has_interval = numbers.get("se"), {"lower", "upper"} <= numbers.keys()
        written = [numbers[role] for role in (("estimate", "lower", "upper") if has_interval else ("estimate",))]
        if self.reader.refuse(entry, *self._fault([number.value for number in written], se)):
            return None
        estimate, *ends = map(_logarithm, written) if self.are_ratios else written
        if se and not ends:
            return estimate, se
        is_lopsided = lean_of(written, self.are_ratios) > _HARMLESS_LEAN
        if is_lopsided and not self.reading.is_confirmed("interval", entry.study):
            self._lopsided.append(entry)
        width = 2 * NormalDist().inv_cdf(0.5 + entry.level / 200)
        implied = Number((ends[1].value - ends[0].value) / width, (ends[0].rounding + ends[1].rounding) / width)
        slack = implied.rounding + _HARMLESS_DISAGREEMENT * implied.value
        self._disagreeing += [entry] * bool(se and abs(se.value - implied.value) > se.rounding + slack)
        return estimate, implied

    def _fault(self, written: list[float], se: Number | None) -> tuple[str, str]:
        """`written` is the estimate, and then any interval."""
        (estimate, *ends), measure = written, self.reading.layout.measure
        if self.are_ratios and min(written) <= 0:
            remedy = f"A ratio is above 0. If the file holds logarithms, give --measure log-{measure}."
            return f"{min(written):g} cannot be the {SCALES[measure].name}", remedy
        if not ends:
            return "" if se and se.value > 0 else "the SE is not above 0", ""
        shown = f"{estimate:g} ({ends[0]:g} to {ends[1]:g})"
        if ends[0] >= ends[1]:
            return f"in {shown}, the lower end is not below the upper", ""
        return "" if ends[0] <= estimate <= ends[1] else f"in {shown}, the estimate is outside its interval", ""

    def _pseudo_arms(self, name: str, study: _Comparisons) -> tuple[list[Placed], bool]:
        limits.refuse_above(limits.ARMS_IN_A_STUDY, len(study.arms), f"arms in one study ({quoted(name)})")
        try:
            made = pseudo_arms(quoted(name), study.contrasts, study.ses, study.sizes)
        except InputError as error:
            answers = {"They are as in the paper: use the arms that fit them best": confirming("comparisons", [name])}
            text, entries = f"{error} They are in {self.reading.place(self.entries[name])}.", self.entries[name]
            raise self.reading.ask(text, answers | {f"Leave out {quoted(name)}": excluding([name])}, entries) from None
        if self.reading.is_confirmed("comparisons", name):
            self.reading.note("assumed", f"The comparisons of {quoted(name)} disagree, and were averaged, as asked.")
        pairs = ((study.arms[arm.treatment], arm) for arm in made.arms)
        arms = [Placed(entry, replace(arm, study=name, treatment=entry.treatment)) for entry, arm in pairs]
        return arms, made.assumed


def as_pseudo_arms(reading: Reading, arms: Sequence[Placed], outcome: Outcome[Any]) -> list[Placed]:
    """Put arms of means or counts on the scale of the effects that other trials reported."""
    converted: list[Placed] = []
    corrected: list[str] = []
    for study, own in grouped(arms, lambda placed: placed.arm.study).items():
        if not outcome.informs([arm for _, arm in own]):
            reading.note("left-out", f"No {outcome.scale.name} can be worked out from the counts of {quoted(study)}.")
            continue
        likelihood = outcome.likelihood(outcome.modelled([arm for _, arm in own]))
        has_zero_cell = not np.isfinite([likelihood.crude.y, likelihood.crude.w]).all()
        sites, corrected = (likelihood.sites, [*corrected, study]) if has_zero_cell else (likelihood.crude, corrected)
        for (entry, arm), value, weight in zip(own, sites.y.tolist(), sites.w.tolist(), strict=True):
            total = getattr(arm, "total", None)
            converted.append(Placed(entry, NormalArm(study, arm.treatment, value, weight**-0.5, total)))
    if converted and not outcome.exact:
        studies = quoted_list(by_study(entry for entry, _ in converted), LISTED)
        zeros = f" Half an event was added to each arm of {quoted_list(corrected, LISTED)}." * bool(corrected)
        reading.note("assumed", f"As asked, the counts of {studies} were turned into {outcome.scale.name}s.{zeros}")
    return converted


def _logarithm(ratio: Number) -> Number:
    return Number(math.log(ratio.value), -math.log1p(-ratio.rounding / ratio.value))


def lean_of(written: Sequence[Number], as_ratios: bool) -> float:
    """Return how many standard errors an estimate is from the middle of its interval, beyond rounding."""
    estimate, lower, upper = map(_logarithm, written) if as_ratios else written
    rounding = estimate.rounding + (lower.rounding + upper.rounding) / 2
    se = (upper.value - lower.value) / (2 * NormalDist().inv_cdf(0.975))
    return (abs(estimate.value - (lower.value + upper.value) / 2) - rounding) / se
