"""From one outcome's rows and columns to a checked network."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from nmareport.errors import InputError
from nmareport.network.names import find_name, name_key
from nmareport.network.trials import Network, Note, Source
from nmareport.outcomes.scales import Measure
from nmareport.reading.arms import checks, sums
from nmareport.reading.arms.effects import EffectReader, settle_direction
from nmareport.reading.arms.placed import Placed, each_arm_once, each_treatment_once, read_arms
from nmareport.reading.arms.values import Reader
from nmareport.reading.catalogue import Dataset
from nmareport.reading.headers.forms import CONTRASTS, RATES
from nmareport.reading.headers.layout import Layout
from nmareport.reading.numbers import has_digit
from nmareport.reading.rows import selection, spelling
from nmareport.reading.rows.entries import Entry, read_entries
from nmareport.reading.rows.studies import Studies, StudyRows, study_names
from nmareport.reading.sheets.body import Record
from nmareport.settings import Settings
from nmareport.words import bullets, quoted_list


class Assembly:
    """Each step adds to `notes` what it left out, merged or doubted."""

    def __init__(self, data: Dataset, layout: Layout, measure: Measure, settings: Settings, notes: list[Note]) -> None:
        self.data, self.sheet, self.table = data, data.sheet, data.sheet.found.table
        self.layout, self.outcome, self.settings = layout, layout.form.outcome(measure), settings
        self.notes = [*self.sheet.notes, *notes]
        # --rename A=A vouches for a name that would otherwise be asked about.
        self.settled = {name_key(old) for old, new in settings.rename.items() if name_key(old) == name_key(new)}

    def network(self, other_names: Collection[str]) -> Network:
        """`other_names` are those of the file's outcomes, which --rename may also mean."""
        studies, records = self._rows()
        typed, columns = read_entries(self.sheet, self.layout, records, studies)
        self._note_the_unread(records, typed)
        named, study_names, treatment_names = self._named(typed, studies, other_names)

        reasons = selection.Reasons(self.settings)
        no_studies = selection.excluded(self.settings.exclude_study, study_names, "study", reasons, self.notes)
        no_treatments = selection.excluded(
            self.settings.exclude_treatment, treatment_names, "treatment", reasons, self.notes
        )
        of_studies = [entry for entry in named if entry.study not in no_studies]
        entries = [entry for entry in of_studies if entry.treatment not in no_treatments]
        self._refuse_alike_names(entries, studies)

        arms = self._arms(entries, of_studies)
        if not self.layout.wide and not studies.by_id:
            checks.refuse_scattered(entries, self.table, self.settled)
        if not arms:
            causes = [f"The study was read from the column {studies.header}."] * bool(studies.header)
            causes += [note.message for note in self.notes]
            raise InputError(
                f"No study has two arms with outcome data, so there is nothing to compare.{bullets(causes)}"
            )
        source = Source(layout=f"one row per {self._row_unit(typed)}", columns=columns)
        network = Network(tuple(arm for _, arm in arms), source=source, measure=self.outcome.measure)
        if self.layout.form is not CONTRASTS:
            checks.refuse_study_totals(network, columns)
        return replace(network, notes=(*self.notes, *checks.doubts(network)))

    def _rows(self) -> tuple[Studies, list[Record]]:
        """Every row's study, and this outcome's rows that are to be read."""
        sheet, layout = self.sheet, self.layout
        of_arms = [*layout.treatments, *layout.numbers]
        part_of = {record: part for part, records in self.data.parts.rows.items() for record in records}
        with_arms = [record for record in sheet.records if record.has_any(of_arms)]
        if not with_arms:
            raise InputError("There are headers, but no data below them.")
        with_arms = sums.without_total_rows(sheet, layout, with_arms, self.notes)
        studies = study_names(StudyRows(sheet, layout, with_arms, part_of), self.notes)
        records = [record for record in with_arms if part_of[record] == self.data.part]
        records = selection.visible(sheet, layout, records, studies.of, self.settings.hidden_rows, self.notes)
        return studies, selection.filtered(sheet, records, studies.of, self.settings, self.notes)

    def _named(
        self, entries: list[Entry], studies: Studies, other_names: Collection[str]
    ) -> tuple[list[Entry], dict[str, str], dict[str, str]]:
        """The entries under the names in use, and what each name of a study or a treatment in the sheet stands for."""
        rename = self.settings.rename
        all_studies = set(studies.of.values())
        all_treatments = {arm.name for arm in self.layout.arms}
        all_treatments |= {record[column] for record in studies.of for column in self.layout.treatments}
        known = {spelling.code_key(name) for name in (*all_studies, *all_treatments, *other_names)}
        for old in rename:
            if spelling.code_key(old) not in known:
                find_name(old, sorted({*all_treatments, *all_studies, *other_names} - {""}), "--rename")
        # Where both are numbered, a number means the treatment.
        of_treatments = {spelling.code_key(name) for name in all_treatments}
        of_studies = {old: new for old, new in rename.items() if spelling.code_key(old) not in of_treatments}

        def in_use(own: list[str], everywhere: set[str], noun: str, renamed: dict[str, str]) -> dict[str, str]:
            found = spelling.spellings(sorted(everywhere), noun, renamed, [])
            found |= spelling.spellings(own, noun, renamed, self.notes)
            used = {name_key(found[name]): found[name] for name in own}
            found = {old: used.get(name_key(new), new) for old, new in found.items()}
            return {new: new for new in found.values()} | found

        study = in_use([entry.study for entry in entries], all_studies, "study", of_studies)
        treatment = in_use([entry.treatment for entry in entries], all_treatments - {""}, "treatment", rename)
        named = [entry._replace(study=study[entry.study], treatment=treatment[entry.treatment]) for entry in entries]
        study.pop("", None)
        treatment.pop("", None)
        return named, study, treatment

    def _refuse_alike_names(self, entries: list[Entry], studies: Studies) -> None:
        treatments = Counter(entry.treatment for entry in entries if entry.treatment)
        spelling.refuse_alike(treatments, "treatment", spelling.without_footnote, self.settled)
        spelling.refuse_word_among_codes(treatments, self.settled)
        if not studies.by_id:
            sizes = Counter(entry.study for entry in entries if entry.study)
            spelling.refuse_alike(sizes, "study", spelling.loosely, self.settled)
            lone = {study for study, size in sizes.items() if size == 1}
            spelling.refuse_alike(sizes, "study", spelling.without_footnote, self.settled, doubted=lone)

    def _arms(self, entries: list[Entry], with_excluded_arms: list[Entry]) -> list[Placed]:
        """An excluded arm may be what links the comparisons of its study."""
        reader, notes = Reader(self.table, with_excluded_arms), self.notes
        if self.layout.form is CONTRASTS:
            settle_direction(self.layout, with_excluded_arms, notes)
            wanted = {(entry.study, entry.treatment) for entry in entries}
            sizes = Counter(study for study, _ in wanted)
            cut = {entry.study for entry in with_excluded_arms if (entry.study, entry.treatment) not in wanted}
            needed = [entry for entry in with_excluded_arms if entry.study not in cut or sizes[entry.study] > 1]
            if lone := sorted(study for study in cut if sizes[study] == 1):
                notes.append(selection.lone_arm_note(lone))
            arms = EffectReader(self.layout, self.outcome.measure, reader).arms(needed, notes)
            arms = [placed for placed in arms if (placed.arm.study, placed.arm.treatment) in wanted]
        else:
            arms = read_arms(self.layout.form, entries, reader, notes)
            if self.layout.wide:
                arms = each_arm_once(arms, with_excluded_arms, self.table, notes)
        checks.refuse_oversized(arms)
        kept = sums.without_sums(arms, self.outcome, self.table, self.settled, notes)
        only_sums = {arm.treatment for _, arm in arms} - {arm.treatment for _, arm in kept}
        kept = each_treatment_once(kept, self.outcome, self.table, self.settings.merge_arms, notes)
        return selection.without_lone_arms(kept, [e for e in entries if e.treatment not in only_sums], notes)

    def _row_unit(self, entries: list[Entry]) -> str:
        if not self.layout.wide:
            return "arm"
        rows = {(entry.study.casefold(), entry.number) for entry in entries}
        has_rows_of_a_study = len({study for study, _ in rows}) < len(rows)
        is_pair = len(self.layout.arms) == 2 and (has_rows_of_a_study or self.layout.arms[0].name_role)
        return "comparison" if is_pair else "study"

    def _note_the_unread(self, records: list[Record], entries: list[Entry]) -> None:
        sheet, layout, headers = self.sheet, self.layout, self.sheet.found.headers
        used = {entry.number for entry in entries}
        of_arms = [*layout.treatments, *layout.numbers]
        headings = [r for r in self.data.records if r.has_any(headers.studies) and not r.has_any(of_arms)]
        if empty := sorted([*headings, *(r for r in records if r.number not in used)], key=lambda r: r.number):
            self.notes.append(Note("left-out", f"No arm was found in {sheet.place(empty)}."))
        if layout.arms[0].name:
            message = "No column names the treatments, so they were taken from the headers"
            self.notes.append(Note("info", f"{message}: {quoted_list(arm.name for arm in layout.arms)}."))
        if layout.form is not RATES and len(self.data.layouts) > 1 and not self.settings.measure:
            message = "The events were read out of the totals. The file also has person-time, for --measure irr."
            self.notes.append(Note("info", message))
        claimed = {column for each in headers.layouts if each.headed for column in each.numbers}
        unread = [
            field.column.label
            for field in headers.row
            if field.tag
            and layout.form.lead in field.roles
            and field.column not in claimed
            and not sheet.is_in_margin(field.column)
            and any(has_digit(record[field.column]) for record in records)
        ]
        if unread and layout.wide and not headers.choices.of_arms:
            message = f"No arm was read from {quoted_list(unread, word='or')}."
            self.notes.append(Note("warning", f"{message} If one is there, head its columns like the others’."))
