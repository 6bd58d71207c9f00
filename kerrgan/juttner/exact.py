"""Two exact rejection samplers. Both work in y = x/Θ, which is of order one at any Θ."""

import math

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import NDArray

_STRIPS = 2048
_DRAWS_THAT_REPAY_STRIPS = 2000
_A, _B = 0.56, 0.35
_ROOT_2, _ROOT_PI = math.sqrt(2), math.sqrt(math.pi)


def draw(theta: NDArray, n: int, rng: Generator) -> NDArray:
    """`theta` holds one temperature, or one for each draw."""
    out = np.empty(n)
    with rng.bit_generator.lock:
        if theta.size == 1 and n >= _DRAWS_THAT_REPAY_STRIPS:
            _draw_from_strips(theta.item(), rng, out)
        else:
            _draw_canfield(theta.ravel(), rng, out)
    return out


@njit(cache=True, nogil=True, error_model="numpy")
def _draw_canfield(thetas: NDArray, rng: Generator, out: NDArray) -> None:
    """The modified Canfield method (Zenitani and Nakano 2022), which needs no set-up.

    The hat is a mixture of Gamma laws of shape 3/2, 2, 5/2 and 3. Over 95% of draws are kept.
    """
    for i in range(len(out)):
        theta = thetas[i if len(thetas) > 1 else 0]
        root = math.sqrt(2 * theta)
        first = _ROOT_PI
        second = first + _A * root
        third = second + 1.5 * _B * _ROOT_PI * theta
        while True:
            pick = rng.random() * (third + root**3)
            halves = 3 + (pick > first) + (pick > second) + (pick > third)  # twice the shape
            y = rng.standard_exponential()
            if halves > 4:
                y += rng.standard_exponential()
            y += rng.standard_normal() ** 2 / 2 if halves % 2 else rng.standard_exponential()
            x = theta * y
            hat = _ROOT_2 + math.sqrt(x) * (_A + x) + _B * _ROOT_2 * x
            if rng.random() * hat < (1 + x) * math.sqrt(x + 2):
                out[i] = x
                break


@njit(cache=True, error_model="numpy")
def _height(y: float, theta: float) -> float:
    """The density of y, unnormalised. Its logarithm is concave."""
    return (1 + theta * y) * math.sqrt(y * (2 + theta * y)) * math.exp(-y) if y > 0 else 0.0


@njit(cache=True, error_model="numpy")
def _decay(y: float, theta: float) -> float:
    """Minus the slope of log `_height`."""
    return 1 - theta / (1 + theta * y) - 0.5 / y - 0.5 * theta / (2 + theta * y)


@njit(cache=True, error_model="numpy")
def _build_strips(theta: float) -> tuple[NDArray, float, float]:
    """Cover the density with rectangles of equal area, outward from its mode.

    A row is a strip's inner edge, its signed width, its height, and the share of that height
    that lies wholly under the density. Also returns the area, and where the tail begins.
    """
    low, high = 0.4, 2.1
    for _ in range(55):
        mode = (low + high) / 2
        low, high = (mode, high) if _decay(mode, theta) < 0 else (low, mode)
    area = 3 * _height(mode, theta) / _STRIPS
    strips, count = np.empty((2 * _STRIPS, 4)), 0
    for direction in (-1, 1):
        edge, height = mode, _height(mode, theta)
        while edge > 0 if direction < 0 else height > area * _decay(edge, theta):
            width = direction * area / height
            lower = _height(edge + width, theta)
            strips[count] = edge, width, height, lower / height
            edge, height, count = edge + width, lower, count + 1
    return strips[:count], area, edge


@njit(cache=True, nogil=True, error_model="numpy")
def _draw_from_strips(theta: float, rng: Generator, out: NDArray) -> None:
    """Ahrens's strip method: 99% of draws cost one random number and one multiplication.

    The table is only a hat for rejection, so the draws are exact. One more strip stands for the
    whole tail, under an exponential hat.
    """
    strips, area, tail = _build_strips(theta)
    count, rate = len(strips), _decay(tail, theta)
    stretch = strips[:, 1] / strips[:, 3]
    for i in range(len(out)):
        while True:
            u = rng.random() * (count + 1)
            k = int(u)
            u -= k
            if k == count:
                beyond = rng.standard_exponential()
                y = tail + beyond / rate
                if u * area * rate * math.exp(-beyond) < _height(y, theta):
                    break
            elif u < strips[k, 3]:
                y = strips[k, 0] + u * stretch[k]
                break
            else:
                y = strips[k, 0] + rng.random() * strips[k, 1]
                if u * strips[k, 2] < _height(y, theta):
                    break
        out[i] = theta * y
