"""Where the photon ring lies at each spin, in pixels from the image's centre."""

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from kerrgan.library.library import Provenance
from kerrgan.physics.constants import M87
from kerrgan.physics.kerr import ring_circle
from kerrgan.sky.ring import find_ring, half_light_circle

SPINS = np.linspace(-1, 1, 41)
_AGREEMENT = 0.12  # of the ring's radius
_ENOUGH_FOR_A_TREND = 4


def ring_places(mean_images: NDArray, spins: NDArray, provenance: Provenance) -> NDArray:
    """(x, y, radius) at each of `SPINS`, from the mean image at each of `spins`.

    Where the rings are where M87*'s would be, Kerr geometry carries them between and beyond the
    known spins. Otherwise their measured places are interpolated; and with no ring at all, the
    half-light circle stands in for one.
    """
    rings = [find_ring(image) for image in mean_images]
    found = [ring is not None for ring in rings]
    if not any(found):
        return _interpolate(SPINS, spins, np.array([half_light_circle(i) for i in mean_images]))
    spins, measured = spins[found], np.array([ring for ring in rings if ring])
    measured = _consistent(measured, spins, mean_images[found])
    if provenance.inclination_deg is not None:
        kerr = np.array([ring_circle(0.999 * spin, provenance.inclination_deg) for spin in SPINS])
        kerr *= M87.uas_per_m / provenance.pixel_uas
        offsets = measured - _interpolate(spins, SPINS, kerr)
        if (np.median(abs(offsets) / measured[:, 2:], axis=0) < _AGREEMENT).all():
            return kerr + _interpolate(SPINS, spins, offsets)
    return _interpolate(SPINS, spins, measured)


def _consistent(rings: NDArray, spins: NDArray, images: NDArray) -> NDArray:
    """Where an image has two ridges close together, the one that the other spins have too."""
    if len(spins) < _ENOUGH_FOR_A_TREND:
        return rings
    lines = [stats.theilslopes(values, spins, method="joint") for values in rings.T]
    trend = np.stack([line.intercept + line.slope * spins for line in lines], axis=1)
    chosen = []
    for ring, image, expected in zip(rings, images, trend, strict=True):
        both = np.array([ring, find_ring(image, near=expected) or ring])
        chosen.append(both[np.linalg.norm(both - expected, axis=1).argmin()])
    return np.array(chosen)


def _interpolate(at: NDArray, spins: NDArray, circles: NDArray) -> NDArray:
    return np.stack([np.interp(at, spins, values) for values in circles.T], axis=1)
