"""Asks about a further column that sorts the trials into groups whose numbers may not mean the same."""

from collections.abc import Collection, Sequence

from nmareport.errors import InputError
from nmareport.network.names import name_key
from nmareport.outcomes.scales import SCALES
from nmareport.reading.doubts.measures import effect_in_words
from nmareport.reading.layout import BINARY, MEANS
from nmareport.reading.numbers import is_missing, number_in
from nmareport.reading.sheet import Answers, SheetColumn, giving
from nmareport.reading.strict.entries import ArmEntry, Reading, by_study, confirming
from nmareport.reading.survey import vocabulary
from nmareport.reading.survey.catalogue import Candidate
from nmareport.reading.survey.contents import mostly
from nmareport.reading.survey.vocabulary import DIRECTION, is_background, letters, meaning_of
from nmareport.reading.survey.winbugs import COMMENT
from nmareport.settings import parse_condition
from nmareport.words import join, quoted, quoted_list

_MOST_VALUES = 12


class GroupDoubts:
    def __init__(self, reading: Reading, candidate: Candidate, entries: list[ArmEntry]) -> None:
        self.reading, self.candidate, self.survey, self.layout = reading, candidate, candidate.survey, reading.layout
        self.entries = [entry for entry in entries if self.layout.form.lead in entry.cells]
        self.is_ratio = SCALES[self.layout.measure].is_ratio  # then it has no unit, and no scale with a direction

    def ask(self, read: Collection[SheetColumn]) -> None:
        reading, survey, unknown = self.reading, self.survey, {}
        taken = {*read, *survey.studies.columns, *self.candidate.parts.columns, *survey.contents.aside}
        settled = {name_key(parse_condition(text).column) for text in reading.settings.reverse}
        columns = [each for each in reading.sheet.columns if each.header not in ("", COMMENT) and each not in taken]
        if self.layout.against:
            columns = [each for each in columns if each is not self.layout.against]
        elif self.layout.is_pair:
            for column in (each for each in columns if not reading.is_confirmed("pooled", each.label)):
                self._ask_if_it_names_the_baseline(column)
        for column in sorted(columns, key=lambda column: not DIRECTION.search(letters(column.header))):
            cells = dict.fromkeys(entry.record[column] for entry in self.entries)
            # One reversal settles a column of two values, but of several scales more may need it.
            is_settled = name_key(column.label) in settled and len(cells.keys() - {""}) <= 2
            if len(cells) <= _MOST_VALUES and not (is_settled or reading.is_confirmed("pooled", column.label)):
                values = list({name_key(cell): cell for cell in cells if not is_missing(cell)}.values())
                if not self._is_known(column, values) and self._parts_the_trials(column, values):
                    unknown[column] = values
        if unknown:
            raise self._ask_about_unknown(unknown)

    def _is_known(self, column: SheetColumn, values: list[str]) -> bool:
        """Ask at once about a column that is known to matter, and say whether it is known not to."""
        header, words, measure = letters(column.header), [letters(cell) for cell in values], self.layout.measure
        verdicts = {cell: self._is_what_is_read(cell) for cell in values if self.layout.form is not BINARY}
        verdicts |= {cell: True for cell in verdicts if f"{column.label}={cell}" in self.reading.settings.se_where}
        if False in verdicts.values() and None not in verdicts.values():
            others = quoted_list([cell for cell in values if not verdicts[cell]], word="or")
            finding = f"says {others} of some numbers that are read as {self.layout.form.description}"
            raise self._ask_to_keep(column, [cell for cell in values if verdicts[cell]], finding)
        reversing = self.reading.settings.reverse
        gives_direction = DIRECTION.search(header) or mostly(map(DIRECTION.search, words))
        is_open = all(text.startswith(f"{column.label}=") for text in reversing)
        names_scales = vocabulary.INSTRUMENT.fullmatch(header)
        if values[1:] and (gives_direction or (measure == "smd" and is_open and names_scales)):
            answers = self._reversals(column, [cell for cell in values if f"{column.label}={cell}" not in reversing])
            answers["None: the numbers now all point the same way"] = confirming("pooled", [column.label])
            text = f"By the column {quoted(column.label)}, some scales may point the other way."
            raise self.reading.sheet.ask(f"{text} Which should be reversed?", answers, columns=[column])
        is_a_unit = vocabulary.UNIT.search(header) or names_scales
        if values[1:] and is_a_unit and measure in ("md", "irr"):
            raise self._ask_to_keep(column, values, f"gives several scales or units: {quoted_list(values)}")
        # Changes and final values may be mixed in a mean difference, but they have different SDs.
        is_mixed = any(map(vocabulary.CHANGE.match, words)) and any(map(vocabulary.FINAL.match, words))
        if is_mixed and measure == "smd":
            raise self._ask_to_keep(column, values, "says that some trials give changes, and others final values")
        return bool(not values or is_a_unit or is_mixed or (verdicts and all(verdicts.values())))

    def _ask_if_it_names_the_baseline(self, column: SheetColumn) -> None:
        """A column such as "Reference group" may say that some effects are against the arm that is named first."""
        filled = [entry for entry in self.entries if not is_missing(entry.record[column])]
        if len(names := self.layout.treatments) != 2 or not filled:
            return
        first, second = ([e for e in filled if name_key(e.record[column]) == name_key(e.record[c])] for c in names)
        is_headed_so = vocabulary.AGAINST.intersection(vocabulary.words_of(column.header))
        if first and (second or is_headed_so) and len(first) + len(second) >= 0.8 * len(filled):
            entry, written = first[0], number_in(first[0].cells["estimate"]) or 0
            treatment, comparator = (entry.record[name] for name in names)
            turned = effect_in_words(entry.study, comparator, treatment, written, self.layout.measure)
            as_it_stands = effect_in_words(entry.study, treatment, comparator, written, self.layout.measure)
            answers = {f"Yes. {turned}": giving({"against": column})}
            answers[f"No. {as_it_stands}"] = confirming("pooled", [column.label])
            text = f"Does the column {quoted(column.label)} name the treatment that each effect is measured against?"
            raise self.reading.sheet.ask(text, answers, (entry.record for entry in first), [column])

    def _is_what_is_read(self, cell: str) -> bool | None:
        """Return None if the cell names no statistic."""
        if self.layout.form is not MEANS:
            named = vocabulary.measure_named(cell) if cell[1:] else None
            return named and SCALES[named] == SCALES[self.layout.measure]
        if (meaning := meaning_of(cell)).is_plain("median") or letters(cell) == "range":
            return False
        is_read = all(role in self.layout.arms[0].numbers for role in (meaning.role, meaning.second) if role)
        return is_read if cell[1:] and meaning.is_plain("mean", "sd", "se", "interval", "variance") else None

    def _parts_the_trials(self, column: SheetColumn, values: list[str]) -> bool:
        settings, meaning, contents = self.reading.settings, meaning_of(column.header), self.survey.contents[column]
        filtered = (parse_condition(text).column for text in (*settings.where, *settings.reverse, *settings.prefer))
        used = filter(None, (*settings.covariate, settings.risk_of_bias, settings.indirectness, *filtered))
        if name_key(column.label) in map(name_key, used) or all(map(vocabulary.level_named, values)):
            return False
        if is_background(column.header) or vocabulary.POPULATION.fullmatch(letters(column.header)):
            return False
        if meaning.is_known or meaning.role in ("treatment", "comparator") or contents.has_intervals:
            return False
        names = self.layout.treatments  # "B - A" only restates its row's treatments
        if names[1:] and mostly(all(e.record[name] in e.record[column] for name in names) for e in self.entries):
            return False
        if any(all(e.record[name] == e.record[column] for e in self.entries) for name in names):
            return False
        is_settled = self.candidate.parts.columns or self.survey.given.outcome is not None
        if self.is_ratio and (is_settled or not self.candidate.lead.has_no_name):  # only the outcome could differ
            return False
        trials = [{name_key(entry.record[column]) for entry in own} - {""} for own in by_study(self.entries).values()]
        if not values[1:]:  # one word marks some trials, as "x" does under "Exclude"
            return not all(trials) and contents.is_text and column in self.survey.contents.core
        is_of_trials = mostly((len(own) == 1 for own in trials), 0.6) and mostly(len(own) < 2 for own in trials)
        could_be_a_flag = not self.is_ratio and set(values) <= {"0", "1", "-1"}
        is_few = len(values) <= max(3, len(trials) * 2 / 3)
        return is_of_trials and is_few and (contents.is_text or could_be_a_flag)

    def _rows_with(self, column: SheetColumn, values: Sequence[str], verb: str, setting: str) -> Answers:
        answers = {}
        for value in values:
            studies = join(by_study(e for e in self.entries if name_key(e.record[column]) == name_key(value)), 1)
            answers[f"{verb} where {column.label} is {value} ({studies})"] = {setting: [f"{column.label}={value}"]}
        return answers

    def _without(self, column: SheetColumn, values: Sequence[str]) -> Answers:
        label = f"Leave out the rows where {column.label} is {join(values, word='or')}"
        return {label: {"where": [f"{column.label}!={'|'.join(values)}"]}}

    def _reversals(self, column: SheetColumn, values: Sequence[str]) -> Answers:
        return self._rows_with(column, values, "Reverse the scale", "reverse")

    def _ask_to_keep(self, column: SheetColumn, values: list[str], finding: str) -> InputError:
        ses = [cell for cell in self.survey.contents[column].distinct if meaning_of(cell).is_plain("se")]
        answers = self._rows_with(column, ses if self.layout.having("sd") else [], "Read the SD as an SE", "se_where")
        answers |= self._rows_with(column, values, "Keep only the rows", "where")
        answers |= {} if values else self._without(column, self.survey.contents[column].distinct)
        if self.layout.form is MEANS and self.layout.measure == "md" and "scales" in finding:
            answers["Analyse them together as standardised mean differences"] = {"measure": "smd"}
        answers["They are comparable as they stand: analyse them together"] = confirming("pooled", [column.label])
        text = f"The column {quoted(column.label)} {finding}. What should be done?"
        return self.reading.sheet.ask(text, answers, columns=[column])

    def _ask_about_unknown(self, columns: dict[SheetColumn, list[str]]) -> InputError:
        labels = [column.label for column in columns]
        answers = {"No, that only describes the trials: analyse them together": confirming("pooled", labels)}
        for column, values in columns.items():
            label = f"Yes, {column.label} tells outcomes, scales or units apart: {join(values, 3)}"
            answers[label] = giving({"outcome": [*self.candidate.parts.columns, column]})
            answers |= self._reversals(column, values) if len(values) <= 2 else {}
            answers |= {} if values[1:] else self._without(column, values)
        what = "outcomes or directions" if self.is_ratio else "outcomes, units or directions of a scale"
        text = f"The trials fall into groups by {quoted_list(labels)}. Do the groups have different {what}?"
        return self.reading.sheet.ask(text, answers, columns=columns)
