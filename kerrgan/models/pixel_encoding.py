"""The paper's encoding: the image's own pixels, within the range of a tanh."""

from typing import Any

from numpy.typing import NDArray

from kerrgan.models.backend import Tensor
from kerrgan.models.encoding import Encoding, bilinear


class PixelEncoding(Encoding):
    def __init__(self, size: int, channels: int, **kwargs: Any) -> None:
        super().__init__(size, channels, **kwargs)
        self.shape = (size, size, channels)

    def encode(self, images: NDArray, spins: NDArray) -> NDArray:
        low, high = self.low.numpy(), self.high.numpy()
        return 2 * (self.compress(images) - low) / (high - low) - 1

    def decode(self, x: Tensor, spin: Tensor, position_angle_deg: Tensor = None) -> Tensor:
        images = self.expand(self.low + (x + 1) / 2 * (self.high - self.low))
        if position_angle_deg is None:
            return images
        middle = (self.size - 1) / 2
        column, row = self.pixel_centres(position_angle_deg)
        return bilinear(images, row + middle, column + middle)
