"""The polar grid that draws a frame best.

Reading a frame at the grid's points blurs whatever is thinner than a pixel, as the photon ring
is. Least squares does not: each row is met by many pixels, each at a slightly different radius.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse

_ITERATIONS = 2  # more would fit the pixel grid itself, which means nothing once a frame is rolled


def doubling(angles: int) -> NDArray:
    """The (2 × angles, angles) matrix that interpolates round a circle without blurring."""
    modes = fft.rfft(np.eye(angles, dtype=np.float32), axis=0)
    modes[-1] /= 2  # on the finer grid, the highest mode has a mirror image to share with
    return 2 * fft.irfft(modes, 2 * angles, axis=0)


def best_grids(images: NDArray, rows: NDArray, turns: NDArray, guess: NDArray) -> NDArray:
    """Improve a `guess` at (n, radii, angles, channels) grids, by conjugate gradients.

    A grid draws an image by `doubling`, and then linearly at each pixel's row and angle in turns.
    """
    count, radii, angles, channels = guess.shape
    double, read = doubling(angles), _reading(rows.ravel(), turns.ravel(), radii, 2 * angles)

    def draw(grids: NDArray) -> NDArray:
        return read @ (double @ grids).reshape(radii * 2 * angles, -1)

    def spread(pixels: NDArray) -> NDArray:
        return double.T @ (read.T @ pixels).reshape(radii, 2 * angles, -1)

    def dot(a: NDArray, b: NDArray) -> NDArray:
        return np.einsum("ijk,ijk->k", a, b) + np.float32(1e-20)

    grids = np.moveaxis(guess, 0, -1).reshape(radii, angles, -1).copy()
    scale = 1 / (1 + abs(spread(np.ones((rows.size, 1), np.float32))))
    slope = spread(np.moveaxis(images, 0, -1).reshape(rows.size, -1) - draw(grids))
    direction, size = scale * slope, dot(slope, scale * slope)
    for _ in range(_ITERATIONS):
        change = spread(draw(direction))
        step = size / dot(direction, change)
        grids += step * direction
        slope -= step * change
        size, last = dot(slope, scale * slope), size
        direction = scale * slope + size / last * direction
    return np.moveaxis(grids.reshape(radii, angles, channels, count), -1, 0)


def _reading(rows: NDArray, turns: NDArray, radii: int, angles: int) -> sparse.csr_array:
    """Bilinear interpolation, as a (pixels, radii × angles) matrix."""
    top, down = np.divmod(rows.clip(0, radii - 1.001), 1)
    left, right = np.divmod(turns * angles, 1)
    points = [(top + i) * angles + (left + j) % angles for i, j in np.ndindex(2, 2)]
    weights = [a * b for a in (1 - down, down) for b in (1 - right, right)]
    starts = np.arange(0, 4 * len(rows) + 1, 4)
    entries = np.ravel(weights, "F"), np.ravel(points, "F").astype(int), starts
    return sparse.csr_array(entries, (len(rows), radii * angles))
