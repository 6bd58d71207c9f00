"""Layers with an equalised learning rate (Karras et al. 2018), and functions on feature maps.

Such a layer stores unit-variance weights and scales them when called, so that Adam moves every
layer at the same relative speed.
"""

import math
from typing import Any

import keras
import numpy as np
from keras import ops

from kerrgan.models.backend import Tensor

HE_GAIN, LEAK = math.sqrt(2), 0.2
type Shape = tuple[int, ...]


class _Equalised(keras.Layer):
    def __init__(self, width: int, window: Shape, gain: float, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.width, self.window, self.gain = width, window, gain

    def build(self, shape: Shape) -> None:
        self.scale = self.gain / math.sqrt(math.prod(self.window) * shape[-1])
        unit_normal = keras.initializers.RandomNormal(stddev=1.0)
        self.kernel = self.add_weight((*self.window, shape[-1], self.width), unit_normal)
        self.bias = self.add_weight((self.width,), "zeros")


class Dense(_Equalised):
    def __init__(self, width: int, gain: float = HE_GAIN, **kwargs: Any) -> None:
        super().__init__(width, (), gain, **kwargs)

    def call(self, x: Tensor) -> Tensor:
        return ops.matmul(x, self.kernel) * self.scale + self.bias


class Conv(_Equalised):
    def __init__(
        self,
        width: int,
        size: int = 3,
        stride: int = 1,
        padding: str = "same",
        gain: float = HE_GAIN,
        **kwargs: Any,
    ) -> None:
        super().__init__(width, (size, size), gain, **kwargs)
        self.stride, self.padding = stride, padding

    def call(self, x: Tensor) -> Tensor:
        return ops.conv(x, self.kernel * self.scale, self.stride, self.padding) + self.bias


class PairedConv(_Equalised):
    """A valid 3 × 3 `Conv` that lays each two columns side by side, as twice the channels.

    A frame has so few channels that one column would leave half of a processor's vector idle.
    """

    def __init__(self, width: int, gain: float = HE_GAIN, **kwargs: Any) -> None:
        super().__init__(width, (3, 3), gain, **kwargs)

    def call(self, x: Tensor) -> Tensor:
        kernel = self.kernel * self.scale
        shifted = [ops.pad(kernel, [(0, 0), ends, (0, 0), (0, 0)]) for ends in [(0, 1), (1, 0)]]
        pairs = ops.conv(x, ops.concatenate(shifted, axis=3), (1, 2), "valid")
        return pairs + ops.tile(self.bias, [2])


class UpConv(_Equalised):
    """`upsample` and then `Conv`, fused into one convolution of under half the work.

    It takes maps with a border of one pixel. With a size of 3 the result has such a border too,
    and with a size of 5 it has none.
    """

    def __init__(self, width: int, size: int = 3, gain: float = HE_GAIN, **kwargs: Any) -> None:
        super().__init__(width, (size, size), gain, **kwargs)
        # For an even and for an odd pixel, which of the coarse pixels each tap falls on.
        falls_on = (np.arange(2)[:, None] + np.arange(size)) // 2
        line = np.eye(size // 2 + 1, dtype=np.float32)[falls_on]
        self.fold = np.einsum("pti,quj->ijpqtu", line, line).reshape(-1, size * size)

    def call(self, x: Tensor) -> Tensor:
        taps, inputs = self.window[0] // 2 + 1, x.shape[-1]
        fold = ops.cast(self.fold, x.dtype) * self.scale
        kernel = ops.matmul(fold, ops.reshape(self.kernel, (-1, inputs * self.width)))
        kernel = ops.transpose(ops.reshape(kernel, (taps**2, 4, inputs, -1)), (0, 2, 1, 3))
        x = ops.conv(x, ops.reshape(kernel, (taps, taps, inputs, -1)), padding="valid")
        return from_depth(x + ops.tile(self.bias, [4]))


def from_depth(x: Tensor) -> Tensor:
    """Lay each pixel's channels out as a block of 2 × 2 pixels."""
    _, rows, columns, depth = x.shape
    x = ops.transpose(ops.reshape(x, (-1, columns, 2, depth // 2)), (0, 2, 1, 3))
    return ops.reshape(x, (-1, 2 * rows, 2 * columns, depth // 4))


def to_depth(x: Tensor) -> Tensor:
    """The inverse of `from_depth`."""
    _, rows, columns, depth = x.shape
    x = ops.transpose(ops.reshape(x, (-1, 2, columns // 2, 2 * depth)), (0, 2, 1, 3))
    return ops.reshape(x, (-1, rows // 2, columns // 2, 4 * depth))


def leaky(x: Tensor) -> Tensor:
    return ops.leaky_relu(x, LEAK)


def pixel_norm(x: Tensor) -> Tensor:
    return x * ops.rsqrt(ops.mean(ops.square(x), axis=-1, keepdims=True) + 1e-8)


def upsample(x: Tensor) -> Tensor:
    return ops.repeat(ops.repeat(x, 2, axis=1), 2, axis=2)


def downsample(x: Tensor, factor: int = 2) -> Tensor:
    return ops.average_pool(x, factor, factor) if factor > 1 else x


def fade_in(old: Tensor, new: Tensor, fade: Tensor) -> Tensor:
    return old + fade * (new - old)


def minibatch_deviation(x: Tensor, batches: int = 1, group: int = 4) -> Tensor:
    """How much features vary within each run of `group` examples, as (examples, 1).

    `x` holds `batches` equal batches end to end, and no run spans two of them.
    """
    flat = ops.reshape(x, (-1, math.prod(x.shape[1:])))
    place = ops.arange(ops.shape(x)[0])
    member = place - place % (ops.shape(x)[0] // batches) % group
    together = ops.cast(ops.equal(member[:, None], member[None, :]), x.dtype)
    average = together / ops.sum(together, axis=1, keepdims=True)
    variance = ops.matmul(average, ops.square(flat - ops.matmul(average, flat)))
    return ops.mean(ops.sqrt(variance + 1e-8), axis=1, keepdims=True)
