"""How near a frame's turbulence is to that of any training frame, however it is turned."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from kerrgan.sky.ring import sample_polar

_ANGLES, _MODES = 256, 32
_CHUNK = 128


class Patterns(NamedTuple):
    """Residuals of unit length, as (frames, radii, azimuthal modes), in two forms."""

    as_given: NDArray
    aligned: NDArray  # first turned to face as the mean image does, which finds turned copies


def patterns(images: NDArray, mean_image: NDArray) -> Patterns:
    """For (n, rows, columns) frames of one spin, and the mean of that spin's training frames."""
    frames, mean = _modes(images), _modes(mean_image[None])
    best = fft.irfft((frames * mean.conj()).sum(axis=1), _ANGLES).argmax(axis=1)
    turn = np.exp(2j * np.pi / _ANGLES * np.outer(best, np.arange(_MODES))).astype(np.complex64)
    return Patterns(*(_unit(each - mean) for each in (frames, frames * turn[:, None])))


def nearest(asked: Patterns, known: Patterns) -> tuple[NDArray, NDArray]:
    """For each asked frame, the least distance (0 to 2) to a known frame, and which that is."""
    likeness = np.empty((len(asked.as_given), len(known.as_given)), np.float32)
    for start in range(0, likeness.shape[1], _CHUNK):
        part = slice(start, start + _CHUNK)
        forms = (_best_match(a, k[part]) for a, k in zip(asked, known, strict=True))
        likeness[:, part] = np.maximum(*forms)
    return np.sqrt(np.maximum(2 - 2 * likeness.max(axis=1), 0)), likeness.argmax(axis=1)


def _modes(images: NDArray) -> NDArray:
    radii = np.arange(1, images.shape[-1] / 2, images.shape[-1] / 96)
    angles = np.linspace(0, 2 * np.pi, _ANGLES // 2, endpoint=False)
    polar = [sample_polar(image, 0, 0, radii, angles) for image in np.sqrt(np.maximum(images, 0))]
    by_area = np.sqrt(radii, dtype=np.float32)[:, None]
    return fft.rfft(np.array(polar, np.float32) * by_area)[..., :_MODES]


def _unit(modes: NDArray) -> NDArray:
    energy = fft.irfft((abs(modes) ** 2).sum(axis=1), _ANGLES, norm="forward")[:, :1, None]
    return modes / np.sqrt(energy + 1e-30)


def _best_match(asked: NDArray, known: NDArray) -> NDArray:
    """Each pair's correlation, at the best of all turns."""
    products = np.ascontiguousarray(asked.transpose(2, 0, 1)) @ np.ascontiguousarray(known.T.conj())
    return fft.irfft(products.transpose(1, 2, 0), _ANGLES, norm="forward").max(axis=-1)
