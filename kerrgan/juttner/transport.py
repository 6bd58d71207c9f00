"""The conditional generator's arithmetic, written once for NumPy and for Keras.

It maps one standard normal z to one energy. log(x/Θ) is a sum of rising hinges in z with
positive weights, so the map is monotonic and its CDF is known without sampling. A small network
of log Θ sets those weights.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

THETA_RANGE = 1e-3, 1e3
ORIGIN = "the exact Maxwell-Jüttner distribution"
KIND = "Maxwell-Jüttner transport map"


class Weights(NamedTuple):
    gate_slope: Any  # (gates, 1)
    gate_offset: Any  # (gates, 1)
    mix: Any  # (hinges + 2, gates)
    mix_offset: Any  # (hinges + 2, 1)
    knee: Any  # (hinges, 1)
    softness: Any  # (hinges, 1)


class Arithmetic(NamedTuple):
    xp: Any  # `numpy` or `keras.ops`
    matmul: Callable[[Any, Any], Any]
    dot: Callable[[Any, Any], Any]  # over the first axis


NUMPY = Arithmetic(np, np.matmul, partial(np.einsum, "h...,h...->..."))


def log_scaled_energy(w: Weights, z: Any, theta: Any, arithmetic: Arithmetic = NUMPY) -> Any:
    """log(x/Θ) for (n,) `z` and (n,) or (1,) `theta`."""
    xp, matmul, dot = arithmetic
    gates = xp.tanh(w.gate_slope * (xp.log(theta) / math.log(10)) + w.gate_offset)
    terms = matmul(w.mix, gates) + w.mix_offset
    slopes, soft = xp.square(terms[1:]), xp.square(w.softness)

    def bend(at: Any) -> Any:
        roots = xp.square(at - w.knee)
        roots += soft
        return dot(slopes[1:], xp.sqrt(roots))

    # A hinge is z - √((z - knee)² + soft), less its value at z = 0. So the first term alone sets
    # the median, which trains far better.
    return terms[0] + bend(0.0) + xp.sum(slopes, axis=0) * z - bend(z)
