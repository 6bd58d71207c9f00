"""Random numbers as a pure function of integer keys.

A row depends on its keys alone: not on the backend, the batch that it is in, or any state that
a checkpoint would have to carry. So a resumed run is exact, and a seed names the same image in
Python and in a SavedModel.
"""

import math

import numpy as np
from keras import ops

from kerrgan.models.backend import Tensor


def uniform(keys: list[Tensor], width: int) -> Tensor:
    """(rows, width) values in (0, 1). Each key is an integer, or one integer a row."""
    first, second = _word(0x243F6A88), _word(0x85A308D3)
    for key in keys:
        word = ops.reshape(ops.cast(key, "uint32"), (-1, 1))
        first = _mix(ops.bitwise_xor(first, word))
        second = _mix(second + first + word)
    columns = ops.convert_to_tensor(np.arange(width, dtype=np.uint32) * np.uint32(0x9E3779B9))
    # Two mixes with `second` between them. Folding twice undoes itself, so both folds are left out.
    bits = _fold(_churn(ops.bitwise_xor(_churn(_fold(first + columns)), _fold(second))))
    return (ops.cast(ops.right_shift(bits, _word(9)), "float32") + 0.5) / 2**23


def normal(keys: list[Tensor], width: int) -> Tensor:
    """(rows, width) standard normal values, by the Box-Muller transform."""
    half = (width + 1) // 2
    draws = uniform(keys, 2 * half)
    radius, angle = ops.sqrt(-2 * ops.log(draws[:, :half])), 2 * math.pi * draws[:, half:]
    return ops.concatenate([radius * ops.cos(angle), radius * ops.sin(angle)], axis=1)[:, :width]


def _word(value: int) -> Tensor:
    return ops.convert_to_tensor(np.uint32(value))


def _mix(x: Tensor) -> Tensor:
    """MurmurHash3's finaliser: a bijection in which every bit in affects every bit out."""
    return _fold(_churn(_fold(x)))


def _fold(x: Tensor, shift: int = 16) -> Tensor:
    return ops.bitwise_xor(x, ops.right_shift(x, _word(shift)))


def _churn(x: Tensor) -> Tensor:
    return _fold(x * _word(0x85EBCA6B), 13) * _word(0xC2B2AE35)
