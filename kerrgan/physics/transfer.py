"""Radiative transfer along traced rays."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import NDArray

from kerrgan.physics.constants import JANSKY, Source
from kerrgan.physics.rays import Rays
from kerrgan.physics.simd import exp, f32, kernel

type Medium = Callable[[slice], tuple[NDArray, NDArray]]
"""Gives, for a run of samples, the fluid-frame emission and absorption over a length GM/c².

Both are float32 of shape (samples, channels), where a channel is one whole image.
"""

_BLOCK_VALUES = 200_000  # a block's coefficients stay in the processor's cache


def render(rays: Rays, redshift: NDArray, medium: Medium, source: Source) -> NDArray:
    """Images in Jy/pixel, as (channels, rows, columns) with row 0 south and column 0 east."""
    channels = medium(slice(0, 0))[0].shape[1]
    intensity = np.empty((len(rays.pixel), channels), np.float32)
    # I/ν³, j/ν² and να are invariant, which gives each coefficient its power of the redshift.
    emission_length = (rays.length / redshift**2).astype(np.float32)
    absorption_length = (rays.length * redshift).astype(np.float32)

    def integrate(start: int, stop: int) -> None:
        first = rays.first[start : stop + 1]
        run = slice(first[0], first[-1])
        lengths = emission_length[run], absorption_length[run]
        _integrate(first - first[0], *medium(run), *lengths, intensity[start:stop])

    block = rays.first[:-1] * channels // _BLOCK_VALUES
    edges = [*np.flatnonzero(np.diff(block, prepend=-1)), len(block)]
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:
        list(pool.map(integrate, edges[:-1], edges[1:]))

    size = rays.camera.pixels
    solid_angle = (rays.camera.pixel_m * source.radius_cm / source.distance_cm) ** 2
    images = np.zeros((size * size, channels), np.float32)
    _collect(intensity, rays.pixel, rays.share * solid_angle / JANSKY, images)
    return images.T.reshape(channels, size, size)


@kernel
def _integrate(
    first: NDArray,
    emission: NDArray,
    absorption: NDArray,
    emission_length: NDArray,
    absorption_length: NDArray,
    out: NDArray,
) -> None:
    """Sum each ray from its far end, taking the coefficients as constant over a sample."""
    for ray in range(len(out)):
        total = out[ray]
        total[:] = 0
        for i in range(first[ray + 1] - 1, first[ray] - 1, -1):
            j, alpha = emission[i], absorption[i]
            j_length, alpha_length = emission_length[i], absorption_length[i]
            for channel in range(len(total)):
                depth = alpha[channel] * alpha_length
                passed = exp(-depth)
                thin = f32(1) - depth * (f32(1 / 2) - depth * f32(1 / 6))
                escaped = thin if depth < f32(0.03) else (f32(1) - passed) / max(depth, f32(0.03))
                total[channel] = total[channel] * passed + j[channel] * j_length * escaped


@kernel
def _collect(intensity: NDArray, pixel: NDArray, weight: NDArray, images: NDArray) -> None:
    for ray in range(len(pixel)):
        for channel in range(images.shape[1]):
            images[pixel[ray], channel] += f32(weight[ray]) * intensity[ray, channel]
