"""Where the photon ring lies at each spin, in pixels from the image's centre."""

import numpy as np
from numpy.typing import NDArray

from kerrgan.library.library import Provenance
from kerrgan.physics.constants import M87
from kerrgan.physics.kerr import ring_circle
from kerrgan.sky.ring import find_ring, half_light_circle

SPINS = np.linspace(-1, 1, 41)
_AGREEMENT = 0.12  # of the ring's radius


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
    if provenance.inclination_deg is not None:
        kerr = np.array([ring_circle(0.999 * spin, provenance.inclination_deg) for spin in SPINS])
        kerr *= M87.uas_per_m / provenance.pixel_uas
        offsets = measured - _interpolate(spins, SPINS, kerr)
        if (abs(offsets) < _AGREEMENT * measured[:, 2:]).all():
            return kerr + _interpolate(SPINS, spins, offsets)
    return _interpolate(SPINS, spins, measured)


def _interpolate(at: NDArray, spins: NDArray, circles: NDArray) -> NDArray:
    return np.stack([np.interp(at, spins, values) for values in circles.T], axis=1)
