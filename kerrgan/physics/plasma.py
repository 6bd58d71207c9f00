"""The turbulent flow as a radiating medium."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kerrgan.physics import turbulence
from kerrgan.physics.constants import LIGHT_SPEED, M87, PROTON_MASS
from kerrgan.physics.flow import MeanFlow
from kerrgan.physics.rays import Rays
from kerrgan.physics.simd import exp, f32, kernel
from kerrgan.physics.synchrotron import electron_temperature, emissivity, harmonic_root, planck
from kerrgan.physics.transfer import render

# B² = 8π p / β, with p = u / 3 and u = energy × n m_p c².
_FIELD_SQUARED = 8 * math.pi / 3 * PROTON_MASS * LIGHT_SPEED**2
_RADIUS_CM = M87.radius_cm


class Plasma:
    """The mean flow along some rays, ready to be stirred and imaged."""

    def __init__(self, rays: Rays) -> None:
        flow = MeanFlow.along(rays)
        shining = (flow.density > 2e-4) & (flow.redshift < 30)
        self._rays = rays.where(shining)
        self._redshift = flow.redshift[shining]
        state = [flow.density, flow.energy, flow.beta, flow.redshift, flow.sin_pitch]
        self._state = np.stack(state, axis=1)[shining].astype(np.float32)
        self._cells = turbulence.grid_coordinates(self._rays.r, self._rays.mu, self._rays.phi)

    def images(
        self,
        fields: NDArray,
        rhighs: Sequence[float],
        densities_cm3: NDArray,
        frequencies_ghz: Sequence[float],
    ) -> NDArray:
        """Jy/pixel as (rhighs, frequencies, frames, rows, columns).

        `fields` holds frames of turbulence along its last axis. Each R_high has its own unit
        of density.
        """
        models = np.stack([rhighs, densities_cm3], axis=1).astype(np.float32)
        frequencies_hz = np.array(frequencies_ghz, np.float32) * np.float32(1e9)

        def medium(run: slice) -> tuple[NDArray, NDArray]:
            return _coefficients(self._state[run], self._cells[run], fields, models, frequencies_hz)

        images = render(self._rays, self._redshift, medium, M87)
        return images.reshape(len(rhighs), len(frequencies_ghz), -1, *images.shape[1:])


@kernel
def _interpolate(fields: NDArray, cell: NDArray, out: NDArray) -> None:
    layer, radius, angle = int(cell[0]), int(cell[1]), int(cell[2])
    up, outward, ahead = cell[0] - f32(layer), cell[1] - f32(radius), cell[2] - f32(angle)
    out[:] = 0
    for i in range(2):
        for j in range(2):
            for k in range(2):
                weight = (up if i else f32(1) - up) * (outward if j else f32(1) - outward)
                weight *= ahead if k else f32(1) - ahead
                corner = fields[layer + i, radius + j, (angle + k) % fields.shape[2]]
                for n in range(len(out)):
                    out[n] += weight * corner[n]


@kernel
def _coefficients(
    state: NDArray, cells: NDArray, fields: NDArray, models: NDArray, frequencies_hz: NDArray
) -> tuple[NDArray, NDArray]:
    """Every innermost loop runs over frames, so that it is vectorised."""
    frames = fields.shape[-1]
    channels = len(models) * len(frequencies_hz) * frames
    emission = np.empty((len(state), channels), np.float32)
    absorption = np.empty((len(state), channels), np.float32)
    flat_fields = fields.reshape(*fields.shape[:3], 2 * frames)
    stirring = np.empty(2 * frames, np.float32)
    compression, heating = stirring[:frames], stirring[frames:]
    density, energy, beta, field, temperature, root = [
        np.empty(frames, np.float32) for _ in range(6)
    ]
    ratios = np.cbrt(frequencies_hz / frequencies_hz[0])

    for i in range(len(state)):
        mean_density, mean_energy, mean_beta, redshift, sin_pitch = state[i]
        _interpolate(flat_fields, cells[i], stirring)
        for t in range(frames):
            density[t] = mean_density * exp(compression[t])
            energy[t] = mean_energy * exp(heating[t])
            beta[t] = mean_beta * exp(f32(0.5) * compression[t])
        for t in range(frames):
            field[t] = sin_pitch * np.sqrt(f32(_FIELD_SQUARED) * density[t] * energy[t] / beta[t])
        start = 0
        for model in range(len(models)):
            rhigh, unit = models[model, 0], models[model, 1]
            field_unit, first_hz = np.sqrt(unit), frequencies_hz[0] * redshift
            for t in range(frames):
                temperature[t] = electron_temperature(energy[t], beta[t], rhigh)
                root[t] = harmonic_root(first_hz, field_unit * field[t], temperature[t])
            for f in range(len(frequencies_hz)):
                hz, ratio = frequencies_hz[f] * redshift, ratios[f]
                j, alpha = emission[i, start:], absorption[i, start:]
                for t in range(frames):
                    n, b = unit * density[t], field_unit * field[t]
                    j[t] = emissivity(n, b, ratio * root[t], f32(_RADIUS_CM))
                    alpha[t] = j[t] / planck(hz, temperature[t])
                start += frames
    return emission, absorption
