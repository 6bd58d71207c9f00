"""The paper's encoding: the image's own pixels, within the range of a tanh."""

from typing import Any

from keras import ops
from numpy.typing import NDArray

from kerrgan.models.backend import Tensor
from kerrgan.models.bilinear import bilinear
from kerrgan.models.encoding import Encoding, from_planes, to_planes


class PixelEncoding(Encoding):
    def __init__(self, size: int, channels: int, **kwargs: Any) -> None:
        super().__init__(size, channels, **kwargs)
        self.shape = (size, size, channels)

    def encode(self, images: NDArray, spins: NDArray) -> NDArray:
        low, high = self.low.numpy(), self.high.numpy()
        return 2 * (self.compress(images) - low) / (high - low) - 1

    def decode(self, x: Tensor, spin: Tensor, position_angle_deg: Tensor = None) -> Tensor:
        planes = self.expand(to_planes(self.low + (x + 1) / 2 * (self.high - self.low)))
        if position_angle_deg is not None:
            last = self.size - 1
            column, row = self.pixel_centres(position_angle_deg)
            turned = bilinear(planes, row + last / 2, ops.clip(column + last / 2, 0, last))
            # Rounding would leave some dark pixels a little below zero.
            planes = ops.maximum(turned, ops.min(planes, axis=(2, 3), keepdims=True))
        return from_planes(planes)
