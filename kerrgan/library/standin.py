"""The stand-in library: the grid of the paper's Table 1, rendered by our own ray tracer."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from kerrgan.library.library import LABELS, Provenance
from kerrgan.sky.resample import regrid

NAME = "standin"
VERSION = 1  # raise this with any change to the rendered pixels
ORIGIN = f"kerrgan stand-in v{VERSION}: a ray-traced semi-analytic flow, not GRMHD"
FLOW = "stand-in"


@dataclass(frozen=True)
class StandIn:
    """A source of frames, in the form that the catalogue builds libraries from."""

    spins: tuple[float, ...] = (-0.94, -0.5, 0.0, 0.5, 0.94)
    rhighs: tuple[float, ...] = (1, 5, 10, 20, 40, 80, 160)
    frames: int = 101
    seed: int = 0

    provenance = Provenance(NAME, ORIGIN, 160.0, (230.0, 345.0), inclination_deg=163.0, flow=FLOW)

    def labels(self) -> NDArray:
        grid = product(self.spins, self.rhighs, range(self.frames))
        return np.array([(*labels, "") for labels in grid], LABELS)

    def read(self) -> Iterator[tuple[int, NDArray]]:
        from kerrgan.physics.simulation import Simulation  # numba is slow to import

        rows = np.arange(len(self.labels())).reshape(len(self.spins), -1, self.frames)
        for spin, spin_rows in zip(self.spins, rows, strict=True):
            simulation = Simulation(spin, self.rhighs, frames=self.frames, seed=self.seed)
            pixel_uas = simulation.fov_uas / simulation.pixels
            grid = self.provenance.size, self.provenance.fov_uas
            for frame_rows, images in zip(spin_rows.T, simulation.movie(), strict=True):
                yield from zip(frame_rows, regrid(images, (pixel_uas,) * 2, *grid), strict=True)
