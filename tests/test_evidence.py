"""Single trials, slopes and certainty: against the model written plainly, closed forms, netmeta and full refits."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from example_results import frozen
from networks import ENDS, EXAMPLES, effect, select, trials
from scipy import linalg, optimize, stats

import nmareport
from nmareport.analysis import carry_out, make_plan
from nmareport.errors import InputError
from nmareport.models.design import build_design
from nmareport.models.flow import study_shares
from nmareport.models.refit import Refit
from nmareport.results.effects import EffectRow
from nmareport.results.evidence.basis import Basis, Quantiles
from nmareport.results.evidence.certainty import CONCERNS, DesignTestRow, certainty_rows, disagreement, imprecision
from nmareport.results.evidence.cinema import cinema_table
from nmareport.results.evidence.tables import evidence_tables
from nmareport.results.frames import frame
from nmareport.results.node_splits import NodeSplitRow
from nmareport.results.record import TABLES
from nmareport.settings import make_settings

PRIOR, PRIOR_SD = "cb-hn-1", 1.0
MEANS = {"measure": "md", "outcome_sd": 1.0, "reference": "A", "only": f"{PRIOR},cb-u-2", "primary": PRIOR}
DESIGNS = ["AB"] * 5 + ["AC"] * 4 + ["ABC", "BC", "BC", "AD", "ACE"]


def means_with_traits():
    """D has a single trial. So has E, but that trial also informs the rest."""
    random, rows = np.random.default_rng(3), []
    for number, design in enumerate(DESIGNS):
        total, year, risk = int(random.integers(20, 200)), 1990 + int(random.integers(25)), (1, 1, 2, 3)[number % 4]
        traits = year, "xyz"[number % 3], ("low", "some concerns", "high")[risk - 1]
        for name in design:
            mean = (name != "A") * (-0.6 + 0.02 * (year - 2002)) + random.normal(0, 0.2)
            rows.append((f"S{number}", name, mean, 1.0, total + int(random.integers(9)), *traits))
    return pd.DataFrame(rows, columns=["study", "treatment", "mean", "sd", "total", "year", "group", "rob"])


DATA = means_with_traits()


@pytest.fixture(scope="module")
def results():
    return nmareport.analyze(DATA, covariate=["year", "group"], risk_of_bias="rob", threshold=0.3, **MEANS)


def tables_without_stan(data, effects=(), **settings):
    plan = make_plan(data, make_settings(settings))
    pairs = [(name, plan.reference_treatment) for name in plan.network.treatments if name != plan.reference_treatment]
    found = evidence_tables(Basis(plan, plan.evidence_design, pairs, effects, []))
    return {TABLES[row_type]: frame(row_type, rows) for row_type, rows in found.items()}


class Plain:
    """Generalised least squares on each trial's contrasts with its first arm, and the midpoint rule over tau."""

    def __init__(self, data, slopes=lambda arms: []):
        self.taus = np.arange(0.0025, 3, 0.005)
        parts = [self.contrasts(arms, slopes(arms)) for _, arms in data.groupby("study")]
        y, matrix = (np.concatenate([part[index] for part in parts]) for index in (0, 1))
        within, between = (linalg.block_diag(*(part[index] for part in parts)) for index in (2, 3))
        variance = within + self.taus[:, None, None] ** 2 * between
        weight = np.linalg.inv(variance)
        self.covariance = np.linalg.inv(matrix.T @ weight @ matrix + 1e-6 * np.eye(matrix.shape[1]))
        self.mean = (self.covariance @ (matrix.T @ weight @ y)[..., None])[..., 0]
        residual = y - self.mean @ matrix.T
        log_weights = np.linalg.slogdet(self.covariance)[1] - np.linalg.slogdet(variance)[1]
        log_weights -= np.einsum("gi,gij,gj->g", residual, weight, residual) + (self.taus / PRIOR_SD) ** 2
        self.weights = np.exp(log_weights / 2) / np.exp(log_weights / 2).sum()

    @staticmethod
    def contrasts(arms, slopes=()):
        rows = np.array(
            [[*(name == each for each in "BCDE"), *((name != "A") * x for x in slopes)] for name in arms.treatment],
            float,
        )
        to_first = np.eye(len(arms))[1:] - np.eye(len(arms))[0]
        within = to_first * (arms.sd**2 / arms.total).to_numpy() @ to_first.T
        return to_first @ arms["mean"].to_numpy(), to_first @ rows, within, to_first @ to_first.T / 2

    def ends(self, *row):
        row = np.pad(row, (0, self.mean.shape[1] - len(row)))
        normal = stats.norm(self.mean @ row, np.sqrt(row @ self.covariance @ row))
        return [optimize.brentq(lambda x, p=p: normal.cdf(x) @ self.weights - p, -99, 99) for p in (0.5, 0.025, 0.975)]


def ends(table, **equal):
    (row,) = select(table, analysis=PRIOR, **equal)[list(ENDS)].to_numpy()
    return pytest.approx(row.tolist(), abs=1e-3 * (row[2] - row[1]))


def test_a_slope_on_numbers_agrees_with_quadrature(results):
    centre = DATA.groupby("study").year.first().mean()
    plain, rows = Plain(DATA, lambda arms: [arms.year.iloc[0] - centre]), select(results.regression, covariate="year")
    assert plain.ends(0, 0, 0, 0, 1) == ends(rows, parameter="slope")
    assert plain.ends(1) == ends(rows, treatment="B")
    assert select(results.covariates, covariate="year").centre.item() == pytest.approx(centre)


def test_the_slope_on_size_agrees_with_quadrature_at_the_largest_trial(results):
    def size(arms):
        return stats.hmean(arms.total) ** -0.5

    least = min(size(arms) for _, arms in DATA.groupby("study"))
    plain, rows = Plain(DATA, lambda arms: [size(arms) - least]), select(results.regression, covariate="size")
    assert plain.ends(0, 0, 0, 0, 1) == ends(rows, parameter="slope")
    assert plain.ends(0, 1) == ends(rows, treatment="C")


def test_categories_agree_with_quadrature(results):
    plain = Plain(DATA, lambda arms: [arms.group.iloc[0] == level for level in "yz"])
    rows = select(results.regression, covariate="group")
    assert plain.ends(0, 0, 0, 0, 0, 1) == ends(rows, parameter="slope", level="z")
    assert plain.ends(1) == ends(rows, treatment="B", level="x")
    assert plain.ends(1, 0, 0, 0, 1) == ends(rows, treatment="B", level="y")
    mean = plain.weights @ plain.mean[:, 4:]
    covariance = np.tensordot(plain.weights, plain.covariance[:, 4:, 4:], 1)
    covariance += np.cov(plain.mean[:, 4:].T, aweights=plain.weights, ddof=0)
    p = stats.chi2.sf(mean @ np.linalg.solve(covariance, mean), 2)
    assert select(results.covariates, covariate="group").p.item() == pytest.approx(p, abs=1e-3)


@pytest.mark.parametrize(("study", "lost"), [("S0", ""), ("S9", ""), ("S12", "D"), ("S13", "E")])
def test_results_without_a_trial_equal_a_run_that_excludes_it(results, study, lost):
    excluded = nmareport.analyze(DATA, exclude_study=study, **MEANS)
    for row in select(results.influence, study=study).itertuples():
        if row.treatment == lost:
            assert np.isnan([row.median, row.lower, row.upper, row.p_lowest]).all()
            continue
        assert effect(excluded, PRIOR, row.treatment, "A")[list(ENDS)].tolist() == ends(
            results.influence.loc[[row.Index]]
        )
        lowest = min(select(excluded.effects, measure="md", treatment=row.treatment, comparator="A").p_below_null[:2])
        assert row.p_lowest == pytest.approx(lowest, abs=1e-3)


@pytest.mark.parametrize(("study", "contrasts"), [("S1", 1), ("S9", 2), ("S13", 1)])
def test_a_trials_predictive_p_value_agrees_with_quadrature(results, study, contrasts):
    others = Plain(DATA[DATA.study != study])
    y, matrix, within, between = Plain.contrasts(DATA[DATA.study == study].head(contrasts + 1))
    spread = within + others.taus[:, None, None] ** 2 * between + matrix @ others.covariance @ matrix.T
    error = y - others.mean @ matrix.T
    p = stats.chi2.sf(np.einsum("gi,gij,gj->g", error, np.linalg.inv(spread), error), contrasts) @ others.weights
    assert select(results.outliers, study=study).p.item() == pytest.approx(p, abs=2e-3)
    assert "S12" not in set(results.outliers.study)


def test_swapped_arms_are_questioned():
    counts = pd.read_csv(EXAMPLES / "stroke.csv")
    assert not tables_without_stan(counts)["outliers"].flagged.any()
    alike = [{"A": (60 + number, 200), "B": (30, 200)} for number in range(8)]
    outliers = tables_without_stan(trials(*alike, {"A": (30, 200), "B": (62, 200)}), reference="A")["outliers"]
    (row,) = outliers[outliers.flagged].itertuples()
    assert (row.study, row.treatment, row.observed) == ("S9", "B", pytest.approx(math.log(62 * 170 / 138 / 30)))
    assert row.lower < math.log(30 * 137 / 170 / 63) < row.upper < 0


def test_a_result_rests_on_exactly_the_trials_that_undo_it(results):
    lone = select(results.reliance, treatment="D")
    assert set(lone.study) == {"S12"}
    assert lone.only_link.all()
    for line in (-0.3, 0.0, 0.3):
        for treatment in "BCDE":
            clear = effect(results, PRIOR, treatment, "A").upper < line
            named = set(select(results.reliance, treatment=treatment, line=line).study)
            rows = select(results.influence, treatment=treatment)
            still_clear, lost = rows.study[rows.upper < line], rows.study[~(rows["median"] < line)]
            assert not named & set(still_clear)
            assert named >= set(lost) if clear else not named


def test_what_the_results_of_stroke_rest_on():
    effects = frozen("stroke").rows(EffectRow)
    tables = tables_without_stan(EXAMPLES / "stroke.csv", effects, outcome_type="semi-objective", reference="VKAs")
    found = {(row.treatment, row.study.rpartition(" ")[0], row.only_link) for row in tables["reliance"].itertuples()}
    assert found == {("Aspirin+Clopidogrel", "ACTIVE (W)", False), ("Dabigatran 150mg", "RE-LY", True)}


def test_with_zero_cells_results_without_a_trial_are_near_a_full_refit():
    plan = make_plan(EXAMPLES / "transplant.csv", make_settings({}))
    for study, rows in tables_without_stan(EXAMPLES / "transplant.csv")["influence"].groupby("study"):
        design = build_design(plan.network, plan.effect_prior, without={study})
        pairs = list(zip(rows.treatment, rows.comparator, strict=True))
        assert rows["median"].notna().tolist() == [design.estimates(pair) for pair in pairs]
        contrasts = design.contrasts(design.positions(list(filter(design.estimates, pairs))))
        lower, median, upper = Refit.of(design, [plan.matrix.check_prior]).mixture(contrasts).quantiles(0)
        assert (np.abs(rows[list(ENDS)].dropna().to_numpy().T - [median, lower, upper]) / (upper - lower)).max() < 0.03


@pytest.mark.slow
def test_with_zero_cells_results_without_a_trial_are_near_a_sampled_run():
    file, settings = EXAMPLES / "transplant.csv", {"only": "cb-turner"}
    influence = nmareport.analyze(file, **settings).influence.dropna()
    widest = influence.study[(influence.upper - influence.lower).idxmax()]
    excluded = nmareport.analyze(file, exclude_study=widest, **settings)
    for row in select(influence, study=widest).itertuples():
        sampled = effect(excluded, row.analysis, row.treatment, row.comparator)[list(ENDS)].tolist()
        assert [row.median, row.lower, row.upper] == pytest.approx(sampled, abs=0.06 * (row.upper - row.lower))


def test_the_analysis_without_trials_at_high_risk_agrees_with_quadrature(results):
    kept = DATA[DATA.rob != "high"]
    assert Plain(kept).ends(0, 1) == ends(results.restricted, without="high-risk", treatment="C")
    assert set(results.restricted.without) == {"high-risk"}


def test_trials_without_a_value_are_left_out_of_both_estimates():
    data = DATA.assign(year=DATA.year.mask(DATA.study.isin(["S0", "S12"])))
    found, kept = nmareport.analyze(data, covariate="year", **MEANS), data.dropna()
    centre = kept.groupby("study").year.first().mean()
    adjusted = Plain(kept, lambda arms: [arms.year.iloc[0] - centre])
    assert adjusted.ends(1) == ends(found.regression, covariate="year", treatment="B")
    assert Plain(kept).ends(1) == ends(found.restricted, without="no-value", treatment="B")
    assert select(found.restricted, treatment="D")["median"].isna().all()
    assert select(found.regression, covariate="year", treatment="D").empty


@pytest.mark.parametrize("effect_prior_sd", [None, 1.0])
def test_a_slope_that_the_treatments_explain_is_not_estimated(effect_prior_sd):
    data = trials(*({"A": (30, 100), name: (20 + number, 100)} for number, name in enumerate("BBCC")))
    data["dose"] = np.repeat([1, 1, 5, 5], 2)
    tables = tables_without_stan(data, covariate="dose", effect_prior_sd=effect_prior_sd)
    assert tables["covariates"].status.tolist() == ["not-tested", "not-estimable"]
    assert tables["regression"].empty


def test_a_subgroup_with_no_events_on_the_treatment_has_no_slope():
    data = trials(*({"A": (12, 100), "B": (events, 100)} for events in (7, 9, 0, 0)))
    data["setting"] = np.repeat(["clinic", "ward"], 4)
    assert tables_without_stan(data, covariate="setting")["covariates"].status.tolist()[1] == "not-estimable"


def test_the_direct_estimate_and_i_squared(results):
    row = select(results.direct, treatment="B", comparator="A").iloc[0]
    assert row[list(ENDS)].tolist() == ends(results.node_splits, treatment="B", comparator="A", evidence="direct")
    own = select(results.trial_effects, treatment="B", comparator="A")
    q = ((own.estimate - np.average(own.estimate, weights=own.se**-2)) ** 2 / own.se**2).sum()
    assert (row.studies, row.i2, row.risk_of_bias) == (6, pytest.approx(100 * (q - 5) / q), "moderate")
    # D hangs on one trial, so its direct estimate is the network's.
    assert effect(results, PRIOR, "D", "A")[list(ENDS)].tolist() == ends(results.direct, treatment="D")


def test_a_zero_cell_is_corrected_only_in_a_trials_own_result():
    data = trials({"A": (5, 20), "B": (0, 20)}, {"A": (0, 9), "B": (0, 9)}, {"A": (6, 30), "B": (3, 30)})
    rows = tables_without_stan(data, reference="A")["trial_effects"]
    assert rows.corrected.tolist() == [True, False, False]
    assert rows.estimate.tolist() == pytest.approx(
        [math.log(0.5 * 15.5 / 20.5 / 5.5), math.nan, math.log(4 / 9)], nan_ok=True
    )
    assert rows.se[0] ** 2 == pytest.approx(1 / 0.5 + 1 / 20.5 + 1 / 5.5 + 1 / 15.5)


def shares(data, weights, pairs):
    plan = make_plan(data, make_settings({}))
    design = plan.evidence_design
    found = study_shares(design, weights(design.arms.likelihood), design.positions(pairs))
    return pd.DataFrame(found, pairs, [study[0].study for study in design.arms.studies])


def test_contributions_in_a_triangle():
    """Four fifths of the flow take the two direct trials, and the two other trials share the last fifth."""
    data = trials(*({a: (10, 50), b: (10, 50)} for a, b in ("AB", "AB", "AC", "BC")))
    found = shares(data, lambda likelihood: likelihood.crude.w, [("B", "A")]).iloc[0]
    assert found.sort_index().tolist() == pytest.approx([0.4, 0.4, 0.1, 0.1])


def test_contributions_add_up_by_level(results):
    assert results.contributions.groupby("treatment").percent.sum().tolist() == pytest.approx([100] * 4)
    rows = select(results.contributions, treatment="B").set_index("study").percent
    by_level = rows.groupby(DATA.groupby("study").rob.first()).sum()[["low", "some concerns", "high"]]
    found = select(results.contributions_by_level, treatment="B")[["low", "moderate", "high"]].iloc[0]
    assert found.tolist() == pytest.approx(by_level.tolist())
    level = round((by_level * [1, 2, 3]).sum() / 100)
    assert set(select(results.certainty, treatment="B", domain="within-study-bias").concern) == {CONCERNS[level - 1]}


def test_contributions_and_the_design_test_agree_with_netmeta_on_diabetes(shared):
    file = shared / "data" / "covariates" / "diabetes-rob.csv"
    netmeta = pd.read_csv(shared / "reference" / "contributions-diabetes.csv")
    netmeta = netmeta.pivot_table("percent", ["treatment", "comparator"], "study")
    ours = 100 * shares(file, lambda likelihood: 1 / (1 / likelihood.crude.w + 0.13**2 / 2), list(netmeta.index))
    assert np.abs(ours[netmeta.columns].to_numpy() - netmeta.to_numpy()).max() < 2
    test = tables_without_stan(file)["design_test"].iloc[0]
    assert (round(test.q, 1), test.df, round(test.tau, 3)) == (19.3, 13, 0.106)


def test_the_design_test_agrees_with_netmeta_on_smoking():
    test = tables_without_stan(EXAMPLES / "smoking.csv")["design_test"].iloc[0]
    assert (round(test.q, 2), test.df, round(test.tau, 2)) == (4.66, 7, 0.81)


@pytest.mark.parametrize(
    ("network", "small_trials", "outliers"),
    [
        ("cipriani2009", True, []),
        ("price2014", True, []),
        ("carlin1992", False, []),
        ("akshintala2013", False, ["Romagnuolo 2008"]),
        ("naci2013", False, ["ALLIANCE 2004"]),
    ],
)
def test_findings_in_published_networks(shared, network, small_trials, outliers):
    tables = tables_without_stan(shared / "data" / "corpus" / f"{network}.csv", only="cb-turner")
    assert tables["covariates"].flagged.tolist() == [small_trials]
    assert tables["outliers"].query("flagged").study.tolist() == outliers


@pytest.mark.parametrize(
    ("interval", "concern"),
    [((3, 0.1, 6), "none"), ((0.2, -0.5, 0.9), "none"), ((1, -0.5, 2.5), "some"), ((1, -1.1, 3), "major")],
)
def test_imprecision_follows_cinemas_rule_on_both_sides(interval, concern):
    median, lower, upper = interval
    assert CONCERNS[imprecision(Quantiles(median, lower, upper), 1)] == concern
    assert CONCERNS[imprecision(Quantiles(-median, -upper, -lower), 1)] == concern


@pytest.mark.parametrize(
    ("indirect", "concern"), [((0.5, 4), "none"), ((1.5, 4), "some"), ((-3, 0), "major"), ((-3, -2), "major")]
)
def test_incoherence_counts_the_zones_in_which_the_two_sides_differ(indirect, concern):
    assert CONCERNS[disagreement(Quantiles(1, 0, 2), Quantiles(0, *indirect), 1)] == concern


@pytest.mark.parametrize(
    ("threshold", "split_p", "test_p", "expected"),
    [
        (1, 0.1, 0.01, {"imprecision": "none", "heterogeneity": "major", "incoherence": "none"}),
        (1, 0.09, 0.9, {"imprecision": "none", "heterogeneity": "major", "incoherence": "some"}),
        (None, 0.09, 0.9, {}),
        (None, None, 0.11, {"incoherence": "none"}),
        (None, None, 0.07, {"incoherence": "some"}),
        (None, None, 0.05, {"incoherence": "major"}),
        (None, None, math.nan, {"incoherence": "major"}),
    ],
)
def test_which_concerns_are_given(threshold, split_p, test_p, expected):
    plan = make_plan(DATA, make_settings(MEANS | {"threshold": threshold}))
    intervals = {"md": (1, 0.2, 1.8), "predicted_md": (1, -1.2, 3.2)}
    effects = [EffectRow(PRIOR, name, "B", "A", True, 0, 1, *values) for name, values in intervals.items()]
    sides = {"direct": (1, 0, 2), "indirect": (3, 2, 4), "difference": (-2, -4, 0, split_p)} if split_p else {}
    splits = [NodeSplitRow(PRIOR, "B", "A", side, *values) for side, values in sides.items()]
    basis = Basis(plan, plan.evidence_design, [("A", "B")], effects, splits)
    rows = certainty_rows(basis, [], DesignTestRow(1, 1, test_p, 0))
    assert {row.domain: row.concern for row in rows} == expected


def test_the_order_of_the_rows_changes_nothing(results):
    shuffled = DATA.sample(frac=1, random_state=1)
    other = nmareport.analyze(shuffled, covariate=["year", "group"], risk_of_bias="rob", threshold=0.3, **MEANS)
    for name in ("influence", "outliers", "direct", "contributions", "regression", "restricted", "certainty"):
        names = list(results.tables[name].select_dtypes(exclude=["number", "bool"]))
        a, b = (each.tables[name].sort_values(names, ignore_index=True) for each in (results, other))
        pd.testing.assert_frame_equal(a, b, atol=1e-6)


def test_cinemas_file_has_each_kind_of_data(results):
    first = DATA.iloc[0]
    assert list(results.cinema) == ["study", "id", "t", "y", "sd", "n", "rob", "indirectness"]
    assert results.cinema.iloc[0].tolist()[:7] == [
        "S0",
        1,
        "A",
        *map(pytest.approx, (first["mean"], 1)),
        first.total,
        1,
    ]
    counts = trials({"A": (10, 40), "B": (5, 40)})
    assert cinema_table(make_plan(counts, make_settings({})).network).r.tolist() == [10, 5]
    (row,) = cinema_table(make_plan(counts, make_settings({"measure": "hr"})).network).itertuples()
    assert (row.t1, row.t2, row.effect) == ("B", "A", pytest.approx(math.log(math.log(35 / 40) / math.log(30 / 40))))


def test_other_ratings_are_not_answered_from_the_cache(results):
    settings = {"covariate": ["year", "group"], "risk_of_bias": "rob", "threshold": 0.3} | MEANS
    assert (nmareport.analyze(DATA.assign(rob="low"), **settings).contributions_by_level.high == 0).all()
    variant = carry_out(replace(make_plan(DATA, make_settings(settings)), weighs_evidence=False))
    assert (results.run.has_evidence, variant.run.has_evidence, len(variant.influence)) == (True, False, 0)


@pytest.mark.parametrize(
    "written", [lambda risk: risk.round(3), lambda risk: (100 * risk).round(), lambda risk: np.log(risk / (1 - risk))]
)
def test_the_control_arms_own_risk_is_refused(written):
    data = trials(*({"Placebo": (events, 70), "Drug": (9, 70)} for events in (8, 13, 21, 30, 17)))
    data["severity"] = written((data.events / data.total).groupby(data.study).transform("first"))
    with pytest.raises(InputError, match="regression to the mean"):
        make_plan(data, make_settings({"covariate": "severity"}))
    make_plan(data.assign(severity=np.repeat([11, 45, 23, 60, 2], 2)), make_settings({"covariate": "severity"}))


def test_a_covariate_that_dropped_trials_leave_constant_is_refused():
    data = trials({"A": (0, 9), "B": (0, 9)}, *[{"A": (5, 20), "B": (3, 20)}] * 2).assign(dose=[1, 1, 2, 2, 2, 2])
    with pytest.raises(InputError, match="same in all"):
        make_plan(data, make_settings({"covariate": "dose", "drop_zero_event_studies": True}))
