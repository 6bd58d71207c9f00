import numpy as np
import pytest
import toys
from scipy import ndimage

from kerrgan.library.library import Provenance
from kerrgan.models.bilinear import bilinear
from kerrgan.models.design import FieldDesign, PolarDesign, ProgressiveDesign
from kerrgan.models.grid_fit import doubling
from kerrgan.models.mean_maps import smooth_in_spin
from kerrgan.models.ring_place import SPINS, ring_places
from kerrgan.sky.ring import find_ring

DATA = Provenance("toy", "toy", 160.0, (230.0, 345.0), size=64)


def fitted(design, images, spins, data=DATA):
    encoding = design((), data.size, images.shape[-1], len(set(spins))).encoding()
    encoding.fit(images, spins, data)
    return encoding


@pytest.mark.parametrize("design", [FieldDesign, PolarDesign, ProgressiveDesign])
@pytest.mark.parametrize("flux", [1e-6, 1, 1e5])
def test_frames_come_back_in_their_own_units(design, flux):
    images = flux * toys.frames(0.5, 16, seed=0)
    images[:, :8] = 0
    images[:, -8:] = -0.002 * images.max()
    spins = np.full(16, 0.5, np.float32)
    encoding = fitted(design, images, spins)
    decoded = np.asarray(encoding.decode(encoding.encode(images, spins), spins))
    np.testing.assert_allclose(decoded.sum(axis=(1, 2)), images.sum(axis=(1, 2)), rtol=0.02)
    assert np.std(decoded - images) < 0.1 * np.std(images)


@pytest.mark.parametrize("design", [FieldDesign, PolarDesign])
def test_between_two_spins_there_is_one_ring_halfway(design):
    rings = [
        toys.crescent(radius=18 + 4 * a, width=1, east=-4 * a)
        + 2 * toys.crescent(radius=25, width=12)
        for a in (0, 1)
    ]
    images = (
        np.repeat(rings, 4, axis=0)[..., None]
        * np.linspace(0.9, 1.1, 8, dtype="f4")[:, None, None, None]
    )
    encoding = fitted(
        design, images, np.repeat([0.0, 0.8], 4), Provenance("toy", "toy", 160.0, (230.0,))
    )
    middle = np.asarray(encoding.decode(np.zeros((1, *encoding.shape), "f4"), np.float32([0.4])))[
        0, ..., 0
    ]
    assert np.array(find_ring(middle)) * 1.25 == pytest.approx([2, 0, 20], abs=0.2)
    assert middle.max() > 0.85 * np.mean(
        [ring.max() for ring in rings]
    )  # two rings would each be faint


@pytest.mark.parametrize("design", [FieldDesign, PolarDesign])
def test_frames_with_no_ring_are_encoded_too(design):
    images = np.array([toys.crescent(64, 0, width, east=20) for width in range(10, 16)])[..., None]
    encoding, spins = fitted(design, images, np.zeros(6)), np.zeros(6, np.float32)
    decoded = np.asarray(encoding.decode(encoding.encode(images, spins), spins))
    np.testing.assert_allclose(decoded, images, atol=0.02 * images.max())


def test_a_ring_thinner_than_a_pixel_keeps_its_peak():
    rings = [toys.crescent(128, radius, 0.8, 0.4) for radius in np.linspace(19.7, 20.3, 8)]
    images = (np.array(rings) + toys.crescent(128, 25, 12))[..., None]
    spins, data = np.zeros(8, np.float32), Provenance("toy", "toy", 160.0, (230.0,))
    encoding = fitted(FieldDesign, images, spins, data)
    decoded = np.asarray(encoding.decode(encoding.encode(images, spins), spins))
    assert abs(decoded - images).max() < 0.08 * images.max()


def test_frames_that_never_vary_are_encoded_too():
    images, spins = np.repeat(toys.frames(0, 1, 0), 4, axis=0), np.zeros(4, np.float32)
    encoding = fitted(FieldDesign, images, spins)
    decoded = np.asarray(encoding.decode(encoding.encode(images, spins), spins))
    assert np.std(decoded - images) < 0.1 * np.std(images)


@pytest.mark.parametrize("sets", [1, 2])
def test_a_grid_is_read_round_its_columns_held_at_its_rows_and_apart_from_the_next(sets):
    rng = np.random.default_rng(0)
    planes = rng.random((2, 2, 5, 8), "f4")
    planes[:, 1] = np.nan
    row, column = np.float32(np.mgrid[-1:6:29j, 0:8:25j])
    read = np.asarray(bilinear(planes, np.stack([row] * sets), np.stack([column] * sets)))
    for plane, values in zip(planes[:, 0], read[:, 0], strict=True):
        points = [row.clip(0, 4), column]
        expected = ndimage.map_coordinates(plane, points, order=1, mode="grid-wrap")
        np.testing.assert_allclose(values, expected, atol=1e-6)


@pytest.mark.parametrize("design", [FieldDesign, ProgressiveDesign])
def test_a_turned_frame_with_dark_patches_has_no_negative_pixel(design):
    images, spins = toys.frames(0.5, 8, seed=0), np.full(8, 0.5, np.float32)
    images[:, ::3] = images[:, :, ::3] = 0
    encoding = fitted(design, images, spins)
    turns = np.float32([0, 90, 180, 270, 10, 45, 100, 200])
    assert np.min(encoding.decode(encoding.encode(images, spins), spins, turns)) == 0


def test_doubling_is_exact_for_every_wave_that_the_grid_holds():
    waves = np.cos(np.outer(np.arange(16) * np.pi / 8, np.arange(5)))
    np.testing.assert_allclose(doubling(8) @ waves[::2], waves, atol=1e-5)


def test_means_pool_spins_that_agree_and_keep_one_that_differs():
    spins, wave = np.linspace(-1, 1, 5), np.cos(np.arange(32) * 2 * np.pi * 3 / 32)[:, None]
    truth = np.array([1 + spin + wave * (spin == 0.5) for spin in spins])[:, None]
    frames = truth[:, None] + np.random.default_rng(0).standard_normal((5, 20, 16, 32, 1))
    average = np.kron(np.eye(5), np.full(20, 1 / 20))
    means = smooth_in_spin(frames.reshape(100, 16, 32, 1), average, spins)
    assert np.std(means - truth) < 0.4 * np.std(frames.mean(axis=1) - truth)


def test_of_two_ridges_the_ring_is_the_one_that_other_spins_have():
    spins = np.linspace(-1, 1, 5)
    images = np.array([toys.crescent(128, 20 + spin, 1) for spin in spins])
    images[0] = 0.6 * images[0] + toys.crescent(128, 26, 1)
    assert find_ring(images[0]).radius * 1.25 == pytest.approx(26, abs=0.3)
    places = ring_places(images, spins, Provenance("toy", "toy", 160.0, (230.0,)))
    np.testing.assert_allclose(places[:, 2] * 1.25, 20 + SPINS, atol=0.3)
