"""The paper's three networks (Tables 2 to 4), which grow together from 4² to 128².

Level 0 is 4², and each level doubles it. While `fade` rises from 0 to 1, the newest level is
blended with the one before; `fade=None` means that it is fully in.
"""

from collections.abc import Callable, Sequence
from typing import Any

import keras
from keras import ops

from kerrgan.models.backend import Tensor
from kerrgan.models.layers import (
    LEAK,
    Conv,
    Dense,
    UpConv,
    downsample,
    fade_in,
    leaky,
    minibatch_deviation,
    pixel_norm,
    upsample,
)
from kerrgan.models.winograd import WinogradConv
from kerrgan.runtime import uses_tensorflow

TOP = 5
_REGRESSOR_WIDTHS = (50, 50, 50, 50, 20, 10)


class _SameUpConv(UpConv):
    def call(self, x: Tensor) -> Tensor:
        grown = super().call(ops.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)]))
        for axis in (1, 2):  # unlike a slice, a split has a quick gradient
            grown = ops.split(grown, [1, grown.shape[axis] - 1], axis)[1]
        return grown


class _WholeConv(Conv):
    """A window as large as its maps. As a matrix product, that is several times as fast."""

    def call(self, x: Tensor) -> Tensor:
        kernel = ops.reshape(self.kernel, (-1, self.width))
        x = ops.matmul(ops.reshape(x, (-1, kernel.shape[0])), kernel) * self.scale + self.bias
        return x[:, None, None]


def _gated(x: Tensor) -> Tensor:
    """The same as `leaky`, whose second derivative costs the penalty a backward pass of zeros."""
    return x * ops.cast(ops.where(x > 0, 1.0, LEAK), x.dtype)


class _Growing(keras.Layer):
    def build(self, *shapes: Any) -> None:
        """Each level builds when it is first called, which Keras would otherwise warn of."""


class ProgressiveGenerator(_Growing):
    """Table 2. `widths` are the channels that leave each level."""

    levels = TOP + 1

    def __init__(self, widths: Sequence[int], channels: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.latent_size = base = widths[0]
        self.project = Dense(16 * base)
        self.first = [Conv(base, 4), *(_SameUpConv(width) for width in widths[:-1])]
        self.second = [WinogradConv(width) for width in widths]
        self.to_image = [Conv(channels, 1, gain=1.0) for _ in widths]

    def call(self, z: Tensor, spin: Tensor, level: int = TOP, fade: Tensor = None) -> Tensor:
        x = self.project(ops.concatenate([z, spin[:, None] * ops.ones_like(z[:, :1])], axis=1))
        x = pixel_norm(ops.reshape(leaky(x), (-1, 4, 4, self.latent_size)))
        for i in range(level + 1):
            previous = x
            x = pixel_norm(leaky(self.first[i](x)))
            x = pixel_norm(leaky(self.second[i](x)))
        image = ops.tanh(self.to_image[level](x))
        if fade is None:
            return image
        return fade_in(upsample(ops.tanh(self.to_image[level - 1](previous))), image, fade)


class ProgressiveCritic(_Growing):
    """Table 3. It is not told the spin."""

    def __init__(self, widths: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.from_image = [Conv(width, 1) for width in widths]
        self.first = [WinogradConv(width) for width in widths]
        self.second = [_WholeConv(widths[0], 4), *map(WinogradConv, widths[:-1])]
        self.score = Dense(1, gain=1.0)

    def call(
        self, image: Tensor, spin: Tensor, level: int = TOP, fade: Tensor = None, batches: int = 1
    ) -> Tensor:
        def shrink(i: int, x: Tensor) -> Tensor:
            return downsample(leaky(self.second[i](leaky(self.first[i](x)))))

        def enter(i: int, x: Tensor) -> Tensor:
            return leaky(self.from_image[i](x))

        x = _descend(image, level, fade, enter, shrink)
        deviation = minibatch_deviation(x, batches)[:, None, None] * ops.ones_like(x[..., :1])
        x = _gated(self.first[0](ops.concatenate([x, deviation], axis=-1)))
        return self.score(_gated(self.second[0](x)[:, 0, 0]))[:, 0]


class ProgressiveRegressor(_Growing):
    """Table 4. At each level, the first convolution is one that reads the image."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.from_image = [_normalised_conv(width) for width in _REGRESSOR_WIDTHS]
        self.convs = [_normalised_conv(width) for width in _REGRESSOR_WIDTHS[:-1]]
        self.hidden = keras.layers.Dense(16)
        self.spin = keras.layers.Dense(1)

    def call(
        self, image: Tensor, level: int = TOP, fade: Tensor = None, training: bool = False
    ) -> Tensor:
        def enter(i: int, x: Tensor) -> Tensor:
            return self.from_image[i](x, training=training)

        def shrink(i: int, x: Tensor) -> Tensor:
            return self.convs[i - 1](ops.max_pool(x, 2, 2), training=training)

        x = ops.mean(_descend(image, level, fade, enter, shrink), axis=(1, 2))
        return self.spin(ops.leaky_relu(self.hidden(x), 0.01))[:, 0]


def _normalised_conv(width: int) -> keras.Layer:
    conv = keras.layers.Conv2D(width, 3, padding="same")
    across_replicas = uses_tensorflow()
    norm = keras.layers.BatchNormalization(momentum=0.9, synchronized=across_replicas)
    return keras.layers.Pipeline([conv, norm, keras.layers.LeakyReLU(0.01)])


type Stage = Callable[[int, Tensor], Tensor]


def _descend(image: Tensor, level: int, fade: Tensor, enter: Stage, shrink: Stage) -> Tensor:
    """Take an image at `level` down to features at 4²."""
    x = enter(level, image)
    for i in range(level, 0, -1):
        x = shrink(i, x)
        if i == level and fade is not None:
            x = fade_in(enter(i - 1, downsample(image)), x, fade)
    return x
