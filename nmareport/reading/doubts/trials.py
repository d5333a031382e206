"""Asks which rows belong to one trial, where the sheet shows a sign of two readings."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise

from nmareport.errors import InputError, UnknownName
from nmareport.network.graph import connected_parts
from nmareport.reading.doubts.sums import tally_of
from nmareport.reading.sheet import Answers, Record, SheetColumn, giving
from nmareport.reading.strict.entries import ArmEntry, Reading, by_row, by_study, confirming, excluding
from nmareport.reading.strict.selection import repeats
from nmareport.reading.survey.proposal import Survey
from nmareport.reading.survey.vocabulary import NUMBER_ROLES, is_background, meaning_of
from nmareport.sequences import grouped
from nmareport.words import LISTED, count, join, quoted, quoted_list

_LONGEST_LABEL = 60
_MOST_OFFERED = 4  # columns, or values of one column


class TrialDoubts:
    def __init__(self, reading: Reading, survey: Survey) -> None:
        self.reading, self.survey, self.studies, self.layout = reading, survey, survey.studies, reading.layout
        self.has_trial_ids = any(c.header in ("t", "t1") for c in survey.treatments)  # CINeMA defines its `id` so

    def study_of(self, records: Sequence[Record]) -> dict[Record, str]:
        """Return each row's study, as --study-of corrects it. A row's own id parts namesakes that cannot be one."""
        of, unnamed = dict(self.studies.of), {str(row.row.number): row for row in self.studies.unnamed}
        for number, name in self.reading.settings.study_of.items():
            if number not in unnamed or name not in self.studies.of.values():
                message = f"--study-of: there is no row {number} without a name, or no study {quoted(name)}."
                raise UnknownName(message, "--study-of", number)
            of[unnamed[number]] = name
        if self.layout.is_wide and (code := self.studies.numbering):
            for rows in grouped(records, of.__getitem__).values():
                arms = [frozenset(filter(None, map(row.__getitem__, self.layout.treatments))) for row in rows]
                if len(connected_parts(arms)) > 1 or (self.has_trial_ids and len(set(arms)) < len(arms)):
                    of |= {row: f"{of[row]} ({code.label} {row[code]})" for row in rows}
        return of

    def ask_about_missing_names(self, entries: list[ArmEntry]) -> None:
        if not self.studies.header:
            self._ask_if_rows_are_trials(entries)
        if self.studies.by_code or not any(entry.record in self.studies.unnamed for entry in entries):
            return
        # A name is usually on its trial's first row, but a merged or centred one can be on a later row.
        moves, answers = self._by_empty_rows(entries) or self._by_sizes(entries), {}
        below = {r: name for r, name in moves.items() if str(r.row.number) not in self.reading.settings.study_of}
        for entry in [entry for entry in entries if entry.record in below][:1]:
            for names in ({row: self.studies.of[row] for row in below}, below):
                settings = {"study_of": {str(row.row.number): name for row, name in names.items()}}
                answers[f"{entry.treatment} is an arm of {names[entry.record]}"] = settings
            text = f"No study is named in {self.reading.sheet.place(below)}. Is it the one above or the one below?"
            raise self.reading.sheet.ask(text, answers, below, self.studies.columns)
        self.reading.note("info", "A row without a name was read as part of the study above it.")

    def _ask_if_rows_are_trials(self, entries: list[ArmEntry]) -> None:
        if not self.layout.is_wide:
            raise InputError(f"No column says which trial each arm belongs to. {self.reading.sheet.headers_are()}")
        arms = ({tally_of(entry) for entry in own if entry.cells} for own in by_row(entries).values())
        could_share = len(self.layout.arms) == 2 and (self.layout.is_pair or any(a & b for a, b in pairwise(arms)))
        if could_share and self.survey.given.study is None:
            text = "No column names the study. If some rows are comparisons from one trial, add a column that does."
            raise self.reading.ask(text, {"Each row is a whole trial": giving({"study": []})})
        self.reading.note("info", "No column names the study, so each row was read as one study, numbered from 1.")

    def _by_empty_rows(self, entries: list[ArmEntry]) -> dict[Record, str]:
        """Where empty rows part the studies, the rows above a paragraph's only name seem to be that study's."""
        paragraphs = grouped(by_row(entries), lambda row: row.paragraph).values()
        named = [(rows, [row for row in rows if row not in self.studies.unnamed]) for rows in paragraphs]
        moves = {row: self.studies.of[own[0]] for rows, own in named if own for row in rows[: rows.index(own[0])]}
        return {} if any(own[1:] for _, own in named) else moves

    def _by_sizes(self, entries: list[ArmEntry]) -> dict[Record, str]:
        """A trial's last arm seems to be the next trial's first if its size fits that trial and not its own."""
        moves: dict[Record, str] = {}
        for own, below in pairwise(by_study(entries).values()):
            (*others, last), theirs = map(tally_of, own), list(map(tally_of, below))
            is_odd_here = others[1:] and not any(math.isclose(last.size, arm.size, rel_tol=0.1) for arm in others)
            fits = all(math.isclose(last.size, a.size, rel_tol=0.05) and a.treatment != last.treatment for a in theirs)
            if is_odd_here and fits and own[-1].record in self.studies.unnamed:
                moves[own[-1].record] = below[0].study
        return moves

    def ask_about_shared_names(self, entries: list[ArmEntry]) -> None:
        """One name under several ids may be several trials or only one, and so may a name that comes back."""
        reading = self.reading
        own = [e for e in entries if e.study in self.studies.namesakes and not reading.is_confirmed("trial", e.study)]
        if len(names := by_study(own)) > 1 and not self.has_trial_ids:
            answers = {"Yes, each id is a trial of its own": confirming("trial", names)}
            answers["No, the name says which trial it is"] = giving({"study": self.studies.columns[:-1]})
            text = f"{quoted_list(names)} have one name and different ids. Are they different trials?"
            raise reading.ask(text, answers, own)
        runs = grouped((list(run) for _, run in groupby(entries, lambda entry: entry.study)), lambda run: run[0].study)
        scattered = {study: own for study, own in runs.items() if own[1:] and not self.layout.is_wide and study}
        is_grouped = 2 * len(scattered) <= max(len(runs), 2) and not self.studies.by_code
        for study in (study for study in scattered if is_grouped and not reading.is_confirmed("one-trial", study)):
            starts = [run[0] for run in runs[study]]
            finding = f"The rows of {quoted(study)} start in {reading.place(starts)}, although the others are together."
            if sum(len(run) > 1 for run in runs[study]) > 1:
                answers = {"They are one trial": confirming("one-trial", [study]), "Leave them out": excluding([study])}
                raise reading.ask(f"{finding} If two trials share this name, give each its own.", answers, starts)
            reading.note("warning", f"{finding} They were read as one trial, since one arm alone is none.")

    def ask_about_repeats(self, entries: list[ArmEntry], dividers: Sequence[SheetColumn]) -> None:
        """An arm that a trial gives twice may be two outcomes, two analyses, two trials of one name, or two doses."""
        groups, rows = repeats(self.reading, entries), by_row(entries)
        if not groups or self.reading.settings.merge_arms:
            return
        merging = {"Separate arms of one trial, such as two doses: add them up": {"merge_arms": True}}
        # Where few trials have repeats and no column of a few values tells them apart, they are likely to be doses.
        columns = self._telling_apart(groups)
        has_few_values = any(len(self.survey.contents[column].distinct) <= _MOST_OFFERED for column in columns)
        answers: Answers = {} if has_few_values or 2 * len(groups) >= len(by_study(entries)) else dict(merging)
        for column in columns:
            label = column.label
            values = list(dict.fromkeys(row[column] for own in groups for row in own if row[column]))
            as_outcomes = giving({"outcome": [*dividers, column]})
            answers[f"Different outcomes or times, told by {label}: {join(values, 3)}"] = as_outcomes
            for value in values if len(values) <= _MOST_OFFERED else ():
                answers[f"The same patients: keep the rows where {label} is {value}"] = {"prefer": [f"{label}={value}"]}
        answers |= self._as_separate_trials(groups)
        answers["The same patients: keep the first row of each"] = {"keep_first": True}
        answers |= merging
        firsts = (rows[own[0]] for own in groups)
        names = (f"{quoted_list(e.treatment for e in arms)} in {quoted(arms[0].study)}" for arms in firsts)
        places = (f"{name} ({self.reading.sheet.place(own)})" for name, own in zip(names, groups, strict=True))
        noun = "comparison" if self.layout.is_wide else "treatment"
        text = f"A {noun} appears more than once in a study: {join(places, 3)}."
        raise self.reading.sheet.ask(f"{text} What are these rows?", answers, (row for own in groups for row in own))

    def _as_separate_trials(self, groups: Sequence[Collection[Record]]) -> Answers:
        named = ((column, giving({"study": [*self.studies.columns, column]})) for column in self._telling_apart(groups))
        return {f"Different trials of one name, told by {column.label}": settings for column, settings in named}

    def _telling_apart(self, groups: Sequence[Collection[Record]]) -> list[SheetColumn]:
        """Return the columns of words or codes that differ within the groups of rows, the likeliest first."""
        used, scored = {*self.layout.columns, *self.studies.columns, *self.survey.contents.aside}, {}
        for column in (column for column in self.reading.sheet.columns if column.header and column not in used):
            values, role = self.survey.contents[column], meaning_of(column.header).role
            is_a_code = values.is_whole and role not in NUMBER_ROLES and (role or len(values.distinct) <= _MOST_OFFERED)
            differing = sum(len({row[column] for row in rows}) > 1 for rows in groups)
            is_prose = len(values.distinct) > 20 and max(map(len, values.distinct)) > _LONGEST_LABEL
            if (values.is_text or is_a_code) and not is_prose and differing >= len(groups) / 2:
                scored[column] = (len(values.distinct) == len(values.cells), is_background(column.header), -differing)
        return sorted(scored, key=scored.__getitem__)[:_MOST_OFFERED]

    def ask_about_lone_rows(self, entries: list[ArmEntry]) -> None:
        """Where many names have a single arm, the column of studies may name arms or reports instead."""
        studies = by_study(entry for entry in entries if entry.study)
        lone = by_study(own[0] for own in studies.values() if len(own) == 1 and self.layout.form.lead in own[0].cells)
        are_many = max(1, len(studies) / 3) < len(lone) < len(studies)
        if are_many and not all(self.reading.is_confirmed("left-out", name) for name in lone):
            text = f"{count(len(lone), 'study')} have only one arm: {quoted_list(lone)}. A trial’s arms need one name."
            answers = {"They are single arms: leave them out": confirming("left-out", lone)}
            raise self.reading.ask(text, answers, (own[0] for own in lone.values()))

    def split_controls(self, entries: list[ArmEntry]) -> set[str]:
        """Return the studies whose shared control is split between their rows, as for a pairwise meta-analysis."""
        reading, settings, shared = self.reading, self.reading.settings, []
        for study, own in by_study(entries).items() if self.layout.is_wide else ():
            rows = [row for row in by_row(own).values() if any(self.layout.form.lead in entry.cells for entry in row)]
            names = [{entry.treatment for entry in row} for row in rows]
            if rows[1:] and len(connected_parts(names)) > 1 and not reading.is_confirmed("one-trial", study):
                answers = self._as_separate_trials([by_row(own)])
                answers["All arms of one trial"] = confirming("one-trial", [study])
                text = f"The rows of {quoted(study)} ({reading.place(own)}) share no treatment. What are they?"
                raise reading.ask(text, answers, own)
            uses = Counter(name for row in names for name in row)
            if rows[1:] and sorted(uses.values())[-2:] == [1, len(rows)]:
                shared.append(study)
                if settings.shared_control is None:
                    controls = [entry for row in rows for entry in row if uses[entry.treatment] > 1]
                    self._ask_if_split(controls, [entry for row in rows for entry in row if entry not in controls])
        if shared and settings.shared_control != "split":
            studies = quoted_list(shared, LISTED)
            reading.note("info", f"An arm that is repeated in the rows of {studies} was counted once.")
        return set(shared) if settings.shared_control == "split" else set()

    def _ask_if_split(self, controls: list[ArmEntry], others: list[ArmEntry]) -> None:
        arms, study = list(map(tally_of, controls)), controls[0].study
        is_small = 0 < arms[0].size * len(arms) <= 1.3 * sum(tally_of(entry).size for entry in others) / len(others)
        is_repeated, patients = len(set(arms)) == 1, f"patients on {arms[0].treatment}"
        if is_small or not (is_repeated or self.reading.settings.merge_arms):
            answers = {f"Split: {study} has {sum(arm.size for arm in arms):g} {patients}": {"shared_control": "split"}}
            whole = {f"Whole in each row: {study} has {arms[0].size:g} {patients}": {"shared_control": "whole"}}
            answers |= whole if is_repeated else self._as_separate_trials([by_row(controls)])
            finding = "is small beside the other arms" if is_repeated else "has different numbers in each"
            text = f"{quoted(arms[0].treatment)} is in several rows of {quoted(study)}, and {finding}."
            raise self.reading.ask(f"{text} How does this sheet give a shared control?", answers, controls)
