"""Drawing from a trained generator. The conditional one runs in NumPy alone."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import kerrgan
from kerrgan.juttner import transport
from kerrgan.juttner.temperature import check_theta
from kerrgan.models import store
from kerrgan.models.weights import load_arrays

SHIPPED = store.ZOO / "juttner"
PAPER_KIND = "Maxwell-Jüttner GAN"
_CHUNK = 16384  # draws at a time, so that the work stays in the processor's cache


def draw(theta: NDArray, n: int, rng: np.random.Generator, model: str | Path | None) -> NDArray:
    if model is None:
        return draw_transported(_shipped(), theta, n, rng)
    if store.describe(model)["kind"] == PAPER_KIND:
        return np.asarray(kerrgan.load(model).sample(theta, n, rng))
    return draw_transported(load_weights(model), theta, n, rng)


def load_weights(model: str | Path) -> transport.Weights:
    store.describe(model, transport.KIND)
    return transport.Weights(*load_arrays(store.locate(model) / "weights.npz")["weights"])


@cache
def _shipped() -> transport.Weights:
    return load_weights(SHIPPED)


def draw_transported(
    weights: transport.Weights, theta: NDArray, n: int, rng: np.random.Generator
) -> NDArray:
    thetas = check_theta(theta, *transport.THETA_RANGE).ravel().astype(np.float32)
    out = np.empty(n)
    for start in range(0, n, _CHUNK):
        z = rng.standard_normal(min(_CHUNK, n - start), np.float32)
        part = thetas[start : start + _CHUNK] if len(thetas) > 1 else thetas
        out[start : start + _CHUNK] = part * np.exp(transport.log_scaled_energy(weights, z, part))
    return out
