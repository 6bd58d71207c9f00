"""The turbulence in single frames: their departures from the spin's mean image."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft


def residuals(images: NDArray, mean_image: NDArray) -> NDArray:
    """Differences of square roots, so that faint arms count beside bright knots."""
    return (np.sqrt(np.maximum(images, 0)) - np.sqrt(np.maximum(mean_image, 0))) / np.sqrt(
        mean_image.sum()
    )


def power_spectra(residual: NDArray) -> NDArray:
    """Two-dimensional power, in the layout of `rfft2`."""
    modes = fft.rfft2(residual, norm="ortho")
    return modes.real**2 + modes.imag**2


def octave_powers(spectra: NDArray) -> NDArray:
    """Power at 1-2, 2-4, ... cycles across the frame. The last band holds checkerboards."""
    return spectra.reshape(len(spectra), -1) @ _octaves(spectra.shape[1])


@cache
def _octaves(size: int) -> NDArray:
    cycles = np.hypot(fft.fftfreq(size, 1 / size)[:, None], fft.rfftfreq(size, 1 / size)).ravel()
    edges = 2.0 ** np.arange(int(np.log2(size)) + 1)
    return ((cycles[:, None] >= edges[:-1]) & (cycles[:, None] < edges[1:])).astype(np.float32)


def spiral_pitch_deg(residual: NDArray, mean_image: NDArray) -> NDArray:
    """The angle of filaments from circles: positive where they open anticlockwise on the sky.

    It is the direction of the residual's structure tensor in polar coordinates.
    """
    y, x = np.indices(mean_image.shape, np.float32)
    lit = np.clip(mean_image, 0, 0.1 * mean_image.max())
    outward = (x - np.average(x, weights=lit)) + 1j * (y - np.average(y, weights=lit))
    turn = np.exp(-2j * np.angle(outward)).astype(np.complex64)
    up, across = np.gradient(residual, axis=(1, 2))
    tensor = np.einsum("nij,ij->n", (across + 1j * up) ** 2, turn)
    return -np.degrees(np.angle(tensor)) / 2


def intermittency(residual: NDArray) -> NDArray:
    """log₁₀ of the kurtosis of differences between neighbouring pixels."""
    steps = np.diff(residual, axis=1) ** 2
    return np.log10((steps**2).mean(axis=(1, 2)) / (steps.mean(axis=(1, 2)) ** 2 + 1e-30) + 1e-30)
