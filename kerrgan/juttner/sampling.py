"""The samplers' public face."""

import numbers
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kerrgan.errors import KerrganError
from kerrgan.juttner import exact, learned
from kerrgan.juttner.temperature import check_theta

type Seed = int | np.random.Generator | None


def sample(
    theta: ArrayLike,
    n: int | None = None,
    seed: Seed = None,
    method: str = "exact",
    model: str | Path | None = None,
) -> NDArray:
    """Draw kinetic energies γ − 1, as float64.

    `theta` is one temperature, or an array with one for each draw, whose shape the result takes.
    `method="gan"` uses a trained generator: the shipped one, or the run folder `model`.
    """
    thetas = check_theta(theta)
    if n is None:
        n = thetas.size
    elif not isinstance(n, numbers.Integral) or n < 0:
        raise KerrganError(f"n must be a whole number from 0, not {n!r}")
    elif thetas.ndim and thetas.size != n:
        raise KerrganError(f"theta must be one number or {n} of them, not of shape {thetas.shape}")
    rng = np.random.default_rng(seed)
    if method == "exact" and model is None:
        energies = exact.draw(thetas, n, rng)
    elif method == "gan":
        energies = learned.draw(thetas, n, rng, model)
    else:
        raise KerrganError(f"the method is 'gan', or 'exact' with no model; not {method!r}")
    return energies.reshape(thetas.shape) if thetas.ndim > 1 else energies


def sample_momenta(
    theta: ArrayLike,
    n: int | None = None,
    seed: Seed = None,
    drift: ArrayLike = (0.0, 0.0, 0.0),
    method: str = "exact",
    model: str | Path | None = None,
) -> NDArray:
    """Draw momenta u = γv/c, with a last axis of three, in a gas that moves at `drift` = v/c.

    `theta` is the temperature in the gas's own frame. `drift` is one vector, or one a draw.
    """
    velocity = np.asarray(drift, float)
    if velocity.shape[-1:] != (3,):
        raise KerrganError(f"the drift must have three components, not the shape {velocity.shape}")
    speed = np.linalg.norm(velocity, axis=-1)
    if not (speed < 1).all():
        raise KerrganError(f"the drift must be slower than light, not {speed.max():g} c")
    if n is None and np.ndim(theta) == 0 and speed.ndim:
        theta = np.broadcast_to(theta, speed.shape)

    rng = np.random.default_rng(seed)
    x = sample(theta, n, rng, method, model)
    if speed.shape not in ((), x.shape):
        raise KerrganError(f"the drift must be (3,) or {(*x.shape, 3)}, not {velocity.shape}")
    u = rng.standard_normal((*x.shape, 3))
    u *= np.sqrt(x * (x + 2) / _dot(u, u))[..., None]
    if not speed.any():
        return u

    # A moving observer meets more of the particles that go the gas's way. Flipping this share of
    # the others (Zenitani 2015) makes the boost exact without any rejection.
    axis = velocity / np.where(speed > 0, speed, 1)[..., None]
    along, gamma = _dot(u, axis), 1 + x
    flipped = np.where(rng.random(x.shape) * gamma < -speed * along, -along, along)
    boosted = (flipped + speed * gamma) / np.sqrt((1 - speed) * (1 + speed))
    return u + (boosted - along)[..., None] * axis


def _dot(a: NDArray, b: NDArray) -> NDArray:
    return np.einsum("...i,...i", a, b)
