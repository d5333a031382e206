import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import integrate, signal, special, stats

from nmareport.models.risk import marginal_log_odds
from nmareport.results.agreement import agreement, cohens_kappa
from nmareport.sampling.convergence import Diagnosis
from nmareport.sampling.density import smoothed_density
from nmareport.sampling.summary import normalised, summarise


def autocorrelated_normals(shape, rho, seed):
    noise = np.random.default_rng(seed).standard_normal((*shape[:-1], shape[-1] + 200))
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], noise)[..., 200:]


@pytest.mark.parametrize("rho", [-0.3, 0, 0.5, 0.8])
def test_diagnostics_agree_with_arviz(rho):
    draws = np.exp(autocorrelated_normals((6, 4, 1500), rho, 1))
    draws[0, 0] *= 1.3
    ours = summarise(draws, np.ones((1, 4, 1500))).under(0)
    assert ours.rhat == pytest.approx(array_stats.rhat(draws), abs=1e-4)
    assert ours.ess_bulk[1:] == pytest.approx(array_stats.ess(draws[1:], method="bulk"), rel=0.03)
    assert ours.ess_tail[1:] == pytest.approx(array_stats.ess(draws[1:], method="tail", prob=(0.025, 0.975)), rel=0.04)
    assert ours.upper == pytest.approx(np.quantile(draws, 0.975, axis=(1, 2)), rel=0.01)


def test_reweighted_quantiles_and_their_errors():
    """Draws of N(0, 1), reweighted to N(0.8, 0.6^2): the spread over replicates is what the MCSE claims."""
    target, found = stats.norm(0.8, 0.6), []
    for draws in autocorrelated_normals((300, 1, 4, 1000), 0.5, 2):
        found.append(summarise(draws, normalised(target.pdf(draws) / stats.norm.pdf(draws))).under(0))
    for end, level in (("median", 0.5), ("lower", 0.025), ("upper", 0.975)):
        values, mcse = (np.array([getattr(each, name)[0] for each in found]) for name in (end, f"mcse_{end}"))
        assert values.mean() == pytest.approx(target.ppf(level), abs=0.01)
        assert values.std() == pytest.approx(mcse.mean(), rel=0.15)


@pytest.mark.parametrize(
    "fault",
    [
        {"rhat": 1.011},
        {"ess_bulk": 399},
        {"ess_tail": 399},
        {"correlation_rhat": 1.051},
        {"correlation_ess": 99},
        {"divergent_share": 0.0011},
    ],
)
def test_each_limit_of_convergence(fault):
    at_limits = {"rhat": 1.01, "ess_bulk": 400, "ess_tail": 400, "correlation_rhat": 1.05, "correlation_ess": 100}
    at_limits |= {"divergences": 4, "divergent_share": 0.001}
    assert Diagnosis(**at_limits).converged
    assert len(Diagnosis(**at_limits | fault).faults) == 1


@pytest.mark.parametrize("mu", [-12, -6, -1, 0, 3])
@pytest.mark.parametrize("sd", [0.01, 1.5, 4.9, 20])
def test_risk_agrees_with_adaptive_quadrature(mu, sd):
    def integrand(z):
        return special.expit(mu + sd * z) * stats.norm.pdf(z)

    exact = integrate.quad(integrand, -12, 12, points=[np.clip(-mu / sd, -11, 11)], epsabs=0)[0]
    assert special.expit(marginal_log_odds(np.array([mu]), np.array([sd])))[0] == pytest.approx(exact, rel=1e-4)


def test_density_keeps_its_height_at_a_limit():
    draws, at = np.abs(np.random.default_rng(3).standard_normal(40_000)), np.array([0.0, 0.5, 2])
    assert smoothed_density(draws, np.ones(len(draws)), at, low=0) == pytest.approx(stats.halfnorm.pdf(at), abs=0.03)


def test_agreement():
    reference = np.array([[0.0, 1, 2, -1], [-1, 0.5, 1, -3], [1, 1.5, 3, 1]])
    analysis = np.array([[0.1, 1.1, 2.3, -0.9], [-1, -0.5, 1, -3], [1, 2.5, 4, 1]])
    found = agreement("a", "b", *np.stack([analysis, reference], axis=1))._asdict()
    assert found["r_median"] == pytest.approx(stats.pearsonr(analysis[0], reference[0]).statistic)
    assert (found["median_difference"], found["median_limit_upper"]) == pytest.approx((0.15, 0.15 + 1.96 * 0.1))
    assert (found["width_ratio_median"], found["width_ratio_max"]) == (1.25, 3)
    assert (found["kappa"], found["kappa_band"], found["only_reference_excludes"]) == (0.5, "moderate", 1)
    assert cohens_kappa(20, 5, 10, 15) == pytest.approx(0.4)
    assert np.isnan(cohens_kappa(0, 0, 0, 6))
