"""What the EHT's 2017 array measures of an image of M87*, without noise."""

from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kerrgan.physics.constants import LIGHT_SPEED, M87_RA_DEC_DEG, UAS_PER_RADIAN

STATIONS_M = {  # geocentric positions; the South Pole cannot see M87*
    "AA": (2225061.164, -5440057.370, -2481681.150),
    "AP": (2225039.530, -5441197.630, -2479303.360),
    "AZ": (-1828796.200, -5054406.800, 3427865.200),
    "JC": (-5464584.680, -2493001.170, 2150653.980),
    "LM": (-768713.964, -5988541.798, 2063275.947),
    "PV": (5088967.900, -301681.600, 3825015.800),
    "SM": (-5464523.400, -2493147.080, 2150611.750),
}
SITES = "AA", "AZ", "LM", "PV", "SM"  # APEX stands beside ALMA, and JCMT beside the SMA
# Each at an hour (UTC) when all three of its stations saw the source.
TRIANGLES = {("AA", "LM", "AZ"): 4.0, ("AA", "PV", "LM"): 2.5, ("AA", "SM", "LM"): 6.0}
_BANDS_KM = 0, 2500, 4500, 6000, 8000, 12800  # of projected baseline
_LOWEST_DEG = 10
_DAYS_FROM_J2000 = 6309.5  # to the start of 11 April 2017


def baseline_m(first: str, second: str, hours: ArrayLike) -> NDArray:
    """The (..., 2) east and north projection of a baseline, at hours UTC of 11 April 2017."""
    return (_sky_axes(hours) @ np.subtract(STATIONS_M[first], STATIONS_M[second]))[..., :2]


@cache
def night_m() -> NDArray:
    """Every baseline between sites, each hour that both see the source, shortest first."""
    hours = np.arange(0.5, 9)
    toward = _sky_axes(hours)[:, 2]
    sees = {
        site: toward @ STATIONS_M[site]
        > np.linalg.norm(STATIONS_M[site]) * np.sin(np.radians(_LOWEST_DEG))
        for site in SITES
    }
    points = np.concatenate(
        [baseline_m(a, b, hours[sees[a] & sees[b]]) for a, b in combinations(SITES, 2)]
    )
    return points[np.argsort(np.hypot(*points.T))]


def wavelengths(metres: NDArray, frequency_ghz: float) -> NDArray:
    return metres * (frequency_ghz * 1e9 / (LIGHT_SPEED / 100))


def visibilities(images: NDArray, pixel_uas: float, uv: NDArray) -> NDArray:
    """(n, points) in Jy, for (n, rows, columns) images. The kernel is exp(+2πi(ux + vy))."""
    size = images.shape[-1]
    offsets = (np.arange(size) - (size - 1) / 2) * (pixel_uas / UAS_PER_RADIAN)
    along_x, along_y = (
        np.exp(2j * np.pi * np.outer(direction * offsets, frequencies)).astype(np.complex64)
        for direction, frequencies in zip((-1, 1), uv.T, strict=True)
    )
    rows = images.reshape(-1, size).astype(np.float32) @ along_x.view(np.float32)
    return (rows.view(np.complex64).reshape(len(images), size, -1) * along_y).sum(axis=1)


def amplitudes(images: NDArray, pixel_uas: float, frequency_ghz: float) -> NDArray:
    """At each point of `night_m`."""
    return abs(visibilities(images, pixel_uas, wavelengths(night_m(), frequency_ghz)))


def closure_phase_deg(
    images: NDArray, pixel_uas: float, frequency_ghz: float, triangle: tuple[str, ...], hour: float
) -> NDArray:
    sides = [baseline_m(a, b, hour) for a, b in zip(triangle, np.roll(triangle, -1), strict=True)]
    uv = wavelengths(np.array(sides), frequency_ghz)
    return np.angle(visibilities(images, pixel_uas, uv).prod(axis=1, dtype=complex), deg=True)


def statistics(images: NDArray, pixel_uas: float, frequency_ghz: float) -> dict[str, NDArray]:
    """The mean amplitude in each band of baseline length, and each triangle's closure phase."""
    band = np.digitize(np.hypot(*night_m().T) / 1000, _BANDS_KM)
    measured = amplitudes(images, pixel_uas, frequency_ghz)
    columns = {
        f"amplitude_jy_to_{_BANDS_KM[i]}km": measured[:, band == i].mean(axis=1)
        for i in np.unique(band)
    }
    for triangle, hour in TRIANGLES.items():
        phases = closure_phase_deg(images, pixel_uas, frequency_ghz, triangle, hour)
        columns[f"closure_phase_deg_{'-'.join(triangle)}"] = phases
    return columns


def _sky_axes(hours: ArrayLike) -> NDArray:
    """(..., 3, 3) geocentric unit vectors: east and north on the sky, and toward the source."""
    sidereal_deg = 280.46061837 + 360.98564736629 * (_DAYS_FROM_J2000 + np.divide(hours, 24))
    longitude, latitude = (
        np.radians(M87_RA_DEC_DEG[0] - sidereal_deg),
        np.radians(M87_RA_DEC_DEG[1]),
    )
    cos, sin, one = np.cos(longitude), np.sin(longitude), np.ones_like(longitude)
    east = np.stack([-sin, cos, 0 * one], axis=-1)
    toward = np.stack([cos, sin, np.tan(latitude) * one], axis=-1) * np.cos(latitude)
    return np.stack([east, np.cross(toward, east), toward], axis=-2)
