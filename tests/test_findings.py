from pathlib import Path

import pytest
from networks import EXAMPLES, effect, select, trials

import nmareport

FAULTS = Path(__file__).parent / "faults"


def fired(results, code, **equal):
    return len(select(results.findings, code=code, **equal)) > 0


@pytest.mark.parametrize("code", ["prior-dominated", "prior-bound"])
def test_copd_leaves_tau_to_the_prior(copd, code):
    assert fired(copd, code, analysis="cb-u-2", parameter="tau")


def test_inverse_gamma_priors_take_the_uniform_priors_result(copd):
    dominated = select(copd.findings, code="prior-dominated", parameter="tau").set_index("analysis").value
    assert dominated["cb-ig-0.001"] == dominated["cb-u-2"]


@pytest.mark.slow
@pytest.mark.parametrize("code", ["prior-dominated", "prior-bound"])
def test_a_thin_treatments_sd_is_left_to_the_prior(published, code):
    results = published("hofmeyr2009", drop_zero_event_studies=True)
    found = select(results.findings, code=code, analysis="ab-eq", parameter="sd", treatment="Misoprostol <400 mcg")
    assert "Misoprostol <400 mcg (in " in found.message.item()


@pytest.mark.slow
def test_well_studied_sds_are_not(published):
    results = published("mills2009")
    assert len(select(results.parameters, parameter="sd")) == 4 * 4 + 3
    assert not fired(results, "prior-dominated", parameter="sd")


@pytest.mark.parametrize("code", ["prior-dominated", "prior-bound", "prior-conflict"])
def test_smoking_determines_tau(smoking, code):
    assert len(select(smoking.parameters, parameter="tau")) >= 12
    assert not fired(smoking, code, parameter="tau")


def test_a_prior_that_rules_out_small_values_of_tau(stroke, smoking, copd):
    assert fired(stroke, "prior-floor", analysis="cb-ig-0.1")
    assert not fired(stroke, "prior-floor", analysis="cb-ig-0.001")
    assert not fired(smoking, "prior-floor")
    assert not fired(copd, "prior-floor")


@pytest.mark.stan
@pytest.mark.slow
def test_no_conflict_above_a_benchmark_at_its_limit():
    results = nmareport.analyze(FAULTS / "flat-prior-at-limit.csv", only="cb")
    assert fired(results, "prior-bound", analysis="cb-u-10")
    assert not fired(results, "prior-floor")
    flat = select(results.parameters, analysis="cb-u-10").iloc[0]
    assert (results.parameters["median"] > flat.upper).any()
    assert (select(results.findings, code="prior-conflict").value < flat.lower).all()


@pytest.mark.stan
def test_large_heterogeneity_is_not_called_unknown():
    results = nmareport.analyze(FAULTS / "large-heterogeneity.csv", only="cb")
    assert fired(results, "prior-bound", analysis="cb-u-2")
    assert not fired(results, "prior-dominated")
    assert "limit is too low" in select(results.findings, code="prior-bound").message.item()


@pytest.mark.stan
@pytest.mark.parametrize(("counts", "direction"), [(((1, 1000), (0, 10)), ""), (((30, 100), (0, 100)), "fewer")])
def test_a_zero_cell_gives_a_direction_only_with_evidence(counts, direction):
    data = trials(dict(zip("AC", counts, strict=True)), {"A": (20, 200), "B": (10, 200)})
    results = nmareport.analyze(data, only="cb-turner")
    assert select(results.comparisons, treatment="C", comparator="A").direction.item() == direction


@pytest.mark.slow
def test_priors_that_conflict_with_the_data(published):
    results = published("thijs2008", outcome_type="semi-objective")
    assert fired(results, "prior-conflict", analysis="cb-ig-0.1", parameter="tau")
    assert fired(results, "prior-conflict", analysis="ab-iw", parameter="correlation")


def test_widths(copd, smoking):
    assert select(copd.findings, code="width-sensitive").analysis.str.startswith("cb").any()
    assert not select(smoking.findings, code="width-sensitive").analysis.str.startswith("cb").any()


@pytest.mark.stan
def test_a_benchmark_prior_is_fitted_although_left_out():
    results = nmareport.analyze(EXAMPLES / "copd.csv", only=["cb-ig-0.1", "ab-iw"])
    assert set(select(results.fits, role="benchmark").analysis) == {"cb-u-2", "cb-u-10", "ab-eq"}
    assert set(results.calls.analysis) == {"cb-ig-0.1", "ab-iw"}
    assert fired(results, "prior-dominated", analysis="cb-ig-0.1")


def test_zero_cells_in_transplant(transplant, smoking):
    against_control = select(transplant.comparisons, comparator="Control/Placebo").set_index("treatment")
    assert against_control.evidence["Antithrombin III"] == "one-sided"
    assert against_control.evidence["Solvent detergent plasma"] == "no-information"
    for treatment in ("Antithrombin III", "Solvent detergent plasma"):
        assert fired(transplant, "not-estimable", treatment=treatment)
        assert select(transplant.effects, analysis="cb-turner", treatment=treatment)["median"].isna().all()
        assert treatment not in set(transplant.ranks.treatment)
    assert transplant.fits.converged.all()
    assert transplant.effects["lower"].min() > -25
    assert effect(transplant, "cb-regularised", "Antithrombin III", "Control/Placebo")["median"] < 0
    assert not fired(smoking, "not-estimable")
    assert "cb-regularised" not in set(smoking.fits.analysis)


@pytest.mark.stan
def test_an_informative_effect_prior_estimates_everything_and_sets_what_has_no_data():
    data = trials({"A": (10, 50), "B": (14, 50)}, {"A": (8, 40), "B": (9, 40)}, {"A": (0, 12), "C": (0, 13)})
    results = nmareport.analyze(data, only="cb-turner", effect_prior_sd=1)
    assert results.comparisons.estimable.all()
    assert not fired(results, "not-estimable")
    # C against A has prior SD 1, of which the data on B against A can remove at most a quarter of the variance.
    row = effect(results, "cb-turner", "C", "A")
    assert 0.75**0.5 - 0.03 < (row["upper"] - row["lower"]) / 3.92 < 0.92


@pytest.mark.stan
def test_zero_cells_close_no_loop_and_repeat_no_comparison():
    data = trials({"A": (20, 100), "B": (10, 100)}, {"A": (15, 100), "C": (0, 100)}, {"B": (9, 100), "C": (0, 100)})
    vague, informed = (nmareport.analyze(data, only="cb-turner", effect_prior_sd=sd) for sd in (None, 2))
    assert (vague.run.consistency_constraints, vague.run.informs_tau) == (0, False)
    assert "cb-ume" not in set(vague.fits.analysis)
    assert (informed.run.consistency_constraints, informed.run.informs_tau) == (1, True)
