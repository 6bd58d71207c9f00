"""Physical statistics of single (rows, columns, frequencies) frames."""

import numpy as np
from numpy.typing import NDArray

from kerrgan.evaluate import interferometry, texture
from kerrgan.evaluate.ring import ring_statistics
from kerrgan.evaluate.table import Table
from kerrgan.library.library import Provenance
from kerrgan.sky.resample import blur

BEAM_UAS = 20.0
type Columns = dict[str, NDArray]


def image_statistics(images: NDArray, mean_image: NDArray, data: Provenance) -> Table:
    """Shape and texture, for frames of one spin and that spin's mean image."""
    planes = _by_frequency(images)
    return Table.of(_shapes(planes, data) | _textures(planes, _by_frequency(mean_image), data))


def all_statistics(images: NDArray, mean_image: NDArray, data: Provenance) -> Table:
    """Those of `image_statistics`, and what the EHT would make of the same frames."""
    sharp, planes = image_statistics(images, mean_image, data), _by_frequency(images)
    columns = dict(zip(sharp.names, sharp.values.T, strict=True))
    for ghz, frames in zip(data.frequencies_ghz, planes, strict=True):
        blurred = ring_statistics(blur(frames, BEAM_UAS / data.pixel_uas), data.pixel_uas)
        columns |= _at(ghz, {f"blurred_{name}": values for name, values in blurred.items()})
        columns |= _at(ghz, interferometry.statistics(frames, data.pixel_uas, ghz))
    return Table.of(columns)


def moments(planes: NDArray, pixel_uas: float) -> Columns:
    """Flux, and the root-mean-square distance of the light from its centroid."""
    axis = np.arange(planes.shape[-1]) * pixel_uas
    flux, variance = planes.sum(axis=(1, 2), dtype=float), 0.0
    for profile in planes.sum(axis=1, dtype=float), planes.sum(axis=2, dtype=float):
        weights = profile / np.maximum(flux, 1e-30)[:, None]
        variance += weights @ axis**2 - (weights @ axis) ** 2
    return {"flux_jy": flux, "size_uas": np.sqrt(np.maximum(variance, 0))}


def _shapes(planes: NDArray, data: Provenance) -> Columns:
    columns: Columns = {}
    fluxes = []
    for ghz, frames in zip(data.frequencies_ghz, planes, strict=True):
        measured = moments(frames, data.pixel_uas) | ring_statistics(frames, data.pixel_uas)
        fluxes.append(np.maximum(measured["flux_jy"], 1e-30))
        if len(fluxes) > 1:
            span = np.log(ghz / data.frequencies_ghz[0])
            measured["spectral_index"] = np.log(fluxes[-1] / fluxes[0]) / span
        columns |= _at(ghz, measured)
    return columns


def _textures(planes: NDArray, means: NDArray, data: Provenance) -> Columns:
    columns: Columns = {}
    for ghz, frames, mean in zip(data.frequencies_ghz, planes, means, strict=True):
        residual = texture.residuals(frames, mean)
        powers = np.log10(texture.octave_powers(texture.power_spectra(residual)) + 1e-12)
        measured = {f"log_power_{2**octave}": power for octave, power in enumerate(powers.T)}
        measured["spiral_pitch_deg"] = texture.spiral_pitch_deg(residual, mean)
        measured["intermittency"] = texture.intermittency(residual)
        columns |= _at(ghz, measured)
    return columns


def _at(ghz: float, columns: Columns) -> Columns:
    return {f"{name}@{ghz:g}": values for name, values in columns.items()}


def _by_frequency(images: NDArray) -> NDArray:
    return np.ascontiguousarray(np.moveaxis(images, -1, 0))
