"""How many independent frames a stretch of a movie is worth."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import fft


def autocorrelations(movies: Sequence[NDArray]) -> NDArray:
    """(lags, statistics), pooled over (frames, statistics) movies, and zero once it has died."""
    length = min(map(len, movies))
    series = np.array([movie[:length] - movie[:length].mean(axis=0) for movie in movies])
    series /= series.std(axis=1, keepdims=True) + 1e-30
    power = abs(fft.rfft(series, 2 * length, axis=1)) ** 2
    measured = fft.irfft(power.mean(axis=0), axis=0)[: max(length // 2, 1)]
    measured /= (length - np.arange(len(measured)))[:, None]
    measured[0] = 1

    # Taking away a short movie's own mean takes a share of every correlation with it.
    lost = np.zeros(measured.shape[1])
    for _ in range(3):
        restored = measured + lost * (1 - measured)
        restored *= np.cumprod(restored > lost / 4, axis=0)
        lost = 1 / effective_size(restored, length)
    return restored


def effective_size(correlations: NDArray, frames: int, stride: int = 1) -> NDArray:
    """For each statistic, of the mean of `frames` frames that are `stride` apart."""
    lagged = correlations[stride::stride][: frames - 1]
    pairs = 1 - np.arange(1, len(lagged) + 1) / frames
    return frames / (1 + 2 * pairs @ lagged)


def effective_columns(values: NDArray) -> float:
    """How many independent statistics the columns of `values` are worth."""
    scaled = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-30)
    correlation = scaled.T @ scaled / len(scaled)
    return max(float(np.trace(correlation) ** 2 / ((correlation**2).sum() + 1e-30)), 1.0)
