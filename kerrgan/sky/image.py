"""The one image type that every file becomes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, kw_only=True, eq=False)
class Labels:
    """What is known about an image. Whatever is not known is None."""

    spin: float | None = None
    rhigh: float | None = None
    frequency_ghz: float | None = None
    inclination_deg: float | None = None
    flow: str | None = None
    frame: int | None = None
    time: float | None = None  # in the file's own unit; used only for ordering
    blur_uas: float | None = None
    origin: str | None = None
    path: Path
    array: str  # which of the file's arrays was read


@dataclass(frozen=True, kw_only=True, eq=False)
class Image(Labels):
    """Stokes I at one frequency, in Jy/pixel, with row 0 south and column 0 east."""

    pixels: NDArray
    pixel_uas: tuple[float, float]  # (x, y)

    @property
    def flux_jy(self) -> float:
        return float(self.pixels.sum(dtype=float))

    @property
    def fov_uas(self) -> tuple[float, float]:
        rows, columns = self.pixels.shape
        return columns * self.pixel_uas[0], rows * self.pixel_uas[1]

    @property
    def centroid_uas(self) -> tuple[float, float]:
        """East and north of the image's centre."""
        west, north = (
            np.average(np.arange(len(profile)) - (len(profile) - 1) / 2, weights=profile)
            for profile in (self.pixels.sum(axis=axis, dtype=float) for axis in (0, 1))
        )
        return float(-west * self.pixel_uas[0]), float(north * self.pixel_uas[1])
