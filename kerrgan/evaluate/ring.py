"""The ring's geometry in single frames, as the EHT's imaging papers define it."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

_SPOKES = 64
_STEP = 0.5  # pixels between samples on a spoke
_CENTRE_UAS = 5.0


def ring_statistics(images: NDArray, pixel_uas: float) -> dict[str, NDArray]:
    """For (n, rows, columns) images. Offsets are east and north; angles are east of north."""
    x, y, radius, width, cos, sin, depression = _measure_all(
        np.ascontiguousarray(images, np.float32), _CENTRE_UAS / pixel_uas
    ).T
    return {
        "ring_east_uas": -x * pixel_uas,
        "ring_north_uas": y * pixel_uas,
        "ring_diameter_uas": 2 * radius * pixel_uas,
        "ring_width_uas": width * pixel_uas,
        "asymmetry": np.hypot(cos, sin),
        "position_angle_deg": np.degrees(np.arctan2(-cos, sin)),
        "log_depression": np.log10(depression),
    }


@njit(cache=True, nogil=True)
def _measure_all(images: NDArray, centre_pixels: float) -> NDArray:
    out = np.empty((len(images), 7))
    for i in range(len(images)):
        out[i] = _measure(images[i], centre_pixels)
    return out


@njit(cache=True)
def _measure(image: NDArray, centre_pixels: float) -> tuple[float, ...]:
    size = len(image)
    axis = np.arange(size) - (size - 1) / 2
    angle = np.arange(_SPOKES) * (2 * np.pi / _SPOKES)
    cos, sin = np.cos(angle), np.sin(angle)
    lit = np.minimum(np.maximum(image, 0), 0.1 * image.max()) + 1e-30  # both sides of a crescent
    x, y = (lit.sum(axis=0) * axis).sum() / lit.sum(), (lit.sum(axis=1) * axis).sum() / lit.sum()

    # A centre that is off by d makes the peak radii swing by d over angle. Step against that.
    # The dim side of a blurred crescent may have no peak, and then says nothing of the centre.
    spokes = np.empty((_SPOKES, int(0.4 * size / _STEP)))
    for damping in (1.0, 1.0, 0.7, 0.5, 0.3, 0.0):
        _sample_spokes(image, x, y, cos, sin, spokes)
        peaks = np.array([_peak(spoke) for spoke in spokes])
        found = np.flatnonzero(peaks > 0)
        if len(found) < _SPOKES // 8:  # no ring at all
            found, peaks = np.arange(_SPOKES), np.zeros(_SPOKES)
        right, up = _swing(peaks[found], cos[found], sin[found])
        x, y = x + damping * right * _STEP, y + damping * up * _STEP

    width = np.array([_full_width(spokes[i], round(peaks[i])) for i in found]).mean()
    peaks = peaks[found]
    inner, outer = max(int(peaks.mean() - width / 2), 0), int(peaks.mean() + width / 2) + 2
    around = spokes[:, inner:outer].sum(axis=1)
    total = max(around.sum(), 1e-30)
    brightness = max(spokes[:, min(round(peaks.mean()), spokes.shape[1] - 1)].mean(), 1e-30)
    core = spokes[:, : max(int(centre_pixels / _STEP), 1) + 1].sum(axis=0) / _SPOKES
    floor = (core * np.arange(len(core))).sum() / np.arange(len(core)).sum()
    return (
        x,
        y,
        peaks.mean() * _STEP,
        width * _STEP,
        (around * cos).sum() / total,
        (around * sin).sum() / total,
        brightness / (max(floor, 0) + 0.01 * brightness),  # beyond 100:1, a shadow is simply dark
    )


@njit(cache=True)
def _sample_spokes(
    image: NDArray, x: float, y: float, cos: NDArray, sin: NDArray, out: NDArray
) -> None:
    last = len(image) - 1
    for spoke in range(len(out)):
        for k in range(out.shape[1]):
            row = min(max(last / 2 + y + k * _STEP * sin[spoke], 0), last - 1e-6)
            column = min(max(last / 2 + x + k * _STEP * cos[spoke], 0), last - 1e-6)
            i, j = int(row), int(column)
            below = image[i, j] + (column - j) * (image[i, j + 1] - image[i, j])
            above = image[i + 1, j] + (column - j) * (image[i + 1, j + 1] - image[i + 1, j])
            out[spoke, k] = below + (row - i) * (above - below)


@njit(cache=True)
def _peak(spoke: NDArray) -> float:
    """The index of the highest hump, refined by a parabola; or zero if none stands out."""
    k, height = 0, 0.2 * spoke[0]
    for i in range(1, len(spoke) - 1):
        if spoke[i] > height and spoke[i - 1] < spoke[i] >= spoke[i + 1]:
            k, height = i, spoke[i]
    if k == 0:
        return 0.0
    curvature = spoke[k - 1] - 2 * spoke[k] + spoke[k + 1]
    return float(k + (spoke[k - 1] - spoke[k + 1]) / (2 * curvature))


@njit(cache=True)
def _swing(peaks: NDArray, cos: NDArray, sin: NDArray) -> tuple[float, float]:
    """The (a, b) that best fit peaks = r + a cos + b sin, held back where an arc is short."""
    c, s, held = cos - cos.mean(), sin - sin.mean(), 0.5 * (_SPOKES - len(peaks))
    cc, ss, cs = (c * c).sum() + held, (s * s).sum() + held, (c * s).sum()
    pc, ps, determinant = (peaks * c).sum(), (peaks * s).sum(), cc * ss - cs * cs
    return (ss * pc - cs * ps) / determinant, (cc * ps - cs * pc) / determinant


@njit(cache=True)
def _full_width(spoke: NDArray, top: int) -> float:
    half, width = spoke[top] / 2, 0.0
    for direction in (-1, 1):
        k = top
        while 0 <= k + direction < len(spoke) and spoke[k + direction] > half:
            k += direction
        width += math.fabs(k - top)
        if 0 <= k + direction < len(spoke) and spoke[k] > half:
            width += (spoke[k] - half) / (spoke[k] - spoke[k + direction])
    return width
