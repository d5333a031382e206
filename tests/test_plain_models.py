"""The Stan programs against closed forms, and against the models written the plain way and sampled in NumPy."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest
from networks import ENDS, effect, network_of, select, trials
from scipy import special, stats

import nmareport
from nmareport.models.arm_based import ArmBased
from nmareport.models.effect_prior import EffectPrior
from nmareport.outcomes.base import Sites
from nmareport.priors.covariance import COVARIANCE_PRIORS, CovariancePrior
from nmareport.sampling.pool import Pool
from nmareport.sampling.runs import Run

pytestmark = pytest.mark.slow

# With a three-arm study and a zero cell.
DATA = trials(
    {"A": (3, 12), "B": (6, 12), "C": (5, 11)},
    {"A": (0, 10), "B": (4, 10)},
    {"A": (5, 14), "C": (4, 13)},
    {"A": (4, 9), "B": (5, 10)},
    {"B": (2, 9), "C": (6, 10)},
)
STUDY, TREATMENT = (DATA[column].factorize(sort=True)[0] for column in ("study", "treatment"))
CHAINS, STEPS, LEVELS = 1000, 900, {"median": 0.5, "lower": 0.025, "upper": 0.975}


@pytest.fixture(scope="module")
def fitted():
    return nmareport.analyze(DATA, only=["ab", "cb-hn-1", "cb-u-2", "cb-turner", "cb-ig-0.1"])


def metropolis(log_odds, fixed, latent, draw_prior, random):
    """Many short chains, non-centred. The heterogeneity is proposed from its prior, so no density is written for it."""

    def log_likelihood(a, u, heterogeneity):
        eta = log_odds(a, u, heterogeneity)
        return eta @ DATA.events.to_numpy() - np.logaddexp(0, eta) @ DATA.total.to_numpy() - (a**2).sum(axis=1) / 2e4

    pool = draw_prior(40_000)
    state = [np.zeros((CHAINS, fixed)), np.zeros((CHAINS, *latent)), pool[:CHAINS].copy()]
    current, kept = log_likelihood(*state), []
    for step in range(STEPS):
        for part in (0, 1, 0, 1, 1, 2):
            proposal, size = list(state), np.exp(random.uniform(-3, 0, CHAINS))
            if part == 0:
                proposal[0] = state[0] + 1.5 * size[:, None] * random.standard_normal(state[0].shape)
            elif part == 1:  # leaves the standard normal prior unchanged
                angle = size.reshape(-1, *[1] * len(latent))
                proposal[1] = np.cos(angle) * state[1] + np.sin(angle) * random.standard_normal(state[1].shape)
            else:
                proposal[2] = pool[random.integers(len(pool), size=CHAINS)]
            proposed = log_likelihood(*proposal)
            accept = np.log(random.random(CHAINS)) < proposed - current
            state[part][accept], current[accept] = proposal[part][accept], proposed[accept]
        if step >= 2 * STEPS // 3 and step % 10 == 0:
            kept.append((state[0].copy(), state[2].copy()))
    return (np.array(each) for each in zip(*kept, strict=True))


def assert_same(row, draws, ess):
    """The plain model's (step, chain) draws must fall below each of our quantiles as often as they should."""
    for end in ENDS:
        below, level = (draws < row[end]).mean(axis=0), LEVELS[end]
        error = np.sqrt(below.var() / CHAINS + level * (1 - level) / ess)
        assert abs(below.mean() - level) < 4 * error, (end, below.mean(), error)


@pytest.mark.parametrize(
    ("analysis", "draw_tau"),
    [
        ("cb-hn-1", lambda random, n: np.abs(random.standard_normal(n))),
        ("cb-u-2", lambda random, n: random.uniform(0, 2, n)),
        ("cb-turner", lambda random, n: np.sqrt(random.lognormal(-2.56, 1.74, n))),
    ],
)
def test_contrast_based_model(fitted, analysis, draw_tau):
    random, studies = np.random.default_rng(1), STUDY.max() + 1
    first = np.unique(STUDY, return_index=True)[1][STUDY]
    position = np.arange(len(STUDY)) - first
    factor = np.linalg.cholesky([[1, 0.5], [0.5, 1]])

    def log_odds(a, u, tau):
        baseline, d = a[:, :studies], np.c_[np.zeros(CHAINS), a[:, studies:]]
        deviation = tau[:, None] * (u @ factor.T)[:, STUDY, position - 1] * (position > 0)
        return baseline[:, STUDY] + d[:, TREATMENT] - d[:, TREATMENT[first]] + deviation

    a, tau = metropolis(log_odds, studies + 2, (studies, 2), lambda n: draw_tau(random, n), random)
    ess = select(fitted.fits, analysis=analysis).ess_tail.item()
    assert_same(select(fitted.parameters, analysis=analysis).iloc[0], tau, ess)
    assert_same(effect(fitted, analysis, "B", "A"), a[..., -2], ess)
    assert_same(effect(fitted, analysis, "C", "B"), a[..., -1] - a[..., -2], ess)
    predicted = a[..., -1] + tau * random.standard_normal(tau.shape)
    assert_same(effect(fitted, analysis, "C", "A", "predicted_log_or"), predicted, ess)


def draw_covariance(prior, n, random):
    if prior.prior_family == "eq":
        rho = random.uniform(-0.5, 1, (n, 1, 1))
        matrix = rho + (1 - rho) * np.eye(3)
    else:
        matrix = (stats.wishart if prior.prior_family == "rw" else stats.invwishart)(4, np.eye(3)).rvs(n, random)
    if prior.prior_family != "iw":
        scale = random.uniform(0, 5, (n, 1 if prior.equal_variance else 3)) / np.sqrt(np.einsum("nii->ni", matrix))
        matrix = matrix * scale[:, :, None] * scale[:, None, :]
    return matrix


@pytest.mark.parametrize("prior", COVARIANCE_PRIORS, ids=lambda prior: prior.id)
def test_arm_based_model(fitted, prior):
    random = np.random.default_rng(2)

    def log_odds(mu, u, factor):
        return (mu[:, None] + u @ factor.swapaxes(1, 2))[:, STUDY, TREATMENT]

    def draw_factor(n):
        return np.linalg.cholesky(draw_covariance(prior, n, random))

    mu, factor = metropolis(log_odds, 3, (STUDY.max() + 1, 3), draw_factor, random)
    covariance = factor @ factor.swapaxes(-1, -2)
    sd = np.sqrt(np.einsum("...ii->...i", covariance))
    ess = select(fitted.fits, analysis=prior.id).ess_tail.item()
    parameters = select(fitted.parameters, analysis=prior.id)
    assert_same(effect(fitted, prior.id, "C", "A"), mu[..., 2] - mu[..., 0], ess)
    assert_same(select(parameters, parameter="sd").iloc[-1], sd[..., 2], ess)
    assert_same(
        select(parameters, parameter="correlation").iloc[-1], covariance[..., 1, 2] / sd[..., 1] / sd[..., 2], ess / 2
    )
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    risk = special.expit(mu[..., :1] + sd[..., :1] * nodes) @ weights / weights.sum()
    assert_same(select(parameters, parameter="risk", treatment="A").iloc[0], risk, ess)


def prior_draws(prior, size):
    """With totals of 0, the likelihood is off."""
    network = network_of(trials({f"T{number}": (1, 2) for number in range(size)}))
    model = ArmBased.under(prior, network, EffectPrior())
    (study,) = model.arms.studies
    empty = replace(model.arms, studies=(tuple(msgspec.structs.replace(arm, events=0, total=0) for arm in study),))
    model = replace(model, arms=empty, sites=Sites(np.zeros(size), np.full(size, 1e-6)), ess_aim=4000)
    with Pool(None, 1) as pool:
        sample = Run.start(model, 0.3, pool, number=1).sample()
    assert sample.divergent.mean() <= 0.001
    return {name: draws.reshape(len(draws), -1) for name, draws in sample.draws.items()}


def assert_distributed(draws, distribution):
    for each in draws:
        assert stats.kstest(each[::8], distribution.cdf).pvalue > 1e-4


@pytest.mark.parametrize("prior", COVARIANCE_PRIORS, ids=lambda prior: prior.id)
def test_arm_based_priors_alone(prior):
    draws = prior_draws(prior, 4)
    correlation = {"rw": stats.beta(2, 2, -1, 2), "eq": stats.uniform(-1 / 3, 4 / 3)}
    assert_distributed(draws["correlation"], correlation.get(prior.prior_family, stats.uniform(-1, 2)))
    assert_distributed(draws["mu"], stats.norm(0, 100))
    if prior.prior_family == "iw":
        assert_distributed(draws["sd"] ** 2, stats.invgamma(1, scale=0.5))
    else:
        assert_distributed(draws["sd"], stats.uniform(0, 5))
    assert np.allclose(draws["sd"][0], draws["sd"][-1], rtol=1e-4) == prior.equal_variance


def test_riw_correlations_are_large_together():
    correlation = prior_draws(CovariancePrior("riw"), 10)["correlation"]
    rho13, rho23 = correlation[1], correlation[9]
    assert ((rho13 > 0.8) & (rho23 > 0.8)).mean() == pytest.approx(0.026, abs=0.008)
