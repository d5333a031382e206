"""The findings about the arm-based model's SDs and correlations, and where it differs from the other model."""

from nmareport.network.estimability import Pair
from nmareport.priors.matrix import LEAST_TRIALS_FOR_OWN_SD
from nmareport.priors.tau import Family
from nmareport.publish.sections import Caution
from nmareport.report.heterogeneity.words import priors_with
from nmareport.report.sensitivity.grades import ALARMING, graded, tally
from nmareport.report.sensitivity.words import name_pairs, why_incomplete
from nmareport.report.view import View, pair_of
from nmareport.results.calls import AcrossRow, side_of
from nmareport.results.findings import DOMINATED_WIDTH_SHARE
from nmareport.words import agree, count, join


def is_priors_doing(view: View, analysis: str, *treatments: str) -> bool:
    """Whether a treatment's SD is dominated. Its risk, an average over that SD, then reflects the prior."""
    dominated = (row.treatment for row in view.findings("prior-dominated", "sd") if row.analysis == analysis)
    return any(name in ("", *treatments) for name in dominated)  # "" is the common SD


def models_differ(view: View) -> list[Pair]:
    return list(dict.fromkeys(view.oriented(pair_of(row)) for row in view.rows(AcrossRow) if row.differs))


def other_model_sentences(view: View, family: Family, subject: str, past: bool = False) -> str:
    """Compare the model that does not lead, the `subject`, with the one that does.

    The sentences give no count of comparisons, because many of that model's lie near a line, where a seed moves them.
    """
    depending, own, primary = graded(view, family, *ALARMING), view.reference(family), view.run.primary
    if tally(view, family)["incomplete"] and not (depending and own):
        return f"{subject} {'was' if past else 'is'} not fully checked: {why_incomplete(view, family)}."
    both = [(view.effect(own, pair), view.effect(primary, pair)) for pair in view.key_pairs]
    sides = [{side_of(each.lower, each.upper, 0) for each in two} for two in both if two[0].defined and two[1].defined]
    reaches = f"another conclusion for {'at least one' if len(sides) > 1 else 'the'} key comparison"
    if all(len(each) == 1 for each in sides):
        reaches = f"the same conclusion for {'each' if len(sides) > 1 else 'the'} key comparison"
    compared = f"{'reached' if past else 'reaches'} {reaches}" if sides else "has no key result to compare"
    which = "several conclusions" if len(depending) > 2 else "at least one conclusion" if depending else "no conclusion"
    verb = "depended" if past else "depend" if len(depending) > 2 else "depends"
    if graded(view, family, "ungraded"):  # older results do not say by how much the priors differ
        verb = "may have depended" if past else "may depend"
    thin = {name for name, trials in view.studies_of.items() if trials < LEAST_TRIALS_FOR_OWN_SD}
    where = ""
    if family == "ab" and depending and all(thin & set(pair) for pair in depending):
        where = f", but only for treatments in fewer than {LEAST_TRIALS_FOR_OWN_SD} trials"
    return f"{subject} {compared}. In it, {which} {verb} on the prior{where}."


def arm_cautions(view: View) -> list[Caution]:
    return [caution for caution in (_loose_sds(view), _sd_conflict(view), _model_matters(view)) if caution]


def correlation_note(view: View) -> str:
    parts = []
    if dominated := view.findings("prior-dominated", "correlation"):
        parts.append(
            f"Under {priors_with(view, dominated)}, at least one correlation between treatments has an interval at "
            f"least {DOMINATED_WIDTH_SHARE:.0%} as wide as its prior’s."
        )
    if conflicts := view.findings("prior-conflict", "correlation"):
        parts.append(
            f"Under {priors_with(view, conflicts)}, the median of at least one correlation lies outside the 95% "
            "interval of the common correlation."
        )
    if parts:
        parts.append("Correlations are seldom well determined; they set how much one treatment borrows from another.")
    return " ".join(parts)


def _loose_sds(view: View) -> Caution | None:
    loose = [*view.findings("prior-dominated", "sd"), *view.findings("prior-bound", "sd")]
    if not loose:
        return None
    flagged = {row.treatment for row in loose}
    thin = [f"{name} ({count(view.studies_of[name], 'trial')})" for name in view.treatments if name in flagged]
    subjects = [f"the between-trial {agree(len(thin), 'SD', 'SDs')} of {join(thin, limit=15)}"] if thin else []
    subjects += ["the common SD"] if "" in flagged else []
    return Caution(
        "The data say little about how much some treatments’ risks vary between trials.",
        f"At least one prior dominates or caps {', and '.join(subjects)}. It arises under {priors_with(view, loose)}.",
        "Report the intervals of this model as resting on the prior."
        if "" in flagged
        else "Prefer an equal-SD analysis, if it is plausible that all treatments vary alike.",
        "figure-sds",
        minor=all(row.analysis != view.run.primary for row in loose),
    )


def _sd_conflict(view: View) -> Caution | None:
    if not (conflicts := view.findings("prior-conflict", "sd")):
        return None
    names = join(dict.fromkeys(row.treatment for row in conflicts), limit=3)
    return Caution(
        "A prior is at odds with how much the risks vary between trials.",
        f"Under {priors_with(view, conflicts)}, the median SD of {names} lies outside its 95% interval under a uniform "
        "prior.",
        "The inverse-Wishart prior is informative about SDs; prefer one that treats SDs and correlations apart.",
        "figure-sds",
        minor=all(row.analysis != view.run.primary for row in conflicts),
    )


def _model_matters(view: View) -> Caution | None:
    if not (differing := models_differ(view)):
        return None
    return Caution(
        "The choice of model matters.",
        f"For {name_pairs(differing)}, the two models reach different conclusions with the same covariance structure.",
        "Report both; the arm-based model also compares across trials, which randomisation does not protect.",
        "table-across",
        minor=True,
    )
