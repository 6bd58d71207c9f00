"""The distribution's density, tails, quantiles and moments, as a scipy.stats distribution."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from kerrgan.juttner.sampling import sample
from kerrgan.juttner.temperature import check_theta

# In y = x/Θ, the head is integrated up from zero and the tail down from infinity, so that each
# keeps its relative precision.
_SEAM = 4.0
_HEAD = np.column_stack(special.roots_sh_legendre(48))
_TAIL = np.column_stack(special.roots_laguerre(32))


def _states(y: NDArray, theta: NDArray) -> NDArray:
    """γ²β/√Θ, which times exp(−y) is the density of y but for `_total`."""
    return (1 + theta * y) * np.sqrt(y * (2 + theta * y))


def _total(theta: NDArray) -> NDArray:
    cold = np.sqrt(np.pi / 2) * (1 + 15 / 8 * theta)  # where kve overflows, this is exact
    return np.where(theta < 1e-8, cold, special.kve(2, 1 / theta) / np.sqrt(theta))


def _head(y: NDArray, theta: NDArray, power: int = 0) -> NDArray:
    """The integral of y^power × density up to y. Substituting y t² smooths its root at zero."""
    terms = (
        w * t * (y * t**2) ** power * _states(y * t**2, theta) * np.exp(-y * t**2) for t, w in _HEAD
    )
    return 2 * y * sum(terms) / _total(theta)


def _scaled_tail(y: NDArray, theta: NDArray, power: int = 0) -> NDArray:
    """exp(y) times the same integral from y to infinity."""
    return sum(w * (y + t) ** power * _states(y + t, theta) for t, w in _TAIL) / _total(theta)


def _log_tails(y: NDArray, theta: NDArray) -> tuple[NDArray, NDArray]:
    """The logarithms of the probabilities below and above y."""
    y, theta = np.broadcast_arrays(y, theta)
    near = y < _SEAM
    direct = np.empty(y.shape)
    direct[near] = np.log(_head(y[near], theta[near]))
    direct[~near] = np.log(_scaled_tail(y[~near], theta[~near])) - y[~near]
    other = np.log1p(-np.exp(direct))
    return np.where(near, direct, other), np.where(near, other, direct)


def _log_density(y: NDArray, theta: NDArray) -> NDArray:
    with np.errstate(divide="ignore"):
        return np.log(_states(y, theta) / _total(theta)) - y


def _quantile(below: NDArray, above: NDArray, theta: NDArray) -> NDArray:
    """Newton's method in log y on the log of the smaller tail, from a Gamma law's quantile."""
    shape, upper = 3 - 1.5 / (1 + 1.5 * theta), above < below
    y = np.where(upper, special.gammainccinv(shape, above), special.gammaincinv(shape, below))
    target = np.log(np.minimum(below, above))
    for _ in range(30):
        log_below, log_above = _log_tails(y, theta)
        current = np.where(upper, log_above, log_below)
        step = (target - current) * np.exp(current - _log_density(y, theta)) / y
        y = y * np.exp(np.where(upper, -step, step))
        if (abs(step) < 1e-8).all():  # the error is now this squared
            break
    return y * theta


class _MaxwellJuttner(stats.rv_continuous):
    """The kinetic energy x = γ − 1 of a particle in a gas at temperature `theta` = kT/mc²."""

    def _argcheck(self, theta: NDArray) -> NDArray:
        return check_theta(theta) > 0

    def _logpdf(self, x: NDArray, theta: NDArray) -> NDArray:
        return _log_density(np.minimum(x / theta, 1e100), theta) - np.log(theta)

    def _pdf(self, x: NDArray, theta: NDArray) -> NDArray:
        return np.exp(self._logpdf(x, theta))

    def _logcdf(self, x: NDArray, theta: NDArray) -> NDArray:
        return _log_tails(x / theta, theta)[0]

    def _logsf(self, x: NDArray, theta: NDArray) -> NDArray:
        return _log_tails(x / theta, theta)[1]

    def _cdf(self, x: NDArray, theta: NDArray) -> NDArray:
        return np.exp(self._logcdf(x, theta))

    def _sf(self, x: NDArray, theta: NDArray) -> NDArray:
        return np.exp(self._logsf(x, theta))

    def _ppf(self, q: NDArray, theta: NDArray) -> NDArray:
        return _quantile(q, 1 - q, theta)

    def _isf(self, q: NDArray, theta: NDArray) -> NDArray:
        return _quantile(1 - q, q, theta)

    def _munp(self, n: int, theta: NDArray) -> NDArray:
        """By quadrature: the Bessel formulae are for γ, and lose x to rounding in a cold gas."""
        seam, theta = np.array(_SEAM), np.asarray(theta, float)
        return theta**n * (_head(seam, theta, n) + np.exp(-seam) * _scaled_tail(seam, theta, n))

    def _rvs(self, theta: NDArray, size: Any = None, random_state: Any = None) -> NDArray:
        return sample(np.broadcast_to(theta, size), seed=np.random.default_rng(random_state))


distribution = _MaxwellJuttner(a=0, name="maxwell_juttner")
