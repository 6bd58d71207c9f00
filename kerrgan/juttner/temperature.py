"""Checking temperatures."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kerrgan.errors import KerrganError

COLDEST, HOTTEST = 1e-30, 1e30


def check_theta(theta: ArrayLike, low: float = COLDEST, high: float = HOTTEST) -> NDArray:
    values = np.asarray(theta)
    if values.dtype.kind not in "fiu":
        raise KerrganError(f"theta must be a number or an array of numbers, not {theta!r:.60}")
    values = values.astype(float, copy=False)
    if values.ndim == 0 and low <= float(values) <= high:
        return values
    if values.size and not low <= values.min() <= values.max() <= high:
        bad = values[~((values >= low) & (values <= high))][0]
        raise KerrganError(f"theta must be positive, from {low:g} to {high:g}, not {bad:g}")
    return values
