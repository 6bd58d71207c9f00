"""Physical statistics of single frames."""

import numpy as np
from numpy.typing import NDArray

from kerrgan.evaluate import texture
from kerrgan.evaluate.ring import ring_statistics
from kerrgan.library.library import Provenance

Statistics = dict[str, NDArray]
"""One value a frame for each statistic. Names end in the frequency, as in `flux_jy@230`."""


def frame_statistics(images: NDArray, mean_image: NDArray, provenance: Provenance) -> Statistics:
    """Shape and texture of (n, rows, columns, frequencies) frames of one spin."""
    return shape_statistics(images, provenance) | texture_statistics(images, mean_image, provenance)


def shape_statistics(images: NDArray, provenance: Provenance) -> Statistics:
    statistics, fluxes = {}, []
    for ghz, planes in zip(provenance.frequencies_ghz, _planes(images), strict=True):
        measured = moments(planes, provenance.pixel_uas)
        measured |= ring_statistics(planes, provenance.pixel_uas)
        fluxes.append(np.maximum(measured["flux_jy"], 1e-30))
        if len(fluxes) > 1:
            span = np.log(ghz / provenance.frequencies_ghz[0])
            measured["spectral_index"] = np.log(fluxes[-1] / fluxes[0]) / span
        statistics |= {f"{name}@{ghz:g}": values for name, values in measured.items()}
    return statistics


def texture_statistics(images: NDArray, mean_image: NDArray, provenance: Provenance) -> Statistics:
    statistics = {}
    channels = zip(provenance.frequencies_ghz, _planes(images), _planes(mean_image), strict=True)
    for ghz, planes, mean in channels:
        residual = texture.residuals(planes, mean)
        powers = np.log10(texture.octave_powers(texture.power_spectra(residual)) + 1e-12)
        measured = {f"log_power_{2**octave}": power for octave, power in enumerate(powers.T)}
        measured["spiral_pitch_deg"] = texture.spiral_pitch_deg(residual, mean)
        measured["intermittency"] = texture.intermittency(residual)
        statistics |= {f"{name}@{ghz:g}": values for name, values in measured.items()}
    return statistics


def moments(planes: NDArray, pixel_uas: float) -> Statistics:
    """Flux, and the root-mean-square distance of the light from its centroid."""
    axis = np.arange(planes.shape[-1]) * pixel_uas
    flux, variance = planes.sum(axis=(1, 2), dtype=float), 0.0
    for profile in planes.sum(axis=1, dtype=float), planes.sum(axis=2, dtype=float):
        weights = profile / np.maximum(flux, 1e-30)[:, None]
        variance += weights @ axis**2 - (weights @ axis) ** 2
    return {"flux_jy": flux, "size_uas": np.sqrt(np.maximum(variance, 0))}


def as_matrix(statistics: Statistics, reference: Statistics) -> NDArray:
    """(frames, statistics), with position angles unwrapped about those of `reference`."""
    columns = []
    for name, values in statistics.items():
        if name.startswith("position_angle"):
            middle = np.angle(np.exp(1j * np.radians(reference[name])).mean(), deg=True)
            values = middle + (values - middle + 180) % 360 - 180
        columns.append(values)
    return np.stack(columns, axis=1)


def _planes(images: NDArray) -> NDArray:
    return np.ascontiguousarray(np.moveaxis(images, -1, 0))
