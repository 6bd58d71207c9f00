from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from kerrgan import KerrganError
from kerrgan.physics import simd, synchrotron
from kerrgan.physics.constants import ELECTRON_CHARGE, ELECTRON_MASS, LIGHT_SPEED, PROTON_MASS
from kerrgan.physics.simulation import Simulation

SMALL = Simulation(0.94, (1, 160), (230.0,), frames=24, pixels=48, fov_uas=120)


def film(simulation):
    return np.array(list(simulation.movie()))[:, :, 0]


@pytest.fixture(scope="module")
def prograde():
    return film(SMALL)


def half_light_and_east(image):
    y, x = (np.indices(image.shape) - 23.5) * 2.5
    radius = np.quantile(np.hypot(x, y), 0.5, weights=image, method="inverted_cdf")
    return radius, image[x < 0].sum() / image.sum()


def test_the_flux_is_about_half_a_jansky(prograde):
    assert prograde.sum(axis=(2, 3)).mean(axis=0) == pytest.approx([0.5, 0.5], rel=0.3)


def test_images_follow_the_trends_of_sane_simulations(prograde):
    (hot, hot_east), (cool, cool_east) = map(half_light_and_east, prograde.mean(axis=0))
    retrograde = film(replace(SMALL, spin=-0.5)).mean(axis=0)
    (wide, disc_east), (_, wall_east) = map(half_light_and_east, retrograde)
    assert cool < hot < wide
    assert min(hot_east, cool_east) > 0.65
    assert wall_east < 0.5 < disc_east  # the bright side flips with R_high


def test_neighbouring_frames_are_alike_and_seeds_are_independent(prograde):
    def likeness(a, b):
        return stats.pearsonr((a - a.mean(axis=0)).ravel(), (b - b.mean(axis=0)).ravel())[0]

    assert likeness(prograde[1:, 0], prograde[:-1, 0]) > 0.3
    assert abs(likeness(prograde[:, 0], film(replace(SMALL, seed=1))[:, 0])) < 0.15


def test_a_frame_does_not_depend_on_what_else_is_asked_for(prograde):
    alone = film(replace(SMALL, rhighs=(160,), frames=2))
    np.testing.assert_allclose(alone[:, 0], prograde[:2, 1], rtol=2e-3, atol=1e-8)


@pytest.mark.parametrize(
    "change", [{"spin": 1.2}, {"rhighs": (0,)}, {"pixels": 10**5}, {"spin": np.nan}]
)
def test_impossible_settings_are_refused(change):
    with pytest.raises(KerrganError, match="must be from"):
        replace(SMALL, **change)


def test_electron_temperature_is_the_r_beta_model():
    for beta, ratio in [(0.0, 1), (1.0, 20.5), (1e4, 40)]:
        expected = PROTON_MASS / ELECTRON_MASS * 0.01 * 2 / (3 * (2 + ratio))
        assert synchrotron.electron_temperature(0.01, beta, 40.0) == pytest.approx(expected, 1e-5)


def test_emissivity_is_the_fit_of_leung_et_al():
    density, field, temperature, hz = 1e5, 10.0, 20.0, 230e9
    cyclotron = ELECTRON_CHARGE * field / (2 * np.pi * ELECTRON_MASS * LIGHT_SPEED)
    x = hz / (2 / 9 * cyclotron * temperature**2)
    shape = (x**0.5 + 2 ** (11 / 12) * x ** (1 / 6)) ** 2 * np.exp(-np.cbrt(x))
    expected = density * ELECTRON_CHARGE**2 * cyclotron / LIGHT_SPEED * 2**0.5 * np.pi / 27 * shape
    root = synchrotron.harmonic_root(hz, field, temperature)
    assert synchrotron.emissivity(density, field, root, 1e15) == pytest.approx(
        1e15 * expected, 1e-4
    )


def test_the_vectorisable_exp_and_log_are_accurate():
    for x in np.linspace(-50, 50, 101, dtype=np.float32):
        assert simd.exp(x) == pytest.approx(np.exp(x), rel=2e-5)
        assert simd.log(np.exp(x)) == pytest.approx(x, abs=2e-5)
