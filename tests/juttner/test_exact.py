import numpy as np
import pytest
import toys
from scipy import integrate, special, stats

from kerrgan import KerrganError, juttner

THETAS = np.geomspace(1e-6, 1e6, 13)
# Each sampling test below runs about forty times, so that all of them pass 999 times in 1,000.
CHANCE = 0.001 / 200


def density(y, theta):
    """Equation 1 of the paper, in y = (γ − 1)/Θ."""
    x = theta * y
    return (1 + x) * np.sqrt(x * (x + 2)) * np.exp(-y) / special.kve(2, 1 / theta)


@pytest.mark.parametrize("theta", THETAS)
def test_the_law_matches_quadrature(theta):
    for y in 1e-4, 0.5, 3.99, 4.01, 30:
        below, above = (
            integrate.quad(density, *ends, (theta,), epsabs=0, epsrel=1e-12)[0]
            for ends in [(0, y), (y, y + 80)]
        )
        assert juttner.pdf(theta * y, theta) * theta == pytest.approx(density(y, theta), rel=1e-10)
        assert juttner.cdf(theta * y, theta) == pytest.approx(below, rel=1e-10)
        assert juttner.sf(theta * y, theta) == pytest.approx(above, rel=1e-10)
    shares = np.array([1e-100, 1e-9, 0.3, 0.5])
    np.testing.assert_allclose(juttner.cdf(juttner.ppf(shares, theta), theta), shares, rtol=1e-9)
    np.testing.assert_allclose(juttner.sf(juttner.isf(shares, theta), theta), shares, rtol=1e-9)


def test_moments_match_the_bessel_formulae():
    assert 1 + juttner.mean([0.2, 1]) == pytest.approx([1.36185, 3.37044], abs=1e-5)
    theta = THETAS[3:]
    ratio = special.kve(1, 1 / theta) / special.kve(2, 1 / theta)
    np.testing.assert_allclose(juttner.mean(theta), ratio + 3 * theta - 1, rtol=1e-9)
    second = 1 + 3 * theta * (ratio + 4 * theta)
    np.testing.assert_allclose(juttner.var(theta), second - (ratio + 3 * theta) ** 2, rtol=1e-7)
    assert juttner.mean(1e-12) == pytest.approx(1.5e-12, rel=1e-9)


@pytest.mark.parametrize("theta", THETAS)
@pytest.mark.parametrize("one_each", [False, True])
def test_draws_follow_the_law_into_both_tails(theta, one_each):
    n = 2_000_000
    draws = juttner.sample(
        np.full(n, theta) if one_each else theta, n, seed=int(np.log10(theta)) + 9
    )
    tail = np.geomspace(1e-5, 0.003, 6)
    shares = np.concatenate([tail, np.linspace(0.01, 0.99, 99), 1 - tail[::-1]])
    counts = np.diff(
        np.searchsorted(np.sort(draws), juttner.ppf(shares, theta)), prepend=0, append=n
    )
    assert stats.chisquare(counts, n * np.diff(shares, prepend=0, append=1)).pvalue > CHANCE
    assert (
        abs(draws.mean() - juttner.mean(theta))
        < stats.norm.isf(CHANCE / 2) * juttner.std(theta) / n**0.5
    )
    assert abs(np.corrcoef(draws[1:], draws[:-1])[0, 1]) < stats.norm.isf(CHANCE / 2) / n**0.5


def test_each_draw_has_its_own_temperature():
    thetas = 10 ** np.random.default_rng(0).uniform(-6, 6, (200, 100))
    draws = juttner.sample(thetas, seed=1)
    assert draws.shape == thetas.shape
    assert stats.kstest(juttner.cdf(draws, thetas).ravel(), "uniform").pvalue > CHANCE


def test_a_seed_repeats_and_a_generator_moves_on():
    rng = np.random.default_rng(4)
    first, second = juttner.sample(0.4, 5, rng), juttner.sample(0.4, 5, rng)
    assert np.array_equal(first, juttner.sample(0.4, 5, seed=4))
    assert not np.intersect1d(first, second).size


@pytest.mark.parametrize("theta", [0.01, 1, 10])
@pytest.mark.parametrize("drift", [(0, 0, 0), (0.3, -0.4, 0.75)])
def test_a_drifting_gas_has_the_right_velocity_and_momentum(theta, drift):
    u = juttner.sample_momenta(theta, 400_000, 0, drift)
    gamma, boost = (
        np.sqrt(1 + (u**2).sum(axis=1, keepdims=True)),
        1 / np.sqrt(1 - np.dot(drift, drift)),
    )
    enthalpy = special.kve(3, 1 / theta) / special.kve(2, 1 / theta)
    for values, expected in [
        (u / gamma, drift),
        (u, boost * enthalpy * np.array(drift)),
        (gamma, boost * enthalpy - theta / boost),
    ]:
        assert (abs(values.mean(axis=0) - expected) < 4.5 * stats.sem(values)).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: juttner.sample(0, 3), "must be positive"),
        (lambda: juttner.sample([1, -1]), "must be positive"),
        (lambda: juttner.sample([1, np.nan]), "not nan"),
        (lambda: juttner.cdf(1, -1), "must be positive"),
        (lambda: juttner.sample([1, 2], 3), "one number or 3"),
        (lambda: juttner.sample(1, 2.5), "whole number"),
        (lambda: juttner.sample(1, 3, method="sobol"), "sobol"),
        (lambda: juttner.sample_momenta(1, 3, drift=(0.6, 0.8, 0)), "slower than light"),
        (lambda: juttner.sample_momenta(1, 3, drift=np.zeros((2, 3))), "drift must be"),
    ],
)
def test_bad_input_gets_a_clear_error(call, cause):
    with pytest.raises(KerrganError, match=cause):
        call()


def test_sampling_imports_no_neural_network_library():
    code = """import sys, kerrgan
for method in "exact", "gan":
    kerrgan.juttner.sample(0.4, 10, method=method)
print(sorted({"tensorflow", "keras", "jax"} & sys.modules.keys()))"""
    assert toys.python(code).strip() == "[]"


def test_the_command_writes_what_python_draws(command, tmp_path):
    command("juttner", "--theta", 0.4, "-n", 5000, "--seed", 1, "--out", "x.npy")
    assert np.array_equal(np.load(tmp_path / "x.npy"), juttner.sample(0.4, 5000, 1))
    assert "--overwrite" in command("juttner", "--theta", 0.4, "--out", "x.npy", status=1).err
    assert np.loadtxt(
        command("juttner", "--theta", 1, "--drift", 0, 0, 0.5).out.splitlines()
    ).shape == (10, 3)
