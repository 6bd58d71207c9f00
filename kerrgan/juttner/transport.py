"""The conditional generator's arithmetic, written once for NumPy and for Keras.

It maps one standard normal z to one energy. log(x/Θ) is a sum of rising hinges in z with
positive weights, so the map is monotonic and its CDF is known without sampling. A small network
of log Θ sets those weights.
"""

import math
from typing import Any, NamedTuple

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


def log_scaled_energy(w: Weights, z: Any, theta: Any, xp: Any) -> Any:
    """log(x/Θ) for (n,) `z` and (n,) or (1,) `theta`. `xp` is `numpy` or `keras.ops`."""
    gates = xp.tanh(w.gate_slope * (xp.log(theta) / math.log(10)) + w.gate_offset)
    terms = xp.matmul(w.mix, gates) + w.mix_offset
    from_knee, soft = z - w.knee, w.softness * w.softness
    # Each is zero at z = 0, so that the first term alone sets the median. That trains far better.
    hinges = z + xp.sqrt(w.knee * w.knee + soft) - xp.sqrt(from_knee * from_knee + soft)
    return terms[0] + xp.square(terms[1]) * z + xp.sum(xp.square(terms[2:]) * hinges, axis=0)
