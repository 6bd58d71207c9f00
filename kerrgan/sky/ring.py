"""Finding the thin photon ring in a time-averaged image. Lengths are in pixels from the centre."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage, optimize

_ANGLES = np.linspace(0, 2 * np.pi, 96, endpoint=False)
_LEAST_RADIUS = 4


class Circle(NamedTuple):
    x: float
    y: float
    radius: float


def sample_polar(image: NDArray, x: float, y: float, radii: NDArray, angles: NDArray) -> NDArray:
    """Bilinear samples about (x, y), as (radii, angles). Angles run from +x towards +y."""
    middle = (len(image) - 1) / 2
    rows = middle + y + np.outer(radii, np.sin(angles))
    columns = middle + x + np.outer(radii, np.cos(angles))
    return ndimage.map_coordinates(image, [rows, columns], order=1)


def find_ring(image: NDArray, near: NDArray | None = None) -> Circle | None:
    """The circle along which the image is most ridged, or None where no circle stands out.

    Given a guess (x, y, radius) to be `near`, it climbs from there and searches no further.
    """
    compressed = np.sqrt(np.maximum(image / image.max(), 0), dtype=float)
    # The square root prefers a ridge that goes all the way round to a bright arc.
    ridge = np.sqrt(np.maximum(-ndimage.gaussian_laplace(compressed, 0.8), 0))

    def along(x: float, y: float, radius: float) -> NDArray:
        return sample_polar(ridge, x, y, np.array([radius]), _ANGLES)

    start = np.array(_hough(ridge) if near is None else near)
    simplex = start + np.vstack([np.zeros(3), 0.5 * np.eye(3)])
    best = optimize.minimize(
        lambda circle: -along(*circle).mean(),
        start,
        method="Nelder-Mead",
        options={"initial_simplex": simplex, "xatol": 0.01},
    )
    x, y, radius = map(float, best.x)
    beside = (along(x, y, radius - 2.5) + along(x, y, radius + 2.5)) / 2
    stands_out = along(x, y, radius) > 1.5 * beside + 0.02
    ring = Circle(x, y, radius)
    return ring if stands_out.mean() > 0.6 and _is_hoop(ring, image, compressed) else None


def _is_hoop(ring: Circle, image: NDArray, compressed: NDArray) -> bool:
    """Whether it goes round the light and is hollow. Streaks and spots are ridged too."""
    light = half_light_circle(image)
    least = max(np.hypot(ring.x - light.x, ring.y - light.y), light.radius / 4, _LEAST_RADIUS)
    on, inside = sample_polar(compressed, ring.x, ring.y, ring.radius - np.array([0, 2.5]), _ANGLES)
    return bool(ring.radius > least and on.mean() > inside.mean())


def half_light_circle(image: NDArray) -> Circle:
    """The circle about the centroid that holds half the flux."""
    light = np.maximum(image, 0).ravel()
    y, x = (np.indices(image.shape) - (len(image) - 1) / 2).reshape(2, -1)
    x0, y0 = np.average(x, weights=light), np.average(y, weights=light)
    radius = np.quantile(np.hypot(x - x0, y - y0), 0.5, weights=light, method="inverted_cdf")
    return Circle(float(x0), float(y0), max(float(radius), 2.0))


def _hough(ridge: NDArray) -> Circle:
    size = len(ridge)
    offset = fft.fftfreq(2 * size, 1 / (2 * size))
    distance = np.hypot(offset[:, None], offset)
    spectrum = fft.rfft2(ridge, distance.shape)
    best, circle = -np.inf, Circle(0, 0, 0)
    for radius in np.arange(_LEAST_RADIUS, 0.45 * size):
        hoop = np.maximum(1 - abs(distance - radius), 0)
        votes = fft.irfft2(spectrum * fft.rfft2(hoop / hoop.sum()))[:size, :size]
        if votes.max() > best:
            row, column = np.array(divmod(votes.argmax(), size)) - (size - 1) / 2
            best, circle = votes.max(), Circle(column, row, radius)
    return circle
