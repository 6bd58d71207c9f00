"""The stand-in flow's turbulence: random fields that the flow's rotation shears into spirals."""

import math
from collections.abc import Iterator

import numpy as np
import scipy.fft
from numpy.typing import NDArray

FRAME_INTERVAL_M = 10.0  # the paper's 3.5 days, for M87*
OUTER_RADIUS = 32.0
LAYERS, RADII, ANGLES = 6, 256, 256  # in mu, log distance from the axis, and phi

_LOG_R = np.linspace(0, math.log(OUTER_RADIUS), RADII)
_MODES = np.arange(40)
_PATTERN_SPEED = 0.25 / (np.exp(1.5 * _LOG_R) + 14)  # GRMHD patterns lag the Keplerian rate
_MEMORY_M = 70 + 1.5 * np.exp(1.5 * _LOG_R)
_WINDING = 1.8  # radians that a fresh arm trails for each e-fold in radius
_BURN_IN_FRAMES = 30


def grid_coordinates(r: NDArray, mu: NDArray, phi: NDArray) -> NDArray:
    """Fractional (layer, radius, angle) indices into the fields, as (samples, 3)."""
    from_axis = np.maximum(r * np.sqrt(1 - mu**2), 1)
    layer = np.clip((mu + 1) / 2, 0, 0.99999) * (LAYERS - 1)
    radius = np.clip(np.log(from_axis) / _LOG_R[-1], 0, 0.99999) * (RADII - 1)
    return np.stack([layer, radius, phi / (2 * np.pi) % 1 * ANGLES], axis=1).astype(np.float32)


def frames(rng: np.random.Generator, stride: int = 1) -> Iterator[NDArray]:
    """Every `stride`th frame of log compression and log heating, as (layers, radii, angles, 2).

    Heat is released in thin sheets where a smooth field crosses zero, as it is in current
    sheets, and only where a third field is high. That makes it intermittent.
    """
    density = _gaussian_field(rng, stride, length=0.02, modes=2.5)
    folds = _gaussian_field(rng, stride, length=0.08, modes=1.3)
    activity = _gaussian_field(rng, stride, length=0.08, modes=2.0)
    for lumps, fold, active in zip(density, folds, activity, strict=True):
        sheets = np.exp(0.45 * active - (fold / 0.33) ** 2)
        heating = 0.34 * np.log1p(1.5 * sheets) + 0.035 * lumps
        yield np.stack([0.1 * lumps + 0.4 * heating, heating], axis=-1)


def _gaussian_field(
    rng: np.random.Generator, stride: int, length: float, modes: float
) -> Iterator[NDArray]:
    """A unit-variance field, `length` long in log r, with most of its power below m = `modes`.

    Each azimuthal mode turns at the local pattern speed while fresh noise replaces it.
    """
    wavenumber = 2 * np.pi * np.fft.fftfreq(RADII, _LOG_R[1])[:, None]
    stretch = (wavenumber - _WINDING * _MODES) * length
    power = (1 + stretch**2 + (_MODES / modes) ** 2) ** -2.5
    power[:, 0] /= 8  # no rings all the way round
    amplitude = np.sqrt(power / (4 * power.sum() - 3 * power[:, 0].sum())).astype(np.float32)
    depth = np.arange(LAYERS)
    layers = np.linalg.cholesky(0.75 ** abs(depth - depth[:, None])).astype(np.float32)
    kept = np.exp(-FRAME_INTERVAL_M / _MEMORY_M)[:, None].astype(np.float32)
    turn = np.exp(-1j * np.outer(_PATTERN_SPEED, _MODES) * FRAME_INTERVAL_M).astype(np.complex64)

    def fresh() -> NDArray:
        white = rng.standard_normal((LAYERS, RADII * len(_MODES) * 2), np.float32)
        spectrum = np.einsum("ij,jk", layers, white).view(np.complex64).reshape(LAYERS, RADII, -1)
        return scipy.fft.ifft(spectrum * amplitude, axis=1, norm="forward")

    def advance(state: NDArray, count: int) -> NDArray:
        for _ in range(count):
            state = kept * turn * state + np.sqrt(1 - kept**2) * fresh()
        return state

    state = advance(fresh(), _BURN_IN_FRAMES)
    while True:
        yield scipy.fft.irfft(state, ANGLES, norm="forward")
        state = advance(state, stride)
