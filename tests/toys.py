"""A cheap analytic library whose truth is known at any spin, and small helpers."""

import subprocess
import sys

import numpy as np
from scipy import ndimage

from kerrgan.library.library import LABELS, Library, Provenance

SPINS = -0.9, 0.0, 0.9
FOV_UAS = 160.0


def crescent(size=128, radius=20.0, width=3.0, contrast=0.0, angle_deg=0.0, east=0.0, north=0.0):
    """A Gaussian ring times 1 + contrast cos(φ − angle), of 1 Jy. Lengths are in µas."""
    axis = (np.arange(size) - (size - 1) / 2) * FOV_UAS / size
    place = (axis[:, None] - north) + 1j * (-axis - east)  # its angle runs east of north
    image = np.exp(-0.5 * ((abs(place) - radius) / width) ** 2)
    image *= 1 + contrast * np.cos(np.angle(place) - np.radians(angle_deg))
    return (image / image.sum()).astype(np.float32)


def frames(spin, n, seed, size=64, memory=0.0):
    """Turbulent crescents with trailing arms, as (n, size, size, 2)."""
    rng = np.random.default_rng([seed, round(1000 * (spin + 1))])
    noise = ndimage.gaussian_filter(rng.standard_normal((n, 48, 64)), (0, 0.7, 3), mode="wrap") * 5
    for i in range(1, n):
        noise[i] = memory * noise[i - 1] + np.sqrt(1 - memory**2) * noise[i]
    y, x = (np.indices((size, size)) - (size - 1) / 2) * FOV_UAS / size
    at = [
        np.hypot(x, y) / 2.5 + 4 * np.arctan2(y, x) * 12 / (2 * np.pi),
        np.arctan2(y, x) * 32 / np.pi,
    ]
    fields = np.array([ndimage.map_coordinates(f, at, order=1, mode="grid-wrap") for f in noise])
    mean = crescent(size, 30 - 6 * spin, 8, 0.5 + 0.3 * spin, 90) + 0.5 * crescent(size, 30, 2.5)
    images = mean[..., None] * np.exp(fields[..., None] * [0.35, 0.42]) * [0.3, 0.2]
    return images.astype(np.float32)


def library(folder, size=64, count=60, spins=SPINS, memory=0.5, seed=0):
    labels = np.array([(spin, 5, i, "") for spin in spins for i in range(count)], LABELS)
    images = np.concatenate([frames(spin, count, seed, size, memory) for spin in spins])
    planes = ((row, c, images[row, ..., c]) for row in range(len(images)) for c in range(2))
    data = Provenance("toy", "toy crescents", FOV_UAS, (230.0, 345.0), size=size)
    return Library.write(folder, data, labels, planes)


def write_stacks(folder, spins=SPINS, rhighs=(5,), count=24):
    """Files such as a researcher might have: one labelled stack for each movie."""
    folder.mkdir(parents=True, exist_ok=True)
    for spin in spins:
        for rhigh in rhighs:
            labels = {"spin": spin, "rhigh": rhigh, "frequency_ghz": [230, 345], "fov_uas": FOV_UAS}
            images = frames(spin, count, rhigh, 32)
            np.savez(folder / f"a{spin:+}_Rhigh{rhigh}.npz", images=images, **labels)
    return folder


def python(code, *arguments, **options):
    """Run code in a process of its own, and give what it printed."""
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout
