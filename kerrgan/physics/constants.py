"""Physical constants in cgs units, and the black hole that the library shows."""

import math
from dataclasses import dataclass

LIGHT_SPEED = 2.99792458e10
ELECTRON_CHARGE = 4.80320471e-10
ELECTRON_MASS = 9.1093837e-28
PROTON_MASS = 1.67262192e-24
SOLAR_RADIUS_OF_GRAVITY = 1.47662504e5  # GM/c^2 of the Sun
PARSEC = 3.08567758e18
JANSKY = 1e-23
UAS_PER_RADIAN = 180 / math.pi * 3600e6
M87_RA_DEC_DEG = 187.7059307575226, 12.39112323919932


@dataclass(frozen=True)
class Source:
    """A black hole's size, GM/c^2, and its distance."""

    radius_cm: float
    distance_cm: float

    @property
    def uas_per_m(self) -> float:
        return self.radius_cm / self.distance_cm * UAS_PER_RADIAN


M87 = Source(radius_cm=6.2e9 * SOLAR_RADIUS_OF_GRAVITY, distance_cm=16.9e6 * PARSEC)
