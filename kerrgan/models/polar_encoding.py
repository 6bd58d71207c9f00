"""The ring-centred encoding, which leaves the networks only the turbulence to learn.

A frame is read on a polar grid that is centred and scaled on its spin's photon ring and finest
there. The spin's mean is taken away and the rest divided by its deviation. Because the rings
line up on this grid, blending the maps of two spins gives one ring between them, not two.
"""

import math
from typing import Any

import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy import ndimage

from kerrgan.library.library import Provenance
from kerrgan.models import ring_place
from kerrgan.models.backend import Tensor
from kerrgan.models.bilinear import bilinear
from kerrgan.models.encoding import Encoding, from_planes, to_planes
from kerrgan.models.layers import Shape
from kerrgan.models.mean_maps import mean_modes, significant
from kerrgan.models.spin_weights import blend, looked_up, spin_knots

_FOCUS = 0.55  # the half-width of the finely sampled zone, in ring radii
_ROLL = 16  # columns: the stride of the critic's coarsest scale
_QUIET = 0.15  # of the typical deviation: where frames vary less, they are not magnified further


class PolarEncoding(Encoding):
    spacing_shape: Shape = ()  # of the numbers that set the rows' radii

    def __init__(
        self, size: int, channels: int, knots: int, radii: int, angles: int, **kwargs: Any
    ) -> None:
        super().__init__(size, channels, **kwargs)
        self.shape = (radii, angles, channels)
        self.knots = self.constant(knots)
        self.places = self.constant(len(ring_place.SPINS), 3)
        self.spacing = self.constant(*self.spacing_shape)
        self.mean = self.constant(knots, *self.shape)
        self.deviation = self.constant(knots, *self.shape)
        self.colours = self.constant(channels, channels)  # from independent to true channels

    def fit(self, images: NDArray, spins: NDArray, provenance: Provenance) -> None:
        super().fit(images, spins, provenance)
        self.knots.assign(spin_knots(spins))
        mean_images = np.tensordot(self._shares(spins)[1], images[..., 0], 1)
        places = ring_place.ring_places(mean_images, self.knots.numpy(), provenance)
        self.places.assign(places)
        self.spacing.assign(self._fit_spacing(images, spins))
        self._fit_turbulence(self._fit_maps(images, spins))

    def encode(self, images: NDArray, spins: NDArray) -> NDArray:
        mean, deviation = map(ops.convert_to_numpy, self._maps(spins.astype(np.float32)))
        return self._parted((self._unroll(images, spins) - mean) / deviation)

    def whole(self, x: Tensor, spin: Tensor) -> Tensor:
        mean, deviation = self._maps(spin)
        planes = ops.reshape(self._filtered(to_planes(x)), (self.channels, -1))
        mixed = ops.matmul(ops.transpose(self.colours), planes)
        planes = ops.reshape(mixed, (self.channels, -1, *self.shape[:2]))
        return mean + deviation * from_planes(planes)

    def shown(self, x: Tensor, spin: Tensor) -> Tensor:
        """With one more channel that is large where the frame is bright, as its errors are."""
        frame, mean = self._root_intensities(x, spin)
        return ops.concatenate([x, 0.7 * (frame - mean)], axis=-1)

    def vary(self, x: Tensor, draw: Tensor) -> Tensor:
        """Roll the turbulence a little way round the ring, or a critic learns frames by heart."""
        return self.stir(x, (draw[:, 0] - 0.5) * (_ROLL / self.shape[1]))

    def stir(self, x: Tensor, turns: Tensor) -> Tensor:
        radii, angles, channels = self.shape
        by_angle = ops.reshape(ops.transpose(x, (0, 2, 1, 3)), (-1, radii, channels))
        steps = ops.cast(ops.floor(turns[:, None] * angles + 0.5), "int32")
        rolled = (ops.arange(angles) + steps) % angles
        index = ops.arange(ops.shape(x)[0])[:, None] * angles + rolled
        return ops.transpose(ops.take(by_angle, index, axis=0), (0, 2, 1, 3))

    def decode(self, x: Tensor, spin: Tensor, position_angle_deg: Tensor = None) -> Tensor:
        planes = self._refined(to_planes(self.whole(x, spin)))
        row, turn = self._points(spin, position_angle_deg)
        return from_planes(self.expand(bilinear(planes, row, turn * planes.shape[3])))

    def _root_intensities(self, x: Tensor, spin: Tensor) -> list[Tensor]:
        """Of the frame and of its spin's mean, at the first frequency."""
        both = self.whole(x, spin), self._maps(spin)[0]
        return [ops.exp(ops.minimum(ops.split(each, self.channels, -1)[0], 8) / 2) for each in both]

    def _filtered(self, planes: Tensor) -> Tensor:
        """The turbulence with its true spectrum."""
        return planes

    def _refined(self, planes: Tensor) -> Tensor:
        """The grid between whose points `decode` interpolates."""
        return planes

    def _points(self, spin: Tensor, position_angle_deg: Tensor = None) -> tuple[Tensor, Tensor]:
        """Each pixel's row, and its angle in turns."""
        centre_x, centre_y, radius = ops.unstack(self._place(spin)[:, None, None], axis=-1)
        across, up = self.pixel_centres(position_angle_deg)
        across, up = (across - centre_x) / radius, (up - centre_y) / radius
        row = self._row(ops.sqrt(across * across + up * up))
        return row, ops.arctan2(up, across) / (2 * math.pi) + 0.5

    def _place(self, spin: Tensor) -> Tensor:
        return looked_up(spin, ops.convert_to_tensor(ring_place.SPINS, "float32"), self.places)

    def _maps(self, spin: Tensor) -> list[Tensor]:
        mean = ops.tensordot(self._mean_weights(spin), self.mean, 1)
        return [mean, ops.tensordot(blend(spin, self.knots.value), self.deviation, 1)]

    def _mean_weights(self, spin: Tensor) -> Tensor:
        return blend(spin, self.knots.value)

    def _reach(self) -> float:
        """The distance to the farthest corner at any spin, in ring radii."""
        x, y, radius = abs(self.places.numpy().T)
        return float((np.hypot(x + self.size / 2, y + self.size / 2) / radius).max())

    def _fit_spacing(self, images: NDArray, spins: NDArray) -> NDArray:
        return ops.convert_to_numpy(_warp(np.float32(self._reach()))) / (self.shape[0] - 1)

    def _row(self, radius: Tensor) -> Tensor:
        return _warp(radius) / self.spacing

    def _radii(self) -> NDArray:
        """Of each row, in ring radii."""
        return 1 + _FOCUS * np.sinh(np.arange(self.shape[0]) * self.spacing.numpy() - _CENTRE)

    def _shares(self, spins: NDArray) -> tuple[NDArray, NDArray]:
        """Each knot's share in each frame, and each frame's in each knot's average."""
        weights = ops.convert_to_numpy(blend(spins.astype(np.float32), self.knots.value))
        return weights, (weights / weights.sum(axis=0)).T

    def _fit_maps(self, images: NDArray, spins: NDArray) -> NDArray:
        """Set the mean and the deviation, and return the frames' residuals in deviations."""
        weights, average = self._shares(spins)
        levels = self._unroll(images, spins)
        self.mean.assign(self._fit_means(levels, average))
        residual = levels - np.tensordot(weights, self.mean.numpy(), 1)
        variance = np.tensordot(average, residual**2, 1)
        widths = (0, 1, self.shape[1] / 16, 0)
        variance = ndimage.gaussian_filter(variance, widths, mode=["nearest"] * 2 + ["wrap"] * 2)
        quiet = _QUIET**2 * variance.mean(axis=(0, 1, 2)) + 1e-8
        self.deviation.assign(np.sqrt(variance + quiet))
        return residual / np.tensordot(weights, self.deviation.numpy(), 1)

    def _fit_means(self, levels: NDArray, average: NDArray) -> NDArray:
        return np.array([significant(*mean_modes(levels, weights)) for weights in average])

    def _fit_turbulence(self, residual: NDArray) -> None:
        """Frequencies rise and fall together. Parting what they share from how they differ
        makes the small differences, which set the spectral index, as visible as the rest.
        """
        pixels = residual.reshape(-1, self.channels).astype(float)
        spread, directions = np.linalg.eigh(pixels.T @ pixels / len(pixels))
        spread = np.maximum(spread, 1e-6)
        self.colours.assign((directions * np.sqrt(spread + 0.02 * spread.max())).T)

    def _parted(self, residual: NDArray) -> NDArray:
        return residual @ np.linalg.inv(self.colours.numpy())

    def _unroll(self, images: NDArray, spins: NDArray) -> NDArray:
        """Frames on the grid, sharpened by as much as `decode`'s interpolation will blur."""
        levels = self._sample(images, spins, self._radii(), self.shape[1])
        for axis, mode in [(1, "nearest"), (2, "wrap")]:
            levels = ndimage.convolve1d(levels, [-1 / 9, 11 / 9, -1 / 9], axis, mode=mode)
        return levels

    def _sample(self, images: NDArray, spins: NDArray, radii: NDArray, angles: int) -> NDArray:
        """Compressed intensity about each frame's ring."""
        points = np.outer(radii, np.exp(2j * np.pi * (np.arange(angles) / angles - 0.5)))
        places = ops.convert_to_numpy(self._place(spins.astype(np.float32)))
        middle = (self.size - 1) / 2
        levels = np.empty((len(images), *points.shape, images.shape[-1]), np.float32)
        for image, (x, y, scale), out in zip(images, places, levels, strict=True):
            at = [middle + y + scale * points.imag, middle + x + scale * points.real]
            for i, plane in enumerate(np.moveaxis(self.compress(image), -1, 0)):
                out[..., i] = ndimage.map_coordinates(plane, at, mode="nearest")
        return levels


_CENTRE = math.asinh(1 / _FOCUS)


def _warp(radius: Tensor) -> Tensor:
    """A coordinate that is zero at the centre and changes fastest at radius one, the ring."""
    offset = (radius - 1) / _FOCUS
    return ops.log(offset + ops.sqrt(offset * offset + 1)) + _CENTRE  # asinh, but vectorised
