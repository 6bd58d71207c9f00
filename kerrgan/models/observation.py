"""What a telescope does not know of an image: its turn, its centre, its scale and its flux."""

import math
from dataclasses import dataclass

import numpy as np
from keras import ops

from kerrgan.models import noise
from kerrgan.models.backend import Tensor
from kerrgan.models.recipe import Setting
from kerrgan.sky.resample import beam_matrix


@dataclass(frozen=True)
class Observation:
    """Shows (n, rows, columns, frequencies) images as a `Setting` says, at random."""

    setting: Setting
    pixel_uas: float

    def __call__(self, images: Tensor, keys: list[Tensor]) -> Tensor:
        setting = self.setting
        turn, *others = ops.unstack(noise.uniform(keys, 5), axis=1)
        east, north, scale, flux = (2 * draw - 1 for draw in others)
        turn = ops.floor(4 * turn) / 4 if setting.quarter_turns else turn
        reach = setting.shift_uas / self.pixel_uas
        scale = 1 + setting.jitter * scale
        moved = transform(images, 2 * math.pi * turn, scale, reach * east, reach * north)
        gain = (1 + setting.jitter * flux) / ops.square(scale)
        return self.blurred(moved * gain[:, None, None, None])

    def blurred(self, images: Tensor) -> Tensor:
        if not self.setting.blur_uas:
            return images
        beam = beam_matrix(images.shape[1], self.setting.blur_uas / self.pixel_uas).T
        rows = ops.tensordot(images, beam, axes=[[1], [0]])
        return ops.transpose(ops.tensordot(rows, beam, axes=[[1], [0]]), (0, 2, 3, 1))


def transform(
    images: Tensor, angle: Tensor, scale: Tensor = 1.0, right: Tensor = 0.0, up: Tensor = 0.0
) -> Tensor:
    """Turn each image by its `angle`, enlarge it, and move it by some pixels."""
    middle = np.float32((images.shape[1] - 1) / 2)
    cos, sin, x, y = ops.cos(angle) / scale, ops.sin(angle) / scale, middle + right, middle + up
    to_source = [cos, sin, middle - cos * x - sin * y, -sin, cos, middle + sin * x - cos * y]
    rows = ops.stack([*to_source, 0 * cos, 0 * cos], axis=1)
    return ops.image.affine_transform(images, rows, data_format="channels_last")
