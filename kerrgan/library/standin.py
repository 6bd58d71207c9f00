"""The stand-in library: the grid of the paper's Table 1, rendered by our own ray tracer."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from kerrgan.library.library import LABELS, SIZE, Library, Provenance
from kerrgan.sky.resample import regrid

NAME = "standin"
VERSION = 1  # raise this with any change to the rendered pixels
ORIGIN = f"kerrgan stand-in v{VERSION}: a ray-traced semi-analytic flow, not GRMHD"
FLOW = "STAND-IN"
PROVENANCE = Provenance(NAME, ORIGIN, 160.0, (230.0, 345.0), inclination_deg=163.0, flow=FLOW)


def name(size: int) -> str:
    return NAME if size == SIZE else f"{NAME}_at_{size}"


@dataclass(frozen=True)
class StandIn:
    spins: tuple[float, ...] = (-0.94, -0.5, 0.0, 0.5, 0.94)
    rhighs: tuple[float, ...] = (1, 5, 10, 20, 40, 80, 160)
    frames: int = 101
    seed: int = 0
    stride: int = 1
    size: int = SIZE

    def record(self) -> dict[str, Any]:
        return asdict(self)

    def stamp(self) -> str:
        return f"v{VERSION}"

    def build(self, folder: Path, name: str) -> Library:
        grid = product(self.spins, self.rhighs, range(self.frames))
        labels = np.array([(*each, "") for each in grid], LABELS)
        total = len(labels) * len(PROVENANCE.frequencies_ghz)
        planes = tqdm(self._planes(), "Rendering the stand-in", total, leave=False, disable=None)
        return Library.write(folder, replace(PROVENANCE, name=name, size=self.size), labels, planes)

    def movie(self, spin: float) -> Iterator[NDArray]:
        """Each frame on the library's grid, as (rhighs, frequencies, rows, columns)."""
        from kerrgan.physics.simulation import Simulation  # numba is slow to import

        simulation = Simulation(
            spin, self.rhighs, frames=self.frames, seed=self.seed, stride=self.stride
        )
        simulation = replace(simulation, pixels=max(simulation.pixels, self.size))
        pixel_uas = simulation.fov_uas / simulation.pixels
        for images in simulation.movie():
            yield regrid(images, (pixel_uas, pixel_uas), self.size, PROVENANCE.fov_uas)

    def _planes(self) -> Iterator[tuple[int, int, NDArray]]:
        for i, spin in enumerate(self.spins):
            for frame, images in enumerate(self.movie(spin)):
                for j, channel in np.ndindex(images.shape[:2]):
                    row = (i * len(self.rhighs) + j) * self.frames + frame
                    yield row, channel, images[j, channel]
