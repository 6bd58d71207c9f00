"""Two exact rejection samplers. Both work in y = x/Θ, which is of order one at any Θ."""

import math
from functools import cache

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

from kerrgan.juttner.strips import build_strips, draw_one

_DRAWS_THAT_REPAY_STRIPS = 5000
_A, _B = 0.56, 0.35
_ROOT_2, _ROOT_PI = math.sqrt(2), math.sqrt(math.pi)


def draw(theta: NDArray, n: int, rng: Generator) -> NDArray:
    """`theta` holds one temperature, or one for each draw."""
    out = np.empty(n)
    with rng.bit_generator.lock:
        if theta.size == 1 and n >= _DRAWS_THAT_REPAY_STRIPS:
            _draw_from_strips(theta.item(), rng, out)
        else:
            _draw_canfield(theta.ravel(), *_gamma_strips(), rng, out)
    return out


@njit(cache=True, nogil=True, error_model="numpy")
def _draw_from_strips(theta: float, rng: Generator, out: NDArray) -> None:
    strips = build_strips(theta, 0.0)
    for i in range(len(out)):
        out[i] = theta * draw_one(strips, 0, len(strips), theta, 0.0, rng)


@cache
def _gamma_strips() -> tuple[NDArray, NDArray]:
    """The strips of the Gamma laws of shape 3/2, 2, 5/2 and 3, and the row where each begins."""
    tables = [build_strips(0.0, law / 2) for law in range(4)]
    return np.concatenate(tables), np.cumsum([0, *map(len, tables)])


@njit(cache=True, nogil=True, error_model="numpy")
def _draw_canfield(
    thetas: NDArray, strips: NDArray, starts: NDArray, rng: Generator, out: NDArray
) -> None:
    """The modified Canfield method (Zenitani and Nakano 2022), which needs no set-up for a Θ.

    The hat is a mixture of the four Gamma laws. Over 95% of draws are kept.
    """
    for i in range(len(out)):
        theta = thetas[i if len(thetas) > 1 else 0]
        root = math.sqrt(2 * theta)
        first = _ROOT_PI
        second = first + _A * root
        third = second + 1.5 * _B * _ROOT_PI * theta
        while True:
            pick = rng.random() * (third + root**3)
            law = int(pick > first) + int(pick > second) + int(pick > third)
            x = theta * draw_one(strips, starts[law], starts[law + 1], 0.0, law / 2, rng)
            hat = _ROOT_2 + math.sqrt(x) * (_A + x) + _B * _ROOT_2 * x
            if rng.random() * hat < (1 + x) * math.sqrt(x + 2):
                out[i] = x
                break
