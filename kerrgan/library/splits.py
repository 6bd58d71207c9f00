"""Splitting movies into blocks of time, since neighbouring frames are nearly the same image."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

SPLITS = ("train", "validation", "test")
MIN_FRAMES = 12
_HELD_BACK = 0.12  # the share of frames in each of validation and test
_WIDEST_GAP = 0.12
_INDEPENDENT = 0.1  # the autocorrelation below which frames count as independent
_MEASURED_FRAMES = 200


def assign_splits(labels: NDArray, read: Callable[[NDArray], NDArray]) -> tuple[NDArray, int]:
    """Each row's split, or "gap", and the gap that the frames' autocorrelation asks for.

    One fluid snapshot serves every R_high, so all of a spin's movies are cut at the same frames.
    Rows must be in order of time within each movie; `read` gives the pixels of some rows.
    """
    splits = np.empty(len(labels), labels.dtype["split"])
    movies = np.unique(labels[["spin", "rhigh"]], return_inverse=True)[1]
    # The first half of a movie is always training data.
    halves = [np.flatnonzero(movies == movie) for movie in range(movies.max() + 1)]
    halves = [rows[: min(len(rows) // 2, _MEASURED_FRAMES)] for rows in halves]
    gap = max(decorrelation_lag(read(rows)) for rows in halves)
    for spin in np.unique(labels["spin"]):
        rows = labels["spin"] == spin
        times, rank = np.unique(labels["frame"][rows], return_inverse=True)
        splits[rows] = time_blocks(len(times), gap)[rank]
    return splits, gap


def time_blocks(frames: int, gap: int) -> NDArray:
    """The split of each of `frames` frames: train, a gap, validation, a gap, test."""
    held = max(2, round(_HELD_BACK * frames))
    gap = min(gap, max(1, int(_WIDEST_GAP * frames)))
    lengths = [frames - 2 * (held + gap), gap, held, gap, held]
    return np.repeat(["train", "gap", "validation", "gap", "test"], lengths)


def autocorrelation(movie: NDArray) -> NDArray:
    """The correlation of a movie's departures from its mean, at lags 0, 1, 2 and so on."""
    residual = movie.reshape(len(movie), -1) / abs(movie).max()
    residual -= residual.mean(axis=0)
    products = residual @ residual.T
    covariance = np.array([np.diagonal(products, lag).mean() for lag in range(len(movie))])
    return covariance / max(covariance[0], np.finfo(np.float32).tiny)


def decorrelation_lag(movie: NDArray) -> int:
    return max(1, int(np.argmax(autocorrelation(movie) < _INDEPENDENT)))
