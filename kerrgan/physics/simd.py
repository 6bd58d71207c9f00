"""Single-precision exp and log for numba loops.

The C library's versions are opaque calls, which stop a loop from being vectorised. These are
plain arithmetic, good to a few parts in a million.
"""

from typing import Any

import numpy as np
from numba import njit

f32: Any = np.float32
i32: Any = np.int32

# Without "reassoc", results do not depend on how the compiler happens to order a loop.
_FLAGS = {"contract", "nnan", "ninf", "nsz"}
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath=_FLAGS)
formula = njit(inline="always", error_model="numpy", fastmath=_FLAGS)

_LN2 = 0.6931471805599453


@formula
def exp(x: float) -> float:
    """e^x, held within e^±60 so that products stay clear of subnormal numbers."""
    x = min(max(x, f32(-60)), f32(60))
    whole = np.rint(x * f32(1 / _LN2))
    t = x - whole * f32(_LN2)
    series = f32(1 / 6) + t * (f32(1 / 24) + t * f32(1 / 120))
    series = f32(1) + t * (f32(1) + t * (f32(1 / 2) + t * series))
    return series * i32((i32(whole) + i32(127)) << i32(23)).view(np.float32)


@formula
def log(x: float) -> float:
    """ln x for positive x."""
    bits = f32(x).view(np.int32)
    whole = i32(i32(bits - i32(0x3F3504F3)) >> i32(23))  # leaves a mantissa within √2 of one
    mantissa = i32(bits - i32(whole << i32(23))).view(np.float32)
    t = (mantissa - f32(1)) / (mantissa + f32(1))
    series = f32(2) + t * t * (f32(2 / 3) + t * t * f32(2 / 5))
    return f32(whole) * f32(_LN2) + t * series
