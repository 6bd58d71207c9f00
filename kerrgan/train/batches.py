"""Training frames in the networks' encoding, and the order in which they are shown."""

import tempfile
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from kerrgan.library.library import Library
from kerrgan.models.encoding import Encoding

_CHUNK = 256
_FITTED_PIXELS = 2**25


def fitting_sample(frames: Library) -> Library:
    """As many frames as an encoding is fitted to, which it holds in memory."""
    data = frames.provenance
    return frames.thinned(_FITTED_PIXELS // (data.size**2 * len(data.frequencies_ghz)))


class EncodedFrames:
    """Encoded once into a scratch file, so that a library larger than memory streams."""

    def __init__(self, frames: Library, encoding: Encoding) -> None:
        self._shape = encoding.shape
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as this object)
        for start in range(0, len(frames), _CHUNK):
            chunk = frames[start : start + _CHUNK]
            self._file.write(encoding.encode(chunk.images(), chunk.spins).astype("f4").tobytes())

    def __getitem__(self, rows: NDArray) -> NDArray:
        batch = np.empty((len(rows), *self._shape), np.float32)
        for row, frame in zip(rows, batch, strict=True):
            self._file.seek(int(row) * frame.nbytes)
            self._file.readinto(frame.data)
        return batch


def batch_rows(step: int, size: int, count: int, seed: int) -> NDArray:
    """The rows of a step's batch. Each pass shows all `count` frames, in a new order."""
    passes, places = np.divmod(np.arange(step * size, (step + 1) * size), count)
    return np.array([_order(seed, p, count)[i] for p, i in zip(passes, places, strict=True)])


@lru_cache(maxsize=4)
def _order(seed: int, number: int, count: int) -> NDArray:
    return np.random.default_rng([seed, number]).permutation(count)
