"""How far a learned sampler is from the truth."""

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from kerrgan.juttner import transport
from kerrgan.juttner.law import distribution

_Z = np.linspace(-7, 7, 1401)
_TAIL_PROBABILITY = 1e-4


def transport_errors(weights: transport.Weights, thetas: NDArray) -> dict[str, NDArray]:
    """Each temperature's errors, found without sampling.

    The map is monotonic, so the share of draws below its value at z is the normal law's below z.
    """

    def energies(z: NDArray) -> NDArray:
        logs = [transport.log_scaled_energy(weights, z, theta[None]) for theta in thetas]
        return thetas[:, None] * np.exp(logs)

    x = energies(_Z)
    mean = np.trapezoid(x * stats.norm.pdf(_Z), _Z)
    tail = energies(stats.norm.isf([_TAIL_PROBABILITY]))[:, 0]
    return {
        "cdf": abs(distribution.cdf(x, thetas[:, None]) - special.ndtr(_Z)).max(axis=1),
        "mean": abs(mean / distribution.mean(thetas) - 1),
        "tail_quantile": abs(tail / distribution.isf(_TAIL_PROBABILITY, thetas) - 1),
    }


def block_tests(blocks: NDArray, theta: float) -> dict[str, float]:
    """Tests of (blocks, draws) energies: the paper's on each block, and the same on all pooled."""
    shares = distribution.cdf(blocks, theta)
    pooled = stats.kstest(shares.ravel(), "uniform")
    with np.errstate(invalid="ignore"):  # an output that never varies correlates with nothing
        correlations = np.corrcoef(shares.T)[np.triu_indices(blocks.shape[1], 1)]
    return {
        "mean_block_p": float(stats.kstest(shares, "uniform", axis=1).pvalue.mean()),
        "pooled_distance": float(pooled.statistic),
        "pooled_p": float(pooled.pvalue),
        "rms_correlation": float(np.sqrt(np.nanmean(correlations**2))),
        "output_spread": float(shares.std(axis=0).mean() * np.sqrt(12)),  # 1 if truly random
    }
