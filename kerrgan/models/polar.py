"""The three networks of the ring-centred design, on feature maps of (radius, angle).

The generator and the critic treat every angle alike. So each frame teaches them about all
angles at once, and a few hundred frames are enough; the encoding holds what depends on angle.
They do not grow, and ignore `level` and `fade`.
"""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kerrgan.models.backend import Tensor
from kerrgan.models.layers import (
    Conv,
    Dense,
    Shape,
    UpConv,
    downsample,
    leaky,
    minibatch_deviation,
)

_STYLE_SIZE = 32
_NOISE_MAPS = (16, 4, 2, 1)  # at each scale, coarsest first
_POWERS = 3


def spin_powers(spin: Tensor) -> Tensor:
    """(1, a, a²): whatever is linear in these is smooth in spin, and alive at a = 0."""
    return ops.stack([spin**power for power in range(_POWERS)], axis=1)


def wrap(x: Tensor) -> Tensor:
    """Add a column from the far side at each end of the angle axis."""
    return ops.concatenate([x[:, :, -1:], x, x[:, :, :1]], axis=2)


def pad(x: Tensor) -> Tensor:
    return ops.pad(wrap(x), [(0, 0), (1, 1), (0, 0), (0, 0)])


class RadialProfile(keras.Layer):
    """A learned value for each radius and channel, quadratic in spin."""

    def __init__(self, radii: int, width: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shape: Shape = (-1, radii, 1, width)
        self.terms = self.add_weight((_POWERS, radii * width), "zeros")

    def call(self, spin: Tensor) -> Tensor:
        return ops.reshape(ops.matmul(spin_powers(spin), self.terms), self.shape)


class PolarGenerator(keras.Layer):
    """z holds a style for the whole frame, then maps of noise for each of four scales."""

    levels = 1

    def __init__(self, widths: Sequence[int], shape: Shape, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        radii, angles, channels = shape
        self.maps = [
            (radii // 16 * 2**i, angles // 16 * 2**i, count) for i, count in enumerate(_NOISE_MAPS)
        ]
        self.latent_size = _STYLE_SIZE + sum(r * a * count for r, a, count in self.maps)
        self.style = Dense(64)
        self.gains = [Dense(width, gain=0.2) for width in widths]
        self.biases = [RadialProfile(m[0], w) for m, w in zip(self.maps, widths, strict=True)]
        self.mixers = [Conv(width, padding="valid") for width in widths]
        self.growers = [UpConv(width) for width in widths[1:]]
        self.to_image = UpConv(channels, 5, gain=0.7)
        self.contrast = RadialProfile(radii, channels)

    def call(self, z: Tensor, spin: Tensor, level: int = 0, fade: Tensor = None) -> Tensor:
        style = leaky(self.style(ops.concatenate([z[:, :_STYLE_SIZE], spin_powers(spin)], axis=1)))
        start, x = _STYLE_SIZE, None
        for i, (radii, angles, count) in enumerate(self.maps):
            stop = start + radii * angles * count
            noise = ops.reshape(z[:, start:stop], (-1, radii, angles, count))
            if x is None:
                x = noise
            else:
                x = ops.concatenate([leaky(self.growers[i - 1](wrap(x))[:, :, 2:-2]), noise], -1)
            x = leaky(self.mixers[i](pad(x)) + self.biases[i](spin))
            x, start = x * (1 + self.gains[i](style))[:, None, None], stop
        return self.to_image(wrap(x))[:, :, 2:-2] * (1 + self.contrast(spin))


class PolarCritic(keras.Layer):
    """Scores each scale's features, averaged over angle, against what the spin should give."""

    def __init__(self, widths: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.convs = [Conv(width, 4, stride=2, padding="valid") for width in reversed(widths)]
        self.hidden = Dense(64)
        self.score = Dense(_POWERS, gain=1.0)

    def call(self, image: Tensor, spin: Tensor, level: int = 0, fade: Tensor = None) -> Tensor:
        x, profiles = image, []
        for conv in self.convs:
            x = leaky(conv(pad(x)))
            profiles.append(ops.reshape(ops.mean(x, axis=2), (-1, x.shape[1] * x.shape[3])))
        features = ops.concatenate([*profiles, minibatch_deviation(x)], axis=1)
        features = ops.concatenate([features, 4 * leaky(self.hidden(features))], axis=1)
        return 8 * ops.sum(self.score(features) * spin_powers(spin), axis=1)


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
