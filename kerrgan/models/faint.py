"""A calibrated model's shadow and outskirts, which are too faint for its network to learn.

Below the knee, training's scale is linear. There the network's errors are as large as the signal,
so it draws holes and blotches with the wrong spectral index. These are invisible beside the ring,
but a spin regressor reads them. So a calibrated model is logarithmic all the way down, and its
faint rows are a Gaussian field, to which the correlator gives the library's covariance.
"""

import math
from typing import Any

import numpy as np
from keras import ops
from numpy.typing import NDArray

from kerrgan.models.backend import Tensor
from kerrgan.models.calibration import CalibratedGenerator, CurvedEncoding
from kerrgan.models.encoding import per_plane
from kerrgan.models.field import FieldGenerator

_MOST_CHANNELS = 8  # for which z has a number at every point of the grid
_DARKEST = 1e-4  # knees: anything fainter is read as this
_FAINT, _BRIGHT = 0.4, 1.5  # a row's mean level, over which the network takes over from noise
# Faint rows are kept small, so that the correlator moves them and leaves the bright ones alone.
_FAINT_SCALE, _NOISE_SCALE = 0.3, 0.1


def can_deepen(images: NDArray, knee: NDArray) -> bool:
    """Whether frames fade smoothly. Noise makes pixels negative, and rounding leaves a gap at 0."""
    knees = images / knee
    fainter, faint = np.histogram(knees, [0.01, 0.1, 1])[0]
    return bool(knees.min() >= -_DARKEST and fainter > faint / 4 and len(knee) <= _MOST_CHANNELS)


class DeepEncoding(CurvedEncoding):
    """A level y stands for knee × e³ʸ / 2(1 + e²ʸ), which is close to sinh y above the knee."""

    def deepen(self, images: NDArray, spins: NDArray) -> NDArray:
        """Refit a trained encoding's maps to this scale. Gives the network's share of each row."""
        levels = self.mean.numpy()[..., 0].mean(axis=(0, 2))
        shares = np.interp(levels, [_FAINT, _BRIGHT], [0, 1])[:, None, None]
        self._fit_maps(images, spins)
        self.deviation.assign(self.deviation.numpy() / (shares + _FAINT_SCALE * (1 - shares)))
        return shares

    def compress(self, images: NDArray) -> NDArray:
        """By Cardano's formula."""
        knees = np.maximum(images / self.knee.numpy(), _DARKEST)
        shift = 2 / 3 * knees
        cube = shift * shift * shift
        root = np.cbrt(cube + knees + np.sqrt(knees * (knees + 2 * cube)))
        return np.log(shift + root + shift * shift / root)

    def expand(self, planes: Tensor) -> Tensor:
        grown = ops.exp(ops.minimum(planes, per_plane(self.high)))
        square = ops.square(grown)
        return square / (square + 1) * grown * per_plane(self.knee / 2)


class DeepGenerator(CalibratedGenerator):
    def __init__(self, trained: FieldGenerator, knots: int, **kwargs: Any) -> None:
        super().__init__(trained, knots, **kwargs)
        self.shares = self.add_weight((trained.shape[0], 1, 1), "ones", trainable=False)

    def centred(self, z: Tensor, spin: Tensor) -> Tensor:
        # The network reads z as Fourier modes. Read as points, it is white noise, and hardly
        # correlated with what the network draws.
        shape = self.trained.shape
        noise = ops.reshape(z[:, : math.prod(shape)], (-1, *shape))
        return self.shares * super().centred(z, spin) + _NOISE_SCALE * (1 - self.shares) * noise
