"""The order in which frames are shown."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray


def batch_rows(step: int, size: int, count: int, seed: int) -> NDArray:
    """The rows of a step's batch. Each pass shows all `count` frames, in a new order."""
    passes, places = np.divmod(np.arange(step * size, (step + 1) * size), count)
    return np.array([_order(seed, p, count)[i] for p, i in zip(passes, places, strict=True)])


@lru_cache(maxsize=4)
def _order(seed: int, number: int, count: int) -> NDArray:
    return np.random.default_rng([seed, number]).permutation(count)
