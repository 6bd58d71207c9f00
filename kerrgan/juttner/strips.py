"""Ahrens's strip method: 99% of draws cost one random number and one multiplication.

The table is only a hat for rejection, so the draws are exact. The density is that of y = x/Θ
times y^power, which at Θ = 0 is the Gamma law of shape 3/2 + power.
"""

import math

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

_STRIPS = 2048
# A strip's inner edge, its signed width, its height, the share of that height which lies wholly
# under the density, and the width over that share.
_EDGE, _WIDTH, _HEIGHT, _SURE, _STRETCH = range(5)


@njit(cache=True, error_model="numpy")
def _height(y: float, theta: float, power: float) -> float:
    """The density, unnormalised. Its logarithm is concave."""
    if y <= 0:
        return 0.0
    return (1 + theta * y) * math.sqrt(y * (2 + theta * y)) * math.exp(-y) * math.pow(y, power)


@njit(cache=True, error_model="numpy")
def _decay(y: float, theta: float, power: float) -> float:
    """Minus the slope of log `_height`."""
    return 1 - theta / (1 + theta * y) - (0.5 + power) / y - 0.5 * theta / (2 + theta * y)


@njit(cache=True, error_model="numpy")
def build_strips(theta: float, power: float) -> NDArray:
    """Cover the density with rectangles of equal area, outward from its mode.

    The last row, of the same area, is an exponential hat over the whole tail.
    """
    low, high = 0.4, 2.1
    for _ in range(55):
        mode = (low + high) / 2
        low, high = (mode, high) if _decay(mode, theta, power) < 0 else (low, mode)
    area = 3 * _height(mode, theta, power) / _STRIPS
    strips, count = np.empty((2 * _STRIPS, 5)), 0
    for direction in (-1, 1):
        edge, height = mode, _height(mode, theta, power)
        while edge > 0 if direction < 0 else height > area * _decay(edge, theta, power):
            width = direction * area / height
            lower = _height(edge + width, theta, power)
            strips[count] = edge, width, height, lower / height, width * height / lower
            edge, height, count = edge + width, lower, count + 1
    rate = _decay(edge, theta, power)
    strips[count] = edge, 1 / rate, area * rate, 0.0, 0.0
    return strips[: count + 1]


@njit(inline="always", error_model="numpy")
def draw_one(
    strips: NDArray, start: int, stop: int, theta: float, power: float, rng: Generator
) -> float:
    """One y, from the table in rows `start` to `stop`."""
    while True:
        u = rng.random() * (stop - start)
        k = start + int(u)
        u -= int(u)
        if u < strips[k, _SURE]:
            y = strips[k, _EDGE] + u * strips[k, _STRETCH]
            break
        along = rng.random()
        if k == stop - 1:
            u, along = u * (1 - along), -math.log1p(-along)
        y = strips[k, _EDGE] + along * strips[k, _WIDTH]
        if u * strips[k, _HEIGHT] < _height(y, theta, power):
            break
    return float(y)
