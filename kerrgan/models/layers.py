"""Layers with an equalised learning rate (Karras et al. 2018), and functions on feature maps.

Such a layer stores unit-variance weights and scales them when called, so that Adam moves every
layer at the same relative speed.
"""

import math
from typing import Any

import keras
from keras import ops

from kerrgan.models.backend import Tensor

HE_GAIN = math.sqrt(2)
Shape = tuple[int, ...]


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


class UpConv(_Equalised):
    """`upsample` and then `Conv`, fused into one convolution of under half the work."""

    def __init__(self, width: int, size: int = 3, gain: float = HE_GAIN, **kwargs: Any) -> None:
        super().__init__(width, (size, size), gain, **kwargs)

    def call(self, x: Tensor) -> Tensor:
        k = ops.pad(self.kernel * self.scale, [(1, 1), (1, 1), (0, 0), (0, 0)])
        k = k[1:, 1:] + k[:-1, 1:] + k[1:, :-1] + k[:-1, :-1]
        k = ops.transpose(ops.flip(k, axis=(0, 1)), (0, 1, 3, 2))
        return ops.conv_transpose(x, k, strides=2, padding="same") + self.bias


def leaky(x: Tensor) -> Tensor:
    return ops.leaky_relu(x, 0.2)


def pixel_norm(x: Tensor) -> Tensor:
    return x * ops.rsqrt(ops.mean(ops.square(x), axis=-1, keepdims=True) + 1e-8)


def upsample(x: Tensor) -> Tensor:
    return ops.repeat(ops.repeat(x, 2, axis=1), 2, axis=2)


def downsample(x: Tensor, factor: int = 2) -> Tensor:
    return ops.average_pool(x, factor, factor) if factor > 1 else x


def fade_in(old: Tensor, new: Tensor, fade: Tensor) -> Tensor:
    return old + fade * (new - old)


def minibatch_deviation(x: Tensor, group: int = 4) -> Tensor:
    """How much features vary within each run of `group` examples, as (examples, 1)."""
    flat = ops.reshape(x, (-1, math.prod(x.shape[1:])))
    member = ops.arange(ops.shape(x)[0]) // group
    together = ops.cast(ops.equal(member[:, None], member[None, :]), x.dtype)
    average = together / ops.sum(together, axis=1, keepdims=True)
    variance = ops.matmul(average, ops.square(flat - ops.matmul(average, flat)))
    return ops.mean(ops.sqrt(variance + 1e-8), axis=1, keepdims=True)
