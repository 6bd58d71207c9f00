"""What a format's reader hands over."""

import math
from dataclasses import dataclass

from numpy.typing import NDArray

from kerrgan.errors import KerrganError
from kerrgan.sky.facts import Facts

MAX_SIDE = 4096
MAX_IMAGES = 2_000_000
_MIN_SIDE = 2


@dataclass(frozen=True, eq=False)
class Plane:
    """One image with row 0 south and column 0 east, and what its file says about it."""

    values: NDArray
    facts: Facts  # a fact that is None is one that the file says does not apply
    array: str
    aspect: float = 1.0  # a pixel's height over its width
    index: int | None = None  # its place in a stack of frames
    channel: tuple[int, int] = (0, 1)  # which of how many frequencies
    scale_hint: str = "the file does not record it"


def check_size(rows: int, columns: int, *counts: int) -> None:
    """Refuse an array from its declared shape, before any of it is read."""
    if not _MIN_SIDE <= min(rows, columns) <= max(rows, columns) <= MAX_SIDE:
        raise KerrganError(
            f"its images are {rows} x {columns} pixels; a side may have {_MIN_SIDE} to {MAX_SIDE}"
        )
    if not 0 < math.prod(counts) <= MAX_IMAGES:
        raise KerrganError(f"it holds {math.prod(counts)} images; the limit is 1 to {MAX_IMAGES}")
