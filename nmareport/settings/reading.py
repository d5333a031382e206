"""The settings that say which data are read from a file, and how."""

import re
from typing import Annotated, Literal, NamedTuple, get_args

import msgspec

from nmareport.errors import InputError
from nmareport.outcomes.scales import Measure
from nmareport.settings.description import About
from nmareport.shell import quote
from nmareport.words import did_you_mean, join, quoted

# What --confirm can say of its subject.
Confirmation = Literal[
    "trial",  # the name is that of a trial of its own: it is no sum, subgroup or second report
    "treatment",  # the name is that of a real arm, and no sum of others
    "one-trial",  # the rows of this name are one trial, although they are far apart
    "pooled",  # rows that differ in this column may be analysed together
    "same-outcome",  # this column's changes, or final values, stand in where a trial lacks the outcome's own means
    "number",  # this number is real, and no code for a missing one
    "scale",  # this column's effects are in the measure that is given, although they may not look it
    "interval",  # this trial's interval is lopsided in its paper too
    "comparisons",  # this trial's comparisons are as in its paper, although they do not add up
    "left-out",  # this trial's numbers cannot be used
    "categories",  # this covariate's values are categories, although some are numbers
    "unlisted",  # this trial is not in the table of trials
]
LEVELS = ("low", "moderate", "high")
_CONDITION = re.compile(r"(?P<column>[^=]*?)\s*(?P<sign>!=|==?)(?P<values>.*)", re.DOTALL)
_MEASURES = {
    "or": "Odds ratio",
    "rr": "Risk ratio",
    "hr": "Hazard ratio",
    "irr": "Rate ratio",
    "md": "Mean difference: every trial uses one scale and one unit",
    "smd": "Standardised mean difference: the trials use different scales",
    "log-or": "Odds ratio, written in the sheet as its logarithm",
    "log-rr": "Risk ratio, written in the sheet as its logarithm",
    "log-hr": "Hazard ratio, written in the sheet as its logarithm",
    "log-irr": "Rate ratio, written in the sheet as its logarithm",
}


def option(name: str, value: str) -> str:
    """Write an option for a message, so that it can be pasted into a shell."""
    return f"{name} {quote(value)}"


class Condition(NamedTuple):
    """A test of one column's cells, as --where gives it."""

    column: str
    values: tuple[str, ...]
    keeps: bool  # the rows that have one of the values; otherwise all the others


def parse_condition(text: str, option: str = "--where") -> Condition:
    found = _CONDITION.fullmatch(text.strip())
    if not found or not found["column"] or found["column"].endswith(("<", ">")):
        raise InputError(
            f"{option} {quoted(text)} is not COLUMN=VALUE or COLUMN!=VALUE. Join alternatives with |, as in "
            '"rob=low|unclear". For a range of numbers, add a column that says yes or no.'
        )
    values = tuple(value.strip() for value in found["values"].split("|"))
    return Condition(found["column"], values, keeps=found["sign"] != "!=")


class ReadingSettings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each field becomes an option of the same name, in every command that reads data."""

    measure: Annotated[
        Measure | None,
        About(
            "Effect measure",
            "The effect measure that your protocol names.",
            default="odds ratios for counts",
            meanings=_MEASURES,
        ),
    ] = None
    sheet: Annotated[str | None, About("Sheet", "The sheet of a workbook.", metavar="NAME")] = None
    outcome: Annotated[
        str | None,
        About("Outcome", "Which of the file's outcomes to analyse, or your words for its only one.", metavar="NAME"),
    ] = None
    column: Annotated[
        dict[str, str],
        About(
            "Columns",
            "Which column is the study, treatment, events, mean and so on.",
            metavar="ROLE=HEADER",
            adds_up=True,
        ),
    ] = {}
    rename: Annotated[
        dict[str, str],
        About(
            "Other names",
            "Give a treatment or a trial another name. Two of one name become one.",
            metavar="OLD=NEW",
            adds_up=True,
        ),
    ] = {}
    merge_arms: Annotated[bool, About("Merge arms", "Add up arms of one study that have the same treatment.")] = False
    exclude_study: Annotated[
        tuple[str, ...],
        About("Trials to leave out", "A trial that should not be analysed.", metavar="NAME", adds_up=True),
    ] = ()
    exclude_treatment: Annotated[
        tuple[str, ...],
        About(
            "Treatments to leave out",
            "A treatment whose arms are left out. The other arms of its trials stay.",
            metavar="NAME",
            adds_up=True,
        ),
    ] = ()
    where: Annotated[
        tuple[str, ...],
        About(
            "Rows to keep",
            "Keep or leave out rows by what one of their columns says.",
            metavar="COLUMN[!]=A|B",
            adds_up=True,
        ),
    ] = ()
    reason: Annotated[
        dict[str, str],
        About("Reasons", "Why a study, a treatment or some rows are left out.", metavar="NAME=TEXT", adds_up=True),
    ] = {}
    reverse: Annotated[
        tuple[str, ...],
        About(
            "Scales to reverse",
            "Reverse the sign in these rows, whose scale points the other way.",
            metavar="COLUMN=VALUE",
            adds_up=True,
        ),
    ] = ()
    hidden_rows: Annotated[
        Literal["keep", "drop"] | None, About("Hidden rows", "What to do with a sheet's hidden or struck-through rows.")
    ] = None
    se_where: Annotated[
        tuple[str, ...],
        About(
            "Rows with an SE",
            "In these rows, the column of SDs holds standard errors.",
            metavar="COLUMN=VALUE",
            adds_up=True,
        ),
    ] = ()
    prefer: Annotated[
        tuple[str, ...],
        About(
            "Rows to prefer",
            "Where a trial gives an arm or a comparison more than once, keep these of its rows.",
            metavar="COLUMN=VALUE",
            adds_up=True,
        ),
    ] = ()
    keep_first: Annotated[
        bool, About("Keep the first", "Where a trial gives an arm or a comparison more than once, keep the first.")
    ] = False
    shared_control: Annotated[
        Literal["whole", "split"] | None,
        About("Shared control", "Whether a control arm in several rows is given whole in each, or split between them."),
    ] = None
    study_of: Annotated[
        dict[str, str],
        About("Rows without a name", "The study of a row that has no name.", metavar="ROW=STUDY", adds_up=True),
    ] = {}
    missing: Annotated[
        tuple[str, ...],
        About(
            "Codes for missing", "A code that stands for a missing value, such as 999.", metavar="CODE", adds_up=True
        ),
    ] = ()
    round_counts: Annotated[bool, About("Round counts", "Round counts that were imputed or adjusted.")] = False
    counts_as_effects: Annotated[
        bool, About("Counts as effects", "Turn trials' counts into ratios, to join the trials that report only ratios.")
    ] = False
    encoding: Annotated[
        str | None,
        About("Encoding", "The encoding of a text file that is not Unicode, such as cp1252.", metavar="NAME"),
    ] = None
    confirm: Annotated[
        tuple[str, ...],
        About(
            "Confirmed",
            "Says that something which was asked about is right as it stands. The question gives the words.",
            metavar="KIND=SUBJECT",
            adds_up=True,
        ),
    ] = ()
    trials: Annotated[
        str | None,
        About(
            "Table of trials",
            "Another file or sheet with one row for each trial, and columns about it.",
            metavar="FILE",
        ),
    ] = None
    covariate: Annotated[
        tuple[str, ...],
        About(
            "Covariates",
            "A column that might change the treatments' effects: a number, or up to five subgroups. "
            "Each is analysed on its own.",
            metavar="COLUMN",
            changes_numbers=True,
        ),
    ] = ()
    risk_of_bias: Annotated[
        str | None,
        About(
            "Risk of bias",
            "The column with each trial's overall risk of bias. The report then shows how much of each result "
            "comes from trials at high risk.",
            metavar="COLUMN",
            changes_numbers=True,
        ),
    ] = None
    indirectness: Annotated[
        str | None,
        About(
            "Indirectness",
            "The column that rates how far each trial departs from the review's question: low, moderate or high.",
            metavar="COLUMN",
            changes_numbers=True,
        ),
    ] = None
    level: Annotated[
        dict[str, str],
        About(
            "Levels",
            "What a value of risk of bias or indirectness means: low, moderate or high.",
            metavar="COLUMN:VALUE=LEVEL",
            adds_up=True,
        ),
    ] = {}

    def __post_init__(self) -> None:
        for text in self.confirm:
            if text.partition("=")[0] not in get_args(Confirmation):
                kinds = join(get_args(Confirmation), word="or")
                raise InputError(f"--confirm {quoted(text)} is not KIND=SUBJECT. The kind can be {kinds}.")
        if not set(self.level.values()) <= set(LEVELS):
            raise InputError(f"--level takes COLUMN:VALUE=LEVEL, where the level is {join(LEVELS, word='or')}.")
        for name in ("reverse", "prefer", "se_where"):
            for text in getattr(self, name):
                parse_condition(text, f"--{name.replace('_', '-')}")
        if not all(old.strip() and new.strip() for old, new in self.rename.items()):
            raise InputError("--rename takes two names, as OLD=NEW.")
        self._check_reasons([parse_condition(text).column for text in self.where])

    def _check_reasons(self, filtered_columns: list[str]) -> None:
        subjects = [*self.exclude_study, *self.exclude_treatment, *filtered_columns]
        for name in self.reason:
            if name.strip().casefold() not in {subject.strip().casefold() for subject in subjects}:
                hint = did_you_mean(name, subjects) or "Name an excluded study or treatment, or a column of --where."
                raise InputError(f"--reason is given for {quoted(name)}, which leaves nothing out. {hint}")
