"""Changes of grid, orientation and resolution. Rows and columns are the last two axes."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

_FWHM_PER_SIGMA = math.sqrt(8 * math.log(2))


def regrid(pixels: NDArray, pixel_uas: tuple[float, float], size: int, fov_uas: float) -> NDArray:
    """Share each pixel's flux, by area, among a centred square grid of `size`² pixels."""
    rows = _overlap(pixels.shape[-2], pixel_uas[1], size, fov_uas)
    columns = _overlap(pixels.shape[-1], pixel_uas[0], size, fov_uas)
    return (rows @ pixels @ columns.T).astype(np.float32)


@lru_cache(maxsize=16)
def _overlap(count: int, step: float, size: int, fov: float) -> NDArray:
    """The (size, count) shares of each old pixel that lie in each new one."""
    new_edges = np.linspace(-fov / 2, fov / 2, size + 1) / step + count / 2
    return np.diff(np.clip(new_edges[:, None] - np.arange(count), 0, 1), axis=0)


def rotate(pixels: NDArray, angle_deg: float, axes: tuple[int, int] = (-2, -1)) -> NDArray:
    """Turn square pixels east of north about the centre. Quarter turns are exact.

    The flux is kept, except for what leaves the frame at the corners.
    """
    quarters, rest = divmod(angle_deg, 90)
    if rest == 0:
        return np.rot90(pixels, -int(quarters), axes)

    # A cubic keeps the thin ring sharp, but rings below zero beside it.
    floor = np.minimum(pixels.min(axis=axes, keepdims=True), 0)
    cubic = ndimage.rotate(pixels, -angle_deg, axes, reshape=False, mode="grid-constant")
    turned = np.maximum(cubic, floor)
    flux, clipped = (x.sum(axis=axes, keepdims=True) for x in (cubic, turned))
    return turned * np.divide(flux, clipped, out=np.ones_like(flux), where=clipped != 0)


def blur(pixels: NDArray, fwhm_pixels: float) -> NDArray:
    """Convolve with a circular Gaussian beam, keeping the flux."""
    if fwhm_pixels == 0:
        return pixels
    rows, columns = (_beam(count, fwhm_pixels) for count in pixels.shape[-2:])
    return rows @ pixels @ columns.T


@lru_cache(maxsize=16)
def _beam(count: int, fwhm: float) -> NDArray:
    identity = np.eye(count, dtype=np.float32)
    return ndimage.gaussian_filter1d(identity, fwhm / _FWHM_PER_SIGMA, axis=0, truncate=6)
