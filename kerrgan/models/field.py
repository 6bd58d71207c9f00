"""The default generator, which builds turbulence as a nonlinear function of smooth random fields.

Filaments are long, thin and wound up. Convolutions on white noise learn that slowly, but the level
sets of a sheared Gaussian field are such curves from the start.
"""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kerrgan.models.backend import Tensor, fft2
from kerrgan.models.layers import Conv, PairedConv, Shape, leaky
from kerrgan.models.polar import SmoothMap, pad

_FIELDS = 16
_LENGTHS = 3, 32  # rows: the least and the greatest scale at which the fields start
_FORM_RATE = 4  # the few numbers that shape a whole spectrum learn faster than the rest


class RandomFields(keras.Layer):
    """Turns white noise into (n, radii, angles, count) Gaussian fields of unit variance.

    Each spectrum is a sheared Matérn form times a free table. One complex transform gives two
    fields, as its real and imaginary parts.
    """

    def __init__(self, radii: int, angles: int, count: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shape = (count // 2, radii, angles)
        self.form = self.add_weight((4, count // 2, 1, 1), "zeros")
        self.table = self.add_weight(self.shape, "zeros")

    def amplitudes(self) -> Tensor:
        pairs, *sides = self.shape
        radial, azimuthal = np.meshgrid(*map(np.fft.fftfreq, sides), indexing="ij")
        lengths = np.geomspace(*_LENGTHS, pairs)[:, None, None]
        radial, azimuthal = (ops.cast(lengths * k, "float32") for k in (radial, azimuthal / 2))
        thickness, length, shear, slope = ops.unstack(_FORM_RATE * self.form)
        across = (radial + shear * azimuthal) * ops.exp(thickness)
        along = 3 * azimuthal * ops.exp(length)
        amplitudes = ops.exp(self.table - 1.5 * ops.exp(slope) * ops.log1p(across**2 + along**2))
        return amplitudes * ops.rsqrt(ops.sum(amplitudes**2, axis=(1, 2), keepdims=True))

    def call(self, z: Tensor) -> Tensor:
        modes = ops.unstack(ops.reshape(z, (-1, 2, *self.shape)) * self.amplitudes(), axis=1)
        return ops.transpose(ops.concatenate(fft2(*modes), axis=1), (0, 2, 3, 1))


class RadialMix(keras.Layer):
    """Adds to each row a learned blend of the others, so the thin ring can flicker as one."""

    def __init__(self, shape: Shape, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        radii, _, channels = self.shape = shape
        row = np.arange(radii * channels) // channels
        self.rate = np.exp(-abs(row[:, None] - row) / 3) + 0.05  # near rows learn fastest
        self.blend = self.add_weight(self.rate.shape, "zeros")

    def call(self, x: Tensor) -> Tensor:
        radii, angles, channels = self.shape
        spokes = ops.reshape(ops.transpose(x, (0, 2, 1, 3)), (-1, radii * channels))
        spokes += ops.matmul(spokes, self.blend * ops.cast(self.rate, x.dtype))
        return ops.transpose(ops.reshape(spokes, (-1, angles, radii, channels)), (0, 2, 1, 3))


class FieldGenerator(keras.Layer):
    """z holds the fields' Fourier modes. Filaments lie along the angle, so until the last layer
    there are half as many columns as in the frame, and all of its rows.
    """

    levels = 1

    def __init__(self, widths: Sequence[int], shape: Shape, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        radii, angles, channels = self.shape = shape
        grid, (wide, narrow) = (radii, angles // 2), widths
        self.latent_size = _FIELDS * radii * angles // 2
        self.fields = RandomFields(*grid, _FIELDS, dtype="float32")
        self.choice = SmoothMap(*grid, _FIELDS, start=1, scale=2)
        self.convs = [Conv(wide, 1), Conv(narrow, padding="valid")]
        self.biases = [SmoothMap(*grid, width) for width in widths]
        self.gains = [SmoothMap(*grid, width, start=1) for width in widths]
        self.to_image = PairedConv(2 * channels, gain=0.7)
        self.mix = RadialMix(shape)
        self.contrast = SmoothMap(radii, angles, channels, start=1)

    def call(self, z: Tensor, spin: Tensor, level: int = 0, fade: Tensor = None) -> Tensor:
        x = ops.cast(self.fields(z), self.compute_dtype) * self.choice(spin)
        for conv, bias, gain in zip(self.convs, self.biases, self.gains, strict=True):
            x = pad(leaky(conv(x) + bias(spin)) * gain(spin))
        x = ops.reshape(self.to_image(x), (-1, *self.shape))
        return self.mix(x) * self.contrast(spin)
