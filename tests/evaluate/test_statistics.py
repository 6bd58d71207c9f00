import csv

import numpy as np
import pytest
import toys
from scipy import signal, special

from kerrgan.evaluate import independence, interferometry, texture
from kerrgan.evaluate.statistics import all_statistics
from kerrgan.evaluate.table import Table
from kerrgan.library.library import Provenance
from kerrgan.physics.constants import UAS_PER_RADIAN

DATA = Provenance("toy", "toy", 160.0, (230.0, 345.0))
FWHM = np.sqrt(8 * np.log(2))


def measure(image):
    frames = (image[..., None] * np.float32([1, 1.5**-0.8]))[None]
    table = all_statistics(frames, 0.9 * frames[0], DATA)
    return {name.removesuffix("@230"): table[name][0] for name in table.names}


@pytest.mark.parametrize(("angle", "east", "north"), [(0, 0, 0), (90, 6, -3), (-130, -4, 5)])
def test_an_analytic_crescent(angle, east, north):
    found = measure(
        2 * toys.crescent(radius=21, width=3, contrast=0.6, angle_deg=angle, east=east, north=north)
    )
    assert (found["ring_east_uas"], found["ring_north_uas"]) == pytest.approx(
        (east, north), abs=0.1
    )
    assert found["ring_diameter_uas"] == pytest.approx(42, abs=0.125)  # a tenth of a pixel
    assert found["ring_width_uas"] == pytest.approx(3 * FWHM, abs=0.2)
    assert found["asymmetry"] == pytest.approx(0.3, abs=0.005)
    assert found["position_angle_deg"] == pytest.approx(angle, abs=0.5)
    assert (found["flux_jy"], found["spectral_index@345"]) == pytest.approx((2, -0.8), abs=1e-4)


def test_size_and_blur_of_a_plain_ring():
    found = measure(toys.crescent(radius=30, width=2))
    assert found["size_uas"] == pytest.approx(np.sqrt(30**2 + 3 * 2**2), abs=0.02)
    sigma = np.hypot(2, 20 / FWHM)
    assert found["blurred_ring_width_uas"] == pytest.approx(sigma * FWHM, rel=0.03)
    assert found["blurred_ring_diameter_uas"] == pytest.approx(2 * (30 - sigma**2 / 60), abs=0.4)


def test_the_centre_of_a_blurred_crescent_does_not_slide_to_its_bright_side():
    found = measure(toys.crescent(radius=18, width=4, contrast=0.9, angle_deg=90))
    assert found["blurred_ring_diameter_uas"] > 22
    assert abs(found["blurred_ring_east_uas"]) < 6
    assert found["blurred_position_angle_deg"] == pytest.approx(90, abs=1)


def test_central_depression():
    ring = toys.crescent()
    depression = 10 ** measure(ring + ring.max() / 9)["log_depression"]
    assert depression == pytest.approx(1 / (0.1 + 0.01), rel=0.03)


@pytest.mark.parametrize("pitch", [15, -25])
def test_the_pitch_of_a_logarithmic_spiral(pitch):
    y, x = np.indices((128, 128)) - 63.5
    arms = np.cos(6 * (np.log(np.hypot(x, y)) / np.tan(np.radians(pitch)) - np.arctan2(y, x)))
    envelope = toys.crescent(radius=45, width=14)
    assert texture.spiral_pitch_deg((arms * envelope)[None], envelope)[0] == pytest.approx(
        pitch, abs=0.7
    )


def test_power_lands_in_its_octave_and_noise_is_not_intermittent():
    wave = np.cos(2 * np.pi * 11 * np.arange(128) / 128) * np.ones((1, 128, 1))
    checkerboard = (-1.0) ** np.indices((1, 128, 128)).sum(axis=0)
    assert texture.octave_powers(texture.power_spectra(np.vstack([wave, checkerboard]))).argmax(
        axis=1
    ).tolist() == [3, 6]
    noise = np.random.default_rng(0).standard_normal((1, 128, 128))
    assert 10 ** texture.intermittency(noise)[0] == pytest.approx(3, rel=0.05)


def test_a_thin_rings_visibility_is_a_bessel_function():
    uv = interferometry.wavelengths(interferometry.night_m(), 230)
    phase = 2 * np.pi * np.hypot(*uv.T) / UAS_PER_RADIAN
    expected = special.j0(21 * phase) * np.exp(-0.5 * (0.8 * phase) ** 2)
    found = interferometry.visibilities(toys.crescent(radius=21, width=0.8)[None], 1.25, uv)[0]
    np.testing.assert_allclose(found, expected, atol=0.005)


def test_closure_phases_ignore_a_shift_and_flip_with_a_half_turn():
    centred, shifted, turned = (
        measure(toys.crescent(contrast=0.7, **more))["closure_phase_deg_AA-LM-AZ"]
        for more in ({}, {"east": 9, "north": 4}, {"angle_deg": 180})
    )
    assert abs(centred) > 10
    assert (shifted, turned) == pytest.approx((centred, -centred), abs=0.1)


@pytest.mark.filterwarnings("ignore")
def test_visibilities_match_eht_imaging():
    ehtim = pytest.importorskip("ehtim")
    image, uv = (
        toys.crescent(64, contrast=0.7, angle_deg=40, east=8),
        interferometry.wavelengths(interferometry.night_m(), 230),
    )
    theirs = ehtim.image.Image(
        image[::-1], 2.5 * ehtim.RADPERUAS, 12.5, 12.4, pulse=ehtim.observing.pulses.deltaPulse2D
    )
    expected = theirs.sample_uv(uv, ttype="direct")[0]
    np.testing.assert_allclose(
        interferometry.visibilities(image[None], 2.5, uv)[0], expected, atol=1e-4
    )


def test_baselines_match_the_real_observation(samples):
    with (samples / "observations/SR1_M87_2017_101_lo_hops_netcal_StokesI.csv").open() as file:
        rows = [row for row in csv.reader(file) if not row[0].startswith("#")]
    for hour, first, second, u, v, *_ in rows[::20]:
        ours = interferometry.wavelengths(
            interferometry.baseline_m(first, second, float(hour)), 227.0707
        )
        assert np.hypot(*(ours - [float(u), float(v)])) < 0.005 * np.hypot(*ours) + 3e5  # or 400 m
    for triangle, hour in interferometry.TRIANGLES.items():
        assert set(triangle) <= {
            name for row in rows if abs(float(row[0]) - hour) < 0.2 for name in row[1:3]
        }


def test_angles_are_compared_on_the_circle():
    table = Table.of(
        {"position_angle_deg@230": np.array([175.0, -175]), "size": np.array([175.0, -175])}
    )
    assert table.about(table).deviation == pytest.approx([5, 175], rel=0.01)


@pytest.mark.parametrize("memory", [0, 0.6, 0.8])
def test_the_effective_size_of_short_autoregressive_movies(memory):
    noise = np.random.default_rng(0).standard_normal((5, 163, 200))
    movies = signal.lfilter([1], [1, -memory], noise, axis=1)[:, 100:]
    sizes = independence.effective_size(independence.autocorrelations(list(movies)), 63)
    assert np.median(sizes) == pytest.approx(movies.var() / movies.mean(axis=1).var(), rel=0.3)
