"""Null geodesics, traced backwards from the camera."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kerrgan.physics.camera import Camera
from kerrgan.physics.kerr import Metric, constants_of_motion, horizon_radius

_MAX_STEPS = 4000


@dataclass(frozen=True)
class Rays:
    """Samples along every ray, camera first. They serve every frame, R_high and frequency."""

    spin: float
    camera: Camera
    pixel: NDArray  # (rays,) flat index of the pixel that each ray lights
    share: NDArray  # (rays,) its weight in that pixel
    first: NDArray  # (rays + 1,) where each ray's samples begin
    r: NDArray  # (samples,)
    mu: NDArray
    phi: NDArray
    length: NDArray  # the affine length that a sample stands for, in M
    momentum: NDArray  # (3, samples) along (r, θ, φ) for the zero-angular-momentum observer

    def redshift(self, velocity: NDArray) -> NDArray:
        """Emitted over observed frequency, for a fluid with spatial four-velocity `velocity`.

        Velocities are measured in the same frame as `momentum`, where any value is timelike.
        """
        energy = np.linalg.norm(self.momentum, axis=0)
        return lorentz_factor(velocity) * energy - (velocity * self.momentum).sum(axis=0)

    def where(self, keep: NDArray) -> Rays:
        """The same rays, with only the samples that `keep` marks."""
        return replace(
            self,
            first=np.concatenate([[0], np.cumsum(keep)])[self.first],
            r=self.r[keep],
            mu=self.mu[keep],
            phi=self.phi[keep],
            length=self.length[keep],
            momentum=self.momentum[:, keep],
        )


def lorentz_factor(velocity: NDArray) -> NDArray:
    return np.sqrt(1 + (velocity**2).sum(axis=0))


def trace(spin: float, camera: Camera, outer_radius: float, step: float = 0.05) -> Rays:
    """Sample each ray inside `outer_radius`, about every `step` in angle and in log r."""
    position, pixel, share = camera.aim(spin)
    x, y = np.ascontiguousarray(position.T)
    momentum, carter = constants_of_motion(spin, camera.inclination_deg, x, y)
    first, samples = _trace_all(
        float(spin),
        math.radians(camera.inclination_deg),
        np.stack([x, y, momentum, carter], axis=1),
        (1 / outer_radius, 1 / (horizon_radius(spin) + 1e-3)),
        step,
    )
    r, mu, phi, mino_time, p_r, p_theta, p_phi = samples.T
    mu = np.clip(mu, -1, 1)
    metric = Metric.at(spin, r, mu)
    local = np.stack(
        [
            p_r / np.sqrt(metric.sigma * metric.delta),
            p_theta / np.sqrt(metric.sigma),
            p_phi / metric.circle,
        ]
    )
    return Rays(spin, camera, pixel, share, first, r, mu, phi, mino_time * metric.sigma, local)


# In Mino time the radial and angular motions separate. The state is u = 1/r and its rate; a
# unit vector n and its rate, moving on a sphere; and the extra azimuth due to frame dragging.
# Nothing in it is singular at turning points, on the axis or at infinity.
_U, _DU, _NX, _NY, _NZ, _DNX, _DNY, _DNZ, _DRAG = range(9)


@njit(cache=True, inline="always")
def _rates(s: NDArray, a: float, momentum: float, carter: float, out: NDArray) -> None:
    u = s[_U]
    out[_U] = s[_DU]
    out[_DU] = (
        (a * a - momentum**2 - carter) * u
        + 3 * (carter + (momentum - a) ** 2) * u**2
        - 2 * a * a * carter * u**3
    )
    tension = s[_DNX] ** 2 + s[_DNY] ** 2 + s[_DNZ] ** 2 + (a * s[_NZ]) ** 2
    for axis in range(3):
        out[_NX + axis] = s[_DNX + axis]
        out[_DNX + axis] = -tension * s[_NX + axis]
    out[_DNZ] += a * a * s[_NZ]
    out[_DRAG] = -a * u * (2 - a * momentum * u) / (1 - 2 * u + (a * u) ** 2)


@njit(cache=True)
def _trace_one(
    a: float, tilt: float, ray: NDArray, u_range: tuple[float, float], step: float, out: NDArray
) -> int:
    """Fill `out` with one ray's samples by fourth-order Runge-Kutta, and return their count."""
    x, y, momentum, carter = ray
    u_outer, u_horizon = u_range
    sin, cos = math.sin(tilt), math.cos(tilt)
    s = np.array([0.0, 1.0, sin, 0.0, cos, -y * cos, x, y * sin, 0.0])
    k, trial = np.empty((4, 9)), np.empty(9)
    count, last_h = 0, 0.0
    for _ in range(_MAX_STEPS):
        u, du = s[_U], s[_DU]
        if u > u_horizon or (u < u_outer and du < 0):
            break
        _rates(s, a, momentum, carter, k[0])
        speed2 = (du / max(u, u_outer)) ** 2 + s[_DNX] ** 2 + s[_DNY] ** 2 + s[_DNZ] ** 2
        h = step / math.sqrt(speed2 + 0.1 * k[0, _DRAG] ** 2)
        if du > 0:  # close on the horizon geometrically, for the redshift diverges there
            h = min(h, 0.35 * (1.0005 * u_horizon - u) / du)
        if u >= u_outer:
            sin_theta = max(math.hypot(s[_NX], s[_NY]), 1e-8)
            phi = math.atan2(s[_NY], s[_NX]) + s[_DRAG]
            p_r, p_theta = du / u**2, s[_DNZ] / sin_theta
            out[count] = (1 / u, s[_NZ], phi, (last_h + h) / 2, p_r, p_theta, momentum)
            count += 1
        for stage in range(1, 4):
            for i in range(9):
                trial[i] = s[i] + (h if stage == 3 else h / 2) * k[stage - 1, i]
            _rates(trial, a, momentum, carter, k[stage])
        for i in range(9):
            s[i] += h / 6 * (k[0, i] + 2 * k[1, i] + 2 * k[2, i] + k[3, i])
        last_h = h
    return count


@njit(cache=True, nogil=True)
def _trace_all(
    a: float, tilt: float, rays: NDArray, u_range: tuple[float, float], step: float
) -> tuple[NDArray, NDArray]:
    first = np.zeros(len(rays) + 1, np.int64)
    samples = np.empty((100 * len(rays) + _MAX_STEPS, 7))
    for i in range(len(rays)):
        if first[i] + _MAX_STEPS > len(samples):
            samples = np.concatenate((samples, np.empty((len(samples) // 2 + _MAX_STEPS, 7))))
        first[i + 1] = first[i] + _trace_one(a, tilt, rays[i], u_range, step, samples[first[i] :])
    return first, samples[: first[-1]]
