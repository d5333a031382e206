"""The methods of the paper.

Each paragraph is written by a function that yields the same number of statements for every outcome, each without its
capital, and empty where it does not apply. A review can therefore say once whatever all its outcomes share.
"""

from collections.abc import Iterator, Mapping

from nmareport.models.checks import UNRELATED
from nmareport.priors.tau import Family
from nmareport.report.certainty import words as certainty
from nmareport.report.consistency.splits import splits
from nmareport.report.paper.references import Citations
from nmareport.report.priors import words as priors
from nmareport.report.sensitivity.words import material_rule, thresholds_name
from nmareport.report.slopes import words as slopes
from nmareport.report.trials import words as trials
from nmareport.report.view import View
from nmareport.results.absolute import AbsoluteRow
from nmareport.results.node_splits import FLAG_LEVEL
from nmareport.results.ranks import RankRow
from nmareport.sampling.convergence import LEAST_ESS, MOST_RHAT
from nmareport.sequences import grouped
from nmareport.words import count, join, opening, sentence

_SOURCES = {"cb": "rosenberger2021", "ab": "wang2020"}


def methods_paragraphs(views: Mapping[str, View], cite: Citations) -> list[str]:
    paragraphs = []
    for paragraph in (_model, _sensitivity, _checks, _evidence, _computation):
        sentences = []
        for statements in zip(*(paragraph(view, cite) for view in views.values()), strict=True):
            by_outcome = dict(zip(views, statements, strict=True))
            for statement, names in grouped(views, by_outcome.__getitem__).items():
                if statement:
                    shared = len(names) == len(views)
                    sentences.append(opening(statement) if shared else f"For {join(names)}, {statement}")
        paragraphs.append(" ".join(sentences))
    return [paragraph for paragraph in paragraphs if paragraph]


def _model(view: View, cite: Citations) -> Iterator[str]:
    scale, primary = view.scale, view.primary
    yield f"we performed a Bayesian network meta-analysis with {_model_name(view.lead, cite)}."
    yield f"the effect measure was the {view.measure} ({scale.abbreviation}; {view.run.likelihood})."
    yield priors.effect_prior(view)
    whose = "our primary" if view.settings.primary else "we kept the software’s default"
    kind, formula = priors.PRIOR_KINDS[view.lead], priors.primary_formula(view)
    name = f"{primary.label}: {formula}" if view.lead == "ab" else formula
    origin = f", which {priors.primary_origin(view, past=True)} {cite(primary.citation)}" if primary.citation else ""
    yield f"{whose} {kind}{' was' if view.settings.primary else ','} {name}{origin}."
    yield f"our rationale was: {sentence(view.settings.rationale)}" if view.settings.rationale else ""
    yield priors.scaling(view)
    yield "we summarised effects by posterior medians and equal-tailed 95% credible intervals (CrI)."
    has_zero_cells = not all(all(view.network.outcome.bounds(arm)) for arm in view.network.arms)
    yield "the model needed no continuity correction for zero cells." if has_zero_cells else ""
    altered = any(note.kind in ("left-out", "merged", "assumed") for note in view.network.notes)
    yield "the supplement lists the data that were left out, merged or assumed." if altered else ""


def _sensitivity(view: View, cite: Citations) -> Iterator[str]:
    run = [fit for fit in view.matrix(view.lead) if fit.status != "skipped"]
    main, stress = [fit for fit in run if not fit.stress_test], [fit.label for fit in run if fit.stress_test]
    kinds = join(dict.fromkeys(priors.family_name(fit.prior_family) for fit in main))
    varied = len(run) > 1
    extreme = f", and separately under one deliberately extreme prior, {join(stress)}" if stress else ""
    yield (
        f"to assess sensitivity, we fitted the model under {count(len(main), 'prior')} ({kinds}){extreme} "
        f"{cite(_SOURCES[view.lead])}."
        if varied
        else ""
    )
    yield f"{dropped}." if (dropped := priors.dropped_priors(view)) else ""
    graded = varied and view.run.graded
    yield (
        "we called a difference clear if its 95% CrI excluded no effect, and counted the priors under which it did. "
        "The most cautious interval was the one among them that reached furthest against the estimate’s direction."
        if graded
        else ""
    )
    within_error = "" if view.run.exact else ", or came within Monte Carlo error of that"
    yield (
        f"a conclusion was taken to depend on the prior if {material_rule(past=True)}{within_error}." if graded else ""
    )
    yield f"we did the same at {thresholds_name(view)}." if graded and view.clinical_thresholds else ""
    others = {family: sum(fit.status != "skipped" for fit in view.matrix(family)) for family in view.families[1:]}
    yield " ".join(
        f"we also fitted {_model_name(family, cite)}, under {count(number, priors.PRIOR_KINDS[family])}."
        for family, number in others.items()
        if number
    )


def _checks(view: View, cite: Citations) -> Iterator[str]:
    has_absolute = any(row.primary for row in view.rows(AbsoluteRow))
    yield "absolute effects were derived at a baseline risk that was taken as known." if has_absolute else ""
    yield (
        f"treatments were ranked by the surface under the cumulative ranking curve (SUCRA) {cite('salanti2011')}."
        if view.rows(RankRow) and len(view.pairs) > 1
        else ""
    )
    yield (
        f"we compared direct with indirect evidence by node-splitting {cite('vanvalkenhoef2016')} under each "
        f"heterogeneity prior{'' if view.run.exact else ', by approximate inference (expectation propagation)'}, and "
        f"took the two to conflict if the Holm-adjusted p-value was below {FLAG_LEVEL:.2f}."
        if any(split.tested for split in splits(view))
        else ""
    )
    yield (
        "as a global check of consistency, we compared the deviance information criterion (DIC) with that of an "
        f"unrelated-mean-effects model, adapted from Dias et al. {cite('dias2013')} to keep the correlation within "
        "multi-arm trials."
        if UNRELATED in view.fits
        else ""
    )


def _evidence(view: View, cite: Citations) -> Iterator[str]:
    for topic in (trials, slopes, certainty):
        yield from topic.methods(view, cite)


def _computation(view: View, cite: Citations) -> Iterator[str]:
    tool = f"nmareport {view.run.versions['nmareport']}"
    if view.run.exact:
        yield f"posteriors were computed by numerical integration over τ, and only the ranks by simulation, in {tool}."
        return
    shared = (
        " The priors on τ shared one fit, whose draws were reweighted to each." if len(view.matrix("cb")) > 1 else ""
    )
    yield (
        f"models were fitted in Stan {cite('carpenter2017')} through {tool}.{shared} Convergence required an R-hat of "
        f"at most {MOST_RHAT} and effective sample sizes of at least {LEAST_ESS} {cite('vehtari2021')}."
    )


def _model_name(family: Family, cite: Citations) -> str:
    if family == "cb":
        return (
            "a contrast-based random-effects model that assumed consistency and one between-trial standard deviation, "
            f"τ, for all comparisons {cite('lu2004')}"
        )
    return f"an arm-based model with correlated random effects {cite('wang2020')}"
