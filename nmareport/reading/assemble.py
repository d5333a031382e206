"""Reads one outcome as a network. Each doubt is put as a question before strict reading depends on it."""

from dataclasses import replace

from nmareport.errors import InputError
from nmareport.network import checks
from nmareport.network.trials import Network, Note, Source
from nmareport.reading import limits
from nmareport.reading.doubts import names, numbers, sums
from nmareport.reading.doubts.columns import LayoutMaker
from nmareport.reading.doubts.groups import GroupDoubts
from nmareport.reading.doubts.measures import alike, effect_in_words, forms_of
from nmareport.reading.doubts.trials import TrialDoubts
from nmareport.reading.layout import BINARY, CONTRASTS, NAME_ROLES, RATES, ROLES, Layout
from nmareport.reading.numbers import decimal_in
from nmareport.reading.strict import arms, selection
from nmareport.reading.strict.effects import EffectReader, as_pseudo_arms
from nmareport.reading.strict.entries import ArmEntry, Reading, by_row, by_study, read_entries
from nmareport.reading.strict.spelling import spellings_of
from nmareport.reading.survey.catalogue import Candidate
from nmareport.sequences import grouped
from nmareport.settings import Settings
from nmareport.words import bullets, join, quoted, quoted_list


class Assembly:
    """Making one chooses the outcome's columns and its rows. `network` then reads their numbers."""

    def __init__(self, candidate: Candidate, settings: Settings, notes: list[Note], other_names: set[str]) -> None:
        """--rename may also mean one of the `other_names`, such as those of the file's outcomes."""
        self.candidate, self.settings = candidate, settings
        self.survey = survey = candidate.survey
        self.layout = LayoutMaker(survey, candidate.lead, settings.measure).layout()
        self.layouts = [self.layout]  # and then any for the trials that give the outcome in other columns
        self.reading = reading = Reading(survey.sheet, self.layout, settings, [*survey.sheet.notes, *notes])
        self.trials = TrialDoubts(reading, survey)
        records = [record for record in candidate.records if record.has_any(self.layout.columns)]
        self.study_of = self.trials.study_of(records)
        typed = read_entries(reading, sums.without_total_rows(reading, records, survey.studies.columns), self.study_of)
        self._note_what_was_read(typed)
        self.trials.ask_about_missing_names(typed)
        self.spellings = spellings_of(reading, typed, self.study_of, other_names)
        entries = self.spellings.applied(typed)
        in_sheet = grouped(survey.sheet.records, self.study_of.__getitem__).values()
        in_outcome = (list(by_row(own)) for own in by_study(entries).values())
        self.tests = selection.RowTests(survey.sheet, [*in_sheet, *in_outcome], candidate.parts.columns)

        no_studies = selection.excluded(reading, settings.exclude_study, self.spellings.studies, "study")
        self.unwanted = selection.excluded(reading, settings.exclude_treatment, self.spellings.treatments, "treatment")
        # Sums are looked for before anything is left out, since one adds up only with all of its parts.
        entries = sums.without_sums(reading, entries, no_studies | self.unwanted, survey.studies.by_code)
        limits.refuse_above(limits.STUDIES, len(by_study(entries)), "studies")
        limits.refuse_above(limits.TREATMENTS, len({entry.treatment for entry in entries} - {""}), "treatments")
        entries = [entry for entry in entries if entry.study not in no_studies]
        if not survey.studies.by_code:
            names.ask_about_studies(reading, entries)
        entries = selection.visible(reading, selection.filtered(reading, entries, self.tests), survey.studies.columns)
        entries = self._with_other_means(selection.preferred(reading, entries, self.tests))
        self.entries = selection.with_ses(reading, entries, self.tests)
        self.wanted = self._wanted(self.entries)

    def _wanted(self, entries: list[ArmEntry]) -> list[ArmEntry]:
        """An excluded arm stays among `entries` until now, since it may be what links its study's comparisons."""
        return [entry for entry in entries if entry.treatment not in self.unwanted]

    def network(self) -> Network:
        reading, layout, studies = self.reading, self.layout, self.survey.studies
        names.ask_about_treatments(reading, self.wanted)
        self.trials.ask_about_repeats(self.entries if layout.is_wide else self.wanted, self.candidate.parts.columns)
        self.trials.ask_about_shared_names(self.wanted)
        self.trials.ask_about_lone_rows(self.entries)
        sums.ask_about_second_reports(reading, self.wanted, studies.by_code)
        numbers.ask_about_codes(reading, self.wanted)
        effects, reported = self._reported_effects()
        of_effects = by_study(reported)
        of_arms = [entry for entry in self.entries if entry.study not in of_effects]
        read = [column for each in self.layouts for column in each.columns]
        GroupDoubts(reading, self.candidate, self.wanted).ask(read)
        unread = self._wanted(self.entries if effects is reading else of_arms)
        numbers.ask_about_unread(reading, self.survey, unread, read)

        placed, measure = self._arms(of_arms) if layout.form is not CONTRASTS else [], effects.layout.measure
        if reported:
            outcome = layout.form.outcome(alike(measure, layout.form.outcome.measures)[0])
            placed = [*as_pseudo_arms(reading, placed, outcome), *self._effects(effects, reported)]
        if not (placed := arms.without_lone_arms(reading, placed, self.wanted)):
            causes = [f"The study was read from the column {studies.header}."] * bool(studies.header)
            causes += [note.message for note in reading.notes]
            raise InputError(f"No study has two arms with outcome data, so nothing can be compared.{bullets(causes)}")
        turned = selection.reversed_studies(reading, self.wanted, self.tests)
        source = self._source([entry for entry in self._wanted(reported) if entry.study not in turned])
        made = tuple(arms.turned_round(arm) if arm.study in turned else arm for _, arm in placed)
        network = Network(made, source=source, measure=measure)
        if layout.form is not CONTRASTS:
            checks.refuse_study_totals(network)
        return replace(network, notes=(*reading.notes, *checks.warnings_about(network)))

    def _lacking_arms(self, entries: list[ArmEntry]) -> dict[str, list[ArmEntry]]:
        """Return the trials that have fewer than two arms with all their numbers."""
        is_complete, trials = self.layout.form.is_complete, by_study(entries).items()
        return {study: own for study, own in trials if sum(is_complete(entry.cells) for entry in own) < 2}

    def _with_other_means(self, entries: list[ArmEntry]) -> list[ArmEntry]:
        """Read changes in the trials that lack final values, or the reverse, if the user agrees."""
        if (lead := self.candidate.lead.counterpart) is None:
            return entries
        try:
            layout = LayoutMaker(self.survey, lead, self.settings.measure).layout()
        except InputError:  # its own columns are in doubt, and an answer about them would change the outcome's
            return entries
        rows = [row for own in self._lacking_arms(entries).values() for row in by_row(own)]
        others = self.spellings.applied(read_entries(replace(self.reading, layout=layout), rows, self.study_of))
        unusable = self._lacking_arms(others)
        others = [entry for entry in others if entry.study not in unusable]
        if not numbers.agrees_to_other_means(self.reading, lead, others):
            return entries
        self.layouts.append(layout)
        cells = {(entry.record, entry.arm): entry.cells for entry in others}
        return [entry._replace(cells=cells.get((entry.record, entry.arm), entry.cells)) for entry in entries]

    def _reported_effects(self) -> tuple[Reading, list[ArmEntry]]:
        """Return the entries of the trials that report an effect and not its arms, with the way to read them."""
        lead, form = self.candidate.lead.effects, self.layout.form
        if lead is None:
            return self.reading, self.entries if form is CONTRASTS else []
        lacking = self._lacking_arms(self.entries).values()
        estimated = {row for each in lead.fields.values() for row in each.values.numbers}
        if not (entries := [entry for own in lacking if estimated.intersection(by_row(own)) for entry in own]):
            return self.reading, []
        numbers.ask_about_joining(self.reading, lead, entries)
        reading = replace(self.reading, layout=LayoutMaker(self.survey, lead, self.settings.measure).layout())
        if not alike(reading.layout.measure, form.outcome.measures):
            raise InputError(f"The effects under {quoted(lead.first.column.label)} cannot join {form.description}.")
        self.layouts.append(reading.layout)
        return reading, self.spellings.applied(read_entries(reading, list(by_row(entries)), self.study_of))

    def _arms(self, entries: list[ArmEntry]) -> list[arms.Placed]:
        split = self.trials.split_controls(entries)
        placed = arms.read_arms(self.reading, numbers.with_whole_counts(self.reading, self._wanted(entries)))
        placed = arms.each_arm_once(placed, split) if self.layout.is_wide else placed
        return arms.each_treatment_once(self.reading, placed, split)

    def _effects(self, reading: Reading, entries: list[ArmEntry]) -> list[arms.Placed]:
        numbers.ask_about_scale(reading, self.candidate.lead.effects or self.candidate.lead, entries)
        left = {study: {entry.treatment for entry in self._wanted(own)} for study, own in by_study(entries).items()}
        placed = EffectReader(reading, [e for e in entries if len(left[e.study]) > 1 or not self.unwanted]).arms()
        if cut := [study for study, own in left.items() if len(own) == 1 and self.unwanted]:
            reading.note("left-out", f"Only one arm to analyse is left of {quoted_list(cut, 50)}.")
        wanted = [each for each in placed if each.arm.treatment not in self.unwanted]
        return arms.each_treatment_once(reading, wanted, split=())

    def _source(self, reported: list[ArmEntry]) -> Source:
        headers = {"study": {self.survey.studies.header: None}} if self.survey.studies.header else {}
        for is_pair, arm in ((layout.is_pair, arm) for layout in self.layouts for arm in layout.arms):
            own = {"comparator" if is_pair and arm.is_baseline else "treatment": arm.treatment, **arm.numbers}
            for role, column in own.items():
                if not isinstance(column, str):
                    headers.setdefault(role, {})[column.label] = None
        labels = {role: [f"“{label}”" for label in own] for role, own in headers.items() if role not in NAME_ROLES}
        parts = [f"{ROLES[role]} from the column{'s' * bool(own[1:])} {join(own)}" for role, own in labels.items()]
        rows = f", in the rows of “{self.candidate.part}”" * bool(self.candidate.part)
        are_pairs = len(self.layout.arms) == 2 and len(by_row(self.entries)) > len(by_study(self.entries))
        unit = "comparison" if self.layout.is_pair or are_pairs else "study" if self.layout.is_wide else "arm"
        columns = {role: ", ".join(own) for role, own in headers.items()}
        analysed, example = f"The analysis takes {join(parts)}{rows}.", _example(reported, self.layouts[-1])
        return Source(layout=f"one row per {unit}", columns=columns, analysed=analysed, example=example)

    def _note_what_was_read(self, entries: list[ArmEntry]) -> None:
        reading, layout, rows = self.reading, self.layout, by_row(entries)
        known = {*by_study(entries), *self.candidate.parts.typed}
        named = (row for row in self.candidate.records if row.has_any(self.survey.studies.columns))
        if empty := [row for row in named if not row.has_any(layout.numbers) and self.study_of[row] not in known]:
            studies = quoted_list(dict.fromkeys(self.study_of[row] for row in empty))
            reading.note("left-out", f"No arm was found in {reading.sheet.place(empty)} ({studies}).")
        if taken := quoted_list(arm.treatment for arm in layout.arms if isinstance(arm.treatment, str)):
            reading.note("info", f"No column names the treatments, so they were taken from the headers: {taken}.")
        if layout.against:
            reading.note("info", f"Each effect was read as against the treatment under {quoted(layout.against.label)}.")
        if not self.settings.measure and forms_of(self.candidate.lead) == [BINARY, RATES]:
            reading.note("info", "The events were read out of the totals. For the person-time, give --measure irr.")
        for each in (f for f in self.survey.arrangement.row if f.meaning.is_plain("arms") and len(layout.arms) > 2):
            if wrong := [row for row, own in rows.items() if each.values.numbers.get(row, len(own)) != len(own)]:
                text = f"The number of arms under {quoted(each.column.label)} is not the number filled in"
                raise InputError(f"{text}, in {reading.sheet.place(wrong)}. Write NA for arms that a study lacks.")


def _example(reported: list[ArmEntry], layout: Layout) -> str:
    """Put the first reported effect into words, as the sheet gives it, so that a reader can check its direction."""
    for own in (by_row if layout.is_wide else by_study)(reported).values():
        estimates = [(entry, n.value) for entry in own if (n := decimal_in(entry.cells.get("estimate", "")))]
        if estimates and (others := [entry for entry in own if "estimate" not in entry.cells]):
            entry, written = estimates[0]
            return effect_in_words(entry.study, entry.treatment, others[0].treatment, written, layout.measure) + "."
    return ""
