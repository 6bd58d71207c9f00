import numpy as np
import pytest
import toys
from hypothesis import given
from hypothesis import strategies as st

from kerrgan.sky.image import Image
from kerrgan.sky.resample import blur, regrid, rotate
from kerrgan.sky.ring import find_ring

sides, steps = st.integers(2, 40), st.floats(0.3, 5)


def centroid(pixels, pixel_uas):
    return np.array(Image(pixels=pixels, pixel_uas=pixel_uas, path=None, array="").centroid_uas)


@given(sides, sides, steps, steps, sides, st.floats(1, 2))
def test_regridding_keeps_the_flux_and_the_centroid(rows, columns, width, height, size, margin):
    pixels = np.random.default_rng(0).random((rows, columns)) ** 8
    fov = margin * max(columns * width, rows * height)
    new = regrid(pixels, (width, height), size, fov)
    assert new.sum() == pytest.approx(pixels.sum(), rel=1e-5)
    assert new.min() >= 0
    moved = centroid(new, (fov / size,) * 2) - centroid(pixels, (width, height))
    assert abs(moved).max() <= fov / size / 2


@given(st.floats(-360, 360) | st.sampled_from([90, 180, -90]))
def test_turns_run_east_of_north_and_keep_the_flux(angle):
    turned = rotate(toys.crescent(64, contrast=0.8), angle)
    expected = toys.crescent(64, contrast=0.8, angle_deg=angle)
    np.testing.assert_allclose(turned, expected, atol=0.02 * expected.max())
    assert turned.sum() == pytest.approx(1, rel=1e-3)


@given(st.floats(2, 12))
def test_a_blurred_point_has_the_width_asked_for(fwhm):
    point = np.zeros((65, 65), np.float32)
    point[32, 32] = 1
    profile = blur(point, fwhm).sum(axis=0)
    assert profile.sum() == pytest.approx(1, rel=1e-5)
    assert np.sqrt(8 * np.log(2) * profile @ (np.arange(65) - 32) ** 2) == pytest.approx(
        fwhm, rel=0.01
    )


def test_a_thin_ring_is_found_and_a_blob_is_not():
    image = toys.crescent(radius=19, width=1, contrast=0.7, east=3, north=-2) + 3 * toys.crescent(
        radius=25, width=12
    )
    assert np.array(find_ring(image)) * 1.25 == pytest.approx([-3, -2, 19], abs=0.15)
    assert find_ring(toys.crescent(radius=0, width=15)) is None


@pytest.mark.parametrize("radius", [3, 4.5, 7])
def test_a_bright_spot_or_streak_is_no_ring(radius):
    y, x = np.indices((128, 128)) - 63.5
    spot = 1 / (1 + (np.hypot(x + 9, y) / radius) ** 8)
    streak = np.exp(-((y - 5) ** 2) - (x / (3 * radius)) ** 2)
    for feature in spot, streak:
        assert find_ring(feature + 30 * toys.crescent(radius=0, width=20)) is None
