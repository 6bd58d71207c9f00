"""The stand-in flow's mean state: a thick disc inside a magnetised funnel wall.

These profiles solve no equations of motion. They are shaped so that the images follow the
trends of SANE simulations with spin and R_high.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from kerrgan.physics.kerr import Metric, horizon_radius, isco_radius
from kerrgan.physics.rays import Rays, lorentz_factor


@dataclass(frozen=True)
class MeanFlow:
    """The flow at each sample of some rays."""

    density: NDArray  # in a unit that is fitted to the wanted flux
    energy: NDArray  # internal energy over rest mass
    beta: NDArray  # gas over magnetic pressure
    redshift: NDArray
    sin_pitch: NDArray  # of the angle between the ray and the magnetic field

    @classmethod
    def along(cls, rays: Rays) -> MeanFlow:
        spin, r, height = rays.spin, rays.r, abs(rays.mu)
        isco = isco_radius(spin)
        disc = _hollow(r, 0.72 * isco + 1.1, 3) * r**-0.85 * np.exp(-((height / 0.12) ** 2) / 2)
        foot = 0.55 * isco + 1.05
        wall_height = 1 - 0.52 * (1 + (r / foot) ** 2) ** -0.25
        across = (height - wall_height) / 0.075
        wall = 0.028 * foot**-0.85 * _hollow(r, foot, 7) * (r / foot) ** -1.5
        wall *= np.exp(-(across**2) / 2)
        # The funnel is too magnetised to shine, so nothing is seen where φ is undefined.
        outside_funnel = expit(4 * (1.5 - across)) * (1 - height**8)
        in_wall = expit(2.5 * (across + 2.5))

        velocity = _velocity(rays, in_wall)
        redshift = rays.redshift(velocity)
        return cls(
            density=(disc + wall) * outside_funnel,
            energy=0.3 / (r + 4.0),
            beta=1.3 * 0.07**in_wall,
            redshift=redshift,
            sin_pitch=_sin_pitch(rays, velocity, redshift),
        )


def _hollow(r: NDArray, edge: float, steepness: float) -> NDArray:
    return 1 / (1 + (edge / r) ** steepness)


def _velocity(rays: Rays, in_wall: NDArray) -> NDArray:
    """The disc orbits and then plunges. The wall turns with the hole, whichever way that is."""
    spin, r = rays.spin, rays.r
    metric = Metric.at(spin, r, rays.mu)
    isco = isco_radius(spin)
    orbit = np.maximum(r, isco)
    keplerian = (orbit**2 - 2 * spin * orbit**0.5 + spin**2) / (
        orbit**0.75 * np.sqrt(np.maximum(orbit**1.5 - 3 * orbit**0.5 + 2 * spin, 1e-6))
    )
    disc = keplerian * (1 - rays.mu**2) / metric.circle
    wall = 0.7 * np.tanh(0.9 * spin + 0.5 * spin**3 + 0.22) * np.sqrt(1 - rays.mu**2)
    free_fall = np.sqrt(1 / metric.lapse**2 - 1)
    plunging = 1 - _hollow(r, (isco + horizon_radius(spin)) / 2, 3)
    inward = free_fall * (0.02 + 0.6 * plunging)
    return np.stack([-inward, np.zeros_like(r), disc + (wall - disc) * in_wall])


def _sin_pitch(rays: Rays, velocity: NDArray, redshift: NDArray) -> NDArray:
    """For a wound-up field, half of whose energy is tangled."""
    field = np.array([-0.45, 0.0, 0.89])[:, None]
    gamma, along = lorentz_factor(velocity), (velocity * field).sum(axis=0)
    comoving = (field + along * velocity) / gamma
    energy = np.linalg.norm(rays.momentum, axis=0)
    projection = (comoving * rays.momentum).sum(axis=0) - along * energy
    cos2 = (projection * gamma / redshift) ** 2 / (1 + along**2)
    return np.sqrt(1 - (cos2 + 1 / 3) / 2)
