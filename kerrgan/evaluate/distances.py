"""Distances between two sets of (frames, features), from any extractor."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist


def frechet_distance(real: NDArray, made: NDArray) -> float:
    """FID. It is biased upward on small samples, so compare it only at equal sizes."""
    a, b = ((x - x.mean(axis=0, dtype=float)) / np.sqrt(len(x) - 1) for x in (real, made))
    # The trace of the root of the covariances' product, without forming either covariance.
    shared = np.linalg.norm(a @ b.T, "nuc")
    shift = real.mean(axis=0, dtype=float) - made.mean(axis=0, dtype=float)
    return float(shift @ shift + (a**2).sum() + (b**2).sum() - 2 * shared)


def kernel_distance(real: NDArray, made: NDArray) -> float:
    """KID, with the cubic kernel. It is unbiased for independent frames, so may be negative."""

    def kernel(a: NDArray, b: NDArray) -> NDArray:
        return (a.astype(float) @ b.T / a.shape[1] + 1) ** 3

    def within(x: NDArray) -> float:
        return float(kernel(x, x)[~np.eye(len(x), dtype=bool)].mean())

    return within(real) + within(made) - 2 * float(kernel(real, made).mean())


def precision_and_recall(real: NDArray, made: NDArray, neighbours: int = 3) -> tuple[float, float]:
    """The share of each set that lies among the other (Kynkäänniemi et al. 2019)."""

    def covered(points: NDArray, by: NDArray) -> float:
        reach = np.sort(cdist(by, by))[:, min(neighbours, len(by) - 1)]
        return float((cdist(points, by) <= reach).any(axis=1).mean())

    return covered(made, real), covered(real, made)


def all_distances(real: NDArray, made: NDArray) -> dict[str, float]:
    precision, recall = precision_and_recall(real, made)
    fid, kid = frechet_distance(real, made), kernel_distance(real, made)
    return {"fid": fid, "kid": kid, "precision": precision, "recall": recall}
