import os

import numpy as np
import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

import kerrgan
from kerrgan.models.calibration import Correlator
from kerrgan.models.spin_weights import Spline

SHAPE = 4, 8, 2
ON_JAX = """
import sys
sys.modules["tensorflow"] = None
import numpy as np, kerrgan
from kerrgan import cli
assert cli.run(sys.argv[2:]) == 0
np.save(sys.argv[1], kerrgan.load(sys.argv[-1]).generate([-0.3, 0.7], seed=0, stirred=True))
"""


def weights(knots, spins):
    spline = Spline(len(knots))
    spline.fit(np.float32(knots))
    return np.array(spline(np.float32(spins)))


def covariance(x, lag):
    """Between each row and channel, and each one `lag` columns on."""
    return np.einsum("nrac,nsad->rcsd", x, np.roll(x, -lag, 2)) / (len(x) * x.shape[2])


def test_the_correlator_gives_white_noise_a_spiral_s_correlations():
    made, noise = np.random.default_rng(0).standard_normal((2, 4000, *SHAPE), np.float32)
    real = noise + 0.8 * np.roll(noise, (1, 1), (1, 2))
    real[..., 1] += real[..., 0]
    correlator = Correlator(SHAPE)
    correlator.fit(np.split(made, 4), [real])
    mixed = np.array(correlator(made))
    for lag in range(8):
        wanted = 0.9 * covariance(real, lag) + 0.1 * covariance(made, lag)
        np.testing.assert_allclose(covariance(mixed, lag), wanted, atol=0.01)


def test_the_correlator_leaves_frames_that_are_already_right():
    frames = np.random.default_rng(0).standard_normal((100, *SHAPE), np.float32).cumsum(axis=1)
    correlator = Correlator(SHAPE)
    correlator.fit([frames], [frames])
    np.testing.assert_allclose(correlator(frames), frames, atol=0.01)


def test_the_spline_follows_a_cubic_and_holds_still_beyond_the_knots():
    knots, spins = np.array([-0.94, -0.5, 0, 0.5, 0.94]), np.linspace(-1, 1, 41)
    drawn = weights(knots, spins) @ knots**3
    np.testing.assert_allclose(drawn, spins.clip(-0.94, 0.94) ** 3, atol=1e-3)


@given(st.sets(st.integers(-99, 99), min_size=1, max_size=9))
def test_the_spline_meets_its_knots_and_never_magnifies_their_noise_much(hundredths):
    knots = np.array(sorted(hundredths)) / 100
    np.testing.assert_allclose(weights(knots, knots), np.eye(len(knots)), atol=1e-4)
    between = weights(knots, np.linspace(-1, 1, 201))
    np.testing.assert_allclose(between.sum(axis=1), 1, atol=1e-4)
    assert abs(between).sum(axis=1).max() < 3.51


def test_calibration_ties_the_frequencies_together_as_the_library_does(model, snapshot):
    def scatter(images):
        """Of the second frequency about the power of the first that the toy has."""
        bright = images.mean(axis=0)[..., 0] > 0.2 * images.mean(axis=0).max()
        low, high = np.log(images[:, bright] + 1e-6).T
        return (high - 1.2 * low).std(axis=1).mean()

    before, after = (each.generate(0, 100, 0) for each in (snapshot, model))
    assert scatter(after) < 0.6 * scatter(before)


def test_calibrated_turbulence_has_no_mean(model):
    z = np.random.default_rng(0).standard_normal((400, model.latent_size), np.float32)
    x = np.array(model.network(z, np.float32([0.9])))
    assert x.mean(axis=0).std() < 0.12 * x.std()


def test_stirred_frames_take_their_turbulence_from_every_spin(model, monkeypatch):
    asked, network = [], model.network.call
    monkeypatch.setattr(
        model.network, "call", lambda z, spin, **_: asked.append(spin) or network(z, spin)
    )
    z = np.random.default_rng(0).standard_normal((300, model.latent_size), np.float32)
    model([z, np.float32([0.9])], stirred=True)
    assert np.quantile(asked[0], [0, 0.25, 0.5, 0.75, 1]) == pytest.approx(
        np.linspace(-0.9, 0.9, 5), abs=0.12
    )


def test_jax_calibrates_a_model_that_draws_the_same_on_tensorflow(training, tmp_path):
    pytest.importorskip("jax")
    arguments = *training, "--kimg", 0.01, "--out", tmp_path / "run"
    toys.python(ON_JAX, tmp_path / "x.npy", *arguments, env=os.environ | {"KERAS_BACKEND": "jax"})
    here = kerrgan.load(tmp_path / "run").generate([-0.3, 0.7], seed=0, stirred=True)
    np.testing.assert_allclose(np.load(tmp_path / "x.npy"), here, atol=1e-3 * here.max())
