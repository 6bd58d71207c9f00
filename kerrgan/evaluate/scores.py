"""Scores of one set of frames against the reference, each with an interval of about 95%.

A `role` names the set: the generator's frames, the rival's, or the training frames for a floor.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage

from kerrgan.evaluate.distances import all_distances
from kerrgan.evaluate.evidence import REFERENCE, TRAINING, AtSpin
from kerrgan.evaluate.independence import effective_columns
from kerrgan.sky.ring import find_ring

type Spins = Sequence[AtSpin]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> Estimate:
        return cls(value, value, value)


def shifts(spins: Spins, role: str) -> NDArray:
    """(spins, statistics) differences of means, in units of the true deviation."""
    return np.array(
        [
            (at.sets[role].table.mean - at.sets[REFERENCE].table.mean) / at.truth.deviation
            for at in spins
        ]
    )


def spread_ratios(spins: Spins, role: str) -> NDArray:
    """Each statistic's deviation over the true one, pooled over spins."""
    return _rms([at.sets[role].table.deviation / at.truth.deviation for at in spins], axis=0)


def error(spins: Spins, role: str) -> float:
    """The root mean square of `shifts`, with the noise of sampling left in."""
    return float(_rms(shifts(spins, role)))


def bias(spins: Spins, role: str, which: NDArray) -> Estimate:
    """The same for some statistics, less what the noise of sampling explains."""
    freedom = len(spins) * _independent(spins, which)
    return _beyond_noise(shifts(spins, role)[:, which], _noise(spins, role)[:, which], freedom)


def diversity(spins: Spins, role: str) -> Estimate:
    """The typical factor by which a statistic's spread is too wide or too narrow."""
    real = np.sum([each.effective_size for at in spins for each in at.real], axis=0)
    noise = (1 / real + 1 / np.sum([at.sets[role].effective_size for at in spins], axis=0)) / 2
    freedom = _independent(spins, np.ones(len(noise), bool))
    return Estimate(*np.exp(_beyond_noise(np.log(spread_ratios(spins, role)), noise, freedom)))


def pooled_difference(spins: Spins, role: str, part: str) -> tuple[NDArray, NDArray]:
    """For statistics with `part` in their names: the mean difference, and its standard error."""
    deviations, which = (
        np.array([at.truth.deviation for at in spins]),
        spins[0].truth.containing(part),
    )
    variance = (_noise(spins, role) * deviations**2).mean(axis=0) / len(spins)
    return (shifts(spins, role) * deviations).mean(axis=0)[which], np.sqrt(variance)[which]


def power_spectrum(spins: Spins, role: str) -> Estimate:
    """The factor by which the residuals' power is off, in the worst octave."""
    difference, noise = pooled_difference(spins, role, "log_power")
    size = abs(difference)
    # The worst of many octaves is off by more than one alone would be.
    return Estimate(
        *10 ** np.array([size, np.maximum(size - 3 * noise, 0), size + noise]).max(axis=1)
    )


def spiral_pitch(spins: Spins, role: str) -> Estimate:
    """The pitch's error as a share of the true pitch. A mirror image scores 2."""
    difference, noise = map(np.mean, pooled_difference(spins, role, "pitch"))
    which = spins[0].truth.containing("pitch")
    true = abs(np.mean([at.truth.mean[which] for at in spins])) + 1e-9
    size = abs(difference)
    return Estimate(*np.array([size, max(size - 2 * noise, 0), size + 2 * noise]) / true)


def grid_pattern(spins: Spins, role: str) -> Estimate:
    """The most that any small patch of the 2-D spectrum stands above the truth and its octave."""
    made = np.mean([at.sets[role].spectrum for at in spins], axis=0)
    real = np.mean([at.sets[REFERENCE].spectrum for at in spins], axis=0) + 1e-30
    made, real = (ndimage.uniform_filter(x, 5, mode=["wrap", "mirror"]) for x in (made, real))
    size = len(made)
    cycles = np.hypot(fft.fftfreq(size)[:, None], fft.rfftfreq(size))
    bands = [
        (made / real)[(cycles >= low) & (cycles < high)]
        for low, high in [(1 / 8, 1 / 4), (1 / 4, 1)]
    ]
    return Estimate.exactly(max(band.max() / max(np.median(band), 1) for band in bands))


def spin_response(spins: Spins, role: str) -> Estimate:
    """How far from one the slope is, of generated means against true means across spins."""
    deviation = _rms([at.truth.deviation for at in spins], axis=0)
    which = ~spins[0].truth.containing("position_angle", "closure_phase")  # angles wrap round
    made, true = (
        np.array([at.sets[each].table.mean for at in spins])[:, which] / deviation[which]
        for each in (role, REFERENCE)
    )
    made, true, noise = (
        made - made.mean(axis=0),
        true - true.mean(axis=0),
        _noise(spins, role).mean(),
    )
    signal = max((true**2).sum() - noise * (len(spins) - 1) * which.sum(), 1e-9)
    miss = abs((made * true).sum() / signal - 1)
    margin = 2 * np.sqrt(noise / signal * which.sum() / _independent(spins, which))
    return Estimate(miss, max(miss - margin, 0), miss + margin)


def novelty(spins: Spins, role: str) -> Estimate:
    """The median distance to the nearest training frame, over that for unseen real frames."""
    made, real = (
        np.concatenate([at.sets[each].nearest_distance for at in spins])
        for each in (role, REFERENCE)
    )
    count = sum(np.median(at.sets[REFERENCE].effective_size) for at in spins)
    margin = 2 * 1.25 * real.std() / np.sqrt(count)  # a median is that much noisier than a mean
    return Estimate(*np.median(made) / (np.median(real) + np.array([0, margin, -margin]) + 1e-9))


def ring_place_uas(spins: Spins, role: str, pixel_uas: float) -> Estimate | None:
    """The worst error in the photon ring's centre or radius, or None if there is no true ring."""
    errors = []
    for at in spins:
        if true := find_ring(at.sets[REFERENCE].mean):
            made = find_ring(at.sets[role].mean)
            x, y, radius = np.subtract(made, true) if made else (0, 0, true.radius)
            errors.append(max(np.hypot(x, y), abs(radius)) * pixel_uas)
    return Estimate.exactly(max(errors)) if errors else None


def distances(spins: Spins, role: str) -> dict[str, float]:
    """FID, KID, precision and recall, on as many frames of each spin from either set.

    Without an extractor, the features are the statistics, standardised at each spin. Where there
    are no training frames, the floor sets one half of the reference against the other.
    """
    real, made = [], []
    for at in spins:
        true = _features(at, REFERENCE)
        true, other = (true, _features(at, role)) if role in at.sets else np.array_split(true, 2)
        count = min(len(true), len(other), len(at.sets[TRAINING if at.seen else REFERENCE].table))
        real.append(true[:count])
        made.append(other[np.arange(count) * len(other) // count])
    return all_distances(np.concatenate(real), np.concatenate(made))


def _features(at: AtSpin, role: str) -> NDArray:
    measured = at.sets[role]
    if measured.features is not None:
        return measured.features
    # KID's cubic kernel would let one wild frame decide it.
    return np.clip((measured.table.values - at.truth.mean) / at.truth.deviation, -6, 6)


def _rms(values: Sequence[NDArray] | NDArray, axis: int | None = None) -> NDArray:
    return np.sqrt(np.mean(np.square(values), axis=axis))


def _noise(spins: Spins, role: str) -> NDArray:
    """The variance of `shifts` by chance. What the training frames' own luck adds is the floor."""
    sampled = [REFERENCE] if role == TRAINING else [REFERENCE, role]
    return np.array([sum(1 / at.sets[each].effective_size for each in sampled) for at in spins])


def _independent(spins: Spins, which: NDArray) -> float:
    values = [(at.truth.values - at.truth.mean) / at.truth.deviation for at in spins]
    return effective_columns(np.concatenate(values)[:, which])


def _beyond_noise(values: NDArray, variances: NDArray, freedom: float) -> Estimate:
    noise = variances.mean()
    squared = max(np.mean(values**2) - noise, 0)
    margin = 2 * np.sqrt((2 * noise**2 + 4 * squared * noise) / freedom)
    return Estimate(*np.sqrt([squared, max(squared - margin, 0), squared + margin]))
