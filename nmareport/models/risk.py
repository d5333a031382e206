"""A treatment's absolute risk, averaged over studies."""

import numpy as np
from scipy import special

from nmareport.arrays import Floats

_NORMAL_NODES = np.linspace(-7, 9, 49)
_NORMAL_WEIGHTS = np.exp(-(_NORMAL_NODES**2) / 2) / np.sqrt(2 * np.pi) * (_NORMAL_NODES[1] - _NORMAL_NODES[0])
_LOGISTIC_NODES = np.arange(-40.0, 41)
_LOGISTIC_WEIGHTS = special.expit(_LOGISTIC_NODES) * special.expit(-_LOGISTIC_NODES)
_WIDE = 5


def marginal_log_odds(mu: Floats, sd: Floats) -> Floats:
    """Give the logit of the mean of expit(mu + sd Z). The trapezoid rule converges very fast on these integrands."""
    low, sd = -np.abs(mu.astype(float)), sd.astype(float)  # the smaller of risk and 1 - risk keeps its digits
    risk = np.zeros(low.shape)
    for node, weight in zip(_NORMAL_NODES, _NORMAL_WEIGHTS, strict=True):
        risk += weight * special.expit(low + sd * node)
    # With a wide SD the integrand is a step in Z, but smooth in the logistic variable behind expit.
    wide = sd > _WIDE
    risk[wide] = special.ndtr((low[wide, None] - _LOGISTIC_NODES) / sd[wide, None]) @ _LOGISTIC_WEIGHTS
    return -np.sign(mu) * special.logit(np.maximum(risk, 1e-300))
