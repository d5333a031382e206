"""Takes a spreadsheet into a review: a first one, a further one, or a corrected one."""

from contextlib import suppress
from pathlib import Path

import msgspec

from nmareport.errors import InputError, UnknownName
from nmareport.page.answers import Answers, settings_in
from nmareport.page.editing import TomlTable, Values, change, plain, put
from nmareport.page.folder import ReviewFolder
from nmareport.page.overview import Overview, overview_of
from nmareport.plan import plan_for
from nmareport.reading.overview import find_outcomes
from nmareport.reading.read import read_network
from nmareport.reviews.draft import Found
from nmareport.reviews.names import key_of, without
from nmareport.reviews.prepare import with_trials_found
from nmareport.reviews.protocol import BLANK
from nmareport.settings import DESCRIPTIONS, make_settings
from nmareport.words import join, quoted


def add_spreadsheet(folder: ReviewFolder, name: str, content: bytes) -> str:
    file = folder.store(name, content)
    with folder.editing() as answers:
        if file in answers.files:
            raise InputError(f"{quoted(name)} is already in this review.")
        if not answers.files:
            put(answers.review, "data", file)
        answers.note_file(file)["new"] = True
    settle(folder)
    return file


def correct_spreadsheet(folder: ReviewFolder, old: str, name: str, content: bytes) -> str:
    """Read another file in place of `old`, which stays in the folder. The answers that still fit are kept."""
    file = folder.store(name, content)
    with folder.editing() as answers:
        if file != old and file in answers.files:
            raise InputError(f"{quoted(name)} is already in this review.")
        answers.replace_file(old, file)
        can_read = file in answers.files and not Overview(folder, answers).unreachable
        dropped = _drop_what_is_gone(answers, folder.path, file) if can_read else []
    notice = f"The review now reads {file}. Your answers are kept"
    folder.notices.append(notice + (f", except those that name {join(dropped)}, which it lacks." if dropped else "."))
    settle(folder)
    return file


def remove_spreadsheet(folder: ReviewFolder, file: str) -> None:
    """Stop reading a spreadsheet, which stays in the folder."""
    with folder.editing() as answers:
        answers.untick_all_of(file)
        answers.forget_file(file)


def settle(folder: ReviewFolder) -> None:
    """Catch up with what can now be read: tick a new file's outcomes, and leave a blank for each required setting."""
    overview = overview_of(folder)
    if overview.unreachable:
        return
    with folder.editing() as answers:
        for file in filter(answers.is_new, answers.files):
            if isinstance(found := overview.surveys.get(file), list):
                del answers.note_file(file)["new"]
                for each in filter(_is_clear, found) if found[1:] else found:
                    name = answers.free_name(each.entry["name"], Path(file).stem)
                    if (outcome_id := answers.outcome_id(file, each.entry)) not in answers.outcomes:
                        answers.tick(outcome_id, file, each.entry | {"name": name})
    outcomes = overview_of(folder).outcomes
    with folder.editing() as answers:
        for outcome in outcomes.values():
            required = [offer for offer in outcome.offers.values() if offer.required]
            for offer in (offer for offer in required if offer.key not in outcome.values | outcome.own):
                if answers.first_asking(outcome.id, offer.key):
                    choices = f": {join(map(quoted, offer.choices), word='or')}" * bool(offer.choices)
                    label = DESCRIPTIONS[offer.key].about.label.rstrip("?")
                    put(answers.outcome(outcome.id), offer.key, BLANK, label + choices)


def _is_clear(found: Found) -> bool:
    """Of several outcomes, one that has questions is left unticked, so that none is asked about an unwanted one."""
    return bool(found.outcome.headed and found.network and not (found.outcome.questions or found.outcome.problem))


def _drop_what_is_gone(answers: Answers, folder: Path, file: str) -> list[str]:
    """Return the names that answers gave, and that the file no longer has."""
    dropped: list[str] = []
    whole_file = answers.note_file(file)["answers"]
    for table in (whole_file, *(each for each in answers.outcomes.values() if answers.file_of(each) == file)):
        while unknown := _unknown_name(folder, file, settings_in(answers.review, table), table is whole_file):
            if table is not whole_file:
                answers.hand_down(key_of(unknown))
            if not _drop(table, unknown):
                break
            dropped.append(quoted(unknown.name))
    return list(dict.fromkeys(dropped))


def _unknown_name(folder: Path, file: str, values: Values, is_whole_file: bool) -> UnknownName | None:
    with suppress(InputError):
        try:
            settings = with_trials_found(make_settings(values), folder)
            if is_whole_file:
                find_outcomes(folder / file, settings)
            else:
                plan_for(read_network(folder / file, settings), settings)
        except UnknownName as unknown:
            return unknown
    return None


def _drop(table: TomlTable, unknown: UnknownName) -> bool:
    """Say whether the name could be dropped. That of an outcome or a sheet cannot, or other data would be read."""
    own = make_settings(_standing_alone(table))
    before, after = msgspec.to_builtins(own), msgspec.to_builtins(without(own, unknown))
    if key_of(unknown) == "column":
        after["column"] = {role: header for role, header in own.column.items() if unknown.name not in (role, header)}
    changed = [key for key in before if before[key] != after[key]]
    was = {key: plain(table).get(key) for key in changed}
    change(table, was, {key: list(after[key]) if isinstance(after[key], tuple) else after[key] for key in changed})
    return bool(changed)


def _standing_alone(table: TomlTable) -> Values:
    """A type of comparison is valid only beside a type of outcome, which may be at the top of the file."""
    return {key: value for key, value in settings_in(table).items() if key != "comparison_type"}
