"""A distant camera, and where on it rays start."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from kerrgan.physics.kerr import critical_curve

# Fibonacci lattices as (rays, stride): evenly spread when projected on any direction.
_FINE, _MEDIUM, _SINGLE = (21, 13), (5, 2), (1, 1)
_LENSED_M = 8.0  # within this radius, lensing squeezes filaments below a pixel


@dataclass(frozen=True)
class Camera:
    """A square camera whose y axis is the projected spin axis (north), with x to the west."""

    inclination_deg: float
    fov_m: float
    pixels: int

    @property
    def pixel_m(self) -> float:
        return self.fov_m / self.pixels

    def aim(self, spin: float) -> tuple[NDArray, NDArray, NDArray]:
        """Each ray's (x, y) in M, its flat pixel index, and its share of that pixel.

        The photon ring is thinner than a pixel, so one ray a pixel would draw it dotted.
        Pixels near the critical curve get many.
        """
        axis = (np.arange(self.pixels) - (self.pixels - 1) / 2) * self.pixel_m
        centres = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
        distance, _ = KDTree(critical_curve(spin, self.inclination_deg)).query(centres)
        zone = np.where(np.hypot(*centres.T) < _LENSED_M, 1, 2)
        zone[distance < 0.1 + 0.7 * self.pixel_m] = 0
        position, pixel, share = [], [], []
        for index, (count, stride) in enumerate([_FINE, _MEDIUM, _SINGLE]):
            chosen = np.flatnonzero(zone == index)
            lattice = (np.outer(np.arange(count), [1, stride]) % count + 0.5) / count - 0.5
            position.append((centres[chosen, None] + lattice * self.pixel_m).reshape(-1, 2))
            pixel.append(np.repeat(chosen, count))
            share.append(np.full(len(chosen) * count, 1 / count))
        return np.concatenate(position), np.concatenate(pixel), np.concatenate(share)
