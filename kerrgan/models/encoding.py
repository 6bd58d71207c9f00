"""What all encodings share: their interface, and the scale of intensity."""

from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray

from kerrgan.library.library import Provenance
from kerrgan.models.backend import Tensor
from kerrgan.models.layers import Shape

_HEADROOM = 0.7  # generated pixels may be about twice as bright as any that was seen


class Encoding(keras.Layer):
    """A reversible map between images in Jy/pixel and what the networks see.

    Intensity becomes asinh(I / knee), with one knee a frequency for the whole library. That is
    logarithmic for bright pixels, keeps each frame's flux, and takes zeros and negative values.
    """

    shape: Shape  # of one encoded frame
    knee_share = 0.03  # of a bright pixel: where the scale turns from linear to logarithmic

    def __init__(self, size: int, channels: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.size, self.channels = size, channels
        self.knee, self.low, self.high = (self.constant(channels) for _ in range(3))
        self.built = True

    def fit(self, images: NDArray, spins: NDArray, provenance: Provenance) -> None:
        """Learn the encoding's constants from training frames."""
        peaks = images.max(axis=(1, 2))
        self.knee.assign(self.knee_share * np.median(peaks, axis=0))
        self.low.assign(self.compress(np.minimum(images.min(axis=(0, 1, 2)), 0)))
        self.high.assign(self.compress(peaks.max(axis=0)) + _HEADROOM)

    def encode(self, images: NDArray, spins: NDArray) -> NDArray:
        raise NotImplementedError

    def decode(self, x: Tensor, spin: Tensor, position_angle_deg: Tensor = None) -> Tensor:
        raise NotImplementedError

    def whole(self, x: Tensor, spin: Tensor) -> Tensor:
        """The frame with whatever `encode` took out for its spin put back, for the regressor."""
        return x

    def weighed(self, x: Tensor, spin: Tensor) -> Tensor:
        """The frame in the space where its distance from another is measured."""
        return x

    def shown(self, x: Tensor, spin: Tensor) -> Tensor:
        """A `weighed` frame as the critic sees it."""
        return x

    def vary(self, x: Tensor, draw: Tensor) -> Tensor:
        """Frames as likely as `x`, chosen by a uniform `draw` for each."""
        return x

    def stir(self, x: Tensor, turns: Tensor) -> Tensor:
        """Frames with their turbulence moved round the ring, if the encoding keeps it apart."""
        return x

    def stir_spin(self, spin: Tensor, share: Tensor) -> Tensor:
        """The spin whose turbulence a stirred frame gets, chosen by a uniform `share`."""
        return spin

    def constant(self, *shape: int) -> keras.Variable:
        return self.add_weight(shape, "zeros", trainable=False)

    def compress(self, images: NDArray) -> NDArray:
        return np.arcsinh(images / self.knee.numpy())

    def expand(self, planes: Tensor) -> Tensor:
        """The inverse of `compress`, but of `to_planes`."""
        low, high, knee = map(per_plane, (self.low, self.high, self.knee))
        grown = ops.exp(ops.minimum(ops.maximum(planes, low), high))
        return (grown - 1 / grown) * (knee / 2)

    def pixel_centres(self, position_angle_deg: Tensor) -> tuple[Tensor, Tensor]:
        """Each pixel's (x, y) from the middle, in the frame's own orientation before it turned."""
        axis = np.arange(self.size, dtype=np.float32) - (self.size - 1) / 2
        x, y = map(ops.convert_to_tensor, (axis[None, None], axis[None, :, None]))
        if position_angle_deg is None:
            return x, y
        angle = position_angle_deg[:, None, None] * (np.pi / 180)
        cos, sin = ops.cos(angle), ops.sin(angle)
        return cos * x + sin * y, cos * y - sin * x


def to_planes(images: Tensor) -> Tensor:
    """Channels first. A last axis so short is slow to join, split or broadcast over."""
    return ops.transpose(images, (3, 0, 1, 2))


def from_planes(planes: Tensor) -> Tensor:
    return ops.transpose(planes, (1, 2, 3, 0))


def per_plane(values: Tensor) -> Tensor:
    return values[:, None, None, None]
