"""Maxwell-Jüttner samplers side by side on one core: juttner.py [RUN OF THE PAPER'S GAN...]."""

import os
import sys

os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"))
os.environ.update(dict.fromkeys(["TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"], "1"))

from types import SimpleNamespace

import numpy as np
from scipy.stats.sampling import NumericalInversePolynomial
from timing import heading, row, seconds

import kerrgan
from kerrgan import juttner
from kerrgan.juttner import accuracy, learned

N, THETA = 2_000_000, 0.4
RNG = np.random.default_rng(0)


def canfield(theta: np.ndarray) -> np.ndarray:
    """The modified Canfield method (Zenitani and Nakano 2022), vectorised in NumPy."""
    out, left = np.empty(len(theta)), np.arange(len(theta))
    while len(left):
        t = theta[left]
        root = np.sqrt(2 * t)
        second = np.sqrt(np.pi) + 0.56 * root
        third = second + 1.5 * 0.35 * np.sqrt(np.pi) * t
        pick = RNG.random(len(t)) * (third + root * root * root)
        shape = 1.5 + 0.5 * (pick > np.sqrt(np.pi)) + 0.5 * (pick > second) + 0.5 * (pick > third)
        out[left] = x = t * RNG.standard_gamma(shape)
        hat = np.sqrt(2) + np.sqrt(x) * (0.56 + x) + 0.35 * np.sqrt(2) * x
        left = left[RNG.random(len(t)) * hat >= (1 + x) * np.sqrt(x + 2)]
    return out


def main(runs: list[str]) -> None:
    density = SimpleNamespace(pdf=lambda x: (1 + x) * np.sqrt(x * (x + 2)) * np.exp(-x / THETA))
    table = NumericalInversePolynomial(
        density, center=THETA, domain=(0, 100 * THETA), random_state=RNG
    )
    errors = accuracy.transport_errors(
        learned.load_weights("juttner"), np.geomspace(1.1e-3, 900, 20)
    )
    thetas = 10 ** RNG.uniform(-3, 3, N)

    def line(name: str, error: str, at_one, at_each=None) -> None:
        each = f"{N / seconds(lambda: at_each(thetas)) / 1e6:.0f}" if at_each else "no"
        rate, small = N / seconds(lambda: at_one(N)) / 1e6, 1e6 * seconds(lambda: at_one(100), 0.2)
        row(name, error, f"{rate:.0f}", each, f"{small:.1f}")

    heading("sampler", "CDF error", "million/s, one Θ", "million/s, a Θ each", "µs for 100")
    for name, method, error in [
        ("exact", "exact", "none"),
        ("conditional generator", "gan", f"{errors['cdf'].max():.1e}"),
    ]:

        def draw(theta, n=None, method=method):
            return juttner.sample(theta, n, RNG, method)

        line(name, error, lambda n, draw=draw: draw(THETA, n), draw)
    line("SciPy `NumericalInversePolynomial`, set-up aside", "1e-10", table.rvs)
    line("modified Canfield in NumPy", "none", lambda n: canfield(np.full(n, THETA)), canfield)

    gans = [kerrgan.load(run) for run in runs]
    tests = [
        accuracy.block_tests(gan.sample(gan.theta, 10**6, RNG).reshape(-1, 100), gan.theta)
        for gan in gans
    ]
    for gan, result in zip(gans, tests, strict=True):
        if gan.theta == THETA:
            line(
                "the paper's GAN",
                f"{result['pooled_distance']:.1e}",
                lambda n, gan=gan: gan.sample(THETA, n, RNG),
            )
    print(
        "\nThe conditional generator's worst errors:",
        {k: f"{v.max():.1e}" for k, v in errors.items()},
    )
    if gans:
        heading("Θ", *tests[0])
        for gan, result in zip(gans, tests, strict=True):
            row(gan.theta, *(f"{value:.2g}" for value in result.values()))
        true = accuracy.block_tests(juttner.sample(THETA, 10**6, RNG).reshape(-1, 100), THETA)
        row("exact draws", *(f"{value:.2g}" for value in true.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
