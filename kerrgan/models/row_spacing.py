"""Where a polar grid's rows go: closest together where a library has most detail in radius."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, optimize

from kerrgan.models.backend import Tensor

NUMBERS = 7  # a slope, and the height, centre and width of two steps
_EAGERNESS = 0.3  # the power of the detail that the rows' density follows


def row_at(
    radius: Tensor, spacing: Sequence[Tensor], rsqrt: Callable = lambda x: x**-0.5
) -> Tensor:
    """A straight line and two smooth steps, each of which crowds the rows about one radius."""
    row, start = spacing[0] * radius, 0
    for height, centre, width in spacing[1:4], spacing[4:7]:
        offset = radius - centre
        row += height * offset * rsqrt(offset * offset + width * width)
        start += height * centre * rsqrt(centre * centre + width * width)
    return row + start


def fit_spacing(radii: NDArray, detail: NDArray, rows: int, densest: float) -> NDArray:
    """The numbers that put the last of `rows` at the last of `radii`, which run evenly from 0."""
    detail, last, reach = ndimage.gaussian_filter1d(detail, 2) + 1e-30, rows - 1, radii[-1]
    wanted = (detail / detail.max() + 1e-4) ** _EAGERNESS
    for _ in range(8):  # what the cap takes from one place goes to the others
        wanted = np.minimum(wanted * last / np.trapezoid(wanted, radii), densest)

    def misfit(spacing: NDArray) -> NDArray:
        return np.sqrt(np.gradient(row_at(radii, list(spacing)), radii)) - np.sqrt(wanted)

    start = [last / 4 / reach, last / 8, 1, 0.2, last / 4, 1.5, 1]
    least = [last / 50 / reach, 0, 0, 0.05, 0, 0, 0.05]
    spacing = optimize.least_squares(misfit, start, bounds=(least, np.inf)).x
    spacing[[0, 1, 4]] *= last / row_at(reach, spacing)
    return spacing
