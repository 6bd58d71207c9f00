"""Weights that carry maps from a few spins, the knots, to any spin."""

import numpy as np
from keras import ops
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from kerrgan.library.library import even_places
from kerrgan.models.backend import Tensor

MAX_KNOTS = 9
STEPS = 16  # of a spline's table, from one knot to the next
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


def spline_table(knots: NDArray) -> NDArray:
    """A cubic spline's weights, in `STEPS` rows from each knot to the next.

    Two knots close together would have their noise taken for a steep slope, so a spline that
    strays far from the straight lines is drawn back towards them.
    """
    if len(knots) == 1:
        return np.ones((1, 1))
    places = np.arange(STEPS * (len(knots) - 1) + 1) / STEPS
    straight = np.maximum(1 - abs(places[:, None] - np.arange(len(knots))), 0)
    bend = CubicSpline(knots, np.eye(len(knots)))(straight @ knots) - straight
    return straight + bend / max(1, (abs(bend).sum(axis=1).max() / _MOST_BEND) ** 2)


def curve(spin: Tensor, knots: Tensor, table: Tensor) -> Tensor:
    """(n, knots) weights from a `spline_table`. They too hold still beyond the ends."""
    place = ops.sum(blend(spin, knots) * ops.arange(knots.shape[0], dtype="float32"), axis=1)
    return ops.matmul(blend(STEPS * place, ops.arange(table.shape[0], dtype="float32")), table)
