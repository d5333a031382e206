import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import EXAMPLES, effect, errors_apart, run, select, trials
from scipy import integrate, stats

import nmareport
from nmareport.models.design import build_design
from nmareport.models.effect_prior import EffectPrior
from nmareport.models.matrix_fits import fit_contrast_based
from nmareport.priors.grammar import parse_prior
from nmareport.priors.tau import VAGUE_PRIORS
from nmareport.priors.turner2015 import cells_2015
from nmareport.sampling.model import EFFECT
from nmareport.sampling.pool import Pool

# Each with the probability that tau is below 0.4, worked out from its definition.
PRIORS = {
    "tau ~ half-normal(sd=0.70711)": 2 * stats.norm.cdf(0.4 / 0.70711) - 1,
    "tau ~ uniform(upper=3)": 0.4 / 3,
    "tau2 ~ uniform(upper=4)": 0.16 / 4,
    "tau ~ half-cauchy(scale=0.5)": 2 / np.pi * np.arctan(0.8),
    "tau ~ half-t(df=3, scale=0.5)": 2 * stats.t.cdf(0.8, 3) - 1,
    "tau ~ exponential(rate=2)": 1 - np.exp(-0.8),
    "tau2 ~ inverse-gamma(shape=1, scale=0.1)": np.exp(-0.1 / 0.16),
    "tau2 ~ log-normal(meanlog=-3, sdlog=1.5)": stats.norm.cdf((np.log(0.16) + 3) / 1.5),
    "tau2 ~ log-t(location=-3, scale=1.5, df=5)": stats.t.cdf((np.log(0.16) + 3) / 1.5, 5),
    "tau ~ log-normal(meanlog=1.5, sdlog=0.1)": 0.0,  # far from the data
    "turner2015(outcome=all-cause-mortality, comparison=drug-v-placebo)": stats.norm.cdf((np.log(0.16) + 3.95) / 1.34),
}


@pytest.mark.parametrize(("text", "below"), PRIORS.items())
def test_density_and_quantiles(text, below):
    prior = parse_prior(text, 1)
    assert integrate.quad(lambda x: np.exp(prior.log_density(x)), -200, np.log(0.4), points=[-10, -3])[
        0
    ] == pytest.approx(below, abs=1e-6)
    if below:
        assert prior.quantile(below) == pytest.approx(0.4)


def test_half_normal_ids_give_the_variance():
    assert {prior.id: prior for prior in VAGUE_PRIORS}["cb-hn-2"].quantile(0.95) == pytest.approx(
        1.96 * 2**0.5, rel=1e-3
    )


@pytest.fixture(scope="module")
def together():
    return nmareport.analyze(EXAMPLES / "smoking.csv", only="cb", prior=list(PRIORS))


@pytest.mark.slow
def test_an_own_prior_agrees_with_the_built_in_one(together):
    own, built_in = (select(together.effects, analysis=name).reset_index() for name in ("cb-own-1", "cb-hn-0.5"))
    assert np.allclose(own[["median", "lower", "upper"]], built_in[["median", "lower", "upper"]], atol=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("number", range(1, len(PRIORS) + 1))
def test_a_prior_in_company_agrees_with_a_fit_of_its_own(together, number):
    prior = parse_prior(list(PRIORS)[number - 1], number)
    with Pool(None, number) as pool:
        alone = fit_contrast_based("alone", build_design(together.network, EffectPrior()), [prior], pool, 1500)[
            prior.id
        ]

    def first(quantity):
        return {name: values[0] for name, values in vars(alone.summary(quantity)).items()}

    assert errors_apart(select(together.parameters, analysis=prior.id).iloc[0], first("tau")).max() < 4
    assert errors_apart(effect(together, prior.id, *alone.labels(EFFECT)[0]), first(EFFECT)).max() < 4


def test_all_80_turner_cells_can_be_named():
    named = {parse_prior(cell.spec, 1).source: parse_prior(cell.spec, 1).parameters for cell in cells_2015()}
    assert len(named) == 80
    assert list(named.values()) == [(cell.meanlog, cell.sdlog) for cell in cells_2015()]


@pytest.mark.parametrize(
    "text",
    [
        "half-normal(sd=0.5)",
        "tau ~ half-normal(0.5)",
        "tau ~ half-normal(variance=0.5)",
        "tau ~ half-normal(sd=-1)",
        "tau ~ half-normal(sd=nan)",
        "tau ~ half-normal(sd=0,5)",
        "tau ~ half-normal(sd=1, sd=2)",
        "tau ~ half-normal(sd=1+1)",
        "tau ~ normal(sd=1)",
        "sigma ~ uniform(upper=3)",
        "tau ~ uniform(upper=0)",
        "turner2015(outcome=happiness, comparison=drug-v-drug)",
        "",
    ],
)
def test_a_malformed_prior_is_refused_with_an_example_that_works(text):
    with pytest.raises(nmareport.InputError, match="Write it like") as refusal:
        parse_prior(text, 1)
    assert parse_prior(str(refusal.value).split('"')[-2], 1).id == "cb-own-1"


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(list(PRIORS)),
    st.integers(0, 60),
    st.integers(0, 4),
    st.text("0123456789.,-e=()~ tau²", max_size=5) | st.text(max_size=3),
)
def test_a_mangled_prior_gives_a_density_or_a_clear_error(text, start, length, inserted):
    with contextlib.suppress(nmareport.InputError):
        prior = parse_prior(text[:start] + inserted + text[start + length :], 1)
        assert not np.isnan(prior.log_density(np.linspace(-20, 10, 31))).any()


@pytest.mark.stan
def test_a_prior_that_leaves_tau_unbounded_fails_alone():
    one_study = nmareport.analyze(
        trials({"A": (10, 50), "B": (20, 50)}), only="cb-turner,cb-u-2", prior="tau ~ log-normal(meanlog=20, sdlog=0.1)"
    )
    assert select(one_study.fits, converged=False).analysis.tolist() == ["cb-own-1"]


def test_the_priors_command():
    listing = run("priors", "--outcome-type", "mortality", "--prior", "tau ~ uniform(upper=4)").stdout
    line = next(line for line in listing.splitlines() if "cb-own-1" in line)
    assert line.split()[-5:] == ["2.00", "0.10", "to", "3.90", f"{np.exp(1.96 * 2):.2f}"]
    assert "meanlog=-4.27" in listing
    assert run("priors", "--turner2015").stdout.count("  turner2015(") == 80
