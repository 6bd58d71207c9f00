"""What a telescope does not know of an image: its turn, its centre, its scale and its flux."""

import math
from dataclasses import dataclass

import numpy as np
from keras import ops

from kerrgan.models import noise
from kerrgan.models.backend import Tensor, rows_at
from kerrgan.models.recipe import Setting
from kerrgan.sky.resample import rotate


@dataclass(frozen=True)
class Observation:
    """Shows (n, rows, columns, frequencies) images as a `Setting` says, at random."""

    setting: Setting
    pixel_uas: float
    softening_uas: float = 0.0

    def __call__(self, images: Tensor, keys: list[Tensor]) -> Tensor:
        setting = self.setting
        turn, *others, softening = ops.unstack(noise.uniform(keys, 6), axis=1)
        east, north, scale, flux = (2 * draw - 1 for draw in others)
        turn = ops.floor(4 * turn) / 4 if setting.quarter_turns else turn
        if setting.quarter_turns and not (setting.shift_uas or setting.jitter):
            return self.blurred(quarter_turned(images, ops.cast(4 * turn, "int32")), softening)
        reach = setting.shift_uas / self.pixel_uas
        scale = 1 + setting.jitter * scale
        moved = transform(images, 2 * math.pi * turn, scale, reach * east, reach * north)
        gain = (1 + setting.jitter * flux) / ops.square(scale)
        return self.blurred(moved * gain[:, None, None, None], softening)

    def blurred(self, images: Tensor, softening: Tensor = None) -> Tensor:
        """Through the setting's beam, and a share `softening` of the most extra blur."""
        if not (self.setting.blur_uas or self.softening_uas):
            return images
        extra = ops.zeros_like(images[:, 0, 0, 0]) if softening is None else softening
        fwhm2 = (self.setting.blur_uas**2 + (extra * self.softening_uas) ** 2) / self.pixel_uas**2
        apart = np.arange(images.shape[1], dtype=np.float32)
        # Held above zero, where subnormal numbers would slow the products down.
        exponent = -math.log(16) * (apart[:, None] - apart) ** 2 / (fwhm2[:, None, None] + 1e-6)
        beam = ops.exp(ops.maximum(exponent, -25))
        beam /= ops.sum(beam, axis=1, keepdims=True)
        return ops.einsum("nxj,nyjc->nyxc", beam, ops.einsum("nyi,nijc->nyjc", beam, images))


def transform(
    images: Tensor, angle: Tensor, scale: Tensor = 1.0, right: Tensor = 0.0, up: Tensor = 0.0
) -> Tensor:
    """Turn each image by its `angle`, enlarge it, and move it by some pixels."""
    middle = np.float32((images.shape[1] - 1) / 2)
    cos, sin, x, y = ops.cos(angle) / scale, ops.sin(angle) / scale, middle + right, middle + up
    to_source = [cos, sin, middle - cos * x - sin * y, -sin, cos, middle + sin * x - cos * y]
    rows = ops.stack([*to_source, 0 * cos, 0 * cos], axis=1)
    return ops.image.affine_transform(images, rows, data_format="channels_last")


def quarter_turned(images: Tensor, quarters: Tensor) -> Tensor:
    """`transform` by whole quarter turns, which needs no interpolation and is far quicker."""
    _, size, _, channels = images.shape
    pixels = np.arange(size * size, dtype=np.int32).reshape(size, size)
    turned = np.array([rotate(pixels, 90 * k, (0, 1)) for k in range(4)])
    sources = ops.take(turned, quarters, axis=0)
    starts = ops.arange(ops.shape(images)[0], dtype="int32")[:, None, None] * pixels.size
    return rows_at(ops.reshape(images, (-1, channels)), starts + sources)
