"""Effective sample size and R-hat (Vehtari et al. 2021), for many quantities at once.

Arrays are (quantity, chain, draw). A large network has tens of thousands of reweighted series, which is why this is
done here in bulk; the tests hold it to ArviZ.
"""

from functools import lru_cache

import numpy as np
from scipy import fft, special

from nmareport.arrays import Floats, Ints


def _split(series: Floats) -> Floats:
    quantities, chains, draws = series.shape
    return series[..., : draws - draws % 2].reshape(quantities, 2 * chains, draws // 2)


def variance_of_mean(series: Floats) -> Floats:
    """Return the squared Monte Carlo error of each series' mean, by Geyer's initial monotone sequence."""
    halves = _split(series.astype(np.float32, copy=False))
    _, chains, draws = halves.shape
    means = halves.mean(axis=2, keepdims=True)
    lags = 2 * max(draws // 8, 2)  # a series correlated for longer than this is far below every limit anyway
    length = fft.next_fast_len(draws + lags, real=True)
    spectrum = fft.rfft(halves - means, length).view(np.float32)
    power = np.einsum("qcf,qcf->qf", spectrum, spectrum)
    covariance = fft.irfft(power[:, ::2] + power[:, 1::2], length)[:, :lags].astype(float) / (chains * draws)

    within = covariance[:, :1] * draws / (draws - 1)
    variance = covariance[:, :1] + means.var(axis=1, ddof=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        correlation = 1 - (within - covariance) / variance
    correlation[:, 0] = 1
    pairs = np.maximum(np.minimum.accumulate(correlation[:, ::2] + correlation[:, 1::2], axis=1), 0)
    time = np.maximum(2 * pairs.sum(axis=1) - 1, 1 / np.log10(chains * draws))
    return variance[:, 0] * time / (chains * draws)


@lru_cache(maxsize=8)
def _scores(count: int) -> Floats:
    return special.ndtri((np.arange(1, count + 1) - 0.375) / (count + 0.25)).astype(np.float32)


def normal_scores(order: Ints) -> Floats:
    """Return each draw's rank as a normal quantile, from the (quantity, draw) order that sorts the draws."""
    scores = np.empty(order.shape, np.float32)
    np.put_along_axis(scores, order, _scores(order.shape[1]), axis=1)
    return scores


def split_rhat(series: Floats) -> Floats:
    halves = _split(series)
    draws = halves.shape[2]
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = halves.mean(axis=2).var(axis=1, ddof=1) / halves.var(axis=2, ddof=1).mean(axis=1)
    return np.sqrt((draws - 1) / draws + ratio.astype(float))
