"""From one outcome's rows and columns to a checked network: steps 4 and 5, in order."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.network.trials import Network, Note, Source
from nmareport.reading.arms import checks
from nmareport.reading.arms.effects import EffectReader, settle_direction
from nmareport.reading.arms.placed import Placed, each_arm_once, each_treatment_once, read_arms, without_lone_arms
from nmareport.reading.arms.values import Reader
from nmareport.reading.catalogue import Dataset
from nmareport.reading.headers.layout import CONTRASTS, RATES
from nmareport.reading.headers.measures import measure_of
from nmareport.reading.numbers import has_digit
from nmareport.reading.rows import alike, misfits, selection, spelling, sums
from nmareport.reading.rows.entries import Entry, read_entries
from nmareport.reading.rows.levels import stated_levels
from nmareport.reading.rows.studies import Studies, StudyRows, refuse_scattered, study_names
from nmareport.reading.sheets.body import Record
from nmareport.settings import Settings
from nmareport.words import bullets, quoted_list


class Assembly:
    """Each step adds to `notes` what it left out, merged or doubted."""

    def __init__(self, data: Dataset, settings: Settings, notes: list[Note]) -> None:
        self.data, self.sheet, self.settings = data, data.sheet, settings
        self.layout = data.layout(settings.measure)
        self.outcome = self.layout.form.outcome(measure_of(self.layout, settings.measure))
        self.notes = [*self.sheet.notes, *notes]
        # --rename A=A vouches for a name that would otherwise be asked about.
        self.vouched = {name_key(old) for old, new in settings.rename.items() if name_key(old) == name_key(new)}

    def network(self, outcome_names: Collection[str]) -> Network:
        """--rename may also mean one of the file's `outcome_names`."""
        sheet, layout, settings, notes = self.sheet, self.layout, self.settings, self.notes
        studies = self._studies()
        records = [record for record in self.data.records if record in studies.of]
        levels = stated_levels(sheet, layout, records)
        typed, columns = read_entries(layout, records, studies.header, studies.of, levels)
        misfits.refuse_misfits(sheet, layout, records, typed, has_studies=bool(studies.header))
        self._note_rows_without_arms(set(records) - {entry.record for entry in typed})
        self._note_columns()
        entries, names = spelling.respelt(typed, layout, studies.of, settings.rename, outcome_names, notes)

        no_studies = selection.excluded(settings.exclude_study, names["study"], "study", settings, notes)
        no_treatments = selection.excluded(settings.exclude_treatment, names["treatment"], "treatment", settings, notes)
        # Before anything is left out, since a sum adds up only with all of its parts.
        settled = self.vouched.union(map(name_key, no_studies | no_treatments))
        entries = sums.without_sums(entries, sheet, settled, notes)
        if not studies.by_id:
            alike.refuse_alike_studies([entry for entry in entries if entry.study not in no_studies], self.vouched)

        entries = selection.filtered(entries, sheet, studies.of, settings, notes)
        entries = [entry for entry in entries if entry.study not in no_studies]
        entries = selection.visible(entries, sheet, layout, settings.hidden_rows, notes)
        wanted = [entry for entry in entries if entry.treatment not in no_treatments]
        alike.refuse_alike_treatments(wanted, self.vouched)
        misfits.refuse_other_statistics(wanted, sheet, layout, self.outcome.measure)
        if not layout.wide and not studies.by_id:
            refuse_scattered(wanted, sheet, self.vouched, notes)

        if not (arms := self._arms(wanted, entries)):
            causes = [f"The study was read from the column {studies.header}."] if studies.header else []
            causes += [note.message for note in notes]
            raise InputError(f"No study has two arms with outcome data, so nothing can be compared.{bullets(causes)}")
        source = Source(layout=f"one row per {self._row_unit(typed)}", columns=columns)
        network = Network(tuple(arm for _, arm in arms), source=source, measure=self.outcome.measure)
        if layout.form is not CONTRASTS:
            checks.refuse_study_totals(network, columns)
        return replace(network, notes=(*notes, *checks.doubts(network)))

    def _studies(self) -> Studies:
        """Of the rows of every outcome, since a study may be named only once among them."""
        of_arms = self.layout.columns
        with_arms = [record for record in self.sheet.records if record.has_any(of_arms)]
        with_arms = sums.without_total_rows(self.sheet, self.layout, with_arms, self.vouched, self.notes)
        if not with_arms:
            raise InputError("There are headers, but no data below them.")
        part_of = {record: part for part, records in self.data.parts.rows.items() for record in records}
        return study_names(StudyRows(self.sheet, self.layout, with_arms, part_of), self.notes)

    def _arms(self, wanted: list[Entry], entries: list[Entry]) -> list[Placed]:
        """`entries` include the excluded arms, since one may be what links the comparisons of its study."""
        table, layout, notes = self.sheet.table, self.layout, self.notes
        reader = Reader(table, entries)
        if layout.form is CONTRASTS:
            settle_direction(layout, entries, notes)
            arms = EffectReader(layout, self.outcome.measure, reader).arms(wanted, entries, notes)
        else:
            arms = read_arms(layout.form, wanted, reader, notes)
            arms = each_arm_once(arms, entries, table, notes) if layout.wide else arms
        checks.refuse_oversized(arms)
        arms = each_treatment_once(arms, self.outcome, table, self.settings.merge_arms, notes)
        return without_lone_arms(arms, wanted, notes)

    def _row_unit(self, entries: list[Entry]) -> str:
        if not self.layout.wide:
            return "arm"
        rows = Counter(study for study, _ in {(entry.study.casefold(), entry.number) for entry in entries})
        has_rows_of_a_study = len(self.layout.arms) == 2 and max(rows.values()) > 1
        return "comparison" if self.layout.is_pair or has_rows_of_a_study else "study"

    def _note_rows_without_arms(self, only_padding: set[Record]) -> None:
        records, of_studies, of_arms = self.data.records, self.sheet.headers.studies, self.layout.columns
        headings = {record for record in records if record.has_any(of_studies) and not record.has_any(of_arms)}
        if empty := [record for record in records if record in headings or record in only_padding]:
            labels = dict.fromkeys(record[column] for record in empty for column in of_studies[:1] if record[column])
            named = f" ({quoted_list(labels, 10)})" if labels else ""
            self.notes.append(Note("left-out", f"No arm was found in {self.sheet.place(empty)}{named}."))

    def _note_columns(self) -> None:
        sheet, layout, headers, records = self.sheet, self.layout, self.sheet.headers, self.data.records
        if layout.arms[0].name:
            message = "No column names the treatments, so they were taken from the headers"
            self.notes.append(Note("info", f"{message}: {quoted_list(arm.name for arm in layout.arms)}."))
        if not self.settings.measure and any(other.form is RATES for other in self.data.layouts[1:]):
            message = "The events were read out of the totals. The file also has person-time, for --measure irr."
            self.notes.append(Note("info", message))
        claimed = {column for each in headers.layouts if each.headed for column in each.numbers}
        strays = [field.column for field in headers.row if field.tag and layout.form.lead in field.roles]
        strays = [column for column in strays if column not in claimed and not sheet.is_in_margin(column)]
        unread = [column.label for column in strays if any(has_digit(record[column]) for record in records)]
        if unread and layout.wide and not headers.choices.of_arms:
            message = f"No arm was read from {quoted_list(unread, word='or')}."
            self.notes.append(Note("warning", f"{message} If one is there, head its columns like the others’."))
