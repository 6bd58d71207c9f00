"""Measuring real and generated frames alike, one spin at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from kerrgan.evaluate import independence, interferometry, memorisation, texture
from kerrgan.evaluate.selection import Generate, oriented, some
from kerrgan.evaluate.statistics import all_statistics
from kerrgan.evaluate.table import Table
from kerrgan.library.library import Library, Provenance

type Extractor = Callable[[NDArray], NDArray]
"""Maps (n, rows, columns, frequencies) images to (n, features)."""

TRAINING, REFERENCE, GENERATED, RIVAL = "training", "reference", "generated", "rival"
_MOST_REAL = 256  # consecutive frames of a spin
_ENOUGH = 64  # reference frames, for their own mean image and deviations to serve as the truth
_EXTRACTED = 32  # frames of a set that an extractor is run on
_EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Measured:
    """One set of frames at one spin. Pictures, spectra and amplitudes are at one frequency."""

    table: Table
    effective_size: NDArray  # for each statistic
    examples: NDArray
    mean: NDArray
    deviation: NDArray
    spectrum: NDArray  # of the residuals, in two dimensions
    amplitudes: NDArray  # (frames, points of `interferometry.night_m`)
    features: NDArray | None
    nearest_distance: NDArray
    nearest_row: NDArray  # of the training frames


@dataclass(frozen=True, eq=False)
class AtSpin:
    spin: float
    sets: Mapping[str, Measured]  # by role; there are no training frames at an unseen spin

    @property
    def seen(self) -> bool:
        return TRAINING in self.sets

    @property
    def real(self) -> list[Measured]:
        """The real frames whose spread counts as true. A short block cannot show its own."""
        reference = self.sets[REFERENCE]
        alone = not self.seen or len(reference.table) >= _ENOUGH
        return [reference] if alone else [reference, self.sets[TRAINING]]

    @property
    def truth(self) -> Table:
        first, *rest = self.real
        return sum((each.table for each in rest), first.table)


@dataclass(frozen=True, eq=False)
class Evidence:
    training: Library
    spins: list[AtSpin]

    @property
    def data(self) -> Provenance:
        return self.training.provenance

    @property
    def seen(self) -> list[AtSpin]:
        return [at for at in self.spins if at.seen]

    @property
    def unseen(self) -> list[AtSpin]:
        return [at for at in self.spins if not at.seen]


def gather(
    makers: Mapping[str, Generate],
    training: Library,
    reference: Library,
    orientations_deg: tuple[int, ...] = (0,),
    *,
    count: int = 200,
    seed: int = 0,
    stride: int = 1,
    extractor: Extractor | None = None,
) -> Evidence:
    """Measure `count` frames a spin from each maker, and real frames turned to match.

    `reference` frames are ones that no model saw, `stride` frames apart in time.
    """
    trained = np.unique(training.spins)
    means = {a: training.with_spin(a).thinned(_MOST_REAL).images().mean(axis=0) for a in trained}
    known = _training_patterns(training, means)
    is_seen = np.isin(reference.spins, trained)

    def at_spin(spin: float, number: int) -> AtSpin:
        real = (
            {REFERENCE: reference, TRAINING: training} if spin in means else {REFERENCE: reference}
        )
        sets = {
            role: oriented(frames.with_spin(spin)[:_MOST_REAL], orientations_deg)
            for role, frames in real.items()
        }
        enough = len(sets[REFERENCE]) >= _ENOUGH
        basis = np.concatenate(list(sets.values())[: 1 if enough else 2]).mean(axis=0)
        sets |= {role: make(spin, count, seed * 1000 + number) for role, make in makers.items()}
        measured = {
            role: _measure(images, basis, means.get(spin, basis), known, training, extractor)
            for role, images in sets.items()
        }
        anchor = measured[list(real)[-1]].table
        return AtSpin(
            spin, {r: replace(m, table=m.table.about(anchor)) for r, m in measured.items()}
        )

    chosen = sorted(some(reference.spins[is_seen]) + some(reference.spins[~is_seen]))
    spins = [at_spin(spin, number) for number, spin in enumerate(chosen)]
    memory = independence.autocorrelations(
        [at.sets[TRAINING].table.values for at in spins if at.seen]
    )

    def correlated(at: AtSpin) -> AtSpin:
        sets = dict(at.sets)
        for role in sets.keys() & {TRAINING, REFERENCE}:
            apart = stride if role == REFERENCE else 1
            size = independence.effective_size(memory, len(sets[role].table), apart)
            sets[role] = replace(sets[role], effective_size=size)
        return replace(at, sets=sets)

    return Evidence(training, [correlated(at) for at in spins])


def _training_patterns(training: Library, means: Mapping[float, NDArray]) -> memorisation.Patterns:
    parts = []
    for spin, mean in means.items():
        movie = training.with_spin(spin)
        for start in range(0, len(movie), _MOST_REAL):
            frames = movie[start : start + _MOST_REAL].images()
            parts.append(memorisation.patterns(frames[..., 0], mean[..., 0]))
    return memorisation.Patterns(*map(np.concatenate, zip(*parts, strict=True)))


def _measure(
    images: NDArray,
    true_mean: NDArray,
    training_mean: NDArray,
    known: memorisation.Patterns,
    training: Library,
    extractor: Extractor | None,
) -> Measured:
    data, first = training.provenance, np.ascontiguousarray(images[..., 0])
    table = all_statistics(images, true_mean, data)
    distance, row = memorisation.nearest(memorisation.patterns(first, training_mean[..., 0]), known)
    return Measured(
        table=table,
        effective_size=np.full(len(table.names), float(len(images))),
        examples=first[:_EXAMPLES].copy(),
        mean=first.mean(axis=0),
        deviation=first.std(axis=0),
        spectrum=texture.power_spectra(texture.residuals(first, true_mean[..., 0])).mean(axis=0),
        amplitudes=interferometry.amplitudes(first, data.pixel_uas, data.frequencies_ghz[0]),
        features=None
        if extractor is None
        else extractor(images[:: max(len(images) // _EXTRACTED, 1)][:_EXTRACTED]),
        nearest_distance=distance,
        nearest_row=row,
    )
