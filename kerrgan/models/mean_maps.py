"""Mean frames on a polar grid, without the eddies that a short movie fails to average out.

Left in, those would mark every generated frame, and a spin regressor would learn the marks.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage


def mean_modes(levels: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
    """The azimuthal modes of a weighted mean of frames in time order, and each one's variance."""
    modes = np.fft.rfft(levels[weights > 0], axis=2)
    weights = weights[weights > 0]
    mean = np.tensordot(weights, modes, 1)
    modes -= mean
    variance = _nearby(np.tensordot(weights, abs(modes) ** 2, 1))
    lagged = _nearby(np.tensordot(weights[1:], (modes[1:] * modes[:-1].conj()).real, 1))
    memory = np.clip(lagged / (variance + 1e-12), 0, 0.9)
    return mean, variance * (weights**2).sum() * (1 + memory) / (1 - memory)


def significant(modes: NDArray, noise: NDArray, sure: int = 2) -> NDArray:
    """The map, less the modes that are no larger than their noise.

    The first `sure` modes are kept: the radial profile and the bright side are always real.
    """
    gain = np.clip(1 - 2 * noise / (_nearby(abs(modes) ** 2) + 1e-12), 0, 1)
    gain[:, :sure] = 1
    return np.fft.irfft(modes * gain, axis=1)


def smooth_in_spin(levels: NDArray, average: NDArray, spins: NDArray) -> NDArray:
    """A map for each row of weights in `average`, which stand for `spins`.

    The maps are written as a polynomial in spin, and each term keeps only what is significant.
    So the spins pool their frames where they agree, and stay apart where they truly differ.
    """
    means, noises = map(np.array, zip(*(mean_modes(levels, row) for row in average), strict=True))
    basis = np.linalg.qr(np.vander(spins, increasing=True))[0]
    terms = zip(np.tensordot(basis.T, means, 1), np.tensordot(basis.T**2, noises, 1), strict=True)
    kept = [significant(*term, sure=2 if degree < 2 else 0) for degree, term in enumerate(terms)]
    return np.tensordot(basis, kept, 1)


def _nearby(x: NDArray) -> NDArray:
    return ndimage.gaussian_filter1d(x, 2, axis=0)
