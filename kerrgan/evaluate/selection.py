"""The scores by which a run chooses its best snapshot. Lower is better."""

from collections.abc import Callable
from itertools import cycle
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kerrgan.evaluate.distances import frechet_distance
from kerrgan.evaluate.inception import Inception
from kerrgan.evaluate.statistics import image_statistics
from kerrgan.library.library import Library, even_places
from kerrgan.sky.resample import rotate

type Generate = Callable[[float, int, int], NDArray]
"""Gives images for a spin, a count and a seed."""

_GENERATED, _REAL, _SPINS = 256, 200, 9
_SEED = 1_000_003  # every snapshot is given the same z, so that scores differ by more than chance


class Selector(Protocol):
    name: str

    def score(self, generate: Generate) -> float: ...


def oriented(frames: Library, orientations_deg: tuple[int, ...]) -> NDArray:
    """Real frames, turned in rotation to each orientation that a model draws."""
    pairs = zip(frames.images(), cycle(orientations_deg), strict=False)
    return np.array([rotate(image, angle, (0, 1)) for image, angle in pairs])


def some(spins: NDArray) -> list[float]:
    """The distinct spins, thinned evenly if there are many."""
    distinct = np.unique(spins)
    return list(distinct[even_places(len(distinct), _SPINS)].tolist())


class PhysicalSelector:
    """How far generated frames' statistics are from the validation frames'.

    The score is the root mean square, over statistics and spins, of the difference in means in
    units of the training frames' deviation, and of the log of the ratio of deviations.
    """

    name = "physical statistics"

    def __init__(self, frames: Library, orientations_deg: tuple[int, ...]) -> None:
        self.data, self.references = frames.provenance, {}
        training, validation = frames.split("train"), frames.split("validation")
        for spin in some(np.intersect1d(training.spins, validation.spins)):
            seen, unseen = (
                oriented(split.with_spin(spin).thinned(_REAL), orientations_deg)
                for split in (training, validation)
            )
            mean = seen.mean(axis=0)
            known = image_statistics(seen, mean, self.data)
            target = image_statistics(unseen, mean, self.data).about(known).mean
            self.references[spin] = mean, known.about(known), target

    def score(self, generate: Generate) -> float:
        shifts, ratios = [], []
        for spin, (mean, known, target) in self.references.items():
            images = generate(spin, _GENERATED // len(self.references), _SEED)
            made = image_statistics(images, mean, self.data).about(known)
            shifts.append((made.mean - target) / known.deviation)
            ratios.append(made.deviation / known.deviation)
        return float(np.sqrt(np.mean(np.square(shifts)) + np.mean(np.log(ratios) ** 2)))


class FrechetSelector:
    """The paper's choice (section 4.4): FID, here against the validation frames."""

    name = f"FID, {Inception.name}"

    def __init__(self, frames: Library, orientations_deg: tuple[int, ...]) -> None:
        self.spins = some(frames.split("validation").spins)
        real = oriented(frames.split("validation").thinned(_GENERATED), orientations_deg)
        self.extractor = Inception(real)
        self.real = self.extractor(real)

    def score(self, generate: Generate) -> float:
        count = _GENERATED // len(self.spins)
        made = [generate(spin, count, _SEED + i) for i, spin in enumerate(self.spins)]
        return frechet_distance(self.real, self.extractor(np.concatenate(made)))


SELECTORS: dict[str, Callable[[Library, tuple[int, ...]], Selector]] = {
    "physical": PhysicalSelector,
    "inception": FrechetSelector,
}
