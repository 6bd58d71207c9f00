"""Labelled images for a regressor to draw its batches from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from kerrgan.library.library import Library

_GENERATED = 3000


class Generate(Protocol):
    def __call__(self, spin: NDArray, n: int, seed: int, *, stirred: bool) -> NDArray: ...


@dataclass(frozen=True, eq=False)
class Pool:
    read: Callable[[NDArray], NDArray]  # the images of some rows
    spins: NDArray  # in rising order
    rhighs: NDArray

    @classmethod
    def real(cls, frames: Library) -> Pool:
        return cls(lambda rows: frames[rows].images(), frames.spins, frames.labels["rhigh"])

    @classmethod
    def generated(
        cls, makers: Mapping[float, Generate], spins: NDArray, seed: int, stirred: bool
    ) -> Pool:
        """The makers, one for each R_high, take the spins in turn."""
        turns = np.arange(len(spins)) % len(makers)
        parts = [
            make(
                spins[turns == i], int((turns == i).sum()), seed * len(makers) + i, stirred=stirred
            )
            for i, make in enumerate(makers.values())
        ]

        def read(rows: NDArray) -> NDArray:
            return np.array([parts[row % len(parts)][row // len(parts)] for row in rows])

        return cls(read, spins, np.take(list(makers), turns))

    def draw(self, count: int, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
        """Images with their (spin, log₁₀ R_high), spread evenly over the spins.

        Batch normalisation would turn a batch's chance mix of spins into noise in every answer.
        """
        rows = ((np.arange(count) + rng.random(count)) / count * len(self.spins)).astype(int)
        return self.read(rows), self.labels(rows)

    def labels(self, rows: NDArray | slice = slice(None)) -> NDArray:
        return np.column_stack([self.spins[rows], np.log10(self.rhighs[rows])]).astype(np.float32)


def continuous_spins(frames: Library) -> NDArray:
    return np.linspace(frames.spins.min(), frames.spins.max(), _GENERATED)


def library_spins(frames: Library) -> NDArray:
    """As many as `continuous_spins`, but only the library's own values, in its proportions."""
    return frames.spins[np.arange(_GENERATED) * len(frames) // _GENERATED]
