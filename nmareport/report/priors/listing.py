"""What `nmareport priors` prints: the priors as a list for people, and a paragraph for the protocol."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from nmareport.errors import InputError
from nmareport.outcomes.kinds import OUTCOMES
from nmareport.outcomes.scales import SCALES, Scale
from nmareport.priors.catalogue import POINTS, spread
from nmareport.priors.covariance import CovariancePrior
from nmareport.priors.empirical import TURNER, empirical_table
from nmareport.priors.matrix import STRESS_TESTS, Prior, all_priors
from nmareport.priors.tau import TauPrior
from nmareport.priors.turner2015 import cells_2015
from nmareport.publish import numbers
from nmareport.publish.numbers import Notation
from nmareport.report.priors.words import borrowing, corrections, empirical_origin, family_name
from nmareport.report.sensitivity.words import material_rule
from nmareport.results.node_splits import FLAG_LEVEL
from nmareport.sequences import grouped
from nmareport.settings import Settings
from nmareport.words import count, join, plural

_WIDTH = 100


@dataclass(frozen=True)
class Listing:
    """The priors that `settings` would give to any data."""

    settings: Settings
    scale: Scale
    priors: list[Prior]
    in_unknown_unit: bool  # whether the data will scale the priors, so that tau is listed in their unit

    @property
    def taus(self) -> list[TauPrior]:
        return [prior for prior in self.priors if isinstance(prior, TauPrior)]

    @property
    def covariances(self) -> list[CovariancePrior]:
        return [prior for prior in self.priors if isinstance(prior, CovariancePrior)]

    @property
    def primary(self) -> TauPrior:
        wanted, known = self.settings.primary or empirical_table(self.scale).id, {tau.id: tau for tau in self.taus}
        if wanted not in known:
            raise InputError(f"--primary has no prior on τ called {wanted!r}. Choose from {', '.join(known)}.")
        return known[wanted]


def listing_for(settings: Settings) -> Listing:
    measure = settings.measure or "or"
    if settings.outcome_sd and measure != "md":
        raise InputError("--outcome-sd is for mean differences only: give --measure md too.")
    scale = replace(SCALES[measure], unit=settings.outcome_sd or 1.0)
    arm_based = any(kind(measure).has_arm_based_model for kind in OUTCOMES if measure in kind.measures)
    return Listing(settings, scale, all_priors(settings, scale, arm_based), measure == "md" and not settings.outcome_sd)


def listing_lines(listing: Listing, treatments: int) -> list[str]:
    scale, empirical = listing.scale, empirical_table(listing.scale)
    source = next(prior.source for prior in listing.taus if prior.id == empirical.id)
    notes = [
        _spread_note(scale),
        f"Here {empirical.id} is from {source}; {'' if empirical is TURNER else '--area, '}--outcome-type and "
        "--comparison-type pick another.",
        *corrections(listing.taus),
        f"It was {borrowing(scale)}." if borrowing(scale) else "",
        "--turner2015 lists 80 finer ones." if empirical is TURNER else "",
        "The built-in priors are in units of the outcome's within-arm SD, and your own in the outcome's own units: "
        "give --outcome-sd to see all in the latter." * listing.in_unknown_unit,
    ]
    taus = [[prior.id, prior.notation, *_implied(prior, scale)] for prior in listing.taus]
    lines = [
        f"Contrast-based model. τ is the between-trial SD of the {scale.additive_name}.",
        "",
        *_aligned([["id", "prior", "median τ", "95% range", "spread"], *taus]),
        "",
        *textwrap.wrap(" ".join(filter(None, notes)), _WIDTH, break_on_hyphens=False),
    ]
    if listing.covariances:
        rows = [_covariance_row(prior, scale, treatments) for prior in listing.covariances]
        lines += [
            "",
            f"Arm-based model. Each treatment has an SD. A correlation's 95% range is for {treatments} treatments.",
            "",
            *_aligned([["id", "prior", "median SD", "95% range", "correlation"], *rows]),
        ]
    return [*lines, "", "For the protocol:", "", " ".join(protocol_sentences(listing))]


def turner_2015_lines() -> list[str]:
    cells, scale = cells_2015(), TURNER.derived_for
    rows = [[cell.spec, *_implied(cell.prior("", ""), scale)] for cell in cells]
    header, *aligned = _aligned([["--prior", "median τ", "95% range", "spread"], *rows])
    lines = [
        'Turner et al. 2015, Stat Med 34:984. Give one as --prior "turner2015(outcome=..., comparison=...)".',
        _spread_note(scale),
        "",
        header,
    ]
    for outcome, members in grouped(zip(cells, aligned, strict=True), lambda member: member[0].outcome).items():
        lines += ["", outcome, *(line for _, line in members)]
    return lines


def protocol_sentences(listing: Listing) -> Iterator[str]:
    scale, primary = listing.scale, listing.primary
    yield (
        f"We will estimate {plural(scale.name)} in a Bayesian contrast-based random-effects network meta-analysis, "
        "with one between-study standard deviation, τ, for all comparisons."
    )
    authors = primary.source.partition(",")[0]
    origin = f" (from {authors})" if authors else ""
    if primary.id == empirical_table(scale).id:
        origin = f", which {authors} derived from {empirical_origin(listing.settings, scale)}"
    yield f"The primary prior will be {primary.notation}{origin}."
    if primary.citation and borrowing(scale):
        yield f"It was {borrowing(scale)}."
    yield from corrections([primary])
    if listing.in_unknown_unit:
        yield "The built-in priors will be placed on τ divided by the within-arm SD, pooled over all arms."
    stress = [prior for prior in listing.taus if prior.id in STRESS_TESTS and prior is not primary]
    others = [prior for prior in listing.taus if prior not in (primary, *stress)]
    kinds = grouped(others, lambda prior: family_name(prior.prior_family))
    listed = join(f"{len(priors)} {kind}" for kind, priors in kinds.items())
    tests = "".join(f", and under one deliberately extreme prior, {prior.label}" for prior in stress)
    yield f"We will repeat the analysis under {count(len(others), 'other prior')} ({listed}){tests}."
    yield f"We will say that a conclusion depends on the prior if {material_rule(past=False)}."
    yield "For such a comparison we will also report the most cautious of the priors’ intervals."
    if listing.covariances:
        yield f"We will also fit an arm-based model under {count(len(listing.covariances), 'covariance prior')}."
    yield (
        "We will compare direct with indirect evidence by node-splitting under every prior on τ, and report a conflict "
        f"where the Holm-adjusted p-value under the primary prior is below {FLAG_LEVEL:.2f}."
    )


def _spread_note(scale: Scale) -> str:
    reach = "factor" if scale.is_ratio else "distance"
    return f"Spread: at the median τ, 95% of trials have a true {scale.name} within this {reach} of the mean one."


def _implied(prior: TauPrior, scale: Scale) -> list[str]:
    notation = Notation(scale)
    lower, median, upper = map(notation.sd, prior.quantile(list(POINTS.values())))
    return [median, f"{lower} to {upper}", notation.sd(scale.natural(spread(prior)))]


def _covariance_row(prior: CovariancePrior, scale: Scale, treatments: int) -> list[str]:
    ends = prior.correlation_quantile([POINTS["lower"], POINTS["upper"]], treatments)
    return [prior.id, prior.label, *_implied(prior.of_one_sd, scale)[:2], " to ".join(map(numbers.fixed, ends))]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
