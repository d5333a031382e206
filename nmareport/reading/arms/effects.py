"""From entries with the effects that trials reported to their pseudo-arms."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import NormalDist

from msgspec.structs import replace

from nmareport.errors import InputError
from nmareport.network.names import looks_like_a_control
from nmareport.network.trials import Note
from nmareport.outcomes.contrasts import Contrast, pseudo_arms
from nmareport.outcomes.scales import SCALES, WRITTEN_AS_RATIOS, Measure
from nmareport.reading import limits
from nmareport.reading.arms.placed import Placed, note_lone_arms
from nmareport.reading.arms.values import Fault, Reader, Values
from nmareport.reading.headers.layout import Layout
from nmareport.reading.headers.vocabulary import Role
from nmareport.reading.numbers import Number, number_in
from nmareport.reading.rows.entries import Entry
from nmareport.sequences import grouped
from nmareport.settings import option
from nmareport.words import LISTED, bullets, count, quoted, quoted_list

_HARMLESS_LEAN = 0.1  # in standard errors: how far an estimate may be from its interval's middle, beyond rounding
_HARMLESS_DISAGREEMENT = 0.1  # between an SE and its interval, as a share; an interval from Student's t is wider
_BASELINE_WORDS = ("ref", "ref.", "reference", "baseline")


@dataclass
class _Study:
    """Its arms are keyed by label, since one row per arm can give a treatment twice."""

    arms: dict[str, Entry] = field(default_factory=dict)
    rows: list[int] = field(default_factory=list)
    contrasts: list[Contrast] = field(default_factory=list)
    ses: dict[str, float] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)


class EffectReader:
    def __init__(self, layout: Layout, measure: Measure, reader: Reader) -> None:
        self.layout, self.measure, self.reader = layout, measure, reader
        self.are_ratios = measure in WRITTEN_AS_RATIOS
        self._disagreeing: list[int] = []
        self._has_bare_ses = False

    def arms(self, wanted: list[Entry], entries: list[Entry], notes: list[Note]) -> list[Placed]:
        """`entries` include the excluded arms, which are dropped only once their study's contrasts are read."""
        kept = {(entry.study, entry.treatment) for entry in wanted}
        sizes = Counter(study for study, _ in kept)
        cut = {entry.study for entry in entries if (entry.study, entry.treatment) not in kept}
        note_lone_arms(sorted(study for study in cut if sizes[study] == 1), notes)
        needed = [entry for entry in entries if entry.study not in cut or sizes[entry.study] > 1]
        return [each for each in self._all_arms(needed, notes) if (each.arm.study, each.arm.treatment) in kept]

    def _all_arms(self, entries: list[Entry], notes: list[Note]) -> list[Placed]:
        # Each is a baseline, and the arms compared with it.
        groups = grouped(entries, lambda entry: entry.number if self.layout.wide else entry.study)
        studies: dict[str, _Study] = defaultdict(_Study)
        for group in groups.values():
            self._add(group if self.layout.wide else self._with_baseline(group), studies[group[0].study])
        self.reader.finish("comparison", "the estimate, or its SE or interval, is missing", notes)
        self._note_errors(notes)
        return self._pseudo_arms({name: study for name, study in studies.items() if study.contrasts}, notes)

    def _with_baseline(self, study: list[Entry]) -> list[Entry]:
        """It has no estimate, or only the null value with no error."""
        null = 1 if self.are_ratios else 0

        def is_baseline(entry: Entry) -> bool:
            if entry.cells.get("estimate", "ref").casefold() in _BASELINE_WORDS:
                return True
            numbers = {role: number_in(text) for role, text in entry.cells.items() if role != "total"}
            return all(number == (0 if role in ("se", "variance") else null) for role, number in numbers.items())

        baselines = list(filter(is_baseline, study))
        if len(baselines) == len(study):
            for entry in study:
                self.reader.lacks_data(entry)
            return []
        if len(baselines) != 1:
            cause = "several of its study’s arms have no estimate" if baselines else "its study has no baseline arm"
            remedy = (
                "With one row per arm, leave the estimate empty for the one arm that the others are compared with. "
                "With one row per comparison, name the comparator’s column with --column comparator=HEADER."
            )
            self.reader.accepts(study[0], [Fault(cause, remedy)])
            return []
        own: dict[Role, str] = {role: text for role, text in baselines[0].cells.items() if role != "estimate"}
        return [entry._replace(cells=own, is_baseline=True) if entry is baselines[0] else entry for entry in study]

    def _add(self, group: list[Entry], study: _Study) -> None:
        labels = [self._label(entry, group) for entry in group]
        baseline = next((label for label, entry in zip(labels, group, strict=True) if entry.is_baseline), "")
        has_estimates = any("estimate" in entry.cells for entry in group)
        for label, entry in zip(labels, group, strict=True):
            if (values := self.reader.values(entry)) is None or (has_estimates and not self.reader.has_names(entry)):
                continue
            study.arms.setdefault(label, entry)
            study.rows.append(entry.number)
            if "total" in values and values["total"].value:
                study.sizes[label] = int(values["total"].value)
            if entry.is_baseline:
                if (own := _given_se(values)) and own.value > 0:
                    study.ses[label] = own.value
            elif effect := self._effect(entry, values):
                estimate, se = effect
                contrast = Contrast(label, baseline, estimate.value, se.value, estimate.rounding, se.rounding)
                if self.reader.accepts(entry, [_repetition(contrast, study.contrasts)]):
                    study.contrasts.append(contrast)

    def _label(self, entry: Entry, group: list[Entry]) -> str:
        twins = [other for other in group if other.treatment == entry.treatment]
        if len(twins) == 1 or self.layout.is_pair:
            return entry.treatment
        return f"{entry.treatment} (arm {next(n for n, other in enumerate(group, start=1) if other is entry)})"

    def _effect(self, entry: Entry, values: Values) -> tuple[Number, Number] | None:
        """The estimate and its SE, on the additive scale."""
        se, has_interval = _given_se(values), {"lower", "upper"} <= values.keys()
        if "estimate" not in values or not (se or has_interval):
            self.reader.lacks_data(entry)
            return None
        written = [values["estimate"], values["lower"], values["upper"]] if has_interval else [values["estimate"]]
        if not self.reader.accepts(entry, [self._fault(written, se)]):
            return None
        estimate, *ends = map(_logarithm, written) if self.are_ratios else written
        if not ends:
            assert se
            self._has_bare_ses = True
            return estimate, se
        width = 2 * NormalDist().inv_cdf(0.5 + entry.level / 200)
        implied = Number((ends[1].value - ends[0].value) / width, (ends[0].rounding + ends[1].rounding) / width)
        slack = implied.rounding + _HARMLESS_DISAGREEMENT * implied.value
        if se and abs(se.value - implied.value) > se.rounding + slack:
            self._disagreeing.append(entry.number)
        return estimate, implied

    def _fault(self, written: list[Number], se: Number | None) -> Fault:
        """`written` is the estimate, and then any interval."""
        estimate, *ends = (number.value for number in written)
        if self.are_ratios and min([estimate, *ends]) <= 0:
            remedy = f"A ratio is above 0. If the file holds logarithms, give --measure log-{self.measure}."
            return Fault(f"{min([estimate, *ends]):g} cannot be the {SCALES[self.measure].name}", remedy)
        if not ends:
            return Fault("" if se and se.value > 0 else "the SE is not above 0")
        shown = f"{estimate:g} ({ends[0]:g} to {ends[1]:g})"
        if ends[0] >= ends[1]:
            return Fault(f"in {shown}, the lower end is not below the upper")
        if not ends[0] <= estimate <= ends[1]:
            return Fault(f"in {shown}, the estimate is outside its interval")
        if _is_lopsided(written, self.are_ratios):
            return Fault(f"{shown} is lopsided", self._lopsided_remedy(written))
        return Fault("")

    def _lopsided_remedy(self, written: list[Number]) -> str:
        rule = "the same ratio" if self.are_ratios else "the same distance"
        start = f"Under --measure {self.measure}, both ends of an interval are at {rule} from its estimate."
        if written[1].value <= 0 or _is_lopsided(written, not self.are_ratios):
            return f"{start} Check the numbers against the trial. If they are right, give an SE in their place."
        if self.are_ratios:
            return f"{start} These look like differences or logarithms: try --measure log-{self.measure}, or md."
        ratio = self.measure.removeprefix("log-") if SCALES[self.measure].is_ratio else "or, rr, hr or irr"
        return f"{start} These look like ratios: try --measure {ratio}."

    def _note_errors(self, notes: list[Note]) -> None:
        if self._disagreeing:
            place = self.reader.table.place(self._disagreeing)
            cause = " An SE beside a ratio must be that of its logarithm." * self.are_ratios
            message = f"The SE and the interval disagree in {place}, and the interval was used.{cause}"
            notes.append(Note("warning", message))
        if self._has_bare_ses and self.are_ratios:
            notes.append(Note("info", "Each SE was read as that of the ratio’s logarithm."))

    def _pseudo_arms(self, studies: dict[str, _Study], notes: list[Note]) -> list[Placed]:
        arms, assumed, problems = [], [], []
        for name, study in studies.items():
            limits.refuse_above(limits.ARMS_IN_A_STUDY, len(study.arms), f"arms in one study ({quoted(name)})")
            try:
                made = pseudo_arms(quoted(name), study.contrasts, study.ses, study.sizes)
            except InputError as error:
                place = self.reader.table.place(study.rows)
                problems.append(f"{place}: {error}")
                continue
            assumed += [name] * made.assumed
            for arm in made.arms:
                entry = study.arms[arm.treatment]
                arms.append(Placed(entry.number, replace(arm, study=name, treatment=entry.treatment)))
        if problems:
            raise InputError(f"{count(len(problems), 'study')} cannot be read:{bullets(problems)}")
        if assumed:
            message = (
                f"The file does not give the variance of the arm that the comparisons share in "
                f"{quoted_list(assumed, LISTED)}. It was taken from the arms’ sizes where the file has them, and "
                "otherwise as half of the smallest variance of a comparison."
            )
            notes.append(Note("assumed", message))
        return arms


def settle_direction(layout: Layout, entries: list[Entry], notes: list[Note]) -> None:
    """`t1` and `t2` do not say which is compared with which. Real files have both, so the usual way must be likely."""
    first, second = layout.arms[0], layout.arms[-1]
    if not layout.is_pair or not first.suffix or first.fields["treatment"][0].chosen:
        return
    one, other = first.columns("treatment")[0].label, second.columns("treatment")[0].label
    is_netmetas = layout.leads[0].stem == "TE"  # which is defined as treat1 against treat2
    if not is_netmetas and (comparator := _comparator_in_front(entries)):
        ways = [
            f"if it is {quoted(a)} against {quoted(b)}, give "
            f"{option('--column', f'treatment={a}')} {option('--column', f'comparator={b}')}"
            for a, b in ((other, one), (one, other))
        ]
        raise InputError(
            f"Which way round is each estimate? {quoted(one)} is usually compared with {quoted(other)}, but here it "
            f"holds what seems to be the comparator, {quoted(comparator)}. The wrong way reverses every result. "
            f"Check one estimate against its trial:{bullets(ways)}"
        )
    notes.append(Note("info", f"Each estimate was read as {quoted(one)} against {quoted(other)}."))


def _comparator_in_front(entries: list[Entry]) -> str | None:
    """A treatment that is mostly in the first column, and is a control by its name or by being the commonest."""
    front = Counter(entry.treatment for entry in entries if not entry.is_baseline)
    behind = Counter(entry.treatment for entry in entries if entry.is_baseline)
    for name, uses in front.most_common():
        if uses > max(behind.values(), default=0) or (uses > behind[name] and looks_like_a_control(name)):
            return name
    return None


def _given_se(values: Values) -> Number | None:
    if "se" in values or "variance" not in values:
        return values.get("se")
    variance, rounding = values["variance"]
    se = math.sqrt(max(variance, 0))
    return Number(se, math.sqrt(se**2 + rounding) - se)


def _logarithm(ratio: Number) -> Number:
    return Number(math.log(ratio.value), -math.log1p(-ratio.rounding / ratio.value))


def _is_lopsided(written: list[Number], as_ratios: bool) -> bool:
    estimate, lower, upper = map(_logarithm, written) if as_ratios else written
    rounding = estimate.rounding + (lower.rounding + upper.rounding) / 2
    se = (upper.value - lower.value) / (2 * NormalDist().inv_cdf(0.975))
    return abs(estimate.value - (lower.value + upper.value) / 2) > rounding + _HARMLESS_LEAN * se


def _repetition(contrast: Contrast, earlier: list[Contrast]) -> Fault:
    pair = {contrast.treatment, contrast.comparator}
    if len(pair) == 1:
        return Fault("it compares a treatment with itself", "Give different arms different names, or delete the row.")
    if any(pair == {other.treatment, other.comparator} for other in earlier):
        remedy = (
            "If two trials share a name, or two arms a treatment, give each its own. If a column tells outcomes or "
            "times apart, name it with --column outcome=HEADER."
        )
        return Fault(f"its study already has this comparison with {quoted(contrast.comparator)}", remedy)
    return Fault("")
