"""One stand-in "simulation": a movie of one spin's flow, for several R_high and frequencies."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.physics import turbulence
from kerrgan.physics.camera import Camera
from kerrgan.physics.constants import M87
from kerrgan.physics.plasma import Plasma
from kerrgan.physics.rays import trace

FLUX_JY, FLUX_GHZ = 0.5, 230.0
MAX_PIXELS = 512
_FRAMES_AT_ONCE = 32
_MAX_SPIN = 0.9999  # at exactly 1 the horizon is infinitely far down its throat


@dataclass(frozen=True)
class Simulation:
    """Settings of a movie. Frame k depends on the spin and the seed, not on what else is asked."""

    spin: float
    rhighs: tuple[float, ...]
    frequencies_ghz: tuple[float, ...] = (230.0, 345.0)
    inclination_deg: float = 163.0
    frames: int = 101
    seed: int = 0
    pixels: int = 160
    fov_uas: float = 160.0
    stride: int = 1  # frame intervals from one frame to the next; ten make them independent

    def __post_init__(self) -> None:
        limits = [
            ("spin", [self.spin], -1, 1),
            ("R_high", self.rhighs, 1, 1000),
            ("frequency in GHz", self.frequencies_ghz, 10, 2000),
            ("inclination in degrees", [self.inclination_deg], 0, 180),
            ("number of frames", [self.frames], 1, math.inf),
            ("seed", [self.seed], 0, math.inf),
            ("number of pixels", [self.pixels], 8, MAX_PIXELS),
            ("field of view in µas", [self.fov_uas], 10, 1000),
        ]
        for name, values, low, high in limits:
            for value in values:
                if not low <= value <= high:
                    raise KerrganError(f"the {name} must be from {low} to {high}, not {value}")

    def movie(self) -> Iterator[NDArray]:
        """Each frame in Jy/pixel, as (rhighs, frequencies, rows, columns)."""
        densities = self._densities()
        plasma = self._plasma(self.fov_uas, self.pixels)
        spin_key = round((self.spin + 1) * 1e9)
        stirring = turbulence.frames(np.random.default_rng([self.seed, spin_key]), self.stride)
        for start in range(0, self.frames, _FRAMES_AT_ONCE):
            fields = _stack(islice(stirring, min(_FRAMES_AT_ONCE, self.frames - start)))
            images = plasma.images(fields, self.rhighs, densities, self.frequencies_ghz)
            yield from np.moveaxis(images, 2, 0)

    def _plasma(self, fov_uas: float, pixels: int, step: float = 0.05) -> Plasma:
        camera = Camera(self.inclination_deg, fov_uas / M87.uas_per_m, pixels)
        spin = min(max(self.spin, -_MAX_SPIN), _MAX_SPIN)
        return Plasma(trace(spin, camera, turbulence.OUTER_RADIUS, step))

    def _densities(self) -> NDArray:
        """For each R_high, the unit of density at which the mean flux is `FLUX_JY`.

        Every simulation is calibrated on the same turbulence, so the unit is smooth in spin.
        """
        plasma = self._plasma(fov_uas=160, pixels=24, step=0.1)
        fields = _stack(islice(turbulence.frames(np.random.default_rng(0)), 0, 96, 3))

        def excess(log_density: NDArray) -> NDArray:
            images = plasma.images(fields, self.rhighs, np.exp(log_density), [FLUX_GHZ])
            return np.log(images.sum(axis=(3, 4), dtype=float).mean(axis=(1, 2)) / FLUX_JY)

        guess, slope = np.full(len(self.rhighs), math.log(1e6)), np.full(len(self.rhighs), 2.0)
        error = excess(guess)
        for _ in range(6):  # the secant method
            step = -error / slope
            guess, previous = guess + step, error
            error = excess(guess)
            np.divide(error - previous, step, out=slope, where=abs(step) > 1e-3)
        return np.exp(guess)


def _stack(fields: Iterator[NDArray]) -> NDArray:
    return np.ascontiguousarray(np.moveaxis(np.array(list(fields)), 0, -1))
