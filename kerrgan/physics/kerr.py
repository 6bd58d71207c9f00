"""The Kerr metric, and the outline of the shadow that it casts."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


def horizon_radius(spin: float) -> float:
    return 1 + math.sqrt(1 - spin**2)


def isco_radius(spin: float) -> float:
    """The innermost stable circular orbit (Bardeen, Press and Teukolsky 1972)."""
    z1 = 1 + math.cbrt(1 - spin**2) * (math.cbrt(1 + spin) + math.cbrt(1 - spin))
    z2 = math.sqrt(3 * spin**2 + z1**2)
    return 3 + z2 - math.copysign(math.sqrt(max(3 - z1, 0) * (3 + z1 + 2 * z2)), spin)


class Metric(NamedTuple):
    """ds² = -lapse² dt² + circle² (dφ - drag dt)² + sigma (dr²/delta + dθ²)."""

    sigma: NDArray
    delta: NDArray
    lapse: NDArray
    drag: NDArray
    circle: NDArray

    @classmethod
    def at(cls, spin: float, r: NDArray, mu: NDArray) -> Metric:
        sin2 = np.maximum(1 - mu**2, 1e-16)
        sigma = r**2 + (spin * mu) ** 2
        delta = r**2 - 2 * r + spin**2
        big_a = (r**2 + spin**2) ** 2 - spin**2 * delta * sin2
        return cls(
            sigma=sigma,
            delta=delta,
            lapse=np.sqrt(sigma * delta / big_a),
            drag=2 * spin * r / big_a,
            circle=np.sqrt(big_a * sin2 / sigma),
        )


def critical_curve(spin: float, inclination_deg: float, points: int = 720) -> NDArray:
    """The shadow's outline on the camera, as (points, 2) values of (x, y) in M.

    The usual parametric form divides by the spin and by sin(i). Solving for the radius
    of the photon orbit along each direction on the camera needs neither limit.
    """
    angle = np.linspace(0, 2 * np.pi, points, endpoint=False)
    direction = np.stack([np.cos(angle), np.sin(angle)], axis=-1)
    inner, outer = np.full(points, 1.0), np.full(points, 8.0)
    for _ in range(30):
        middle = (inner + outer) / 2
        x, y = (middle[:, None] * direction).T
        captured = _is_captured(spin, *constants_of_motion(spin, inclination_deg, x, y))
        inner, outer = np.where(captured, middle, inner), np.where(captured, outer, middle)
    return inner[:, None] * direction


def ring_circle(spin: float, inclination_deg: float) -> tuple[float, float, float]:
    """The circle (x, y, radius), in M, that best follows the critical curve."""
    curve = critical_curve(spin, inclination_deg, points=180)
    design = np.column_stack([2 * curve[:, 0], np.ones(len(curve))])
    (x, offset), *_ = np.linalg.lstsq(design, (curve**2).sum(axis=1))
    return float(x), 0.0, math.sqrt(offset + x**2)


def constants_of_motion(
    spin: float, inclination_deg: float, x: NDArray, y: NDArray
) -> tuple[NDArray, NDArray]:
    """Angular momentum and Carter constant of the unit-energy photon seen at (x, y)."""
    inclination = math.radians(inclination_deg)
    return -x * math.sin(inclination), y**2 + (x**2 - spin**2) * math.cos(inclination) ** 2


def _is_captured(spin: float, momentum: NDArray, carter: NDArray) -> NDArray:
    """Whether the radial potential r⁴ + p r² + q r + s stays positive outside the horizon."""
    p = spin**2 - momentum**2 - carter
    q = 2 * (carter + (momentum - spin) ** 2)
    s = -(spin**2) * carter
    # Its outermost minimum is the largest root of the cubic 4 r³ + 2 p r + q.
    scale = np.sqrt(np.maximum(-p / 6, 1e-12))
    cosine = -q / (8 * scale**3)
    r = 2 * scale * np.cos(np.arccos(np.clip(cosine, -1, 1)) / 3)
    return (cosine < -1) | (r < horizon_radius(spin)) | (r**4 + p * r**2 + q * r + s > 0)
