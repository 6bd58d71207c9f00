"""The default encoding: the ring-centred one, fitted more closely to its library.

The library places the rows, the grid is found by least squares, the mean is smoothed over spin,
and the residual's spectrum is flattened, so that fine filaments count beside broad arms.
"""

from typing import Any

import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy import fft, ndimage

from kerrgan.library.library import even_places
from kerrgan.models import row_spacing
from kerrgan.models.backend import Tensor, filtered
from kerrgan.models.grid_fit import best_grids, doubling
from kerrgan.models.mean_maps import smooth_in_spin
from kerrgan.models.polar_encoding import PolarEncoding

_FLATTENING = 0.6  # with all of the spectrum divided out, rounding would count as much as arms
_ROWS_A_PIXEL = 1.6  # at most
_SPACED_FRAMES = 128


class FieldEncoding(PolarEncoding):
    knee_share = 0.01
    spacing_shape = (row_spacing.NUMBERS,)

    def __init__(self, *sizes: int, **kwargs: Any) -> None:
        super().__init__(*sizes, **kwargs)
        self.amplitudes = self.constant(self.channels, *self.shape[:2])

    def encode(self, images: NDArray, spins: NDArray) -> NDArray:
        flat = _spectra(super().encode(images, spins)) / self.amplitudes.numpy()
        return np.moveaxis(fft.ifft2(flat, norm="ortho").real, 1, -1)

    def weighed(self, x: Tensor, spin: Tensor) -> Tensor:
        """Errors count for more where the mean is bright, and once more in √intensity."""
        frame, mean = self._root_intensities(x, spin)
        weight = ops.sqrt(mean / ops.mean(mean, axis=(1, 2), keepdims=True))
        return ops.concatenate([weight * x, 0.87 * (frame - mean)], axis=-1)

    def shown(self, x: Tensor, spin: Tensor) -> Tensor:
        return x

    def _fit_turbulence(self, residual: NDArray) -> None:
        super()._fit_turbulence(residual)

        def average(x: NDArray) -> NDArray:
            return x.mean(axis=(1, 2), keepdims=True)

        power = (abs(_spectra(self._parted(residual))) ** 2).mean(axis=0)
        power += 1e-3 * average(power) + 1e-12
        smooth = ndimage.gaussian_filter(np.log(power), (0, 1, 1), mode="wrap")
        amplitudes = np.exp(_FLATTENING / 2 * smooth)
        # Each channel keeps its variance.
        self.amplitudes.assign(
            amplitudes * np.sqrt(average(power / amplitudes**2) / average(power))
        )

    def _filtered(self, planes: Tensor) -> Tensor:
        return filtered(planes, self.amplitudes[:, None])

    def _refined(self, planes: Tensor) -> Tensor:
        return ops.matmul(planes, doubling(self.shape[1]).T)

    def _unroll(self, images: NDArray, spins: NDArray) -> NDArray:
        levels = super()._unroll(images, spins)
        for spin in np.unique(spins):
            rows, turns = map(ops.convert_to_numpy, self._points(np.full(1, spin, np.float32)))
            same = spins == spin
            levels[same] = best_grids(self.compress(images[same]), rows, turns, levels[same])
        return levels

    def _fit_means(self, levels: NDArray, average: NDArray) -> NDArray:
        return smooth_in_spin(levels, average, self.knots.numpy())

    def _fit_spacing(self, images: NDArray, spins: NDArray) -> NDArray:
        some = even_places(len(images), _SPACED_FRAMES)
        radii = np.linspace(0, self._reach(), 2 * self.size)
        levels = self._sample(images[some], spins[some], radii, angles=32)[..., 0]
        detail = radii * (np.gradient(np.exp(levels / 2), axis=1) ** 2).mean(axis=(0, 2))
        densest = _ROWS_A_PIXEL * self.places.numpy()[:, 2].mean()
        return row_spacing.fit_spacing(radii, detail, self.shape[0], densest)

    def _row(self, radius: Tensor) -> Tensor:
        return row_spacing.row_at(radius, ops.unstack(self.spacing), ops.rsqrt)

    def _radii(self) -> NDArray:
        radii = np.linspace(0, self._reach(), 4096)
        rows = row_spacing.row_at(radii, self.spacing.numpy())
        return np.interp(np.arange(self.shape[0]), rows, radii)


def _spectra(grids: NDArray) -> NDArray:
    return fft.fft2(np.moveaxis(grids, -1, 1), norm="ortho")
