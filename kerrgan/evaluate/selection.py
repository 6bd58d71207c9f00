"""The score by which a run chooses its best snapshot."""

from collections.abc import Callable
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from kerrgan.evaluate.statistics import Statistics, as_matrix, frame_statistics
from kerrgan.library.library import Library
from kerrgan.sky.resample import rotate

Generate = Callable[[float, int, int], NDArray]
"""Gives images for a spin, a count and a seed."""

_GENERATED, _REAL, _SPINS = 256, 200, 9
_SEED = 1_000_003


def oriented(frames: Library, orientations_deg: tuple[int, ...]) -> NDArray:
    """Real frames, turned in rotation to each orientation that a model draws."""
    pairs = zip(frames.images(), cycle(orientations_deg), strict=False)
    return np.array([rotate(image, angle, (0, 1)) for image, angle in pairs])


def spread(matrix: NDArray) -> NDArray:
    """Each statistic's deviation, kept clear of zero for those that hardly vary."""
    return matrix.std(axis=0) + 1e-3 * abs(matrix.mean(axis=0)) + 1e-6


class Selector:
    """How far generated frames' statistics are from the validation frames'.

    The score is the root mean square, over statistics and spins, of the difference in means in
    units of the training frames' deviation, and of the log of the ratio of deviations.
    """

    def __init__(self, frames: Library, orientations_deg: tuple[int, ...]) -> None:
        self.provenance = frames.provenance
        training, validation = frames.split("train"), frames.split("validation")
        spins = np.intersect1d(training.spins, validation.spins)
        self.references: dict[float, tuple[NDArray, Statistics, NDArray, NDArray]] = {}
        for spin in spins[:: -(-len(spins) // _SPINS)]:
            seen, unseen = (
                oriented(split.with_spin(spin).thinned(_REAL), orientations_deg)
                for split in (training, validation)
            )
            mean = seen.mean(axis=0)
            known = frame_statistics(seen, mean, self.provenance)
            target = as_matrix(frame_statistics(unseen, mean, self.provenance), known)
            self.references[spin] = (
                mean,
                known,
                target.mean(axis=0),
                spread(as_matrix(known, known)),
            )

    def score(self, generate: Generate) -> float:
        """Every snapshot is given the same z, so that scores differ by more than chance."""
        shifts, ratios = [], []
        for spin, (mean, known, target, deviation) in self.references.items():
            images = generate(spin, _GENERATED // len(self.references), _SEED)
            made = as_matrix(frame_statistics(images, mean, self.provenance), known)
            shifts.append((made.mean(axis=0) - target) / deviation)
            ratios.append(spread(made) / deviation)
        return float(np.sqrt(np.mean(np.square(shifts)) + np.mean(np.log(ratios) ** 2)))
