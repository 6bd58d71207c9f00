"""Weights that carry maps from a few spins, the knots, to any spin."""

from typing import Any

import keras
import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from kerrgan.library.library import even_places
from kerrgan.models.backend import Tensor, unrounded_matmul

MAX_KNOTS = 9
_STEPS = 16  # of a spline's table, from one knot to the next
_MOST_BEND = 2.5  # the sum of the changes that a spline may make to the linear weights


def spin_knots(spins: NDArray) -> NDArray:
    """The spins at which maps are kept: all of them, unless there are many."""
    distinct = np.unique(spins)
    return distinct[even_places(len(distinct), MAX_KNOTS)]


def blend(spin: Tensor, knots: Tensor) -> Tensor:
    """(n, knots) weights that interpolate linearly, and hold still beyond the ends."""
    edges = ops.concatenate([knots[:1] - 3, knots, knots[-1:] + 3])
    held = ops.clip(spin, knots[0], knots[-1])[:, None]
    ramps = ops.clip((held - edges[:-1]) / (edges[1:] - edges[:-1]), 0, 1)
    return ramps[:, :-1] - ramps[:, 1:]


def looked_up(spin: Tensor, knots: Tensor, table: Tensor) -> Tensor:
    """The (knots, width) `table` at each spin. A GPU's rounding here would move the ring."""
    return unrounded_matmul(blend(spin, knots), table)


class Spline(keras.Layer):
    """Maps spins to (n, knots) weights, which also hold still beyond the ends."""

    def __init__(self, count: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.knots = self.add_weight((count,), "zeros", trainable=False)
        self.table = self.add_weight((_STEPS * (count - 1) + 1, count), "zeros", trainable=False)

    def fit(self, knots: NDArray) -> None:
        self.knots.assign(knots)
        self.table.assign(_spline_table(knots))

    def call(self, spin: Tensor) -> Tensor:
        rows, knots = (ops.arange(count, dtype="float32") for count in self.table.shape)
        place = looked_up(spin, self.knots.value, knots[:, None])[:, 0]
        return looked_up(_STEPS * place, rows, self.table)


def _spline_table(knots: NDArray) -> NDArray:
    """A cubic spline's weights, in `_STEPS` rows from each knot to the next.

    Two knots close together would have their noise taken for a steep slope, so a spline that
    strays far from the straight lines is drawn back towards them.
    """
    if len(knots) == 1:
        return np.ones((1, 1))
    places = np.arange(_STEPS * (len(knots) - 1) + 1) / _STEPS
    straight = np.maximum(1 - abs(places[:, None] - np.arange(len(knots))), 0)
    bend = CubicSpline(knots, np.eye(len(knots)))(straight @ knots) - straight
    return straight + bend / max(1, (abs(bend).sum(axis=1).max() / _MOST_BEND) ** 2)
