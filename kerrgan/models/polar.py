"""The networks of the ring-centred designs, on feature maps of (radius, angle).

The generator and the critic know the angle only through its sine and cosine. So each frame
teaches them about the whole ring, and a few hundred frames are enough; the encoding holds what
else depends on angle. They do not grow, and ignore `level` and `fade`.
"""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kerrgan.models.backend import Tensor
from kerrgan.models.layers import (
    Conv,
    Dense,
    Shape,
    UpConv,
    downsample,
    leaky,
    to_depth,
)

_NOISE_MAPS = (16, 4, 2, 1)  # at each scale, coarsest first
_POWERS, _HARMONICS = 3, 3
_ZONES = 4  # of radius, within which the critic averages


def spin_powers(spin: Tensor) -> Tensor:
    """(1, a, a²): whatever is linear in these is smooth in spin, and alive at a = 0."""
    return ops.stack([spin**power for power in range(_POWERS)], axis=1)


def harmonics(angles: int, dtype: str) -> Tensor:
    """(1, cos φ, sin φ) at each of `angles` columns."""
    phi = 2 * np.pi * (np.arange(angles) + 0.5) / angles
    return ops.cast(np.stack([np.ones(angles), np.cos(phi), np.sin(phi)], axis=1), dtype)


def pad(x: Tensor) -> Tensor:
    """Add a border: zeros in radius, and the column from the far side in angle."""
    first, middle, last = ops.split(x, [1, x.shape[2] - 1], axis=2)
    wrapped = ops.concatenate([last, first, middle, last, first], axis=2)
    return ops.pad(wrapped, [(0, 0), (1, 1), (0, 0), (0, 0)])


class SmoothMap(keras.Layer):
    """A learned map that is free in radius, quadratic in spin and sinusoidal in angle.

    It is `start` plus `scale` times what it learns.
    """

    def __init__(
        self, radii: int, angles: int, width: int, start: float = 0, scale: float = 1, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.start, self.scale = np.array([[start], [0], [0]], np.float32), scale
        self.angles, self.shape = angles, (-1, radii, _HARMONICS, width)
        self.terms = self.add_weight((_POWERS, radii * _HARMONICS * width), "zeros")

    def call(self, spin: Tensor) -> Tensor:
        terms = ops.reshape(ops.matmul(spin_powers(spin), self.terms), self.shape)
        terms = ops.cast(self.start, terms.dtype) + self.scale * terms
        return ops.matmul(harmonics(self.angles, self.compute_dtype), terms)


class PolarGenerator(keras.Layer):
    """z holds maps of noise for each of four scales."""

    levels = 1

    def __init__(self, widths: Sequence[int], shape: Shape, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        radii, angles, channels = shape
        self.maps = [
            (radii // 16 * 2**i, angles // 16 * 2**i, count) for i, count in enumerate(_NOISE_MAPS)
        ]
        self.latent_size = sum(r * a * count for r, a, count in self.maps)
        self.gains = [Dense(width, gain=0.3) for width in widths]
        self.biases = [SmoothMap(r, a, w) for (r, a, _), w in zip(self.maps, widths, strict=True)]
        self.mixers = [Conv(width, padding="valid") for width in widths]
        self.growers = [UpConv(w - n) for w, n in zip(widths[1:], _NOISE_MAPS[1:], strict=True)]
        self.to_image = UpConv(channels, 5, gain=0.7)
        self.contrast = SmoothMap(radii, angles, channels, start=1)

    def call(self, z: Tensor, spin: Tensor, level: int = 0, fade: Tensor = None) -> Tensor:
        start, x = 0, None
        for i, (radii, angles, count) in enumerate(self.maps):
            stop = start + radii * angles * count
            noise = pad(ops.reshape(z[:, start:stop], (-1, radii, angles, count)))
            x = noise if x is None else ops.concatenate([leaky(self.growers[i - 1](x)), noise], -1)
            x = leaky(self.mixers[i](x) + self.biases[i](spin))
            x, start = pad(x * (1 + self.gains[i](spin_powers(spin)))[:, None, None]), stop
        return self.to_image(x) * self.contrast(spin)


class PolarCritic(keras.Layer):
    """Scores each scale's features, smoothed over the frame, against what the spin should give."""

    def __init__(self, widths: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.convs = [Conv(width, 2, padding="valid") for width in widths[::-1]]
        self.hidden = Dense(32)
        self.score = Dense(_POWERS, gain=1.0)

    def call(
        self, image: Tensor, spin: Tensor, level: int = 0, fade: Tensor = None, batches: int = 1
    ) -> Tensor:
        x, profiles = image, []
        for conv in self.convs:
            x = leaky(conv(to_depth(pad(x))))  # a 4 × 4 convolution of stride 2, but faster
            _, radii, angles, width = x.shape
            smooth = ops.matmul(ops.transpose(harmonics(angles, self.compute_dtype)) / angles, x)
            depth = max(n for n in range(1, max(radii // _ZONES, 1) + 1) if radii % n == 0)
            zones = ops.reshape(smooth, (-1, radii // depth, depth, _HARMONICS * width))
            pooled = ops.sum(zones, axis=2) / depth**0.5
            profiles.append(ops.reshape(pooled, (-1, radii // depth * _HARMONICS * width)))
        features = ops.concatenate(profiles, axis=1)
        features = ops.concatenate([features, 4 * leaky(self.hidden(features))], axis=1)
        return 12 * ops.sum(self.score(features) * spin_powers(spin), axis=1)


class PolarRegressor(keras.Layer):
    """Reads the spin from a frame's large-scale shape."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.convs = [Conv(width, 4, stride=2, padding="valid") for width in (16, 32)]
        self.hidden = Dense(32)
        self.spin = Dense(1, gain=0.3)

    def call(
        self, image: Tensor, level: int = 0, fade: Tensor = None, training: bool = False
    ) -> Tensor:
        x = downsample(image, 4)
        for conv in self.convs:
            x = leaky(conv(pad(x)))
        flat = ops.reshape(x, (-1, x.shape[1] * x.shape[2] * x.shape[3]))
        return self.spin(leaky(self.hidden(flat)))[:, 0]
