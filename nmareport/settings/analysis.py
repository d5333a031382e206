"""The settings that say how the data are analysed and reported."""

import math
from typing import Annotated, Literal

from nmareport.errors import InputError
from nmareport.settings.description import About, describe
from nmareport.settings.reading import ReadingSettings

TurnerOutcome = Literal["mortality", "semi-objective", "subjective"]
RhodesOutcome = Literal[
    "obstetric",
    "resource-use",
    "structure",
    "physical-health",
    "signs-symptoms",
    "mental-health",
    "biological-marker",
    "subjective",
]
OutcomeType = TurnerOutcome | RhodesOutcome
ComparisonType = Literal["drug-placebo", "drug-drug", "non-drug"]
Area = Literal["other", "cancer", "respiratory"]
Format = Literal["html", "pdf", "docx", "xlsx"]

DEFAULT_SEED = 20210401
_OUTCOME_TYPES = {
    "mortality": "Death from any cause",
    "semi-objective": "An event that needs little judgement, such as stroke, admission or withdrawal from a trial",
    "subjective": "An outcome that patients or assessors judge",
    "obstetric": "An obstetric measure, such as birth weight",
    "resource-use": "Use of resources, such as days in hospital",
    "structure": "Internal or external structure, as on radiographs",
    "physical-health": "General physical health, pain, quality of life or functioning",
    "signs-symptoms": "Signs or symptoms of a condition, infection or the onset of disease",
    "mental-health": "Mental health, such as depression or anxiety scores",
    "biological-marker": "A biological marker, such as HbA1c or blood pressure",
}
_COMPARISON_TYPES = {
    "drug-placebo": "Mostly drugs against placebo or control",
    "drug-drug": "Mostly drugs against other drugs",
    "non-drug": "Treatments other than drugs, such as surgery or psychotherapy",
}


class Settings(ReadingSettings, frozen=True, kw_only=True):
    """All that decides a report. Each field is the option of the same name."""

    events: Annotated[
        Literal["good", "bad"] | None,
        About(
            "Is the event good or bad?",
            "Whether the event is wanted. Without this, the report calls no treatment better or worse.",
            meanings={"good": "Good, such as a response", "bad": "Bad, such as a stroke"},
            changes_numbers=True,
        ),
    ] = None
    better: Annotated[
        Literal["higher", "lower"] | None,
        About(
            "Which values are better?",
            "For means, which values are wanted. Without this, the report calls no treatment better or worse.",
            meanings={"higher": "Higher, as for walking distance", "lower": "Lower, as for pain"},
            changes_numbers=True,
        ),
    ] = None
    unit: Annotated[
        str | None, About("Unit", "The unit of a mean difference, such as hours or mmHg.", metavar="TEXT")
    ] = None
    outcome_type: Annotated[
        OutcomeType | None,
        About(
            "Type of outcome",
            "Picks the empirical prior, from earlier meta-analyses of outcomes like yours.",
            default="the general prior",
            meanings=_OUTCOME_TYPES,
            changes_numbers=True,
        ),
    ] = None
    comparison_type: Annotated[
        ComparisonType | None,
        About(
            "Type of comparison",
            "What the trials compare. Together with the type of outcome, it picks the empirical prior.",
            default="drug-drug",
            meanings=_COMPARISON_TYPES,
            changes_numbers=True,
        ),
    ] = None
    area: Annotated[
        Area | None,
        About(
            "Medical area",
            "For means, trials in cancer and in respiratory disease have empirical priors of their own.",
            default="other",
            meanings={"other": "Any other area", "cancer": "Cancer", "respiratory": "Respiratory disease"},
            changes_numbers=True,
        ),
    ] = None
    outcome_sd: Annotated[
        float | None,
        About(
            "Typical SD",
            "How much patients differ within one arm. It scales the priors for a mean difference.",
            default="pooled from the arms",
            metavar="SD",
            changes_numbers=True,
        ),
    ] = None
    reference: Annotated[
        str | None,
        About(
            "Reference treatment",
            "The treatment that the others are compared with, usually placebo or usual care.",
            default="the most studied",
            metavar="NAME",
            changes_numbers=True,
        ),
    ] = None
    key: Annotated[
        tuple[str, ...],
        About(
            "Key comparisons",
            "A comparison that the review's conclusions rest on. These are shown on page one.",
            default="each treatment against the reference",
            metavar='"A vs B"',
            changes_numbers=True,
        ),
    ] = ()
    threshold: Annotated[
        tuple[float, ...],
        About(
            "Smallest important effect",
            "The smallest effect that would matter to a patient, or a margin of non-inferiority: a ratio such as "
            "1.25, or a difference. Concerns about imprecision can be judged only with one.",
            metavar="X",
            changes_numbers=True,
        ),
    ] = ()
    baseline_risk: Annotated[
        tuple[float, ...],
        About(
            "Baseline risk",
            "The risk on the reference treatment, such as 0.05, from which absolute effects are worked out.",
            default="the median of its arms",
            metavar="R",
            changes_numbers=True,
        ),
    ] = ()
    primary: Annotated[
        str | None,
        About(
            "Primary prior",
            "The prior that your protocol names. Choose it before you see any result.",
            default="the empirical one",
            metavar="ID",
            changes_numbers=True,
        ),
    ] = None
    rationale: Annotated[
        str | None,
        About("Reason for the prior", "Why that prior was chosen, for page one and the methods.", metavar="TEXT"),
    ] = None
    prior: Annotated[
        tuple[str, ...],
        About(
            "Your own priors",
            'A further prior, such as "tau ~ half-normal(sd=0.5)".',
            metavar="SPEC",
            changes_numbers=True,
        ),
    ] = ()
    only: Annotated[
        tuple[str, ...],
        About(
            "Priors to fit",
            "Fit only these priors, or one model's. A run on counts is much quicker with the contrast-based model (cb) "
            "alone than with the arm-based one (ab) too.",
            default="all",
            metavar="ID,...",
            comma_separated=True,
            changes_numbers=True,
        ),
    ] = ()
    effect_prior_sd: Annotated[
        float | None,
        About(
            "Prior SD of the effects",
            "The prior SD of every log ratio or difference.",
            default="vague",
            metavar="SD",
            changes_numbers=True,
        ),
    ] = None
    drop_zero_event_studies: Annotated[
        bool,
        About(
            "Leave out trials with no events",
            "Leave trials with no events out of the arm-based model too.",
            changes_numbers=True,
        ),
    ] = False
    seed: Annotated[
        int,
        About(
            "Seed",
            "The same seed gives the same numbers, to the last digit.",
            default="fixed",
            metavar="N",
            changes_numbers=True,
        ),
    ] = DEFAULT_SEED
    title: Annotated[str | None, About("Title", "The title at the top of the report.", metavar="TEXT")] = None
    order: Annotated[
        tuple[str, ...],
        About(
            "Order of the treatments",
            "The treatments that come first in tables and figures, in order.",
            default="the most studied first",
            metavar="NAME",
        ),
    ] = ()
    format: Annotated[
        tuple[Format, ...],
        About(
            "Documents",
            "Which documents to write.",
            default="all",
            meanings={"html": "Web page", "pdf": "PDF", "docx": "Word file", "xlsx": "Excel workbook"},
            comma_separated=True,
        ),
    ] = ("html", "pdf", "docx", "xlsx")
    figure_format: Annotated[
        tuple[Literal["pdf", "tiff"], ...],
        About(
            "Figures for the journal",
            "Further formats for the figures, which are always written as SVG and PNG.",
            meanings={"pdf": "PDF", "tiff": "TIFF"},
            comma_separated=True,
        ),
    ] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.comparison_type and not self.outcome_type:
            raise InputError("--comparison-type picks an empirical prior for an outcome: give --outcome-type too.")
        if not all(map(math.isfinite, self.threshold)):
            raise InputError("--threshold is a ratio such as 0.8, or a difference such as 2.")
        for name, sd in (("--effect-prior-sd", self.effect_prior_sd), ("--outcome-sd", self.outcome_sd)):
            if sd is not None and not 0 < sd < math.inf:
                raise InputError(f"{name} is a standard deviation, above 0.")
        if not all(0 < risk < 1 for risk in self.baseline_risk):
            raise InputError("--baseline-risk is a share between 0 and 1: give 5% as 0.05.")
        if not 0 <= self.seed < 2**63:
            raise InputError("--seed is a whole number from 0 to 2^63 - 1.")
        if not self.format:
            raise InputError("--format needs at least one of html, pdf, docx and xlsx.")


DESCRIPTIONS = describe(Settings)
