"""Electron temperature and thermal synchrotron radiation, in cgs units and single precision."""

import math

from kerrgan.physics.constants import ELECTRON_CHARGE, ELECTRON_MASS, LIGHT_SPEED, PROTON_MASS
from kerrgan.physics.simd import exp, f32, formula, log

_CYCLOTRON_HZ_PER_GAUSS = ELECTRON_CHARGE / (2 * math.pi * ELECTRON_MASS * LIGHT_SPEED)
_EMISSIVITY = math.sqrt(2) * math.pi / 27 * ELECTRON_CHARGE**2 / LIGHT_SPEED
_COLDEST = 60.0  # X^(1/3) beyond which nothing is emitted in single precision


@formula
def electron_temperature(energy: float, beta: float, rhigh: float) -> float:
    """Θ = kT/(m_e c²), from internal energy over rest mass: equations 1 and 2 of the paper."""
    ratio = (f32(1) + rhigh * beta * beta) / (f32(1) + beta * beta)
    return f32(2 / 3 * PROTON_MASS / ELECTRON_MASS) * energy / (f32(2) + ratio)


@formula
def harmonic_root(frequency_hz: float, field: float, temperature: float) -> float:
    """X^(1/3), where X = ν/ν_s and `field` is B sin(angle to the ray), in gauss."""
    critical_hz = f32(2 / 9 * _CYCLOTRON_HZ_PER_GAUSS) * field * temperature * temperature
    return exp(log(frequency_hz / critical_hz) * f32(1 / 3))


@formula
def emissivity(density: float, field: float, root: float, unit: float) -> float:
    """j_ν times `unit`, which keeps it within range. `root` is X^(1/3).

    This is the fit of Leung, Gammie and Noble 2011, with
    (X^(1/2) + 2^(11/12) X^(1/6))² written as root (root + 2^(11/12))².
    """
    root = min(root, f32(_COLDEST))
    shape = root * (root + f32(2 ** (11 / 12))) ** 2 * exp(-root)
    return f32(_EMISSIVITY * _CYCLOTRON_HZ_PER_GAUSS) * unit * density * field * shape


@formula
def planck(frequency_hz: float, temperature: float) -> float:
    """B_ν for hν ≪ kT, which holds by a factor of a million. Absorption is j_ν / B_ν."""
    return f32(2 * ELECTRON_MASS) * frequency_hz * frequency_hz * temperature
