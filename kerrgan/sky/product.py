"""A stream of images on its way to a file."""

from dataclasses import dataclass
from typing import NamedTuple

from numpy.typing import NDArray

from kerrgan.sky.facts import Facts


@dataclass(frozen=True)
class Product:
    """What is known before the first image is made."""

    count: int
    size: int
    facts: Facts  # shared by all images; includes `fov_uas`, `origin` and a tuple `frequency_ghz`

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return self.count, self.size, self.size, len(self.facts["frequency_ghz"])


class Batch(NamedTuple):
    images: NDArray  # (n, rows, columns, frequencies) in Jy/pixel
    labels: dict[str, NDArray]  # one value an image
